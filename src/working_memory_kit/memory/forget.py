"""Removing one entry, and nothing else."""

from working_memory_kit.edit.plan import Plan
from working_memory_kit.memory.entries import with_id
from working_memory_kit.memory.index import Stored
from working_memory_kit.memory.notes import list_notes
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.text import split_lines

_RULES = ("---", "***", "___")


def plan_forget(plan: Plan, entry: Stored) -> None:
    """Plan an entry's removal from its note as that is now. The earlier text is backed up."""
    note = next((note for note in list_notes(plan.project, adrs=False) if note.path == entry.path), None)
    if note is None:
        raise Refused(f"{entry.path} is an ADR, which wmk only reads. Edit it, or supersede it with `wmk add`.")
    if entry.conflicted:
        raise Refused(f"{entry.path}:{entry.line} is in a merge conflict. Run `wmk resolve` first.")
    if note.whole:
        plan.remove(note.path, backup=True)
        return
    text = plan.read(note.path) or ""
    found = with_id(note, text, entry.id)
    found = found if len(found) == 1 else [twin for twin in found if twin.line == entry.line]
    if not found:
        raise Refused(f"{entry.path} no longer holds {entry.id} where it did. Look it up again.")
    lines = split_lines(text)
    start, end = _with_spacing(lines, found[0].line - 1, found[0].end)
    plan.write(note.path, "".join(lines[:start] + lines[end:]), backup=True)


def _with_spacing(lines: list[str], start: int, end: int) -> tuple[int, int]:
    """Widen an entry's lines by the blank lines and rule that set it apart: those after it, or at the end, before."""
    if start and lines[start - 1].strip():
        return start, end
    after = end
    while after < len(lines) and lines[after].strip() in ("", *_RULES):
        after += 1
    if after < len(lines):
        return start, after
    while start and not lines[start - 1].strip():
        start -= 1
    return start, end
