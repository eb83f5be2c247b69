"""The always-read note: making it when it is missing, and measuring it against its limit."""

import os

from working_memory_kit.project import templates
from working_memory_kit.project.light_typing import NamedTuple
from working_memory_kit.project.root import Project
from working_memory_kit.project.text import to_lf

CHARS_PER_LINE = 200  # A few enormous lines cost as much as many short ones.


class Active(NamedTuple):
    text: str
    lines: int  # non-blank ones, headings and comments included
    chars: int
    over: bool


def measure(project: Project) -> Active:
    note = project.read(project.active_path)
    text = to_lf(note.content) if note else ""
    lines = sum(1 for line in text.split("\n") if line.strip())
    limit = project.settings.number("max_lines")
    return Active(text, lines, len(text), lines > limit or len(text) > limit * CHARS_PER_LINE)


def first_text(project: Project, folder: str) -> str:
    """Return what a new activeContext.md holds: the team's example, else ours."""
    example = project.read(f"{folder}/activeContext.example.md")
    return example.content if example else templates.source("notes/activeContext.md")


def ensure_active(project: Project) -> None:
    """Give a fresh clone or work tree its own note."""
    if os.path.lexists(os.path.join(project.root, project.active_path)):
        return
    if not os.path.isdir(project.real(project.memory_dir)):
        return
    from working_memory_kit.edit.apply import apply
    from working_memory_kit.edit.plan import Plan

    def seed(plan: Plan) -> None:
        if plan.read_bytes(project.active_path) is None:
            plan.write(project.active_path, first_text(project, project.memory_dir))

    apply(project, seed)
