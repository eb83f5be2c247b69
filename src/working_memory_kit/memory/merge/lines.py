"""Merging line by line, as git does: changes that touch or overlap are a conflict."""

import re
from difflib import SequenceMatcher

from working_memory_kit.memory.merge.markers import marked


def merge_lines(base: str, ours: str, theirs: str) -> str:
    old, left, right = (re.findall(r".*\n", text) for text in (base, ours, theirs))
    in_left, in_right = _kept(old, left), _kept(old, right)
    stable = [(at, in_left[at], in_right[at]) for at in in_left if at in in_right]
    merged, last = [], (-1, -1, -1)
    for here in (*stable, (len(old), len(left), len(right))):
        between = (lines[start + 1 : end] for lines, start, end in zip((old, left, right), last, here, strict=True))
        merged += [_settle(*between), *old[here[0] : here[0] + 1]]
        last = here
    return "".join(merged)


def _kept(old: list[str], new: list[str]) -> dict[int, int]:
    """Return where each unchanged line of the base now is."""
    blocks = SequenceMatcher(None, old, new).get_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(block.size)}


def _settle(base: list[str], ours: list[str], theirs: list[str]) -> str:
    if base in (ours, theirs) or ours == theirs:
        return "".join(theirs if ours == base else ours)
    start, end = _shared(ours, theirs), 0
    if start < min(len(ours), len(theirs)):
        end = _shared(ours[start:][::-1], theirs[start:][::-1])
    else:
        start = 0  # With one side left empty, the other would look like a plain addition.
    if start + end == min(len(ours), len(theirs)):
        end = 0
    left, right = ("".join(side[start : len(side) - end]) for side in (ours, theirs))
    return "".join([*ours[:start], marked("".join(base), left, right), *ours[len(ours) - end :]])


def _shared(ours: list[str], theirs: list[str]) -> int:
    pairs = zip(ours, theirs, strict=False)
    return next((at for at, (left, right) in enumerate(pairs) if left != right), min(len(ours), len(theirs)))
