"""An OS-level lock, freed when its holder dies.

It is SQLite's file lock: portable, and already loaded, where a locking library would double a command's run time.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project


class Busy(Refused):
    """Another process holds the lock."""


@contextmanager
def locked(project: Project, name: str = "write", *, wait: float = 60) -> Iterator[None]:
    """Hold `.wmk/local/<name>.lock`, waiting at most `wait` seconds for it."""
    file = project.local(f"{name}.lock")
    if os.path.isfile(file) and os.path.getsize(file):
        os.truncate(file, 0)  # Ours is always empty; anything else came with the repo.
    try:
        holder = sqlite3.connect(file, timeout=wait, isolation_level=None)
    except sqlite3.Error as error:
        raise Refused(f"{project.relative(file)} cannot be opened ({error}). Make its folder writable.") from error
    with closing(holder):
        try:
            holder.execute("PRAGMA journal_mode = MEMORY")
            holder.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise Refused(f"{project.relative(file)} cannot be locked ({error}). Make it writable.") from error
            raise Busy("Another wmk is at work in this project. Try again when it has finished.") from error
        yield
