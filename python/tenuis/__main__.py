"""The `tenuis` command."""

import os
import signal
import sys

from tenuis import _core


def main() -> int:
    # Python would put off an interrupt until the command had ended.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main([os.fsencode(word) for word in sys.argv])


if __name__ == "__main__":
    sys.exit(main())
