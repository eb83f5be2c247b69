"""Cutting a note into chunks that parse alone, so that an edit costs one chunk and a large note little memory."""

import re
from collections.abc import Iterator
from itertools import islice

from working_memory_kit.edit import markdown
from working_memory_kit.edit.markdown import Hidden

# Headings that name a part of the entry above them.
PARTS = frozenset(
    (
        *("status", "date", "source", "context", "problem", "decision", "rationale", "consequences"),
        *("alternatives", "alternatives considered", "considered options", "options", "decision outcome"),
        *("tried", "what broke", "why", "why we backed out", "don't suggest"),
    )
)


def chunks(text: str) -> Iterator[tuple[int, str]]:
    """Yield the pieces of an LF text, each with its 1-based first line. They start at `#` and `##` headings."""
    cuts = _cuts(text)
    line, start = 1, 0
    for end in cuts:
        width = 1
        # A heading inside a fence, a comment or a merge conflict is no place to cut. Doubling keeps this linear.
        while _runs_on(chunk := text[start:end]) and end < len(text):
            end, width = max(islice(cuts, width)), width * 2
        yield line, chunk
        line, start = line + chunk.count("\n"), end


def hidden(chunk: str) -> list[Hidden]:
    """As `markdown.hidden`, but plain, closed fences at the margin, the usual kind, are found without the parser."""
    if not _may_hide(chunk):
        return []
    marks = [(number, line) for number, line in enumerate(chunk.split("\n")) if _may_hide(line) or line[:1] == "<"]
    marks = [(number, line) for number, line in marks if not re.fullmatch(r"<!--.*-->\s*", line) or "```" in line]
    pairs = list(zip(marks[::2], marks[1::2], strict=False))
    plain = all(re.fullmatch(r"```[\w+-]*", first) and last == "```" for (_, first), (_, last) in pairs)
    if plain and len(marks) % 2 == 0:
        return [Hidden(start, end + 1, "code", True) for (start, _), (end, _) in pairs]
    return markdown.hidden(chunk)


def unclosed(chunk: str) -> Hidden | None:
    """Return the fence or comment that is still open at the end of a chunk, and so hides all that follows."""
    if not _may_hide(chunk):
        return None
    # A list item closes what was opened inside it, so ask whether a heading after the chunk would be seen.
    last = next(reversed(hidden(f"{chunk}\n# .")), None)
    return last if last and last.end > chunk.count("\n") + 1 else None


def _may_hide(text: str) -> bool:
    # Looking for one character is many times faster than looking for three.
    return ("`" in text and "```" in text) or ("~" in text and "~~~" in text) or ("<" in text and "<!--" in text)


def _cuts(text: str) -> Iterator[int]:
    """Yield the offsets at which a chunk may end."""
    skipped = markdown.front_matter_lines(text)
    start = sum(len(line) + 1 for line in text.split("\n", skipped)[:skipped]) - 1 if skipped else 0
    for found in re.compile(r"\n##?[ \xa0]+(\S.*)").finditer(text, start):
        if found[1].strip(" :").lower() not in PARTS:
            yield found.start() + 1
    yield len(text)


def _runs_on(chunk: str) -> bool:
    in_conflict = "<" in chunk and chunk.rfind("\n<<<<<<< ") > chunk.rfind("\n>>>>>>> ")
    return in_conflict or unclosed(chunk) is not None
