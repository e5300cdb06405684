from btshape.cli.main import console

raise SystemExit(console())
