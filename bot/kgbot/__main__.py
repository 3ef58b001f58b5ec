from kgbot.cli.main import main

main()
