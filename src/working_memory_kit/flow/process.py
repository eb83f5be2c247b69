"""Running a program to its end. A timeout or an interrupt ends all that it started."""

import os
import signal
import sys
import time
from contextlib import suppress
from typing import IO, TYPE_CHECKING, NamedTuple

from working_memory_kit.project.text import MAX_FILE_BYTES

if TYPE_CHECKING:
    from subprocess import Popen


class Finished(NamedTuple):
    code: int | None  # None: it ran out of time
    out: str
    err: str
    seconds: float

    @property
    def tail(self) -> str:
        return f"{self.out[-8000:]}\n{self.err[-4000:]}".strip()[-8000:]


def locate(program: str, folder: str) -> list[str]:
    """Return the argv that starts a program, or [] if it is not installed."""
    import shutil

    if program == "wmk":
        return [sys.executable, "-P", "-m", "working_memory_kit"]  # -P keeps the repo off sys.path.
    found = shutil.which(os.path.join(folder, program) if "/" in program else program)
    return [found] if found else []


def run(argv: list[str], folder: str, *, stdin: str = "", timeout: float, env: dict[str, str]) -> Finished:
    """Files stand in for pipes, so that a server which the program leaves running cannot hold us up."""
    import subprocess
    import tempfile

    started = time.monotonic()
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        command = [*(locate(argv[0], folder) or argv[:1]), *argv[1:]]
        try:
            child = subprocess.Popen(
                command, cwd=folder, env=os.environ | env, stdin=given, stdout=out, stderr=err, start_new_session=True
            )
        except (OSError, ValueError) as error:
            return Finished(127, "", f"{argv[0]} did not start: {error}", 0)
        try:
            code: int | None = child.wait(timeout)
        except subprocess.TimeoutExpired:
            code = None
        finally:
            if child.poll() is None:
                _end_tree(child)
        return Finished(code, _read(out), _read(err), round(time.monotonic() - started, 2))


def _end_tree(child: "Popen[bytes]") -> None:
    import subprocess

    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True)
    else:
        # Agent CLIs start commands in groups of their own, and end those only if they are asked politely first.
        for how in (signal.SIGTERM, signal.SIGKILL):
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(child.pid, how)
                child.wait(3)
    child.wait()


def _read(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - MAX_FILE_BYTES))
    return file.read().decode(errors="replace").replace("\r\n", "\n")
