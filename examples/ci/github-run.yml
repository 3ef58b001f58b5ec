# Save as .github/workflows/kgbot-run.yml in the genome, and add the secret KGBOT_FORGE_TOKEN.
# The job's own token will not do, since a pull request that it opens starts no checks.
name: kgbot run

on:
  schedule:
    - cron: "17 3 * * 0"
  workflow_dispatch:

permissions: {}

concurrency:
  group: kgbot-run
  cancel-in-progress: false

env:
  # Fill in kgbot's repository and a commit of it, or the path of a checkout on the runner.
  KGBOT_SOURCE: git+https://git.example.org/you/kgbot.git@COMMIT

defaults:
  run:
    shell: bash

jobs:
  run:
    runs-on: ubuntu-latest
    steps:
      - name: Install kgbot
        run: |
          python3 -m venv "$HOME/kgbot-env"
          "$HOME/kgbot-env/bin/pip" install --quiet "$KGBOT_SOURCE"
          echo "$HOME/kgbot-env/bin" >> "$GITHUB_PATH"
      - name: Run
        env:
          KGBOT_FORGE_TOKEN: ${{ secrets.KGBOT_FORGE_TOKEN }}
          # For a model, add its key here, and writer and reviewer to the config below.
        run: |
          KGBOT_HOME=$(mktemp -d)
          export KGBOT_HOME
          cat > "$KGBOT_HOME/config.toml" <<EOF
          [genomes.wiki]
          repo = "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          forge = "github"
          token_env = "KGBOT_FORGE_TOKEN"
          EOF
          exec kgbot run --genome wiki
