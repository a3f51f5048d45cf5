"""The `coref` command, which is also `python -m coref`."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command line, and gives its exit code."""
    # Python's handler would only take note of Ctrl-C until the command had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(["coref", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
