"""stale-ref: a path that git shows was moved or deleted.

Most strings that look like paths and match no file are harmless, so being missing proves nothing. A reference is
stale only if history holds the very path, and neither the ignore rules nor the words around it explain its absence.
"""

import os
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from working_memory_kit.health.check.documents import VENDORED
from working_memory_kit.health.check.fate import Fate, fates, removal
from working_memory_kit.health.check.finding import ERROR, Edit, Finding
from working_memory_kit.health.check.references import Reference, references
from working_memory_kit.health.check.scope import Scope
from working_memory_kit.health.check.wording import Wording

# How well a reference fits a removed path. A DOUBTFUL one counts only if it was written while that path existed.
SURE, LIKELY, DOUBTFUL = range(3)
_DAYS_TO_BREAK = 2  # by when code that needed a removed file would have been mended
# A sample project holds every common name, down to git's refs.
_SAMPLES = ("fixtures", "/testdata/", "/test-data/", "/test_data/", "/refs/", "venv/")
_EVERYWHERE = ("__init__", "app", "config", "index", "lib", "main", "mod", "package", "README", "types", "utils")
_DATA = ("", ".md", ".txt", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".ini", ".csv", ".log", ".db", ".html", ".xml")


class Suspect(NamedTuple):
    reference: Reference
    gone: list[str]  # the removed paths that it may mean, the last to go first
    base: str | None  # the folder that it starts from; None if it only matches the end of a path
    fit: int


def find(scope: Scope) -> Iterator[Finding]:
    if scope.repository is None:
        return
    named = (ref for document in scope.documents for ref in references(document) if ref.line not in document.exempt)
    suspects = [suspect for reference in named if (suspect := _suspect(scope, reference))]
    ignored = scope.history.ignored({path for suspect in suspects for path in _spellings(scope, suspect)})
    suspects = [suspect for suspect in suspects if ignored.isdisjoint(_spellings(scope, suspect))]
    stale = _claims(scope, suspects)
    fate_of = fates(scope, {suspect.gone[0] for suspect in stale})
    at_run_time = _run_time_names(scope, stale)
    found: dict[tuple[str, int, str], Finding] = {}
    for suspect in (suspect for suspect in stale if suspect.reference.path not in at_run_time):
        reference, fate = suspect.reference, fate_of[suspect.gone[0]]
        if fate.alive and _is_bare(reference) and posixpath.basename(fate.path) == reference.path:
            continue  # The name alone still finds it.
        if not fate.alive and _may_be_made_by_skill(suspect):
            continue
        path, message, edits = reference.document.path, _message(suspect, fate), _edits(suspect, fate)
        finding = Finding("stale-ref", ERROR, path, reference.line, message, reference.written)
        finding = found.get(key := (path, reference.line, suspect.gone[0]), finding)
        found[key] = finding._replace(edits=finding.edits + edits)
    yield from found.values()


def _is_bare(reference: Reference) -> bool:
    return not (reference.followed or reference.lead or "/" in reference.path)


def _is_word(reference: Reference) -> bool:
    """A plain word, such as `build`, is a command or a variable far more often than a file."""
    name = reference.path
    return _is_bare(reference) and not (reference.folder or "." in name or name.isupper() or name.endswith("file"))


def _may_be_made_by_skill(suspect: Suspect) -> bool:
    """Skills name the files that they make in any project. Some were once committed here, and have a deleted twin."""
    document = suspect.reference.document
    is_own = suspect.gone[0].startswith(f"{document.folders[0]}/")
    return document.kind == "skill" and suspect.base is None and not is_own


def _suspect(scope: Scope, reference: Reference) -> Suspect | None:
    """Match a reference with removed paths, unless it names something that exists."""
    in_skill = reference.document.kind == "skill"
    if _is_word(reference) or (in_skill and _is_bare(reference) and reference.folder):
        return None  # A skill's `scripts/` may be its own, any skill's or any project's.
    bases = [""] if reference.lead.lstrip("@") in ("/", "\\", "mdc:") else reference.document.folders
    places = {posixpath.normpath(posixpath.join(base, reference.path)): base for base in reversed(bases)}
    places = {place: base for place, base in reversed(places.items()) if not f"{place}/".startswith(("../", "/"))}
    for place, base in places.items():
        if scope.on_disk(place):
            return None
        if _was(scope, place, reference):
            rival = any(map(scope.on_disk, places)) or (not reference.followed and scope.living.ending(reference.path))
            return Suspect(reference, [place], base, DOUBTFUL if rival else _exact_fit(reference, base))
    if reference.followed or reference.lead or reference.form == "word":
        return None
    gone = [path for path in scope.removed.ending(reference.path) if _was(scope, path, reference)]
    foreign = VENDORED if _is_code(reference.path) else VENDORED + _SAMPLES
    gone = [path for path in gone if not any(part in f"/{path.removesuffix(reference.path)}" for part in foreign)]
    if not gone or scope.living.ending(reference.path):
        return None
    gone.sort(key=lambda path: removal(scope, path).age)
    stem, extension = posixpath.splitext(reference.path)
    telling = stem not in _EVERYWHERE if extension else reference.folder and "/" in stem
    return Suspect(reference, gone, None, LIKELY if telling and not in_skill else DOUBTFUL)


def _was(scope: Scope, path: str, reference: Reference) -> bool:
    """Whether a path of the kind that the reference means was removed and has not come back."""
    # `/docs` is a route more often than a folder.
    means_folder = reference.folder or reference.followed or "/" in reference.path or reference.path[0] == "."
    was = (path in scope.removed.files and not reference.folder) or (means_folder and path in scope.removed.folders)
    return was and path not in scope.living and not any(part in scope.living.files for part in _above(path))


def _above(path: str) -> Iterator[str]:
    """Yield the folders above a path. One that git lists as a file is a link or a submodule."""
    while path := posixpath.dirname(path):
        yield path


def _exact_fit(reference: Reference, base: str) -> int:
    document = reference.document
    if reference.followed:
        return SURE
    if reference.lead == "/" and not _has_extension(reference.path):
        return DOUBTFUL
    if not _is_bare(reference):
        # What a skill keeps beside its SKILL.md is mostly background and samples.
        return DOUBTFUL if document.kind == "skill" and not document.path.endswith("/SKILL.md") else SURE
    return LIKELY if document.kind != "skill" and base in (document.folders[0], document.home) else DOUBTFUL


def _has_extension(path: str) -> bool:
    return bool(os.path.splitext(path)[1])


def _is_code(path: str) -> bool:
    return os.path.splitext(path)[1] not in _DATA


def _spellings(scope: Scope, suspect: Suspect) -> list[str]:
    """Return the paths to hold against the ignore rules: what is ignored is made at run time, or by each developer."""
    gone = suspect.gone[0]
    paths = [gone] if suspect.base is not None else [gone, suspect.reference.path]
    slash = "" if gone in scope.removed.files else "/"
    # Git refuses the whole question for one path that passes through a link.
    return [path + slash for path in paths if not any(part in scope.living.files for part in _above(path))]


def _claims(scope: Scope, suspects: list[Suspect]) -> list[Suspect]:
    """Keep the suspects whose text says that the path exists. In doubt, ask whether it was written while it did."""
    evidence = [(suspect, _evidence_needed(suspect)) for suspect in suspects]
    doubts = [(suspect, words) for suspect, words in evidence if words]
    earlier = scope.earlier([(one.reference.document, removal(scope, one.gone[0])) for one, _ in doubts])
    upheld = [
        suspect for (suspect, words), texts in zip(doubts, earlier, strict=True) if any(words in t for t in texts)
    ]
    found = [suspect for suspect, words in evidence if words == ""] + upheld
    return sorted(found, key=lambda suspect: (suspect.reference.line, suspect.reference.column))


def _evidence_needed(suspect: Suspect) -> str | None:
    """Return the words that the document must have held before the path went; "" for none, None if none would do."""
    reference = suspect.reference
    line = reference.document.lines[reference.line - 1]
    start, end = reference.column, reference.column + len(reference.written)
    vague = suspect.base is None or (reference.form == "code" and reference.lead == "./" and "/" not in reference.path)
    wording = Wording(reference.document, reference.line, start, end)
    if wording.calls_it_old or (vague and wording.shows_spelling):
        return None
    if wording.tells_history:
        return line.strip()
    if suspect.fit == SURE or (suspect.fit == LIKELY and not wording.supposes):
        return ""
    return line[max(0, start - 1) : end + 1]


def _run_time_names(scope: Scope, suspects: list[Suspect]) -> set[str]:
    """Return the names of settings and data that code still uses long after they went: the program makes or seeks them.

    Projects often commit, for a while, the files that their own tool keeps in any user's repo.
    """
    dates = {
        path: removal(scope, suspect.gone[0]).date
        for suspect in suspects
        if not _is_code(path := suspect.reference.path) and not suspect.reference.followed
        if _is_bare(suspect.reference) or (path[0] == "." and not path.startswith(("../", ".github/")))
        if not (_is_bare(suspect.reference) and suspect.reference.folder and path[0] != ".")
    }
    settled = scope.history.date_before_head(_DAYS_TO_BREAK) if any(dates.values()) else ""
    return scope.history.named_in_code([path for path, date in dates.items() if "" < date < settled])


def _message(suspect: Suspect, fate: Fate) -> str:
    gone, reference = suspect.gone[0], suspect.reference
    name = reference.written if gone == reference.path else f"{reference.written} ({gone})"
    if fate.alive:
        return f"{name} was moved {fate.first}, and is now {fate.path}."
    end = (
        f"went to {', '.join(fate.others[:3])}{' and more' * (len(fate.others) > 3)}" if fate.others else "was deleted"
    )
    if fate.path == gone:
        return f"{name} {end} {fate.first}."
    return f"{name} was moved {fate.first} to {fate.path}, which {end} {fate.last}."


def _edits(suspect: Suspect, fate: Fate) -> tuple[Edit, ...]:
    """Respell a reference for the new place, in the form in which it was written."""
    reference = suspect.reference
    if not fate.alive or len(suspect.gone) > 1:
        return ()
    base, lead = suspect.base or "", reference.lead
    if _is_bare(reference) and posixpath.dirname(fate.path) == posixpath.dirname(suspect.gone[0]):
        new = posixpath.basename(fate.path)
    elif reference.followed or lead or reference.path.startswith("../") or fate.path.startswith(f"{base}/"):
        new = posixpath.relpath(f"/{fate.path}", f"/{base}")
    else:
        new = fate.path
    if reference.form == "link":
        new = new.translate({ord(char): f"%{ord(char):02X}" for char in " ()%#?"})
    if not new.isprintable() or any(char in new for char in '`<>|"') or (" " in new and reference.form != "code"):
        return ()
    new = lead + (new.replace("/", "\\") if "\\" in reference.written else new) + reference.tail
    if new.startswith("./../"):
        new = new[2:]
    edit = Edit(reference.column, reference.written, new)
    return (edit, *_label_edits(reference, suspect.gone[0], fate.path, new))


def _label_edits(reference: Reference, gone: str, place: str, new: str) -> list[Edit]:
    """A link's label often repeats its target, or the file's path or name."""
    line = reference.document.lines[reference.line - 1]
    labels = {posixpath.basename(gone): posixpath.basename(place), gone: place, reference.written: new}
    return [
        Edit(reference.column - len(old) - 2, old, label)
        for old, label in labels.items()
        if old != label and line.endswith(f"[{old}](", 0, reference.column)
    ]
