import sys

from tabwright.cli import main

sys.exit(main())
