- id: btshape
  name: btshape
  description: Stops a commit or a push that would lose stored Beamtalk state.
  entry: btshape check --pre-commit
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
