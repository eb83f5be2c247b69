"""Finding the one entry that an id names."""

from working_memory_kit.memory.gone import gone_files
from working_memory_kit.memory.index import Index, Stored, consult
from working_memory_kit.memory.recall import Result
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project


def show(project: Project, reference: str) -> Result:
    def answer(index: Index) -> Result:
        entry = look_up(index, reference)
        return Result(entry, gone_files(index, [entry])[0], entry.text)

    return consult(project, answer)


def look_up(index: Index, reference: str, *, exactly: bool = False) -> Stored:
    """Return the entry with an id or title, or at `path:line`. Unless `exactly`, the start of an id is enough."""
    reference = reference.encode(errors="replace").decode().strip()
    found = _candidates(index, reference, exactly)
    if not found:
        raise Refused(f'No entry has the id "{reference}". Find it with `wmk recall`.')
    if len(found) > 1:
        places = ", ".join(f"{entry.path}:{entry.line}" for entry in found[:5]) + ", …" * (len(found) > 5)
        raise Refused(f'The id "{reference}" is ambiguous. Name the entry by its place instead: {places}')
    return found[0]


def _candidates(index: Index, reference: str, exactly: bool) -> list[Stored]:
    path, _, line = reference.rpartition(":")
    if line.isascii() and line.isdigit() and len(line) < 10 and (starts := index.starts(path)):
        above = [row for start, row in starts if start <= int(line)]
        return [entry for entry in map(index.entry, above[-1:]) if int(line) <= entry.end]
    rows = index.rows("slug = ?", reference)
    if not rows:
        from working_memory_kit.memory.titles import slug, split_date

        name = slug(split_date(reference)[1])
        rows = index.rows("slug = ?", name)
        if not (rows or exactly):
            rows = index.rows("slug > ?1 AND slug < ?1 || char(1114111)", name)
    return [index.entry(row) for row in rows[:6]]
