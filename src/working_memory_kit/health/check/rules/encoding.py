"""encoding: bytes that are not UTF-8, which clients turn into noise, and files that cannot be read at all."""

import re
from collections.abc import Iterator

from working_memory_kit.health.check.finding import ERROR, WARNING, Finding
from working_memory_kit.health.check.scope import Scope
from working_memory_kit.project.text import line_number


def find(scope: Scope) -> Iterator[Finding]:
    for path, problem in scope.unreadable.items():
        yield Finding("encoding", ERROR, path, 1, problem)
    for document in scope.documents:
        if document.codec != "utf-8":
            message = "This file is UTF-16, which wmk can read but agents and git's diffs cannot. Save it as UTF-8."
            yield Finding("encoding", WARNING, document.path, 1, message)
        elif not document.text.isascii() and (byte := re.search("[\udc80-\udcff]", document.text)):
            message = f"The byte 0x{ord(byte[0]) - 0xDC00:02X} is not UTF-8. Save the file as UTF-8."
            yield Finding("encoding", ERROR, document.path, line_number(document.text, byte.start()), message)
