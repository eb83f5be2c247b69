"""dangling-supersedes: a `Supersedes` field that names no entry, so that the old one is still served as true."""

from collections.abc import Iterator

from working_memory_kit.health.check.finding import ERROR, Finding
from working_memory_kit.health.check.scope import Scope
from working_memory_kit.memory import entries

_NOTHING = {"none", "n-a", "na", "nothing", "null"}


def find(scope: Scope) -> Iterator[Finding]:
    ids = {entry.id for entry in scope.entries} | _NOTHING
    # A field is read in several ways, so one hit is enough.
    dangling = [entry for entry in scope.entries if entry.supersedes and ids.isdisjoint(entry.supersedes)]
    if dangling:
        ids |= {entry.id for entry in entries.load(scope.project)}  # with the ADRs
    for entry in dangling:
        lines = entry.text.split("\n")
        at = next((at for at, line in enumerate(lines) if at and "supersedes" in line.lower()[:30]), 0)
        named = lines[at].partition(":")[2].strip("*_` -—–")
        if named and ids.isdisjoint(entry.supersedes):
            message = f'Supersedes names "{named}", which is no entry. Give it an id that `wmk recall` shows.'
            yield Finding("dangling-supersedes", ERROR, entry.path, entry.line + at, message, named)
