"""Bringing the index up to date. Only the chunks whose text changed are parsed."""

import os
import re
import sqlite3
import sys
import zlib
from array import array

from working_memory_kit.memory.entries import Entry, hiding_problem, legible, parse_chunk, pieces
from working_memory_kit.memory.index import Index, Unavailable, is_settled, signature, split_keys
from working_memory_kit.memory.notes import Note
from working_memory_kit.memory.terms import spaced
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.globs import literal_prefix
from working_memory_kit.project.root import Project

_HOOK_LIMIT = 1_500_000  # characters that a hook may index before it answers: a few tenths of a second
_OPENING = 280  # characters
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_HUMP = re.compile(r"[A-Z](?<=[a-z0-9][A-Z])[A-Za-z0-9]+")


class _TooMuch(Exception):
    """More has changed than a hook may index."""


def update(index: Index, notes: list[tuple[Note, os.stat_result]], now: int, *, hurried: bool, lasting: bool) -> None:
    """Make the index agree with the notes, in one transaction. `now` is from before their status was taken."""
    db = index.db
    db.execute("BEGIN IMMEDIATE")
    known = dict(db.execute("SELECT path, signature FROM file"))
    writer = _Writer(db, _HOOK_LIMIT if hurried else sys.maxsize)
    try:
        if sum(status.st_size for note, status in notes if note.path not in known) > writer.allowance:
            raise _TooMuch
        for path in known.keys() - {note.path for note, _ in notes}:
            writer.remove("path = ?", path)
            db.execute("DELETE FROM file WHERE path = ?", (path,))
        for note, status in notes:
            if known.get(note.path) != signature(status):
                writer.refresh(index.project, note, signature(status) if is_settled(status, now) else "")
    except _TooMuch:
        db.execute("ROLLBACK")
        if lasting:
            _build_in_background(index.project)
        raise Unavailable from None
    db.execute("COMMIT")


class _Writer:
    def __init__(self, db: sqlite3.Connection, allowance: int) -> None:
        self.db, self.allowance = db, allowance
        self.last_row: int = db.execute("SELECT coalesce(max(id), 0) FROM entry").fetchone()[0]
        self.waiting: list[tuple[bytes, Entry]] = []

    def refresh(self, project: Project, note: Note, stamp: str) -> None:
        before = self.db.execute("SELECT chunks, entries FROM file WHERE path = ?", (note.path,)).fetchone()
        packed, count = before or (b"", 0)
        old = set(split_keys(packed))
        text, problem = _read(project, note.path)
        starts: dict[bytes, int] = {}
        line, chunk = 1, ""
        for line, chunk in pieces(note, text):
            key = _key(chunk, starts)
            starts[key] = line
            if key not in old:
                count += self._add(note, key, chunk)
        self._flush()
        for key in old - starts.keys():
            count -= self.remove("path = ? AND chunk = ?", note.path, key)
        problem = problem or ("" if note.whole else hiding_problem(note.path, line, chunk))
        values = (note.path, stamp, problem, count, b"".join(starts), array("q", starts.values()).tobytes())
        self.db.execute("REPLACE INTO file VALUES (?, ?, ?, ?, ?, ?)", values)

    def remove(self, condition: str, *values: object) -> int:
        columns = "id, title, section, applies_to, keywords, text"
        rows = self.db.execute(f"SELECT {columns} FROM entry WHERE {condition} ORDER BY id", values).fetchall()
        self._spend(sum(len(row[-1]) for row in rows))
        # The word table keeps no text, so it must be told what it held.
        forget = "INSERT INTO words (words, rowid, title, keywords, body) VALUES ('delete', ?, ?, ?, ?)"
        self.db.executemany(forget, [(row, *_searchable(*parts)) for row, *parts in rows])
        for table, column in (("link", "entry"), ("entry", "id")):
            self.db.executemany(f"DELETE FROM {table} WHERE {column} = ?", [row[:1] for row in rows])
        return len(rows)

    def _add(self, note: Note, key: bytes, chunk: str) -> int:
        self._spend(len(chunk))
        entries = parse_chunk(note, legible(chunk), 0)
        self.waiting += [(key, entry) for entry in entries]
        if len(self.waiting) > 200:
            self._flush()
        return len(entries)

    def _flush(self) -> None:
        entries, words, links = [], [], []
        for row, (key, new) in enumerate(self.waiting, self.last_row + 1):
            globs = "\n".join(new.applies_to)
            place = (new.path, key, new.line, new.end - new.line, new.section)
            state = (new.superseded, new.conflicted)
            entries.append((row, new.id, new.kind, new.title, *place, globs, new.keywords, *state, new.text))
            words.append((row, *_searchable(new.title, new.section, globs, new.keywords, new.text)))
            links += [(f"/{literal_prefix(glob)}", row, globs) for glob in new.applies_to]
            links += [(old, row, "") for old in new.supersedes]
        self.db.executemany(f"INSERT INTO entry VALUES ({', '.join('?' * 14)})", entries)
        self.db.executemany("INSERT INTO words (rowid, title, keywords, body) VALUES (?, ?, ?, ?)", words)
        self.db.executemany("INSERT OR IGNORE INTO link VALUES (?, ?, ?)", links)
        self.last_row += len(self.waiting)
        self.waiting = []

    def _spend(self, characters: int) -> None:
        self.allowance -= characters
        if self.allowance < 0:
            raise _TooMuch


def _read(project: Project, path: str) -> tuple[str, str]:
    """Return a note's text, or why it cannot be read."""
    try:
        text = project.read(path)
    except Refused as refusal:
        return "", str(refusal)
    return text.content if text else "", ""


def _key(chunk: str, taken: dict[bytes, int]) -> bytes:
    """Name a chunk by its checksum and length, and equal ones by their order. No key can straddle two others."""
    key = b"\xff%09x" % (zlib.crc32(chunk.encode(errors="surrogateescape")) << 4 | len(chunk) & 15)
    while key in taken:
        key = b"\xff%09x" % (zlib.crc32(key + b"%d" % len(taken)) << 4)
    return key


def _searchable(title: str, section: str, globs: str, keywords: str, text: str) -> tuple[str, str, str]:
    if "<" in text:
        text = re.sub(r"<!--(?:(?!<!--).){0,2000}?-->", "", text, flags=re.DOTALL)
    body = f"{text} {globs} {_opening(text)}"
    return _with_parts(title), _with_parts(f"{keywords} {section}"), _with_parts(body)


def _opening(text: str) -> str:
    """Return the first words of prose, which say what an entry is about, and so are indexed twice."""
    prose = " ".join([line for line in text[:1500].split("\n") if len(line) > 60 and line[0] != "#"])
    return prose[:_OPENING].rpartition(" ")[0]


def _with_parts(text: str) -> str:
    """Return text, followed by the words inside its camelCase names."""
    names = []
    for hump in _HUMP.finditer(text):
        before = text[max(hump.start() - 30, 0) : hump.start()]
        names.append(before[len(before.rstrip(_LETTERS)) :] + hump[0])
    return spaced(f"{text} {re.sub('(?<=[a-z0-9])(?=[A-Z])', ' ', ' '.join(names))}" if names else text)


def _build_in_background(project: Project) -> None:
    import subprocess

    program = (
        "import sys; from working_memory_kit.memory.index import Index, Project, consult;"
        "consult(Project(sys.argv[1]), Index.size)"
    )
    quiet = subprocess.DEVNULL
    subprocess.Popen(
        [sys.executable, "-P", "-c", program, project.root],
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
