"""Moving old untracked outputs to an archive. Nothing is deleted or overwritten, and no tracked file is touched."""

import os
import stat
import sys
import time
from typing import NamedTuple

from working_memory_kit.guidance.rules import Rule
from working_memory_kit.project import git
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import LOCK, PRIVATE_LOCK, Project

ARCHIVE = ".wmk/archive"
# Often untracked, never an output.
_NEVER = (".wmk/", ".working-memoryrc", ".claude/", ".codex/", ".gemini/", ".cursor/", ".opencode/", ".agents/")


class Move(NamedTuple):
    path: str
    to: str


def plan(project: Project, rules: list[Rule]) -> list[Move]:
    """Return the moves that the rules call for now."""
    from working_memory_kit.project.globs import covers, literal_prefix

    if git.locate(project.root) is None:
        raise Refused("Tidying needs git, to tell outputs from tracked files. Run `git init` and commit first.")
    folders = sorted({literal_prefix(glob) or "." for rule in rules for glob in rule.glob if glob[:1] != "!"})
    listed = git.run(project.root, "ls-files", "-z", "--others", "--", *folders) if folders else b""
    protected = (*_NEVER, f"{project.relative(project.real(project.memory_dir))}/")
    kept = _installed(project) | _in_last_commit(project, folders) if listed else set()
    moves, now, today = [], time.time(), time.strftime("%Y-%m-%d")
    for path in os.fsdecode(listed).split("\0")[:-1]:
        days = [rule.older_than_days for rule in rules if covers(rule.glob, path)]
        stays = path in kept or path.startswith(protected) or path.endswith(".gitignore")
        if days and not stays and _age_in_days(project, path, now) > min(days):
            moves.append(Move(path, _free_name(project, today, path)))
    return moves


def tidy(project: Project, rules: list[Rule]) -> list[Move]:
    """Carry out the moves. Each is one rename, which is atomic and keeps a file of any size as it is."""
    from working_memory_kit.edit.lock import locked

    with locked(project, "tidy"):
        moves = plan(project, rules)
        for move in moves:
            target = project.real(move.to)
            os.makedirs(os.path.dirname(target), exist_ok=True)
            if not os.path.lexists(ignore := os.path.join(project.real(ARCHIVE), ".gitignore")):
                with open(ignore, "xb") as file:
                    file.write(b"*\n")
            os.rename(project.real(move.path), target)
    return moves


def start_in_background(project: Project) -> None:
    import subprocess

    subprocess.Popen(
        [sys.executable, "-P", "-m", "working_memory_kit", "tidy"],
        cwd=project.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _installed(project: Project) -> set[str]:
    """The files of an install are untracked until it is committed, and a private one's always are."""
    from working_memory_kit.install.lock import parse

    locks = [parse(text.content, name) for name in (LOCK, PRIVATE_LOCK) if (text := project.read(name))]
    return {key.partition("#")[0] for lock in locks for key in (*lock.files, *lock.spans, *lock.settings)}


def _in_last_commit(project: Project, folders: list[str]) -> set[str]:
    """After `git rm --cached`, git lists a file as untracked although it is still committed."""
    return set((git.ask(project.root, "ls-tree", "-rz", "--name-only", "HEAD", "--", *folders) or "").split("\0"))


def _age_in_days(project: Project, path: str, now: float) -> float:
    """Links and nested repos never age."""
    try:
        status = os.lstat(os.path.join(project.root, path))
    except OSError:
        return 0
    return (now - status.st_mtime) / 86_400 if stat.S_ISREG(status.st_mode) else 0


def _free_name(project: Project, day: str, path: str) -> str:
    name, copy = f"{ARCHIVE}/{day}/{path}", 1
    while os.path.lexists(os.path.join(project.root, name)):
        copy += 1
        name = f"{ARCHIVE}/{day}.{copy}/{path}"
    return name
