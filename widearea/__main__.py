import sys

from widearea.cli import main

sys.exit(main())
