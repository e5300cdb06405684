- id: btshape
  name: btshape
  description: Stops a commit that would lose stored Beamtalk state.
  entry: btshape check --staged
  language: python
  pass_filenames: false
  always_run: true
