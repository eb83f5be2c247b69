"""Markdown structure. markdown-it decides; it is slow to import, so it is asked only where the answer can matter."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from working_memory_kit.project.text import to_lf

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


class Hidden(NamedTuple):
    """Lines that only look like Markdown: a code fence or an HTML comment. 0-based, `end` excluded."""

    start: int
    end: int
    kind: str  # "code" or "comment"
    closed: bool


def blocks(text: str) -> "list[Token]":
    """Return the block tokens of a text (CommonMark with tables). Inline content is left unparsed."""
    return _parser().parse(text)


def hidden(text: str) -> list[Hidden]:
    """Return the code fences, and the comments of more than one line, in order."""
    if "```" not in text and "~~~" not in text and not re.search(r"<!--(?![^\r\n]{0,2000}-->)", text):
        return []
    found = []
    for token in blocks(text):
        if token.map is None:
            continue
        start, end = token.map
        if token.type == "fence":
            inner = token.content.count("\n") + (token.content[-1:] not in ("", "\n"))
            found.append(Hidden(start, end, "code", end - start == inner + 2))
        elif token.type == "html_block" and token.content.lstrip().startswith("<!--"):
            closed = "-->" in token.content
            if end - start > 1 or not closed:
                found.append(Hidden(start, end, "comment", closed))
    return found


def front_matter_lines(text: str) -> int:
    """Return how many lines a leading `---` block takes, both rules included; 0 if there is none."""
    if not text.startswith("---"):
        return 0
    found = re.match(r"---[ \t]*\n(?:.*\n)*?(?:---|\.\.\.)[ \t]*$", to_lf(text), re.MULTILINE)
    return found[0].count("\n") + 1 if found else 0


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
