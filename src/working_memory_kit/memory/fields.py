"""The labelled lines of an entry, read leniently: bold or plain, in a list or not, in any letter case."""

import re
from typing import NamedTuple

_LABEL = re.compile(
    r"\n[ \t]*(?:[-*+] +)?(?:\*\*|__)?(applies[ _-]to|keywords|tags|supersedes|superseded[ _-]by|status)"
    r"(?:\*\*|__)?:(?:\*\*|__)?[ \t]*(.*(?:\n\n?[ \t]*[-*+] +`.*)*)",
    re.IGNORECASE,
)
_RETIRED = ("superseded", "superceded", "deprecated", "obsolete", "replaced", "withdrawn")


class Fields(NamedTuple):
    applies_to: tuple[str, ...] = ()
    keywords: str = ""
    supersedes: tuple[str, ...] = ()  # ids or titles, as written
    status: str = ""
    has_successor: bool = False


_NONE = Fields()


def read_fields(text: str) -> Fields:
    """Return the fields that change how an entry is found. `text` starts with a heading and holds no code."""
    found = _LABEL.findall(text)
    if not found:
        return _NONE
    values: dict[str, str] = {}
    for label, value in found:
        key = label.lower().replace("_", " ").replace("-", " ")
        values[key] = f"{values.get(key, '')}\n{value}".strip()
    successor = values.get("superseded by", "").strip("\"'_*`[]~-— ").lower()
    return Fields(
        _globs(values.get("applies to", "")),
        " ".join(values[key] for key in ("keywords", "tags") if key in values),
        _references(values.get("supersedes", "")),
        values.get("status", ""),
        successor not in ("", "none", "null", "n/a"),
    )


def is_retired(status: str) -> bool:
    """Whether a status says that an entry no longer holds. "Partly superseded" and "supersedes X" do not."""
    words = " ".join(re.findall(r"[a-z]+", status.lower()))
    return words.startswith(_RETIRED) or words.startswith(("accepted superseded by", "approved superseded by"))


def is_rejected(status: str) -> bool:
    """Whether a status says that a proposal was turned down."""
    return re.match(r"(?i)[\W_]*(rejected|declined)\b", status) is not None


def _globs(value: str) -> tuple[str, ...]:
    if "`" in value:
        return tuple(glob.strip() for glob in re.findall(r"`([^`\n]+)`", value))
    # Without backticks, a formatter may have escaped the stars.
    bare = re.findall(r"(?:\{[^{}]*\}|[^\s,;])+", re.sub(r"\\([*_])", r"\1", value))
    globs = [glob.strip("\"'[]") for glob in bare]
    return tuple(glob for glob in globs if len(globs) == 1 or any(char in glob for char in "/*."))


def _references(value: str) -> tuple[str, ...]:
    marked = re.findall(r"`([^`\n]+)`", value) + re.findall(r"\[([^][\n]+)\]\(", value)
    return tuple(dict.fromkeys(name.strip() for name in (*marked, value, *value.split(",")) if name.strip()))
