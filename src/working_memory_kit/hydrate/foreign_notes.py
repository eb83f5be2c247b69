"""Other tools' note formats, read as drafts: a memory bank's sections, and files of one fact each."""

import re
from itertools import pairwise
from typing import NamedTuple

from working_memory_kit.edit.markdown import blocks, front_matter_lines, hidden
from working_memory_kit.hydrate.wording import prose
from working_memory_kit.memory.draft import Draft
from working_memory_kit.memory.titles import split_date

_BANK_FILES = {
    "projectbrief": "overview",
    "productcontext": "overview",
    "techcontext": "overview",
    "progress": "overview",
    "activecontext": "overview",
    "systempatterns": "convention",
    "decisionlog": "decision",
}
# Under these headings a decision goes on; they do not start another.
_PARTS = re.compile(
    r"(?i)\W*(?:rationale|implementation(?: details)?|context|consequences|implications|alternatives)\W*"
)
_STAMP = re.compile(r"(?:[-*] +)?\[?(\d{4}-\d\d-\d\d)(?:[ T][\d:]+)?\]? *[-–:] *(.+)")  # how Roo opens a log entry
_STOCK_LINE = re.compile(
    r"(?i)\s*(?:[-*]+|this file (?:records|documents|tracks|provides) .*|it is optional, but recommended .*"
    r"|.* - log of updates made.*)?\s*"
)


class Piece(NamedTuple):
    draft: Draft
    source: str  # `file:line`
    lines: range  # 1-based: all that it was made from


class _Start(NamedTuple):
    at: int  # 0-based
    body: int
    title: str
    date: str = ""


def bank_kind(path: str) -> str:
    """Return the kind of entry in a file that has one of a memory bank's names, else ""."""
    return _BANK_FILES.get(re.sub(r"[^a-z]", "", _stem(path).lower()), "")


def read_fact(label: str, text: str) -> list[Piece]:
    """The title is the opening heading, else the front matter's name, else the file's."""
    lines, skipped = text.split("\n"), front_matter_lines(text)
    front = _front_matter(lines[:skipped])
    body = "\n".join(lines[skipped:]).strip()
    title = _spaced(front.get("title") or front.get("name") or _stem(label))
    if heading := re.match(r"# +(.+)", body):
        title, body = heading[1], body[heading.end() :].strip()
    description = prose(front.get("description", ""))
    if not (body or description or heading):
        return []
    draft = _draft("fact", title, body or description, label)._replace(keywords=description if body else "")
    return [Piece(draft, f"{label}:1", range(1, len(lines) + 1))]


def read_bank_file(label: str, text: str) -> list[Piece]:
    """Return an entry for each section that holds more than its template."""
    skipped = front_matter_lines(text)
    lines = [""] * skipped + text.split("\n")[skipped:]
    kind, topic = bank_kind(label) or "overview", _spaced(_stem(label))
    starts = [_Start(0, 0, ""), *_starts(lines, kind), _Start(len(lines), 0, "")]
    pieces = []
    for start, following in pairwise(starts):
        body = lines[start.body : following.at]
        said = [line for line in body if not _STOCK_LINE.fullmatch(line) and not line.startswith("#")]
        if not said and not start.date:
            continue
        title = start.title
        if kind == "decision" and title.lower().strip("*: ") == "decision":  # Roo's template: the next line names it
            title = said[0].strip("-* ")
        elif kind != "decision" or not title:
            title = f"{topic}: {title}" if title and title.lower() != topic.lower() else topic
        stamp = _STAMP.fullmatch(title)
        date, title = (stamp[1], stamp[2]) if stamp else (start.date, title)
        short = title if len(title) <= 120 else prose(title, 100)
        words = "\n".join([title, "", *body] if short != title else body) if said or short != title else ""
        draft = _draft(kind, short, words, label)._replace(date=date)
        pieces.append(Piece(draft, f"{label}:{start.at + 1}", range(start.at + 1, following.at + 1)))
    return pieces


def _starts(lines: list[str], kind: str) -> list[_Start]:
    text = "\n".join(lines)
    headings = [
        (int(opening.tag[1]), _Start(opening.map[0], opening.map[1], content.content))
        for opening, content in pairwise(blocks(text))
        if opening.type == "heading_open" and opening.map and not opening.level and content.content
    ]
    if kind != "decision":
        return [start for level, start in headings if level <= 2]
    starts = [start for level, start in headings if level <= 3 and not _PARTS.fullmatch(start.title)]
    # Under a dated heading, "Decision" is one more part.
    starts = [
        start
        for before, start in pairwise([_Start(0, 0, ""), *starts])
        if not (start.title.lower() == "decision" and (split_date(before.title)[0] or _STAMP.match(before.title)))
    ]
    code = {at for block in hidden(text) for at in range(block.start, block.end)}
    stamps = ((at, _STAMP.fullmatch(line)) for at, line in enumerate(lines) if at not in code)
    return sorted(
        starts
        + [
            _Start(at, at + 1, found[2], found[1])
            for at, found in stamps
            if found and not _STOCK_LINE.fullmatch(lines[at])
        ]
    )


def _front_matter(lines: list[str]) -> dict[str, str]:
    """Read `key: value` lines. Models write these by hand, so they are often not valid YAML."""
    text = re.sub(r"\n[ \t]+(?![\w-]+: )", " ", "\n".join(lines))
    return {key.lower(): value.lstrip(">|- ").strip("\"' ") for key, value in re.findall(r"(?m)^(\w+): *(.*)", text)}


def _draft(kind: str, title: str, body: str, label: str) -> Draft:
    return Draft(kind, title, body, (("source", f"imported from {prose(label)}"),))


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0] or path


def _spaced(name: str) -> str:
    """Turn a name such as `01-systemPatterns` or `tech_stack` into a title."""
    if " " not in name:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=project)(?=brief)|[-_]+", " ", re.sub(r"^\d\d?[-_]", "", name)).lower()
    return name[:1].upper() + name[1:]
