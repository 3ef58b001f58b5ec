# Save as .github/workflows/kgbot-gate.yml in the genome.
# With pull_request_target this file is not taken from the change, which so cannot rewrite its judge.
# That is safe only while the change is never checked out, and no secret is added here.
name: kgbot gate

on:
  pull_request_target:
    types: [opened, reopened, synchronize, edited]

permissions:
  contents: read

env:
  # Fill in kgbot's repository and a commit of it, or the path of a checkout on the runner.
  KGBOT_SOURCE: git+https://git.example.org/you/kgbot.git@COMMIT

defaults:
  run:
    shell: bash

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - name: Install kgbot
        run: |
          python3 -m venv "$HOME/kgbot-env"
          "$HOME/kgbot-env/bin/pip" install --quiet "$KGBOT_SOURCE"
          echo "$HOME/kgbot-env/bin" >> "$GITHUB_PATH"
      - name: Fetch the commits, and check nothing out
        env:
          TOKEN: ${{ github.token }}
          BASE: ${{ github.event.pull_request.base.ref }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          git init --quiet --bare "$GITHUB_REPOSITORY"
          HEADER="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)" \
            git -C "$GITHUB_REPOSITORY" --config-env=http.extraHeader=HEADER fetch --quiet --no-tags \
            "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" \
            "+refs/heads/$BASE:refs/heads/base" "+refs/pull/$NUMBER/head:refs/heads/change" \
            "+refs/kgbot/state*:refs/kgbot/state*"
      - name: Judge the change
        env:
          CHANGE: ${{ github.event.pull_request.head.sha }}
        run: |
          env -i PATH="$PATH" HOME="$HOME" \
            kgbot gate --genome "./$GITHUB_REPOSITORY" --base refs/heads/base --head "$CHANGE"
