# GitLab takes .gitlab-ci.yml from the change, which could then rewrite its own judge. So keep this
# file in another project, and name it under Settings > CI/CD > General pipelines in the genome's.
# Add a weekly pipeline schedule, and the variable KGBOT_FORGE_TOKEN: masked, protected, and with
# the environment scope kgbot, so that only kgbot-run gets it.
variables:
  # Fill in kgbot's repository and a commit of it, or the path of a checkout on the runner.
  KGBOT_SOURCE: git+https://git.example.org/you/kgbot.git@COMMIT
  GIT_STRATEGY: empty

default:
  image: python:3.12-bookworm
  before_script:
    - pip install --quiet "$KGBOT_SOURCE"

kgbot-run:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: kgbot-run
  environment:
    name: kgbot
    action: access
  script:
    - |
      KGBOT_HOME=$(mktemp -d)
      export KGBOT_HOME
      cat > "$KGBOT_HOME/config.toml" <<EOF
      [genomes.wiki]
      repo = "$CI_PROJECT_URL.git"
      forge = "gitlab"
      token_env = "KGBOT_FORGE_TOKEN"
      EOF
    - kgbot run --genome wiki

kgbot-gate:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - git init --quiet --bare "$CI_PROJECT_NAME"
    - |
      HEADER="Authorization: Basic $(printf 'gitlab-ci-token:%s' "$CI_JOB_TOKEN" | base64 -w0)" \
        git -C "$CI_PROJECT_NAME" --config-env=http.extraHeader=HEADER fetch --quiet --no-tags \
        "$CI_MERGE_REQUEST_PROJECT_URL.git" \
        "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/heads/base" \
        "+refs/merge-requests/$CI_MERGE_REQUEST_IID/head:refs/heads/change" \
        "+refs/kgbot/state*:refs/kgbot/state*"
    - |
      env -i PATH="$PATH" HOME="$HOME" \
        kgbot gate --genome "./$CI_PROJECT_NAME" --base refs/heads/base \
        --head "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
