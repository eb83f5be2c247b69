"""Reading notes as entries."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from working_memory_kit.edit.markdown import front_matter_lines
from working_memory_kit.memory.chunks import PARTS, chunks, unclosed
from working_memory_kit.memory.fields import is_rejected, is_retired, read_fields
from working_memory_kit.memory.notes import Note, list_notes
from working_memory_kit.memory.outline import Outline, Place
from working_memory_kit.memory.titles import id_words, slug, split_date
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project
from working_memory_kit.project.text import to_lf


class Entry(NamedTuple):
    id: str
    kind: str
    title: str  # without its date
    path: str
    line: int  # 1-based
    end: int  # its last line; blank lines and rules after it are not its own
    text: str  # those lines, joined by LF
    form: str  # "heading", "bullet", "row", "paragraph" or "file"
    date: str  # as written, or ""
    section: str  # the heading that it stands under, or ""
    applies_to: tuple[str, ...]
    keywords: str
    supersedes: tuple[str, ...]  # ids
    superseded: bool  # by its own status; after `load` or `with_superseded`, also by another entry's word
    conflicted: bool


def parse(note: Note, text: str) -> list[Entry]:
    """Return a note's entries in order. Placeholders and format samples are not entries."""
    return [entry for line, chunk in pieces(note, text) for entry in parse_chunk(note, chunk, line)]


def pieces(note: Note, text: str) -> Iterable[tuple[int, str]]:
    """Return the chunks of a note, each with its first line."""
    return [(1, to_lf(text))] if note.whole else chunks(to_lf(text))


def parse_chunk(note: Note, chunk: str, line: int = 1) -> list[Entry]:
    outline = Outline(chunk)
    if note.whole:
        return _whole(note, outline, front_matter_lines(chunk))
    return [_entry(note, outline, place, line) for place in outline.places(note.kind)]


def with_id(note: Note, text: str, entry_id: str) -> list[Entry]:
    """Return a note's entries of one id, parsing only the chunks that hold its words."""
    words = id_words(entry_id)
    words = words[:-1] if re.fullmatch(r"[0-9a-f]{6}", words[-1]) else words  # That may be a checksum.
    words = sorted((word for word in words if word.isascii() and word != "entry"), key=len, reverse=True)
    if not (note.whole or _has_line_with(text, words)):
        return []
    likely = [(line, chunk) for line, chunk in pieces(note, text) if note.whole or _has_line_with(chunk, words)]
    return [entry for line, chunk in likely for entry in parse_chunk(note, chunk, line) if entry.id == entry_id]


def legible(text: str) -> str:
    """Return text with the bytes that were not UTF-8 read as Latin-1, for storing and showing. Lines stay in place."""
    return text if text.isascii() else re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - 0xDC00), text)


def load(project: Project, *, adrs: bool = True) -> list[Entry]:
    """Parse the whole memory, without the index. A file that cannot be read is left out."""
    entries = []
    for note in list_notes(project, adrs=adrs):
        try:
            text = project.read(note.path)
        except Refused:
            continue
        entries += parse(note, text.content) if text else []
    return with_superseded(entries)


def with_superseded(entries: list[Entry]) -> list[Entry]:
    """Mark the entries that another one's `Supersedes` names."""
    votes = Counter(old for entry in entries for old in entry.supersedes)
    # A decision may share its id with the question that it settles, and does not supersede itself.
    return [e._replace(superseded=True) if votes[e.id] > (e.id in e.supersedes) else e for e in entries]


def hiding_problem(path: str, line: int, last_chunk: str) -> str:
    """Return what to say if a note ends inside a code fence or a comment, else ""."""
    if (block := unclosed(last_chunk)) is None:
        return ""
    what = "a code fence" if block.kind == "code" else "a comment"
    return f"{path}:{line + block.start} opens {what} that is never closed, which hides every later entry. Close it."


def _has_line_with(text: str, words: list[str]) -> bool:
    """Whether some line holds all of an id's words. A large text is lowered a window at a time, which is faster."""
    start = 0
    while words and start < len(text):
        end = text.find("\n", start + 65536) + 1 or len(text)
        window = text[start:end].lower().replace("'", "").replace("’", "")
        if all(word in window for word in words):
            lines = (line for line in window.split("\n") if words[0] in line)
            if any(all(word in line for word in words) for line in lines):
                return True
        start = end
    return not words


def _entry(note: Note, outline: Outline, place: Place, line: int, front: str = "") -> Entry:
    start, end = place.start, place.end
    date, title = split_date(legible(place.heading))
    fields = read_fields("\n".join([*outline.visible[start:end], front]))
    status = [fields.status, *_under_status(outline, start, end)]
    return Entry(
        slug(title),
        note.kind,
        f"{title} (rejected)" if any(map(is_rejected, status)) else title,  # Its body argues for what was turned down.
        note.path,
        line + start,
        line + end - 1,
        "\n".join(outline.lines[start:end]),
        place.form,
        date,
        place.section,
        fields.applies_to,
        fields.keywords,
        tuple(dict.fromkeys(slug(split_date(legible(name))[1]) for name in fields.supersedes)),
        fields.has_successor or _is_struck(title) or any(map(is_retired, status)),
        bool(outline.conflicted) and not outline.conflicted.isdisjoint(range(start, end)),
    )


def _whole(note: Note, outline: Outline, front_lines: int) -> list[Entry]:
    """Read a fact or an ADR."""
    start = next((at for at, line in enumerate(outline.visible) if line.strip()), None)
    if start is None:
        return []
    front = "\n".join(["", *outline.lines[:front_lines]])
    place = Place(
        start, outline.trim(start + 1, len(outline.lines)), "file", _file_title(note, outline, start, front), ""
    )
    entry = _entry(note, outline, place, 1, front)
    return [entry._replace(keywords=" ".join([entry.keywords, *re.findall(r"\ndescription: *(.+)", front)]).strip())]


def _file_title(note: Note, outline: Outline, start: int, front: str) -> str:
    """Return a file's top heading, else the title in its front matter, else its first heading, else its name."""
    headings = [heading for heading in outline.headings if heading.text.lower() not in PARTS or note.kind == "fact"]
    opening = "\n".join(outline.visible[start : start + 3])
    titles = [
        *re.findall(r"\A= (.+)", opening),  # AsciiDoc
        *re.findall(r"\A(?:[=#*]{3,}\n)?(.+)\n[=#*]{3,}$", opening, re.MULTILINE),  # underlined, as in reST
        *(heading.text for heading in headings if heading.level == 1),
        *re.findall(r"(?m)^(?:title|name): *[\"']?(.+?)[\"']? *$", front),
        *(heading.text for heading in headings if heading.at == start),
        re.sub(r"[-_]+", " ", note.path.rpartition("/")[2].rpartition(".")[0]),
    ]
    return re.sub(r"^\d{1,4}[.:] +", "", titles[0]) if note.kind == "decision" else str(titles[0])


def _is_struck(title: str) -> bool:
    """Whether a title is struck through, or tagged as in "Use X (superseded)"."""
    tag = r"(?i)[(\[—–-] ?superseded(?:[)\]]| by |$)|^superseded:"
    return title.startswith("~~") or ("superseded" in title.lower() and re.search(tag, title) is not None)


def _under_status(outline: Outline, start: int, end: int) -> list[str]:
    """Return the first lines under an entry's `Status` heading, if it has one."""
    for at in range(start + 1, end) if outline.headings else ():
        if outline.visible[at][:1] == "#" and outline.visible[at].strip("#:* \t").lower() == "status":
            return "\n".join(outline.visible[at + 1 : min(at + 9, end)]).partition("\n#")[0].split("\n")
    return []
