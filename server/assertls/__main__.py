import sys

from assertls.cli.main import main

sys.exit(main())
