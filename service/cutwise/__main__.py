import sys

from cutwise.cli import main

if __name__ == "__main__":
    sys.exit(main())
