import sys

from tabwright.daemon.lifecycle import main

sys.exit(main())
