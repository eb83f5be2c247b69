"""The active context: a private note that is replaced whole, so its previous text is kept."""

from working_memory_kit.edit.plan import Plan
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import LOCAL, Project
from working_memory_kit.project.text import newline_of, to_lf

PREVIOUS = f"{LOCAL}/activeContext.previous.md"


def read_focus(project: Project, *, previous: bool = False) -> str:
    text = project.read(PREVIOUS if previous else project.active_path)
    return to_lf(text.content) if text else ""


def plan_focus(plan: Plan, text: str) -> None:
    from working_memory_kit.memory.draft import require_storable

    project = plan.project
    if not text.strip():
        raise Refused("The new focus is empty. Say what you are working on, or edit the file to clear it.")
    require_storable(text, "The new focus")
    old = plan.read(project.active_path) or ""
    new = (to_lf(text).strip() + "\n").replace("\n", newline_of(old))
    if old.strip() and old != new:
        project.local(PREVIOUS.removeprefix(f"{LOCAL}/"), create=False)  # Refuses a link to a tracked file.
        plan.write_bytes(PREVIOUS, plan.read_bytes(project.active_path))
    plan.write(project.active_path, new, backup=True)
    lines, limit = sum(bool(line.strip()) for line in to_lf(new).split("\n")), project.settings.number("max_lines")
    if lines > limit:
        plan.notices.append(f"That is {lines} lines, over the limit of {limit}. Move what is settled to `wmk add`.")
