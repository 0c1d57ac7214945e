# Copy this to .github/workflows/risk.yml.
name: Risk

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled] # a label reruns the gate
  push:
    branches: [main] # keeps a history cache that every pull request can read

permissions:
  contents: read
  pull-requests: write # only for the comment

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # faultcast has no public home. Name the repository that holds your copy, and a commit of it.
      - uses: <owner>/faultcast@<commit>
        with:
          fail-above: 90
          comment: true
