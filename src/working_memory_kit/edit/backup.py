"""Copies of what we displace. They go under git's own folder, since `git clean` wipes ignored files."""

import os

from working_memory_kit.project import git
from working_memory_kit.project.root import Project
from working_memory_kit.project.text import digest, read_bytes


def back_up(project: Project, path: str, data: bytes) -> str:
    """Keep a copy of a file's bytes, and return where it is."""
    import hashlib

    name = f"backup/{hashlib.sha256(data).hexdigest()[:12]}/{path}"
    if repository := git.locate(project.root):
        try:
            return _save(os.path.join(repository.common_dir, "wmk", name), data)
        except OSError:
            pass  # A sandbox may make git's folder read-only.
    return _save(project.local(name), data)


def private_copy(project: Project) -> str | None:
    """Return the folder that holds the copy of a private install's notes."""
    repository = git.locate(project.root)
    if repository is None:
        return None
    # Named by work tree and subfolder, not by absolute path, so that it survives a move of the repo.
    tree = os.path.relpath(repository.git_dir, repository.common_dir)
    key = digest(f"{tree}\0{os.path.relpath(project.root, repository.top)}")[:12]
    return os.path.join(repository.common_dir, "wmk", "private", key)


def copy_private_notes(project: Project) -> None:
    """Bring the copy of a private install's notes up to date. An earlier text that is not just extended is kept."""
    copy = private_copy(project)
    folder = project.real(project.memory_dir)
    if copy is None or not os.access(os.path.dirname(os.path.dirname(os.path.dirname(copy))), os.W_OK):
        return
    for parent, _, names in os.walk(folder):
        for name in names:
            file = os.path.join(parent, name)
            if not name.endswith(".md") or os.path.islink(file):
                continue
            target = os.path.join(copy, os.path.relpath(file, folder))
            new, old = read_bytes(file, name), read_bytes(target, name)
            if new is not None and new != old:
                if old and len(new) < len(old):
                    back_up(project, project.relative(file), old)
                _save(target, new)


def _save(file: str, data: bytes) -> str:
    os.makedirs(os.path.dirname(file), exist_ok=True)
    staged = f"{file}.{os.getpid()}.tmp"
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o600), "wb") as out:
        out.write(data)
        out.flush()
        os.fsync(out.fileno())
    os.replace(staged, file)
    return os.path.normpath(file)
