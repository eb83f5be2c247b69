"""Which files hold the memory, and the kind of entry in each. Hooks ask on every event, so this only lists folders."""

import os
from collections.abc import Iterator

from working_memory_kit.project.light_typing import NamedTuple
from working_memory_kit.project.root import Project, find, find_or_repo, require

# kind: where `add` puts it, under the memory folder
HOMES = {
    "decision": "decisionLog.md",
    "antipattern": "antipatterns.md",
    "convention": "conventions.md",
    "contract": "dataContracts.md",
    "question": "openQuestions.md",
    "overview": "projectOverview.md",
    "fact": "facts",
}
KINDS = tuple(HOMES)
LOGS = ("decision", "antipattern")  # dated, and newest first

_MARKDOWN = (".md", ".markdown")
_RECORDS = (*_MARKDOWN, ".mdx", ".rst", ".adoc")
_LISTINGS = ("readme", "index", "_index", "toc", "summary", "memory", "agents", "claude")


class Note(NamedTuple):
    path: str
    kind: str
    whole: bool = False  # the file is one entry: a fact or an ADR


def note_at(path: str, memory_dir: str = "") -> Note:
    """Describe a file of the memory folder by its name, so that `networkContracts.md` holds contracts."""
    names = path.removeprefix(f"{memory_dir}/").lower().replace("-", "").replace("_", "").split("/")
    if "facts" in names[:-1]:
        return Note(path, "fact", whole=True)
    return Note(path, next((kind for name in reversed(names) for kind in KINDS if kind in name), "overview"))


def list_notes(project: Project, *, adrs: bool = True) -> list[Note]:
    """Return the files of the memory folder that can hold entries, then the repo's ADRs."""
    return [note for note, _ in scan(project, record_folders(project) if adrs else [])]


def searchable_project() -> Project:
    """Return the install around the current folder. ADRs can be searched without one."""
    if project := find():
        return project
    return repo if record_folders(repo := find_or_repo()) else require()


def record_folders(project: Project) -> list[str]:
    from working_memory_kit.detect.neighbors import adr_folders

    return list(adr_folders(project))


def scan(project: Project, adr_folders: list[str]) -> list[tuple[Note, os.stat_result]]:
    """Return each note with its file's status. A file that links lead to twice is listed once."""
    found: dict[str, tuple[Note, os.stat_result]] = {}
    for path, file, status in _walk(project, project.memory_dir, _MARKDOWN):
        name = path.rpartition("/")[2].lower()
        note = note_at(path, project.memory_dir)
        private = os.path.basename(file).lower().startswith("activecontext") or name.startswith("activecontext")
        if not (private or name == "readme.md" or (note.whole and name in ("index.md", "memory.md"))):
            found.setdefault(file, (note, status))
    for folder in adr_folders:
        for path, file, status in _walk(project, folder.rstrip("/"), _RECORDS):
            if _is_record(path.removeprefix(folder).strip("/").lower()):
                found.setdefault(file, (Note(path, "decision", whole=True), status))
    return list(found.values())


def _is_record(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    stem = name.rpartition(".")[0]
    if stem in _LISTINGS:
        return folder.rpartition("/")[2][:1].isdigit()  # `0007-queues/README.md`
    if "template" not in path:
        return not stem.startswith("activecontext")
    # `adr-template.md` and `0000-template.md` are blanks; `0039-template-engine.md` is a decision.
    return not folder.startswith("template") and any(digit in stem for digit in "123456789")


def _walk(project: Project, folder: str, endings: tuple[str, ...]) -> Iterator[tuple[str, str, os.stat_result]]:
    """Yield the path, real file and status of each file below a folder. No link leads out, or into a folder."""
    top = project.inside(folder)
    waiting = [(folder, top)] if top else []
    while waiting:
        parent, real = waiting.pop(0)
        try:
            children = sorted(os.scandir(real), key=lambda child: child.name)
        except OSError:
            continue
        for child in children:
            path = f"{parent}/{child.name}"
            if child.name.startswith(".") or not path.isprintable():
                continue
            if child.is_dir(follow_symlinks=False):
                waiting.append((path, child.path))
            elif child.name.lower().endswith(endings):
                file = project.inside(path) if child.is_symlink() else child.path
                try:
                    if file and child.is_file():
                        yield path, file, child.stat()
                except OSError:
                    continue  # It went away while we looked.
