"""secret: a token, key or password. The value is never shown."""

from collections.abc import Iterator

from working_memory_kit.health.check.finding import ERROR, Finding
from working_memory_kit.health.check.scope import Scope
from working_memory_kit.project.secrets import find_secrets


def find(scope: Scope) -> Iterator[Finding]:
    for document in scope.documents:
        for line, kind in find_secrets(document.text):
            message = f"This line holds a secret ({kind}). Remove it, and revoke it if it was ever committed."
            yield Finding("secret", ERROR, document.path, line, message)
