"""Where a new entry goes in a note, and in what style. Texts here have LF line ends."""

import re
import time
from itertools import islice
from typing import NamedTuple

from working_memory_kit.memory.chunks import chunks
from working_memory_kit.memory.draft import Draft, as_bullet, as_heading, defused
from working_memory_kit.memory.entries import Entry, parse, parse_chunk
from working_memory_kit.memory.notes import LOGS, Note
from working_memory_kit.memory.outline import Outline
from working_memory_kit.memory.titles import slug
from working_memory_kit.project.errors import Refused

_SAMPLE = 12  # how many chunks at each end of a note tell its style


class Insertion(NamedTuple):
    """Lines to put in front of a 1-based line, in place of `replaces` lines of placeholder."""

    line: int
    text: str
    replaces: int = 0
    tight: bool = False  # it continues a list, so no blank line goes before it
    opening: str = ""  # a new section's heading, written once


class Layout:
    """What a note's text says about where and how to add to it."""

    def __init__(self, note: Note, text: str) -> None:
        self.note, self.text = note, text
        self.end = text.count("\n") + 1 + (text[-1:] not in ("", "\n"))
        if note.kind in LOGS:
            self.entries = [e for line, chunk in islice(chunks(text), _SAMPLE) for e in parse_chunk(note, chunk, line)]
        else:
            self.entries = parse(note, text)

    def place(self, draft: Draft) -> Insertion:
        return self._in_log(draft) if self.note.kind in LOGS else self._in_note(draft)

    def _in_log(self, draft: Draft) -> Insertion:
        date = draft.date or time.strftime("%Y-%m-%d")
        headed = [entry for entry in self.entries if entry.form == "heading"]
        if not headed:
            bullets = [entry for entry in self.entries if entry.form == "bullet"]
            if bullets:
                return self._after(bullets[-1], draft)
            return self._at_end(self._headed(draft, f"## {date}: "))
        model = next((entry for entry in headed if entry.date), headed[0])
        marks, _, rest = model.text.lstrip().partition(" ")
        style = re.match(rf"(\[?){re.escape(model.date)}(\]?(?:: | [—–|-] | ))", rest) if model.date else None
        text = self._headed(draft, f"{marks} {style[1]}{date}{style[2]}" if style else f"{marks} {date}: ")
        lines = self.text.split("\n", headed[1].line)[headed[0].end : headed[1].line - 1] if headed[1:] else []
        rule = next((line for line in lines if line.strip() in ("---", "***")), "")
        dates = [entry.date for entry in headed if re.fullmatch(r"\d{4}-\d\d(-\d\d)?", entry.date)]
        if dates and dates == sorted(dates) and dates[0] != dates[-1]:  # This log runs oldest first.
            ruled = not rule or self.text.rstrip().endswith(rule)
            return Insertion(self.end, text if ruled else f"{rule}\n\n{text}")
        return Insertion(model.line, f"{text}\n\n{rule}" if rule else text)

    def _in_note(self, draft: Draft) -> Insertion:
        listed = self.note.kind in ("convention", "question")
        bullets = [entry for entry in self.entries if entry.form == "bullet"]
        if not draft.section:
            if (blank := self._empty_section(draft.title)) and (draft.body or draft.fields):
                text = self._headed(draft, "#" * self._section(draft.title)[2] + " ")
                return Insertion(blank.line - 1, text, blank.replaces + 1)
            if len(bullets) * 2 <= len(self.entries):
                return self._at_end(self._headed(draft, "## "))
            if loose := [entry for entry in bullets if not entry.section]:
                return self._after(loose[-1], draft)
        section = " ".join(draft.section.split()) or "General"
        if siblings := [entry for entry in bullets if slug(entry.section) == slug(section)]:
            return self._after(siblings[-1], draft)
        if blank := self._empty_section(section):
            level = self._section(section)[2]
            return blank._replace(text=self._bullet(draft, "-") if listed else self._under(draft, level), tight=listed)
        _, end, level = self._section(section)
        if level:
            return Insertion(end + 1, self._under(draft, level))
        text = self._bullet(draft, "-") if listed else self._under(draft, 2)
        return Insertion(self.end, text, tight=listed, opening=f"## {section}")

    def _section(self, title: str) -> tuple[int, int, int]:
        """Return the 0-based line of a heading, the end of its own text, and its level; zeros if there is none."""
        for line, chunk in chunks(self.text):
            if "#" not in chunk or title.split()[0].lower() not in chunk.lower():
                continue
            outline = Outline(chunk)
            ends = [*(heading.at for heading in outline.headings[1:]), len(outline.lines)]
            for heading, end in zip(outline.headings, ends, strict=False):
                if heading.level > 1 and slug(heading.text) == slug(title):
                    return line - 1 + heading.at, line - 1 + outline.trim(heading.at + 1, end), heading.level
        return 0, 0, 0

    def _empty_section(self, title: str) -> Insertion | None:
        """Return the place of a section that holds no entry yet. Only an italic placeholder is ever replaced."""
        at, end, level = self._section(title)
        if not level or any(at < entry.line <= end for entry in self.entries):
            return None
        body = "\n".join(self.text.split("\n", end)[at + 1 : end])
        return Insertion(at + 2, "", end - at - 1) if re.fullmatch(r"\s*(_[^\n]+_)?", body) else None

    def _at_end(self, text: str) -> Insertion:
        last = self.text.rstrip().rpartition("\n")[2]
        if re.fullmatch(r"_(No|None|Nothing)\b.*\byet\b.*_", last):
            return Insertion(self.text.rstrip().count("\n") + 1, text, replaces=1)
        return Insertion(self.end, text)

    def _after(self, sibling: Entry, draft: Draft) -> Insertion:
        return Insertion(sibling.end + 1, self._bullet(draft, sibling.text.split()[0]), tight=True)

    def _under(self, draft: Draft, level: int) -> str:
        return self._headed(draft, "#" * min(level + 1, 6) + " ")

    def _bullet(self, draft: Draft, marker: str) -> str:
        options = [as_bullet(version, marker) for version in (draft, defused(draft))]
        return one_entry(self.note, draft, options)

    def _headed(self, draft: Draft, opening: str) -> str:
        options = [as_heading(version, opening + draft.title) for version in (draft, defused(draft))]
        # A bare heading reads as an empty section, and one over bullets as a list. A field makes it an entry.
        stamp = f"\n\n**Added:** {draft.date or time.strftime('%Y-%m-%d')}"
        return one_entry(self.note, draft, [*options, options[-1] + stamp])


def one_entry(note: Note, draft: Draft, options: list[str]) -> str:
    """Return the first text that reads back as exactly this entry, and hides nothing after it."""
    for text in options:
        found = parse(note, f"{text}\n\n# 2000-01-01: Next\n")
        whole = found[:1] if note.whole else found[:-1]
        sound = note.whole or (found and found[-1].title == "Next" and found[-1].line > text.count("\n") + 1)
        if sound and [(entry.id, entry.conflicted) for entry in whole] == [(slug(draft.title), False)]:
            return text
    raise Refused(
        "That text would not read back as one entry. Close its code fences and comments, or simplify its title."
    )
