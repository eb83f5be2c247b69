"""hook-rule: a mistake in the rules that hooks follow, which makes them pass over that rule."""

import os
from collections.abc import Iterator

from working_memory_kit.guidance import rules
from working_memory_kit.health.check.finding import ERROR, Finding
from working_memory_kit.health.check.scope import Scope


def find(scope: Scope) -> Iterator[Finding]:
    if os.path.lexists(os.path.join(scope.project.root, rules.FILE)):
        yield from (Finding("hook-rule", ERROR, rules.FILE, *problem) for problem in rules.problems(scope.project))
