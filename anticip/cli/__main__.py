"""`python -m anticip.cli`, for where the `anticip` command is not on the path."""

import sys

from anticip.cli import main

if __name__ == "__main__":
    sys.exit(main())
