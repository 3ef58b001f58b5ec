"""How long the tests that feed random input to a parser go on."""

import os

ROUNDS = int(os.environ.get("KGBOT_FUZZ_ROUNDS", "25"))
