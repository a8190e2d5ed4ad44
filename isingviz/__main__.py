from isingviz.cli import main

raise SystemExit(main())
