"""A child process that does jobs for its parent, one at a time, and can be stopped in the middle of any."""

import contextlib
import gc
import io
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import Any

# A child whose parent was killed ends itself this long after the job's time is up.
_GRACE_SECONDS = 5
_LONGEST_WAIT = 10**6
# Python's own limit on the digits of an integer in text, 4,300, is below those that exact work reaches.
_MOST_DIGITS = 1_000_000
# Searches make millions of small objects and hardly any cycles, so Python's default of 700 wastes time.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
_START_CHILD = (
    "import sys; sys.path[:] = sys.argv[2:]; import workbench.worker as w; w.serve_parent(sys.argv[1])"
)

is_child = False


class Worker:
    """What the child has worked out stays in its caches, so that the next job may use it."""

    def __init__(self) -> None:
        self.owner = os.getpid()
        self._connection, theirs = Pipe()
        # A copy of this process starts in milliseconds, but only Linux makes one safely, and only of one thread.
        if sys.platform == "linux" and threading.active_count() == 1:
            self._stop = _start_copy(theirs)
        else:
            self._stop = _start_interpreter(theirs)
        theirs.close()
        self._connection.recv_bytes()  # The child says when it is ready.

    def run(self, job: Callable[[], Any], seconds: float, pickler: type[pickle.Pickler]) -> tuple[bool, Any]:
        """Whether the job returned, and its result or its exception. TimeoutError if it is not done in time."""
        seconds = min(seconds, _LONGEST_WAIT)
        self._connection.send_bytes(_packed((job, seconds, pickler), pickler))
        if not self._connection.poll(seconds):
            raise TimeoutError
        try:
            return tuple(pickle.loads(self._connection.recv_bytes()))
        except (EOFError, ConnectionError):
            raise MemoryError(
                "the process that did the work was ended, most likely for lack of memory"
            ) from None

    def is_ready(self) -> bool:
        """A worker between jobs has nothing to say, unless its connection has closed."""
        return self.owner == os.getpid() and not self._connection.poll()

    def stop(self) -> None:
        if self.owner == os.getpid():
            self._stop()
        self._connection.close()


def _start_copy(connection: Connection) -> Callable[[], None]:
    """Fork. Returns the function that ends the child."""
    child = os.fork()
    if child == 0:
        try:
            # The parent's objects are not ours to finalise, nor its files and pipes ours to hold open.
            gc.freeze()
            silence = os.open(os.devnull, os.O_RDWR)
            for descriptor in map(int, os.listdir("/proc/self/fd")):
                if descriptor != connection.fileno():
                    os.dup2(silence, descriptor)
            _serve(connection)
        finally:
            os._exit(0)

    def stop() -> None:
        with contextlib.suppress(ProcessLookupError, ChildProcessError):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)

    return stop


def _start_interpreter(connection: Connection) -> Callable[[], None]:
    """Start Python afresh, without importing the user's script. Returns the function that ends the child."""
    handle = connection.fileno()
    inherited: dict[str, Any] = {"pass_fds": [handle]}
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, True)
        inherited = {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})}
    command = [sys.executable, "-c", _START_CHILD, str(handle), *sys.path]
    silence = subprocess.DEVNULL
    child = subprocess.Popen(command, stdin=silence, stdout=silence, stderr=silence, **inherited)

    def stop() -> None:
        child.kill()
        child.wait()

    return stop


def serve_parent(handle: str) -> None:
    """The main program of a child that was started afresh."""
    connection_type = type(Pipe()[0])
    _serve(connection_type(int(handle)))


def _serve(connection: Connection) -> None:
    """Do jobs until the parent closes the connection. Each reply is a result or an exception."""
    global is_child
    is_child = True
    # Ctrl-C reaches the parent too, which stops us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    sys.set_int_max_str_digits(_MOST_DIGITS)
    with contextlib.suppress(EOFError, ConnectionError):
        connection.send_bytes(b"ready")
        while True:
            job, seconds, pickler = pickle.loads(connection.recv_bytes())
            _end_after(math.ceil(seconds) + _GRACE_SECONDS)
            try:
                reply = _packed((True, job()), pickler)
            except Exception as error:
                error.__dict__["trace_in_worker"] = traceback.format_exc()
                reply = _packed((False, error), pickler)
            _end_after(0)
            connection.send_bytes(reply)


def _end_after(seconds: int) -> None:
    """Have the system end this process, even inside FLINT; 0 withdraws the order."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(seconds)


def _packed(message: object, pickler: type[pickle.Pickler]) -> bytes:
    buffer = io.BytesIO()
    pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(message)
    return buffer.getvalue()
