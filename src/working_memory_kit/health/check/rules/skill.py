"""skill: front matter that makes some client drop a skill, which none of them reports."""

import re
from collections.abc import Iterator

from working_memory_kit.edit.markdown import front_matter_lines
from working_memory_kit.health.check.documents import Document, is_loaded_skill
from working_memory_kit.health.check.finding import ERROR, Finding
from working_memory_kit.health.check.scope import Scope

_NEEDED_BY = {"name": "Gemini CLI and OpenCode", "description": "Codex and OpenCode"}
# A line that is surely one key and one string. Only other front matter is worth importing the YAML parser.
_SIMPLE = r"""([a-z-]+): +([A-Za-z](?:[^:#\t]|:\S)*|"[^"\\]+"|'[^']+') *"""


def find(scope: Scope) -> Iterator[Finding]:
    for document in scope.documents:
        if any(map(is_loaded_skill, document.names)):
            yield from (Finding("skill", ERROR, document.path, *problem) for problem in _problems(document))


def _problems(document: Document) -> Iterator[tuple[int, str]]:
    if not (count := front_matter_lines(document.text)):
        yield (
            1,
            "Most clients drop a skill that does not open with a name and description between `---` lines. Add them.",
        )
        return
    lines = document.lines[1 : count - 1]
    simple = [found for line in lines if (found := re.fullmatch(_SIMPLE, line))]
    keys: object = {found[1]: found[2] for found in simple}
    if len(simple) < len(lines):
        import yaml

        try:
            keys = yaml.load("\n".join(lines), yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            line = mark.line + 2 if (mark := getattr(error, "problem_mark", None)) else 1
            yield (
                line,
                "Copilot drops this skill, as its front matter is not valid YAML. Quote any value that holds `: `.",
            )
            return
    for key, clients in _NEEDED_BY.items():
        value = keys.get(key) if isinstance(keys, dict) else None
        if not (isinstance(value, str) and value.strip()):
            yield 1, f"{clients} drop this skill, as its front matter has no `{key}`. Add one."
