from btshape.cli.main import main

raise SystemExit(main())
