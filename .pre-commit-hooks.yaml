- id: faultcast-review
  name: faultcast review
  description: Score the staged changes, and say which hunks to read again.
  entry: faultcast review --staged
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
