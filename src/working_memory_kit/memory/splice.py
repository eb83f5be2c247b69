"""Putting new lines into a note, with its own line ends and with blank lines around them."""

import re
from itertools import islice
from typing import NamedTuple

from working_memory_kit.project.text import newline_of


class Insertion(NamedTuple):
    """LF text to put in front of a 1-based line, in place of `replaces` lines of placeholder."""

    line: int
    text: str
    replaces: int = 0
    tight: bool = False  # it continues a list, so no blank line goes before it
    opening: str = ""  # a new section's heading, written once


def splice(old: str, insertions: list[Insertion]) -> str:
    """Return a note with all the insertions made. A line past the note's last means its end."""
    newline = newline_of(old)
    groups: dict[int, list[Insertion]] = {}
    for insertion in insertions:
        groups.setdefault(insertion.line, []).append(insertion)
    needed = max(insertion.line + insertion.replaces for insertion in insertions)
    lines = first_lines(old, needed)
    top = "".join(lines)
    if lines and lines[-1][-1] not in "\r\n":
        lines[-1] += newline
    for line, group in sorted(groups.items(), reverse=True):
        group.sort(key=lambda insertion: (insertion.opening, not insertion.tight))
        start = min(line - 1, len(lines))
        end = start + max(insertion.replaces for insertion in group)
        above = lines[start - 1].strip() if start else ""
        continues = group[0].tight and not group[0].opening and not above.startswith("#")
        before = "\n" if above and not continues else ""
        after = "\n" if end < len(lines) and lines[end].strip() else ""
        lines[start:end] = [f"{before}{_joined(group)}\n{after}".replace("\n", newline)]
    return old.replace(top, "".join(lines), 1)


def first_lines(text: str, count: int) -> list[str]:
    """Return lines with their ends. New entries mostly go near the top, so the rest of a large note is not copied."""
    return [found[0] for found in islice(re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text), count)]


def _joined(group: list[Insertion]) -> str:
    parts, previous = [], Insertion(0, "")
    for insertion in group:
        if insertion.opening != previous.opening:
            parts.append(f"\n\n{insertion.opening}\n\n")
        else:
            parts.append("\n" if insertion.tight and previous.tight else "\n\n")
        parts.append(insertion.text)
        previous = insertion
    return "".join(parts).lstrip("\n")
