"""`python -m catchline`."""

import sys

from catchline.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
