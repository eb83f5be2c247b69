"""Cutting a note into the units that are merged whole: first sections, then the items of one section."""

import itertools
import re
from typing import NamedTuple

from working_memory_kit.memory.chunks import chunks, hidden
from working_memory_kit.memory.outline import Outline
from working_memory_kit.memory.titles import slug, split_date, title_of_item

_BULLET = re.compile(r"(?:[-*+]|\d{1,9}[.)])[ \t]+\S")
_DEEPEST = 7


class Unit(NamedTuple):
    text: str
    form: str  # a "section" or the "aside" after one; an item is a "bullet", a "row" or "prose"
    name: str = ""  # what it is known by, whatever its text; "" if it has only its text
    level: int = _DEEPEST
    date: str = ""
    is_entry: bool = False


class Cut(NamedTuple):
    """A text as units, and the blank lines and rules around them: one more gap than there are units."""

    units: list[Unit]
    gaps: list[str]


def sections(text: str, kind: str) -> Cut:
    """Cut at each heading that is not part of an entry. Comments at the end of a section stand apart from it."""
    starts: dict[int, Unit] = {}
    above: list[tuple[int, str]] = []
    for line, chunk in chunks(text):
        outline = Outline(chunk)
        places = [place for place in outline.places(kind) if place.form == "heading"]
        inner = {at for place in places for at in range(place.start + 1, place.end)}
        headings = [heading for heading in outline.headings if heading.at not in inner]
        for heading, end in zip(headings, [*(h.at for h in headings[1:]), len(outline.lines)], strict=False):
            date, title = split_date(heading.text)
            above = [*(parent for parent in above if 1 < parent[0] < heading.level), (heading.level, slug(title))]
            name = "/".join(name for _, name in (above[-1:] if date and date != title else above))
            is_entry = any(place.start == heading.at for place in places)
            starts[line - 1 + heading.at] = Unit("", "section", name, heading.level, date, is_entry)
            rest = range(outline.trim(heading.at + 1, end), end)
            if aside := next((at for at in rest if not _is_gap(outline.lines[at])), None):
                starts[line - 1 + aside] = Unit("", "aside", level=0)
    return _cut(text, starts, Unit("", "section", "/", 0))


def items(text: str, kind: str) -> Cut:
    """Cut one section into its bullets, table rows and paragraphs."""
    lines = text.split("\n")
    inner = {at for block in hidden(text) for at in range(block.start + 1, block.end)}
    entries = {place.start for place in Outline(text).places(kind) if place.form != "heading"}
    starts = {}
    for at, line in enumerate(lines):
        if at in inner or _is_gap(line) or line[0] in " \t":
            continue
        is_bullet, before = _BULLET.match(line), lines[at - 1] if at else ""
        if is_bullet or line[0] == "|":
            name, date = (slug(title_of_item(line)), split_date(line[2:])[0]) if is_bullet else ("", "")
            starts[at] = Unit("", "bullet" if is_bullet else "row", name, date=date, is_entry=True)
        elif not before.strip() or before[0] in "#|" or line.startswith("<!--"):
            starts[at] = Unit("", "prose", is_entry=at in entries)
    return _cut(text, starts, Unit("", "prose"))


def _cut(text: str, starts: dict[int, Unit], opening: Unit) -> Cut:
    lines = re.findall(r".*\n", text)
    first = next((at for at, line in enumerate(lines) if line.strip()), len(lines))
    if first < len(lines):
        starts.setdefault(first, opening)
    bounds = [*sorted(starts), len(lines)]
    cut = Cut([], ["".join(lines[:first])])
    for start, stop in itertools.pairwise(bounds):
        end = stop
        # A rule straight under text is an underline, or closes front matter.
        while end > start + 1 and _is_gap(lines[end - 1]) and not (lines[end - 1].strip() and lines[end - 2].strip()):
            end -= 1
        cut.units.append(starts[start]._replace(text="".join(lines[start:end])))
        cut.gaps.append("".join(lines[end:stop]))
    return cut


def _is_gap(line: str) -> bool:
    return line.strip() in ("", "---", "***", "___")
