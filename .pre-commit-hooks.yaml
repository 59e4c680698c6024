- id: flowrail-check
  name: Flow's checks
  description: Runs the checks in the team's rules on the code that a commit adds.
  entry: flowrail check --staged
  language: python
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
