"""Ctrl-C ends a command promptly, whatever it is in the middle of."""

from __future__ import annotations

import os
import signal
import socket
import threading
import time

INTERRUPTED = 130
_GRACE_SECONDS = 2.0


def exit_soon_after_interrupt() -> None:
    """Gives the usual KeyboardInterrupt two seconds to end the process, and then ends it outright.

    Python raises that only between its own instructions, so it waits for a long call into a
    library. A module may also swallow it, or leave a thread that never ends. Ending outright loses
    nothing, since whatever is stored must survive a kill.
    """
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach(), warn_on_full_buffer=False)

    def watch() -> None:
        while signal.SIGINT not in reader.recv(64):
            pass
        time.sleep(_GRACE_SECONDS)
        os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()
