"""The command, from a checkout: python -m core.cli"""

import sys

from . import main

sys.exit(main())
