"""Decisions: dependencies that were swapped, and commits that explain a choice."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from working_memory_kit.detect.files import has
from working_memory_kit.detect.folders import OWN, role_of_file
from working_memory_kit.detect.stack import is_manifest
from working_memory_kit.hydrate.evidence import Evidence, Finding, Reader, history
from working_memory_kit.hydrate.history import MAX_COMMITS, Commit, patches, touched
from working_memory_kit.hydrate.reasons import reason, weight
from working_memory_kit.hydrate.tools import rivals
from working_memory_kit.hydrate.wording import code, names, prose, sentences

_MOST_SWAPS = 6
_MOST_CHOICES = 5
_OLDEST = 1500  # commits ago
_RECENT = 750

# A dependency's line in a manifest of any format; the first group that matches is its name.
_DEPENDENCY = re.compile(
    r"""(?mx)^([-+])[ \t]*(?:
        "([\w@./-]+)":\ *"(?:[\^~<>=*v\d]|catalog:|latest)
      | gem\ ['"]([\w-]+) | \{:(\w+), | <artifactId>([\w.-]+) | <Package\w+\ Include="([\w.]+)
      | \[dependencies\.([\w-]+) | \w+[(\ ]['"][\w.-]+:([\w.-]+)
      | (?:require\ )?(\w+\.\w[\w./-]+?)(?:/v\d+)?\ v\d(?!.*//\ indirect)
      | ['"]?([A-Za-z][\w.-]*)(?:\[[\w,\ -]*\])?
        (?:\ ?[<>=~]=|[<>]\d|['"],?$|$|\ =\ (?:"[\^~=*\d]|\{)|:\ +\^?\d)
    )"""
)
_VAGUE = {"api", "core", "client", "common", "sdk", "go", "types", "utils"}  # ends of module paths, and plain words
_QUOTED = re.compile(r"""["']([A-Za-z][\w.-]*)""")
_SWAPS = re.compile(r"(?i)\b(?:replac\w+|swap\w*|switch\w*|migrat\w+|mov\w+|port\w*|instead of|in favou?r of)\b|->|→")
_CHOOSES = re.compile(
    r"(?i)\b(?:instead of|rather than|in favou?r of)\b"
    r"|^(?:(?:switch|migrate)\w* (?:\S+ ){0,3}|move )from .+ to "
    r"|^(?:(?:switch|migrate)\w* (?:\S+ )?to|adopt|choose|standardi[sz]e on) "
    r"|^replace .+ with |^(?:use|prefer) .+ over "
)
_DECIDES = re.compile(
    r"(?i)\b(?:we(?:'ve| have)? (?:decided|chose|picked|settled on|rejected)|we considered)\b|^decision:"
)
_SETTLES = re.compile(r"(?i)(?:use|store|keep) ")
_MINOR = re.compile(
    r"(?i)^\W*(?:fix|hotfix|bug|tests?|docs?|style|ci|revert|wip)|\b(?:tests?|typo|readme|ci|workflow)\b"
)
_IDENTIFIER = re.compile(r"[`_(<$]|\b[a-z]+[A-Z]|\w\.\w+\.|::|\b[A-Z][a-z]+[A-Z][a-z]+[A-Z]")


class Swap(NamedTuple):
    commit: Commit
    old: str
    new: str
    why: str


def _decisions(evidence: Evidence, _: list[str]) -> Iterator[Finding]:
    swaps = list(_swaps(evidence))
    # With no reason given, a swap is worth an entry only while somebody may still reach for the old library.
    telling = [swap for swap in swaps if weight(swap.why) or swap.commit.age < _RECENT]
    for commit, old, new, why in sorted(telling, key=lambda swap: not weight(swap.why))[:_MOST_SWAPS]:
        title = f"Use {_short(new)}, not {_short(old)}"
        marks = (_short(new), _short(old))
        finding = Finding("decision", title, "", commit.id, date=commit.date, marks=marks, against=marks[1:])
        if why:
            yield finding._replace(statement=why, field="context")
        yield finding._replace(statement=f"{code(new)} replaced {code(old)}.", field="decision")
    for commit, why, scope in _choices(evidence, {swap.commit.id for swap in swaps}):
        title = prose(commit.headline[:1].upper() + commit.headline[1:], 100)
        yield Finding("decision", title, why, commit.id, "context", scope, commit.date)


def _swaps(evidence: Evidence) -> Iterator[Swap]:
    """Yield, newest first, each swap that still holds: the new library is in use today, and the old one is not."""
    manifests = [package.manifest for package in evidence.packages]
    today = {name for manifest in manifests for name in manifest.names}
    commits = evidence.lately(MAX_COMMITS)
    changes = patches(
        evidence.project, [manifest.path for manifest in manifests], min(commits, key=lambda commit: commit.date)
    )
    settled: set[str] = set()
    for commit in (commit for commit in commits if commit.id in changes and not commit.by_bot):
        before, after = _dependencies(changes[commit.id])
        gone, come = sorted(before - after - today - settled), sorted((after - before) & today - settled)
        pairs = ((old, new) for old in gone[:50] for new in come[:50])
        pair = next((pair for pair in pairs if _is_swap(commit, *pair, len(gone) * len(come))), None)
        if pair and not commit.subject.lower().startswith("revert"):
            settled.update(pair)
            both = tuple(map(_short, pair))
            on_topic = any(names(commit.subject, name) for name in both) or _SWAPS.search(commit.subject)
            yield Swap(commit, *pair, reason(commit, () if on_topic else both))


def _dependencies(patch: str) -> tuple[set[str], set[str]]:
    """Return the names on a patch's removed lines, and on its added ones."""
    sides: dict[str, set[str]] = {"-": set(), "+": set()}
    for found in _DEPENDENCY.finditer(patch):
        sides[found[1]].add(found[found.lastindex or 0].lower())
    for side, items in re.findall(r"(?m)^([-+])\w*(?:dependencies|requires) *= *\[(.+)", patch):
        sides[side].update(name.lower() for name in _QUOTED.findall(items))
    return sides["-"], sides["+"]


def _is_swap(commit: Commit, old: str, new: str, pairings: int) -> bool:
    same_owner = "/" in old and old.split("/")[:2] == new.split("/")[:2]
    old, new = _short(old), _short(new)
    if new in rivals(old) and old not in new:
        return True
    if same_owner or old in new or new.rstrip("0123456789") in old or _parts(old) & _parts(new):
        return False  # a package that was renamed, split or forked, or another of its family
    if pairings == 1 and any(names(commit.subject, f"{word} {new}") for word in ("to", "with", "use")):
        return bool(_SWAPS.search(commit.subject)) or names(commit.body, old)
    return names(commit.headline, old) and names(commit.headline, new) and _VAGUE.isdisjoint((old, new))


def _parts(name: str) -> set[str]:
    return {part for part in re.split(r"[-_./@]", name) if len(part) > 5}


def _short(name: str) -> str:
    """Return what people call a dependency: `zap` for `go.uber.org/zap`."""
    return name if name.startswith("@") else name.rpartition("/")[2]


def _choices(evidence: Evidence, swaps: set[str]) -> list[tuple[Commit, str, tuple[str, ...]]]:
    """Return the commits that choose between ways of building the project and say why, with the files concerned."""
    # In a short history most of the design is still being settled. In a long one, a choice that neither reaches a
    # manifest nor calls itself a decision is nearly always a detail of one function.
    young = evidence.young
    commits = evidence.lately(_OLDEST)
    undone = {commit.subject[8:].rpartition('"')[0] for commit in commits if commit.subject.startswith('Revert "')}
    standing = (commit for commit in commits if commit.id not in swaps and commit.subject not in undone)
    explained = {commit: why for commit in standing if _chooses(commit, young) and (why := reason(commit))}
    paths = touched(evidence.project, list(explained))
    kept = []
    for commit, why in explained.items():
        changed = paths.get(commit.id, [])
        alive = [path for path in changed if has(evidence.files, path)]
        own = [path for path in alive if role_of_file(path) == OWN]
        lasting = (weight(why) == 2 and any(map(is_manifest, own))) or (own and _DECIDES.search(why))
        if lasting or (young and (alive or not changed)):
            scope = tuple(path for path in own if not is_manifest(path)) if len(own) <= 4 else ()
            kept.append((commit, why, scope))
    return kept[:_MOST_CHOICES]


def _chooses(commit: Commit, young: bool) -> bool:
    if not commit.body or commit.by_bot or _MINOR.search(commit.subject):
        return False
    if _CHOOSES.search(commit.headline) and not _IDENTIFIER.search(commit.headline):
        return True
    causes = (sentence for sentence in sentences(commit.body) if weight(sentence) == 2)
    if young and any(_CHOOSES.search(cause) or _SETTLES.match(commit.headline) for cause in causes):
        return True
    return bool(_DECIDES.search(commit.body))


READERS = [Reader("swaps and choices", history, _decisions)]
