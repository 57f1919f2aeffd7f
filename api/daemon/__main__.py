import sys

from tabwright.daemon.life import main

sys.exit(main())
