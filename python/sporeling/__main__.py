"""The `sporeling` command, which is a program inside the package."""

import os
import signal
import sys
from typing import NoReturn

from sporeling._files import PROGRAMS


def main() -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that.
    os.execv(PROGRAMS / "sporeling", ["sporeling", *sys.argv[1:]])


if __name__ == "__main__":
    main()
