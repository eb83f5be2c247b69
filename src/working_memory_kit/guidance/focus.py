"""The active context: a private note that is replaced whole, so its previous text is kept."""

from contextlib import suppress

from working_memory_kit.edit.apply import apply
from working_memory_kit.edit.plan import Plan
from working_memory_kit.install.active import CHARS_PER_LINE, ensure_active, measure
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import LOCAL, Project
from working_memory_kit.project.text import newline_of, to_lf

_PREVIOUS = "activeContext.previous.md"


def read_focus(project: Project, *, previous: bool = False) -> str:
    with suppress(OSError, Refused):  # A read-only checkout has no note of its own.
        ensure_active(project)
    text = project.read(f"{LOCAL}/{_PREVIOUS}" if previous else project.active_path)
    return to_lf(text.content) if text else ""


def replace_focus(project: Project, text: str) -> Plan:
    """Replace the note. The plan's notices say if it is now too long."""
    limit = project.settings.number("max_lines")
    plan, _ = apply(project, lambda plan: _plan(plan, text))
    if (active := measure(project)).over:
        plan.notices.append(
            f"That is {active.lines} lines and {active.chars:,} characters, over the limit of {limit} lines or "
            f"{limit * CHARS_PER_LINE:,} characters. Move what is settled to `wmk add`."
        )
    return plan


def _plan(plan: Plan, text: str) -> None:
    from working_memory_kit.memory.draft import require_storable

    project = plan.project
    if not text.strip():
        raise Refused("The new focus is empty. Say what you are working on, or edit the file to clear it.")
    require_storable(text, "The new focus")
    old = plan.read(project.active_path) or ""
    new = (to_lf(text).strip() + "\n").replace("\n", newline_of(old))
    if old.strip() and old != new:
        project.local(_PREVIOUS, create=False)  # Refuses a link to a tracked file.
        plan.write_bytes(f"{LOCAL}/{_PREVIOUS}", plan.read_bytes(project.active_path))
    plan.write(project.active_path, new, backup=True)
