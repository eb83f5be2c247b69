"""Settling the merge conflicts of the notes and kit.lock, from git's index or from the markers in a file."""

from typing import NamedTuple

from working_memory_kit.edit.plan import Plan
from working_memory_kit.install.lock_merge import merge_lock
from working_memory_kit.memory.merge import markers
from working_memory_kit.memory.merge.markers import Sides
from working_memory_kit.memory.merge.note import merge_note
from working_memory_kit.memory.notes import list_notes, note_at
from working_memory_kit.project import git
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import LOCK, Project
from working_memory_kit.project.text import decode, line_number, newline_of, read_bytes, split_lines, to_lf


class Conflict(NamedTuple):
    path: str
    line: int
    message: str


class Outcome(NamedTuple):
    resolved: list[str]
    conflicts: list[Conflict]
    unmerged: list[str]  # every file that git holds as conflicted, ours or not


def plan_resolve(plan: Plan) -> Outcome:
    project = plan.project
    stages = _stages(project)
    notes = [path for path in stages if path.startswith(f"{project.memory_dir}/") and path.lower().endswith(".md")]
    outcome = Outcome([], [], list(stages))
    for path in dict.fromkeys([*notes, *(note.path for note in list_notes(project, adrs=False)), LOCK]):
        try:
            merged = _from_index(plan, path, stages[path]) if path in stages else _from_leftovers(plan, path)
        except Refused as refusal:
            outcome.conflicts.append(Conflict(path, 1, str(refusal)))
            continue
        if merged is None:
            continue
        if merged != to_lf(old := plan.read(path) or ""):
            plan.write(path, _with_line_ends(merged, old))
        if rivals := markers.unsettled(merged):
            message = (
                "Both sides changed this entry. Keep what is right, remove the markers, and run `wmk resolve` again."
            )
            outcome.conflicts.extend(Conflict(path, first + 1, message) for first, _ in rivals)
        else:
            outcome.resolved.append(path)
    return outcome


def stage(project: Project, outcome: Outcome) -> None:
    """Tell git which conflicts are settled."""
    if paths := [path for path in outcome.resolved if path in outcome.unmerged]:
        git.run(project.root, "update-index", "--add", "-z", "--stdin", stdin="\0".join([*paths, ""]).encode())


def drive(file: str, path: str) -> bool:
    """Merge the scratch file that git gives a driver, which holds `--diff3` markers. Return whether it is clean."""
    text = decode(read_bytes(file, path or file) or b"", path or file)
    sides = markers.sides(to_lf(text.content))
    if sides is None or sides.base is None or sides.ours == sides.theirs:
        return False
    is_lock = path.endswith(LOCK) or sides.ours.startswith("# Written by `wmk init`")
    merged = merge_lock(sides, None) if is_lock else merge_note(note_at("/".join(path.split("/")[-2:])), sides)
    with open(file, "wb") as out:
        out.write(text.encode(_with_line_ends(merged, text.content)))
    return not markers.has_markers(merged)


def _stages(project: Project) -> dict[str, dict[int, str]]:
    """Return the blobs of each unmerged file: 1 is the base, 2 ours, 3 theirs."""
    found: dict[str, dict[int, str]] = {}
    for row in (git.ask(project.root, "ls-files", "--unmerged", "-z") or "").split("\0")[:-1]:
        facts, _, path = row.partition("\t")
        _, blob, number = facts.split()
        found.setdefault(path, {})[int(number)] = blob
    return found


def _from_index(plan: Plan, path: str, blobs: dict[int, str]) -> str:
    """Merge git's three versions, unless a person has edited the file since: then its own text is what counts."""
    text = plan.read(path)
    if text is None or 2 not in blobs or 3 not in blobs:
        raise Refused("One side removed this file and the other changed it. Keep it with `git add`, or `git rm` it.")
    text = to_lf(text)
    base, ours, theirs = (_blob(plan.project, blobs[number], path) if number in blobs else "" for number in (1, 2, 3))
    try:
        as_git_left_it = _blob(plan.project, f"AUTO_MERGE:./{path}", path)
    except Refused:
        as_git_left_it = None  # Git records that since 2.34.
    if text == as_git_left_it:
        return _merge(plan, path, Sides(base, ours, theirs))
    if as_git_left_it is None and text == ours:
        raise Refused("This is our side alone. If that is meant, `git add` it; `git checkout -m` brings back both.")
    if not markers.has_markers(text) or (markers.has_markers(ours + theirs) and not markers.unsettled(text)):
        return text
    sides = markers.sides(text)
    if sides is None or markers.has_markers(ours + theirs):
        raise _disordered(text)
    return _merge(plan, path, sides._replace(base=base if sides.base is None else sides.base))


def _from_leftovers(plan: Plan, path: str) -> str | None:
    """Merge a file whose markers were staged or committed."""
    try:
        text = to_lf(plan.read(path) or "")
    except Refused:
        return None  # Git knows of no conflict in it.
    if not (found := markers.unsettled(text)):
        return None
    sides = markers.sides(text)
    if sides is None or len(found) < len(markers.conflicts(text)):
        raise _disordered(text)
    if sides.base is None:
        plan.notices.append(f"Git no longer has the base of {path}, so an entry that one side removed may be back.")
    return _merge(plan, path, sides)


def _merge(plan: Plan, path: str, sides: Sides) -> str:
    return merge_lock(sides, plan) if path == LOCK else merge_note(note_at(path, plan.project.memory_dir), sides)


def _blob(project: Project, name: str, path: str) -> str:
    return to_lf(decode(git.run(project.root, "cat-file", "blob", name), path).content)


def _disordered(text: str) -> Refused:
    line = line_number(text, max(text.find("<<<<<<<"), 0))
    return Refused(
        f"The conflict markers from line {line} on are not in order, so nothing was changed. Finish by hand."
    )


def _with_line_ends(merged: str, old: str) -> str:
    """Give each line the end that it had in the old text, and a new line the end that is usual there."""
    if "\r" not in old:
        return merged
    known, usual = {line.rstrip("\r\n"): line for line in split_lines(old) if line[-1] in "\r\n"}, newline_of(old)
    known.pop("", None)
    *lines, rest = merged.split("\n")
    return "".join(known.get(line, line + usual) for line in lines) + rest
