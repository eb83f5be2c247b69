"""Reading an artifact as Markdown: its sections, prose, code, tables and links."""

import re
from itertools import pairwise
from typing import NamedTuple

from working_memory_kit.edit import markdown


class Heading(NamedTuple):
    title: str
    level: int
    start: int  # 0-based lines; the body runs from `body` up to `end`
    body: int
    end: int


def plain(title: str) -> str:
    """Return a heading as it is compared: without case, numbering, emphasis or punctuation."""
    unnumbered = re.sub(r"^\W*(?:\d+(?:\.\d+)*[.):]?|[IVX]+[.)]|[A-Z][.)])\s+", "", title)
    return " ".join(re.findall(r"[^\W_]+", unnumbered.replace("&", " and ").casefold()))


def headings(text: str) -> list[Heading]:
    skipped = markdown.front_matter_lines(text)
    tokens, lines = markdown.blocks(text), text.count("\n") + 1
    found: list[Heading] = []
    unclosed: list[int] = []
    for token, inline in pairwise(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map and token.map[0] >= skipped:
            level = int(token.tag[1])
            while unclosed and found[unclosed[-1]].level >= level:
                index = unclosed.pop()
                found[index] = found[index]._replace(end=token.map[0])
            unclosed.append(len(found))
            found.append(Heading(inline.content, level, token.map[0], token.map[1], lines))
    return found


def section(text: str, title: str) -> str | None:
    """Return the text under the first heading with a title, subsections included."""
    heading = next((heading for heading in headings(text) if plain(heading.title) == plain(title)), None)
    return heading and "\n".join(text.split("\n")[heading.body : heading.end])


def subheadings(text: str, under: str) -> list[str]:
    found = headings(section(text, under) or "")
    return [heading.title for heading in found if heading.level == found[0].level]


def prose(text: str) -> str:
    """Return the text with its code fences and comments blanked."""
    lines = text.split("\n")
    for start, end, _, _ in markdown.hidden(text):
        lines[start:end] = [""] * (end - start)
    return re.sub(r"<!--.{0,2000}?-->", "", "\n".join(lines))


def code(text: str) -> str:
    lines = text.split("\n")
    return "\n".join(line for span in markdown.hidden(text) if span.kind == "code" for line in lines[span[0] : span[1]])


def tables(text: str) -> list[list[list[str]]]:
    """Return each table as its rows of cells, the header first."""
    found: list[list[list[str]]] = []
    tokens = markdown.blocks(text)
    for token, following in pairwise(tokens):
        if token.type == "table_open":
            found.append([])
        elif token.type == "tr_open":
            found[-1].append([])
        elif token.type in ("th_open", "td_open"):
            found[-1][-1].append(following.content)
    return found


def links(text: str) -> list[str]:
    """Return the targets of links and images, and bare web addresses."""
    from markdown_it import MarkdownIt

    found = []
    for block in MarkdownIt("commonmark").enable("table").parse(text):
        inside = False
        for token in block.children or []:
            if token.type in ("link_open", "image"):
                found.append(str(token.attrs.get("href") or token.attrs.get("src") or ""))
            elif token.type == "text" and not inside:
                found += re.findall(r"https?://[^\s<>]*[^\s<>.,;:)]", token.content)
            inside = token.type == "link_open" or (inside and token.type != "link_close")
    return found
