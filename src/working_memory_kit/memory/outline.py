"""Where the entries of one chunk lie: under headings, or as the bullets and table rows of a list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from working_memory_kit.edit.markdown import front_matter_lines
from working_memory_kit.memory.chunks import PARTS, hidden
from working_memory_kit.memory.notes import LOGS
from working_memory_kit.memory.titles import split_date, title_of_item, title_of_row

_CODE = "\0"  # stands for a line of a code fence; no note holds a NUL
_MARKERS = ("<<<<<<< ", "||||||| ", ">>>>>>> ")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]+\S")
# A rule, an italic placeholder, or a label that still waits for its value.
_FILLER = re.compile(r"[-*_= ]{3,}|(?:[-*+] +)?(?:[\w* ]{1,30}:\** *)?(?:_[^_].*_|\*[^*]+\*)?")


class Heading(NamedTuple):
    at: int
    level: int  # 0 for the text above the first heading
    text: str


class Place(NamedTuple):
    """An entry's lines in its chunk: 0-based, `end` excluded."""

    start: int
    end: int
    form: str  # "heading", "bullet", "row" or "paragraph"
    heading: str  # the title, with its date
    section: str


class Outline:
    def __init__(self, chunk: str) -> None:
        self.lines = chunk.split("\n")
        # The lines without code, comments, front matter and conflict markers. A no-break space is typed by accident.
        self.visible = chunk.replace("\xa0", " ").split("\n") if "\xa0" in chunk else self.lines.copy()
        self.conflicted: set[int] = set()  # the lines of merge conflicts
        skipped = front_matter_lines(chunk)
        self.visible[:skipped] = [""] * skipped
        for start, end, kind, _ in hidden(chunk):
            self.visible[start:end] = [_CODE if kind == "code" else ""] * (end - start)
        if "<" in chunk:
            self._mask_markup()
        self.headings = [
            Heading(at, len(found[1]), _without_closing_marks(found[2]))
            for at, line in enumerate(self.visible)
            if "#" in line[:4] and (found := _HEADING.match(line))
        ]

    def places(self, kind: str) -> Iterator[Place]:
        headings = self.headings if self.headings and not self.headings[0].at else [Heading(-1, 0, ""), *self.headings]
        ends = [*(heading.at for heading in headings[1:]), len(self.lines)]
        above: list[Heading] = []
        number = 0
        while number < len(headings):
            heading = headings[number]
            date, title = split_date(heading.text)
            closed = bool(date) and title != date
            closed = closed or (kind in LOGS and heading.level > 1 and self.has_content(heading.at + 1, ends[number]))
            while number + 1 < len(headings) and _is_part(headings[number + 1], heading, closed):
                number += 1
            above = [*(parent for parent in above if 1 < parent.level < heading.level), heading]
            section = above[-2].text if len(above) > 1 else ""
            is_group = number + 1 < len(headings) and headings[number + 1].level > heading.level
            place = Place(max(heading.at, 0), self.trim(heading.at + 1, ends[number]), "heading", heading.text, section)
            if date and title != date:
                yield place
            else:
                yield from self._undated(place, heading, kind, is_group)
            number += 1

    def has_content(self, start: int, end: int) -> bool:
        return next(self._content(start, end), None) is not None

    def trim(self, start: int, end: int) -> int:
        """Return where lines end without the blank lines, rules and comments that follow them."""
        while end > start and not self.visible[end - 1].strip("-*_ \t"):
            end -= 1
        return end

    def _undated(self, place: Place, heading: Heading, kind: str, is_group: bool) -> Iterator[Place]:
        content = list(self._content(heading.at + 1, place.end))
        is_top = heading.level < 2
        if is_top:  # Quotes and samples under a note's title describe the note.
            content = [at for at in content if not self.visible[at].startswith((">", _CODE))]
        if not content:
            if not (is_top or is_group) and (kind in LOGS or heading.text.endswith("?")):
                yield place
            return
        is_intro = is_top and kind in LOGS and bool(re.search(r"(?i)^$|decision|anti-?pattern|\blog\b", heading.text))
        may_list = is_top or (kind in ("convention", "question", "fact") and not heading.text.endswith("?"))
        starts = content if is_top and kind not in ("overview", "contract") else content[:1]
        has_fields = any(re.match(r"\*\*[^*]+(:\*\*|\*\*:)", self.visible[at]) for at in content)
        if is_intro or (may_list and not has_fields and any(self._form(at) != "paragraph" for at in starts)):
            for item in self._items(content, place.end, "" if is_top else heading.text):
                if not (is_intro and (item.form == "paragraph" or item.heading.lower() in PARTS)):
                    yield item
        elif heading.level:
            yield place
        else:
            yield place._replace(start=content[0], form="paragraph", heading=title_of_item(self.lines[content[0]]))

    def _items(self, content: list[int], limit: int, section: str) -> Iterator[Place]:
        end = 0
        for start in content:
            if start < end:
                continue
            form, end = self._form(start), start + 1
            if form == "row":
                if not any(re.fullmatch(r"[-|: ]+", line) for line in self.visible[start : start + 2]):
                    yield Place(start, end, form, title_of_row(self.lines[start]), section)
                continue
            while end < limit and self._continues(end):
                end += 1
            yield Place(start, self.trim(start + 1, end), form, title_of_item(self.lines[start]), section)

    def _continues(self, at: int) -> bool:
        line = self.visible[at]
        if not line.strip() or line[0] in f" \t{_CODE}":
            return True
        return self._form(at) == "paragraph" and bool(self.visible[at - 1].strip())

    def _form(self, at: int) -> str:
        line = self.visible[at]
        return "bullet" if _BULLET.match(line) else "row" if line.startswith("|") else "paragraph"

    def _content(self, start: int, end: int) -> Iterator[int]:
        for at in range(start, end):
            line = self.visible[at].strip()
            if line and not (_FILLER.fullmatch(line) and not (_BULLET.match(line) and self._has_children(at))):
                yield at

    def _has_children(self, at: int) -> bool:
        return any(line[:1] in (" ", "\t") and line.strip() for line in self.visible[at + 1 : at + 2])

    def _mask_markup(self) -> None:
        opened = None
        for at, line in enumerate(self.visible):
            if line.startswith(_MARKERS[0]):
                opened = at
            is_marker = opened is not None and (line.startswith(_MARKERS) or line == "=======")
            if is_marker or (line.lstrip().startswith("<!--") and line.rstrip().endswith("-->")):
                self.visible[at] = ""
            if opened is not None and line.startswith(_MARKERS[-1]):
                self.conflicted.update(range(opened, at + 1))
                opened = None
        if opened is not None:
            self.conflicted.update(range(opened, len(self.lines)))


def _is_part(heading: Heading, parent: Heading, closed: bool) -> bool:
    """Whether a heading lies inside its parent's entry. A `closed` parent keeps all but dated ones."""
    if not 0 < parent.level < heading.level:
        return False
    return heading.text.strip(" :").lower() in PARTS or (closed and not split_date(heading.text)[0])


def _without_closing_marks(text: str) -> str:
    bare = text.rstrip().rstrip("#")
    return bare.rstrip() if bare.endswith((" ", "\t")) else text.rstrip()
