"""The `.working-memoryrc` format: `KEY=value` lines, parsed and never run. The first of a key wins."""

import re

from working_memory_kit.project.errors import Refused
from working_memory_kit.project.light_typing import NamedTuple
from working_memory_kit.project.text import newline_of, split_lines, to_lf


class Line(NamedTuple):
    number: int
    value: str


def parse(text: str, name: str) -> dict[str, Line]:
    """Return each key, in upper case, with its first value."""
    found: dict[str, Line] = {}
    for number, line in enumerate(to_lf(text).split("\n"), 1):
        if line.startswith("<<<<<<<"):
            raise Refused(f"{name}:{number} holds a merge conflict. Keep one side and remove the markers.")
        key, equals, value = line.strip().removeprefix("export ").partition("=")
        if equals and not key.startswith("#"):
            found.setdefault(key.strip().upper(), Line(number, _unquote(value.strip())))
    return found


def line_for(key: str, value: str) -> str:
    return f"{key}={value}" if re.fullmatch(r"[\w./,@+-]*", value) else f'{key}="{value}"'


def put(text: str, key: str, new: str) -> tuple[str, str]:
    """Make `new` a key's line ("" removes it). Return the text, all other lines untouched, and the line replaced."""
    old = parse(text, "settings").get(key.upper())
    lines, newline = split_lines(text), newline_of(text)
    if old is None:
        # A missing final newline stays missing, so that taking the key out again restores every byte.
        unended = text and not text.endswith(("\n", "\r"))
        return text + (new and (newline + new if unended else new + newline)), ""
    replaced = lines[old.number - 1].rstrip("\r\n")
    end = lines[old.number - 1][len(replaced) :]
    lines[old.number - 1] = new and new + end
    edited = "".join(lines)
    return edited if new or end else edited.removesuffix(newline), replaced


def _unquote(value: str) -> str:
    if value[:1] in ("'", '"') and value[0] in value[1:]:
        return value[1 : value.index(value[0], 1)]
    return value.replace("\t#", " #").partition(" #")[0].rstrip()
