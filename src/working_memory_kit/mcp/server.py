"""recall, show, add and focus as MCP tools. Their descriptions are in every session's context, so they are short."""

from collections.abc import Callable
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from working_memory_kit import __version__
from working_memory_kit.edit.apply import apply
from working_memory_kit.guidance.focus import read_focus, replace_focus
from working_memory_kit.memory import lookup
from working_memory_kit.memory import recall as search
from working_memory_kit.memory.add import Draft, plan_add
from working_memory_kit.memory.notes import searchable_project
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import require
from working_memory_kit.project.text import printable

Kind = Literal["decision", "antipattern", "convention", "contract", "question", "overview", "fact"]
Positive = Annotated[int, Field(ge=1)]

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def serve() -> None:
    """Answer on stdio until the client closes it. The project is found anew for each call, as a command would."""
    server = MCPServer("wmk", version=__version__, log_level="WARNING")
    for tool, hints in ((recall, _READS), (show, _READS), (add, _WRITES), (focus, _WRITES)):
        server.add_tool(tool, annotations=hints, structured_output=False)
    server.run()


def recall(
    query: str = "",
    kind: Kind | None = None,
    path: str = "",
    n: Positive = search.DEFAULT_LIMIT,
    budget: Positive = search.DEFAULT_BUDGET,
) -> str:
    """Search the project's decisions, dead ends, conventions and ADRs. `path` keeps to entries about one file."""

    def answer() -> list[str]:
        project = searchable_project()
        found = search.recall(project, search.Question(query, n, kind or "", search.from_root(project, path), budget))
        return [found.render(), *found.problems]

    return _reply(answer)


def show(id: str) -> str:
    """Read one entry whole, by the id that recall gave."""
    return _reply(lambda: [lookup.show(searchable_project(), id).render()])


def add(
    kind: Kind, title: str, body: str = "", keywords: str = "", applies_to: tuple[str, ...] = (), supersedes: str = ""
) -> str:
    """Record an entry for the team. keywords: search words it lacks. applies_to: file globs. supersedes: an id."""

    def answer() -> list[str]:
        draft = Draft(kind, title, body, applies_to=applies_to, keywords=keywords, supersedes=supersedes)
        plan, added = apply(require(), lambda plan: plan_add(plan, draft))
        return [added.render(), *plan.notices]

    return _reply(answer)


def focus(text: str | None = None) -> str:
    """Read the user's private note of work in hand, or replace it with text."""

    def answer() -> list[str]:
        project = require()
        if text is None:
            return [read_focus(project) or "There is no focus yet."]
        return [f"Replaced {project.active_path}", *replace_focus(project, text).notices]

    return _reply(answer)


def _reply(answer: Callable[[], list[str]]) -> str:
    try:
        return printable("\n".join(answer())).encode(errors="replace").decode()
    except (Refused, OSError) as error:
        raise ToolError(str(error)) from error
