name: faultcast review
description: Score a pull request's risk, mark the hunks to read first, and hold the riskiest.

inputs:
  fail-above:
    description: Fail above this percentile, such as 90. By default, the base branch's setting.
  waiver-label:
    description: The label that waives the gate. By default, the base branch's setting or risk-accepted.
  range:
    description: What to review, such as v1.0..HEAD. By default, the pull request.
  path:
    description: Where the repository is checked out.
    default: .
  comment:
    description: Whether to keep a comment on the pull request. It needs pull-requests write access.
    default: "false"
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}

outputs:
  probability:
    description: The chance that a fix repairs the change within a year.
    value: ${{ steps.review.outputs.probability }}
  percentile:
    description: The percentage of the repository's changes that were less risky.
    value: ${{ steps.review.outputs.percentile }}
  gate:
    description: passed, failed or waived, or nothing if no gate is set.
    value: ${{ steps.review.outputs.gate }}
  sarif:
    description: The path of a SARIF file of the hunks.
    value: ${{ steps.review.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.14"
        update-environment: false

    - name: Install faultcast
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # -I keeps a venv.py in the pull request from being imported.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/faultcast"
        "$RUNNER_TEMP/faultcast/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - name: Restore the history
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/faultcast-cache
        key: faultcast-${{ github.event.pull_request.base.sha || github.sha }}
        restore-keys: faultcast-

    - name: Review
      id: review
      shell: bash
      env:
        FAULTCAST_CACHE: ${{ runner.temp }}/faultcast-cache
        FAIL_ABOVE: ${{ inputs.fail-above }}
        WAIVER_LABEL: ${{ inputs.waiver-label }}
        RANGE: ${{ inputs.range }}
        REPOSITORY: ${{ inputs.path }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        LABELS: ${{ join(github.event.pull_request.labels.*.name, ',') }}
      run: |
        if [[ -z $RANGE && -n $HEAD_SHA ]]; then
          RANGE=origin/$GITHUB_BASE_REF..$HEAD_SHA
        elif [[ -z $RANGE ]]; then
          RANGE=HEAD FAIL_ABOVE=100 # what is merged cannot be held, but it warms the cache
        fi
        review() {
          "$RUNNER_TEMP/faultcast/bin/faultcast" review "--repo=$REPOSITORY" "--pr-labels=$LABELS" \
            ${FAIL_ABOVE:+"--fail-above=$FAIL_ABOVE"} ${WAIVER_LABEL:+"--waiver-label=$WAIVER_LABEL"} \
            "--format=$1" -- "$RANGE" >"$RUNNER_TEMP/faultcast.$1" || {
            status=$?
            [[ $status == 1 && -s $RUNNER_TEMP/faultcast.$1 ]] || exit "$status"
          }
        }
        for format in github markdown sarif csv; do review "$format"; done
        cat "$RUNNER_TEMP/faultcast.github"
        cat "$RUNNER_TEMP/faultcast.markdown" >>"$GITHUB_STEP_SUMMARY"
        { read -r _ && IFS=, read -r probability percentile gate _; } <"$RUNNER_TEMP/faultcast.csv"
        printf '%s\n' "probability=$probability" "percentile=$percentile" "gate=$gate" \
          "sarif=$RUNNER_TEMP/faultcast.sarif" >>"$GITHUB_OUTPUT"

    - name: Keep the history
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/faultcast-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        comments=repos/$GITHUB_REPOSITORY/issues
        ours='.[] | select(.user.type == "Bot" and (.body | startswith("### faultcast review"))) | .id'
        id=$(gh api --paginate "$comments/$NUMBER/comments" --jq "$ours" | tail -n 1) || id=
        if [[ -n $id ]]; then
          request=(--method PATCH "$comments/comments/$id")
        else
          request=(--method POST "$comments/$NUMBER/comments")
        fi
        gh api "${request[@]}" --silent --field "body=@$RUNNER_TEMP/faultcast.markdown" ||
          echo "::warning::The token may not comment, as on a fork's pull request. See the job summary."

    - name: Hold the change
      if: steps.review.outputs.gate == 'failed'
      shell: bash
      run: exit 1
