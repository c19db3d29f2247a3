"""The `sieva` command: the executable inside the package."""

import os
import signal
import subprocess
import sys

from sieva._engine import EXECUTABLE


def main() -> None:
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call([EXECUTABLE, *sys.argv[1:]]))
    os.execv(EXECUTABLE, ["sieva", *sys.argv[1:]])


if __name__ == "__main__":
    main()
