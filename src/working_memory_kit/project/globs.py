"""Globs that say which files an entry or a rule is about, read as a `.gitignore` reads them, plus `{a,b}`.

Hooks match these before every edit, and importing pathspec takes longer than a whole hook may.
"""

from collections.abc import Iterable

_WILD = "*?[{"
_MOST_SPELLINGS = 64


def matches(glob: str, path: str) -> bool:
    """Whether a glob covers a root-relative path, or a folder above it. One with no `/` counts at any depth."""
    names = path.split("/")
    return any(_covers(_parts(spelling), names) for spelling in _spellings(glob))


def covers(globs: Iterable[str], path: str) -> bool:
    """Whether a list of globs covers a path. The last that matches decides, and a leading `!` excludes."""
    verdicts = [not glob.startswith("!") for glob in globs if matches(glob.removeprefix("!"), path)]
    return bool(verdicts) and verdicts[-1]


def literal_prefix(glob: str) -> str:
    """Return the folders, joined by `/`, that every path under a glob starts with; "" if there are none."""
    fixed = []
    for part in _parts(glob):
        if any(char in part for char in _WILD):
            break
        fixed.append(part)
    return "/".join(fixed)


def _parts(glob: str) -> list[str]:
    glob = glob.strip().replace("\\", "/")
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    return parts if "/" in glob.rstrip("/") or not parts else ["**", *parts]


def _spellings(glob: str) -> list[str]:
    done: list[str] = []
    waiting = [glob]
    while waiting and len(done) < _MOST_SPELLINGS:
        inside, brace, after = waiting.pop().partition("}")
        before, opened, choices = inside.rpartition("{")
        if brace and opened:
            waiting += [before + choice.strip() + after for choice in choices.split(",")]
        else:
            done.append(inside + brace + after)
    return done


def _covers(parts: list[str], names: list[str]) -> bool:
    reached = {0}  # how many names the parts so far can stand for
    for number, part in enumerate(parts, 1):
        if part == "**":
            reached = set(range(min(reached) + (number == len(parts)), len(names) + 1))
        else:
            reached = {count + 1 for count in reached if count < len(names) and _fits(part, names[count])}
        if not reached:
            return False
    return bool(parts)


def _fits(part: str, name: str) -> bool:
    # Equality comes first, since web frameworks name real folders `[id]`.
    if part in (name, "*"):
        return True
    if not any(char in part for char in _WILD):
        return False
    from fnmatch import fnmatchcase

    return fnmatchcase(name, part)
