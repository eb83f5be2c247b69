"""Which files an entry cites that have since been deleted.

Most paths in prose that do not exist are examples, or relative to some other folder. So git must vouch that the file
was once there; without git, its folder must still be.
"""

import os

from working_memory_kit.memory.index import Index, Stored, signature
from working_memory_kit.project import git

_MOST_PATHS = 100
_PATIENCE = 1.0  # seconds, for a very long history


def gone_files(index: Index, entries: list[Stored]) -> list[list[str]]:
    """Return, for each entry, the deleted files that it cites. A superseded entry is history, and may cite any."""
    root = index.project.root
    cited = [[] if entry.superseded else _cited(entry.text) for entry in entries]
    missing = [path for paths in cited for path in paths if not os.path.lexists(os.path.join(root, path))]
    gone = _deleted(index, list(dict.fromkeys(missing))[:_MOST_PATHS]) if missing else set()
    return [[path for path in paths if path in gone] for paths in cited]


def _cited(text: str) -> list[str]:
    """Return what looks like a relative path: in backticks, as a link's target, or bare with a folder."""
    quoted = text.split("`")[1::2]
    bare = [word.rpartition("](")[2].strip("`*()[]\"',;:").rstrip(".)`") for word in text.split() if "/" in word]
    paths = [word.partition(":")[0].partition("#")[0].removeprefix("./") for word in (*quoted, *bare)]
    return [path for path in dict.fromkeys(paths) if _is_path(path)]


def _is_path(path: str) -> bool:
    plain = len(path) < 200 and all(char.isalnum() or char in "/._-@+" for char in path)
    stem, dot, extension = path.rpartition("/")[2].rpartition(".")
    return plain and bool(stem and dot) and extension[:1].isalpha() and ".." not in path and path[0] != "/"


def _deleted(index: Index, missing: list[str]) -> set[str]:
    root = index.project.root
    repository = git.locate(root)
    staging = os.path.join(repository.git_dir, "index") if repository else ""
    if not os.path.exists(staging):
        return {path for path in missing if "/" in path and os.path.isdir(os.path.join(root, os.path.dirname(path)))}
    # Every commit and checkout rewrites git's index, and with it these verdicts expire.
    stamp = signature(os.stat(staging))
    verdicts: dict[str, bool] = {}
    match index.recollect("gone"):
        case [str(known), dict(remembered)] if known == stamp:
            verdicts = remembered
    if unknown := [path for path in missing if path not in verdicts]:
        history = ("log", "--format=", "--name-only", "--no-renames", "--relative", "--no-show-signature", "-z")
        names = (git.ask(root, *history, "--", *unknown, timeout=_PATIENCE) or "").split("\0")
        verdicts |= {path: path in names for path in unknown}
        index.remember("gone", [stamp, verdicts])
    return {path for path in missing if verdicts[path]}
