"""Runs a command, and stops it when standard input closes: on request, or because the parent was killed."""

import os
import signal
import subprocess
import sys
import threading
import time

_PATIENCE_SECONDS = 10


def _stop_at_end_of_input(child: "subprocess.Popen[bytes]") -> None:
    os.read(0, 1)
    child.send_signal(signal.SIGTERM)
    time.sleep(_PATIENCE_SECONDS)
    child.kill()


if __name__ == "__main__":
    process = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    threading.Thread(target=_stop_at_end_of_input, args=(process,), daemon=True).start()
    sys.exit(process.wait())
