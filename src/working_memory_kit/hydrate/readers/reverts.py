"""Antipatterns: what was tried and reverted, where the revert says why and nobody has brought it back."""

import re
from collections.abc import Iterator

from working_memory_kit.detect.files import has
from working_memory_kit.detect.folders import TOOLING, role_of_file
from working_memory_kit.hydrate.evidence import Evidence, Finding, Reader, history
from working_memory_kit.hydrate.history import Commit, headline, touched
from working_memory_kit.hydrate.reasons import reason, weight
from working_memory_kit.hydrate.wording import prose

_MOST = 8
_OLDEST = 2000  # commits ago
_REVERT = re.compile(r"""(?i)(?:revert(?:s|ed|ing)?|back(?:ed)? out|roll(?:ed)? ?back)(?:\([^)]*\))?!?:? +(.+)""")
# "Roll back the row when a write fails" is a feature, and "revert to X" names what was kept.
_NOT_AN_UNDOING = re.compile(r"(?i)\b(?:when|if|on (?:fail|err)\w*|back to|to (?:be|us\w+))\b|^(?:to|restore) ")
# These undo a slip or a stopgap, or move a version, and teach nothing about the design.
_ROUTINE = re.compile(
    r"(?i)\b(?:temporar\w+|for now|accident\w*|by mistake|mistakenly|wrong branch|another branch|separate PR|not ready"
    r"|premature\w*|hotfix|debug\w*|wip|typo|dead code|no longer (?:needed|necessary|required|using)"
    r"|superseded|finished|already (?:been )?(?:resolved|fixed)"
    r"|investigat\w+|next release|somehow|will be fixed|another chance|re-?(?:land|apply|add|introduce)"
    r"|yet|until|later|revisit|blocking|testing)\b"
)
_CHORE = re.compile(
    r"(?i)revert|^merge |^(?:ci|chore|docs?|tests?|build)\b|\b(?:bump|upgrade|release|deps|v?\d+\.\d+)\b"
)


def _reverts(evidence: Evidence, _: list[str]) -> Iterator[Finding]:
    found: list[tuple[Commit, str, str]] = []
    newer: set[str] = set()  # what later commits did, or did again
    for commit in evidence.lately(_OLDEST):
        undone = _undone(commit.subject)
        tried = headline(undone)
        if undone and tried.lower() not in newer and not _CHORE.search(undone):
            why = reason(commit)
            # Most of what busy projects write under a revert is bookkeeping, so it must name a cause or a harm. So
            # must one without git's own wording, which may be any edit.
            telling = weight(why) or (evidence.young and '"' in commit.subject)
            if why and telling and not _ROUTINE.search(f"{undone} {why}"):
                found.append((commit, tried, why))
        again = re.sub(r'(?i)^re-?(?:apply|land):? +"?|"$', "", _undone(undone) or undone or commit.headline)
        newer.add(headline(again).lower())
    paths = touched(evidence.project, [commit for commit, _, _ in found])
    found = [item for item in found if _concerns_code(evidence, paths.get(item[0].id, []), item[0])]
    for commit, tried, why in sorted(found, key=lambda item: not weight(item[2]))[:_MOST]:
        title = prose(tried[:1].upper() + tried[1:], 100)
        alive = [path for path in paths.get(commit.id, []) if has(evidence.files, path) and _is_code(path)]
        scope = tuple(alive) if len(alive) <= 4 else ()
        finding = Finding("antipattern", title, why, commit.id, "broke", scope, commit.date, against=(tried,))
        original = re.search(r"reverts commit ([\da-f]{7,10})", commit.body)
        where = f" (commit {original[1]})" if original else ""
        yield finding._replace(statement=prose(_undone(commit.subject), 200) + where, field="tried")
        yield finding


def _undone(subject: str) -> str:
    """Return the subject that a revert names, or "" for any other commit."""
    found = _REVERT.match(subject) or _REVERT.match(headline(subject))
    if quoted := found and re.match(r'"(.+)"|"(.+)', found[1]):
        return quoted[1] or quoted[2]
    return found[1] if found and not _NOT_AN_UNDOING.search(found[1]) else ""


def _concerns_code(evidence: Evidence, paths: list[str], commit: Commit) -> bool:
    """A revert often removes the very files that it is about, so only an old one must have files that live on."""
    code = [path for path in paths if _is_code(path)]
    return not paths or any(commit.age < 200 or has(evidence.files, path) for path in code)


def _is_code(path: str) -> bool:
    return role_of_file(path) <= TOOLING and not re.search(
        r"(?i)changelog|readme|changes\.|[._-]lock|\.sum$|[._]test\.", path
    )


READERS = [Reader("reverts", history, _reverts)]
