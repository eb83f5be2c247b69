"""Adding entries. Nothing that is already in a note changes, except a placeholder that the entry fills."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from working_memory_kit.edit.plan import Plan
from working_memory_kit.memory.chunks import chunks
from working_memory_kit.memory.draft import Draft, as_heading, checked, defused
from working_memory_kit.memory.entries import Entry, hiding_problem, parse, with_id
from working_memory_kit.memory.notes import HOMES, Note, list_notes, note_at
from working_memory_kit.memory.placement import Insertion, Layout, one_entry
from working_memory_kit.memory.titles import slug
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.text import line_number, newline_of, to_lf

__all__ = ["Added", "Draft", "Duplicate", "plan_add", "plan_add_all"]

_TITLES = {
    "decision": "Decision Log",
    "antipattern": "Antipatterns",
    "convention": "Conventions",
    "contract": "Data Contracts",
    "question": "Open Questions",
    "overview": "Project Overview",
}
_DEVICES = r"con|prn|aux|nul|com\d|lpt\d"  # Windows cannot check out files of these names.


class Duplicate(Refused):
    """The memory already has an entry of this kind and title."""


class Added(NamedTuple):
    id: str
    kind: str
    title: str
    path: str

    def render(self) -> str:
        return f"Added the {self.kind} {self.id} to {self.path}"


def plan_add(plan: Plan, draft: Draft) -> Added:
    """Plan one new entry, or refuse: with `Duplicate` if it is there already."""
    draft = checked(draft)
    notes = _notes(plan)
    for twin in _find(plan, [note for note in notes if note.kind == draft.kind], slug(draft.title)):
        raise Duplicate(
            f"{twin.path}:{twin.line} already has the {twin.kind} {twin.id}. "
            f"Edit it, or add one with another title and --supersedes {twin.id}."
        )
    return _write(plan, notes, [draft])[0]


def plan_add_all(plan: Plan, drafts: Iterable[Draft]) -> list[Added | Refused]:
    """Plan many entries, reading and writing each note once. Return, for each, what was added or why it was not."""
    notes = _notes(plan)
    taken = {(entry.kind, entry.id): entry.path for note in notes for entry in parse(note, _text(plan, note))}
    results: list[Added | Refused | None] = []
    fresh = []
    for draft in drafts:
        try:
            draft = checked(draft)
            if (key := (draft.kind, slug(draft.title))) in taken:
                raise Duplicate(f"{taken[key]} already has the {draft.kind} {key[1]}.")
            Layout(Note("", draft.kind), "").place(draft)  # A bad text must not stop the others.
        except Refused as refusal:
            results.append(refusal)
            continue
        taken[key] = "This batch"
        fresh.append(draft)
        results.append(None)
    added = iter(_write(plan, notes, fresh))
    return [result or next(added) for result in results]


def _notes(plan: Plan) -> list[Note]:
    """Return the notes on disk, and those that the plan has made so far."""
    folder = plan.project.memory_dir
    made = [change.path for change in plan.changes if change.before is None and change.path.startswith(f"{folder}/")]
    homes = [path for path in made if path.removeprefix(f"{folder}/").partition("/")[0] in HOMES.values()]
    return [*list_notes(plan.project), *(note_at(path, folder) for path in homes)]


def _text(plan: Plan, note: Note) -> str:
    try:
        return plan.read(note.path) or ""
    except Refused:
        return ""  # One bad note stops nothing; writing to it is refused later.


def _find(plan: Plan, notes: list[Note], entry_id: str) -> list[Entry]:
    return [entry for note in notes for entry in with_id(note, _text(plan, note), entry_id)]


def _write(plan: Plan, notes: list[Note], drafts: list[Draft]) -> list[Added]:
    added = []
    homes = {kind: _home(plan, notes, kind) for kind in {draft.kind for draft in drafts} - {"fact"}}
    waiting: dict[Note, list[Draft]] = {}
    for draft in drafts:
        if draft.supersedes:
            draft = draft._replace(supersedes=_superseded_id(plan, notes, draft.supersedes))
        if draft.kind == "fact":
            path = _write_fact(plan, draft)
        else:
            path = homes[draft.kind].path
            waiting.setdefault(homes[draft.kind], []).append(draft)
        added.append(Added(slug(draft.title), draft.kind, draft.title, path))
    for note, batch in waiting.items():
        _write_note(plan, note, batch)
    return added


def _superseded_id(plan: Plan, notes: list[Note], reference: str) -> str:
    found = _find(plan, notes, slug(reference))
    if not found:
        raise Refused(f'No entry has the id "{reference}". Find the one to supersede with `wmk recall`.')
    if len(found) > 1:
        places = ", ".join(f"{entry.path}:{entry.line}" for entry in found[:5])
        raise Refused(f'The id "{reference}" is ambiguous: {places}. Give one of them another title first.')
    return found[0].id


def _home(plan: Plan, notes: list[Note], kind: str) -> Note:
    """Return the kind's usual note, or the one that a team has put in its place."""
    folder = plan.project.memory_dir
    usual = Note(f"{folder}/{HOMES[kind]}", kind)
    others = [n for n in notes if n.kind == kind and n.path.rpartition("/")[0] == folder and kind in n.path.lower()]
    return others[0] if usual not in notes and len(others) == 1 else usual


def _write_fact(plan: Plan, draft: Draft) -> str:
    name = re.sub(rf"^({_DEVICES}|readme|index|memory)$", r"\1-fact", slug(draft.title))
    name = name.replace("activecontext", "active-context")  # That name is private, and never indexed.
    path = f"{plan.project.memory_dir}/{HOMES['fact']}/{name}.md"
    if plan.read_bytes(path) is not None:
        raise Duplicate(f"{path} already exists. Edit it, or choose another title.")
    options = [as_heading(version, f"# {draft.title}") for version in (draft, defused(draft))]
    text = one_entry(Note(path, "fact", whole=True), draft, options)
    if problem := hiding_problem("The fact's text", 1, text):
        raise Refused(problem)
    plan.write(path, text + "\n")
    return path


def _write_note(plan: Plan, note: Note, drafts: list[Draft]) -> None:
    old = plan.read(note.path) or f"# {_TITLES[note.kind]}\n"
    text = to_lf(old)
    if "<" in text and (conflict := re.search(r"\n<<<<<<< ", f"\n{text}")):
        line = line_number(text, conflict.start())
        raise Refused(f"{note.path}:{line} holds a merge conflict. Run `wmk resolve`, then add the entry again.")
    layout = Layout(note, text)
    insertions = [layout.place(draft) for draft in drafts]
    if any(insertion.line >= layout.end for insertion in insertions):
        *_, (line, last_chunk) = chunks(text)
        if problem := hiding_problem(note.path, line, last_chunk):
            raise Refused(problem)
    if re.search(r"(?i)<!--[^>]*(auto-?generated|do not edit)", text[:1000]):
        plan.notices.append(f"{note.path} says that it is generated, so its generator may overwrite this entry.")
    plan.write(note.path, _splice(old, insertions))


def _splice(old: str, insertions: list[Insertion]) -> str:
    """Put insertions into a note with its own line ends, and blank lines around them."""
    newline = newline_of(old)
    groups: dict[int, list[Insertion]] = {}
    for insertion in insertions:
        groups.setdefault(insertion.line, []).append(insertion)
    needed = max(line + max(insertion.replaces for insertion in group) for line, group in groups.items())
    *lines, rest = re.split(r"(?<=\n)|(?<=\r)(?!\n)", old, maxsplit=needed)
    if len(lines) < needed and rest:
        lines, rest = [*lines, rest + newline], ""
    for line, group in sorted(groups.items(), reverse=True):
        start = min(line - 1, len(lines))
        end = start + max(insertion.replaces for insertion in group)
        text = _joined(group)
        above = lines[start - 1].strip() if start else ""
        if above and (above.startswith("#") or not (group[0].tight and text.startswith(group[0].text))):
            text = f"\n{text}"
        if end < len(lines) and lines[end].strip():
            text += "\n"
        lines[start:end] = [f"{text}\n".replace("\n", newline)]
    return "".join([*lines, rest])


def _joined(group: list[Insertion]) -> str:
    """Join what goes to one place: first what continues a list, then the rest, each new section opened once."""
    group.sort(key=lambda insertion: (insertion.opening, not insertion.tight))
    parts, previous = [], Insertion(0, "")
    for insertion in group:
        if insertion.opening != previous.opening:
            parts.append(f"\n\n{insertion.opening}\n\n")
        else:
            parts.append("\n" if insertion.tight and previous.tight else "\n\n")
        parts.append(insertion.text)
        previous = insertion
    return "".join(parts).lstrip("\n")
