# Add this job to .gitlab-ci.yml, and set the variable FAULTCAST_URL to the git URL of your copy of
# faultcast.
faultcast:
  image: python:3.14
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    FAULTCAST_CACHE: $CI_PROJECT_DIR/.faultcast-cache
  cache:
    key: faultcast
    paths: [.faultcast-cache]
    when: always
  before_script:
    - pip install --quiet "git+$FAULTCAST_URL"
  script:
    # A merge request must not bring a cache of its own.
    - if [ -n "$(git ls-files .faultcast-cache)" ]; then rm -rf .faultcast-cache; fi
    - git fetch --quiet origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/target"
    - faultcast review refs/target..HEAD --fail-above 90 "--pr-labels=$CI_MERGE_REQUEST_LABELS"
