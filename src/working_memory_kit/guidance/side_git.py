"""Git, running beside the hook instead of ahead of it. Importing `subprocess` alone takes longer than git does."""

import os
import time

from working_memory_kit.project import git

_SECONDS = 3.0


class SideGit:
    """A read-only git command, started at once. Always call `answer`, which also ends the process."""

    def __init__(self, folder: str, *arguments: str) -> None:
        self._folder, self._arguments = folder, arguments
        self._deadline = time.monotonic() + _SECONDS
        self._pid = 0
        if not hasattr(os, "posix_spawnp"):
            return
        self._output, write_end = os.pipe()
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 2)]
        try:
            self._pid = os.posix_spawnp(
                "git",
                ["git", *git.SAFE, "-C", folder, *arguments],
                {**os.environb, b"GIT_OPTIONAL_LOCKS": b"0", b"GIT_LITERAL_PATHSPECS": b"1"},
                file_actions=[(os.POSIX_SPAWN_DUP2, write_end, 1), *quiet],
                setpgroup=0,
            )
        except OSError:
            os.close(self._output)
        finally:
            os.close(write_end)

    def answer(self) -> list[str] | None:
        """Return the NUL-separated fields of git's output, or None if it failed or ran out of time."""
        output = self._collect() if self._pid else git.ask(self._folder, *self._arguments, timeout=_SECONDS)
        return None if output is None else output.split("\0")[:-1]

    def _collect(self) -> str | None:
        import select

        chunks = [b"."]
        while chunks[-1] and select.select([self._output], [], [], max(0, self._deadline - time.monotonic()))[0]:
            chunks.append(os.read(self._output, 1 << 20))
        if chunks[-1]:
            import signal

            os.killpg(self._pid, signal.SIGKILL)
        os.close(self._output)
        return None if os.waitpid(self._pid, 0)[1] else os.fsdecode(b"".join(chunks[1:]))
