"""Asking git. Git is optional: every question has an answer for a folder without it."""

import os

from working_memory_kit.project.errors import Refused
from working_memory_kit.project.light_typing import NamedTuple
from working_memory_kit.project.root import upward

# A clone can carry a bare repository in a subfolder, whose config names a program for git to run.
SAFE = ("-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=false")


class Repository(NamedTuple):
    top: str  # the work tree
    git_dir: str  # this work tree's own state
    common_dir: str  # shared by all work trees


def locate(folder: str) -> Repository | None:
    """Find the repository around a folder from its files alone, with no process."""
    for top in upward(folder):
        git_dir = os.path.join(top, ".git")
        if os.path.isfile(git_dir):
            git_dir = os.path.join(top, first_line(git_dir).removeprefix("gitdir: "))
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            common = os.path.join(git_dir, first_line(os.path.join(git_dir, "commondir")))
            return Repository(top, os.path.realpath(git_dir), os.path.realpath(common))
    return None


def first_line(file: str) -> str:
    """Return the first line of one of git's own small files, or "" if it is missing."""
    try:
        with open(file, "rb") as stream:
            return os.fsdecode(stream.readline().rstrip(b"\r\n"))
    except OSError:
        return ""


def run(
    folder: str, *arguments: str, stdin: bytes = b"", timeout: float | None = None, env: dict[str, str] | None = None
) -> bytes:
    """Return git's output, or refuse with its complaint. Never takes `index.lock` unasked; paths are literal."""
    import subprocess

    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", **(env or {})}
    command = ["git", *SAFE, "-c", "core.quotePath=false", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refused(f"git {arguments[0]} did not run: {error}") from error
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise Refused(f"git {arguments[0]} failed: {complaint or f'exit status {done.returncode}'}")
    return done.stdout


def ask(
    folder: str, *arguments: str, stdin: bytes = b"", timeout: float | None = None, env: dict[str, str] | None = None
) -> str | None:
    """Return git's output as text, or None if there is no git, no repository or no answer."""
    try:
        return run(folder, *arguments, stdin=stdin, timeout=timeout, env=env).decode("utf-8", "surrogateescape")
    except Refused:
        return None
