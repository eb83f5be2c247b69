"""Git's conflict markers: writing them, and reading the versions of a file back out of them."""

import re
from typing import NamedTuple

from working_memory_kit.edit.markdown import hidden

OWN_MARKER = "<<<<<<< ours (wmk)"


class Sides(NamedTuple):
    base: str | None  # None if it is not known
    ours: str
    theirs: str


def marked(base: str, ours: str, theirs: str) -> str:
    """Return a conflict. It shows the base too, so that a person can see what each side did."""
    return f"{OWN_MARKER}\n{ours}||||||| base\n{base}=======\n{theirs}>>>>>>> theirs\n"


def has_markers(text: str) -> bool:
    return ("<<<<<<<" in text or ">>>>>>>" in text) and bool(re.search(r"(?m)^(?:<{7,}|>{7})(?: |$)", text))


def is_marker(line: str) -> bool:
    return bool(re.match(r"([<|=>])\1{6,}(?: |$)", line))


def conflicts(text: str) -> list[tuple[int, int]]:
    """Return the first and last line (0-based) of each conflict, or of a marker that was left alone."""
    found: list[tuple[int, int]] = []
    opened, size = None, 7  # An attribute can make git's markers longer.
    for at, line in enumerate(text.split("\n") if has_markers(text) else ()):
        marker = line.partition(" ")[0]
        if marker.startswith("<" * 7) and is_marker(marker):
            found += [] if opened is None else [(opened, opened)]
            opened, size = at, len(marker)
        elif marker == ">" * size:
            found.append((at if opened is None else opened, at))
            opened = None
    return found if opened is None else [*found, (opened, opened)]


def unsettled(text: str) -> list[tuple[int, int]]:
    """As `conflicts`, without those that a code fence shows as an example. One that `marked` wrote is never that."""
    found = conflicts(text)
    fences = [block for block in hidden(text) if block.kind == "code" and block.closed] if found else []
    lines = text.split("\n") if fences else []
    ends = {at: fence.end for fence in fences for at in range(fence.start + 1, fence.end)}
    return [(first, last) for first, last in found if last >= ends.get(first, 0) or lines[first] == OWN_MARKER]


def all_own(text: str) -> bool:
    """Whether every conflict is one that `marked` wrote, and so has been found to need a person."""
    lines = text.split("\n")
    return all(lines[first] == OWN_MARKER for first, _ in unsettled(text))


def sides(text: str) -> Sides | None:
    """Return the whole file as each side has it, or None if the markers are not in order.

    What lies outside the markers is in all three: that is what git has merged, and what a person has since changed.
    """
    opening = re.search(r"(?m)^<{7,}(?= |$)", text)
    size = len(opening[0]) if opening else 7
    parts: dict[str, list[str]] = {"|": [], "<": [], "=": []}
    state, has_base = ">", True
    for line in re.findall(r".*\n|.+", text):
        word = line.rstrip("\n").partition(" ")[0]
        if (
            len(word) == size and is_marker(word) and not (word[0] == "=" and state == ">")
        ):  # That one underlines a heading.
            if state + word[0] not in ("><", "<|", "<=", "|=", "=>"):
                return None
            has_base = has_base and state + word[0] != "<="
            state = word[0]
        else:
            for part in parts.values() if state == ">" else [parts[state]]:
                part.append(line)
    base, ours, theirs = ("".join(part) for part in parts.values())
    return Sides(base if has_base else None, ours, theirs) if state == ">" else None
