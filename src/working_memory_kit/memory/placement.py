"""Where a new entry goes in a note, and in what style."""

import re
import time
from collections import Counter
from functools import cached_property
from itertools import islice

from working_memory_kit.memory.chunks import chunks, unclosed
from working_memory_kit.memory.draft import Draft, as_bullet, as_heading, defused
from working_memory_kit.memory.entries import Entry, hiding_problem, parse, parse_chunk
from working_memory_kit.memory.notes import LOGS, Note
from working_memory_kit.memory.outline import Outline
from working_memory_kit.memory.splice import Insertion, first_lines, splice
from working_memory_kit.memory.titles import slug
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.text import line_number, to_lf

_SAMPLE = 12  # how many chunks at the top of a log tell its style
_ISO_DATE = r"\d{4}-\d\d(-\d\d)?"


class Layout:
    """A note, and the entries to be added to it."""

    def __init__(self, note: Note, text: str) -> None:
        self.note, self._original, self.text = note, text, to_lf(text)
        self.insertions: list[tuple[Draft, Insertion]] = []
        if "<" in text and (conflict := re.search(r"(?m)^<{7} ", self.text)) and any(e.conflicted for e in self._all):
            line = line_number(self.text, conflict.start())
            raise Refused(f"{note.path}:{line} holds a merge conflict. Run `wmk resolve`, then add the entry again.")
        top = (entry for line, chunk in islice(chunks(self.text), _SAMPLE) for entry in parse_chunk(note, chunk, line))
        self.entries = list(top) if note.kind in LOGS else self._all
        dates = [entry.date for entry in self.entries if re.fullmatch(_ISO_DATE, entry.date)]
        self._newest_first = note.kind in LOGS and not (dates == sorted(dates) and len(set(dates)) > 1)

    def add(self, draft: Draft) -> None:
        draft = draft._replace(date=draft.date or time.strftime("%Y-%m-%d"))
        self.insertions.append((draft, self._in_log(draft) if self.note.kind in LOGS else self._in_note(draft)))

    def result(self) -> str:
        """Return the note with the new entries, having made sure that they, and all the old ones, can be read."""
        ordered = sorted(self.insertions, key=lambda pair: pair[0].date, reverse=self._newest_first)
        new = splice(self._original, [insertion for _, insertion in ordered])
        # In front of a log's heading an entry can disturb nothing, so a large log need not be parsed.
        starts = {entry.line for entry in self.entries if entry.form == "heading" and self.note.kind in LOGS}
        if new.startswith("---") or not all(insertion.line in starts for _, insertion in ordered):
            found = Counter((entry.id, entry.text) for entry in parse(self.note, new))
            found.subtract((entry.id, entry.text) for entry in self._all)
            added = sorted(entry_id for entry_id, _ in found.elements())
            if -found or added != sorted(slug(draft.title) for draft, _ in ordered):
                raise Refused(
                    hiding_problem(self.note.path, *list(chunks(self.text))[-1])
                    or f"In {self.note.path}, that would not read back as one new entry. Add it there by hand."
                )
        return new

    @cached_property
    def _all(self) -> list[Entry]:
        return parse(self.note, self.text)

    @cached_property
    def _end(self) -> int:
        return self.text.count("\n") + 1 + (self.text[-1:] not in ("", "\n"))

    def _in_log(self, draft: Draft) -> Insertion:
        headed = [entry for entry in self.entries if entry.form == "heading"]
        if not headed:
            bullets = [entry for entry in self.entries if entry.form == "bullet"]
            return (
                self._after(bullets[-1], draft) if bullets else self._at_end(self._headed(draft, f"## {draft.date}: "))
            )
        model = next((entry for entry in headed if entry.date), headed[0])
        marks, _, rest = model.text.replace("\xa0", " ").replace("\t", " ").lstrip().partition(" ")
        style = re.match(rf"(\[?){re.escape(model.date)}(\]?(?:: | [—–|-] | ))", rest) if model.date else None
        opening = f"{style[1]}{draft.date}{style[2]}" if style else f"{draft.date}: "
        text, rule = self._headed(draft, f"{marks} {opening}"), self._rule_between(*headed[:2]) if headed[1:] else ""
        following: Entry | None = model if self._newest_first else None
        if (
            following
            and re.fullmatch(_ISO_DATE, model.date)
            and draft.date < min(model.date, time.strftime("%Y-%m-%d"))
        ):
            following = next((e for e in self._all if e.form == "heading" and "" < e.date <= draft.date), None)
        if following:
            return Insertion(following.line, f"{text}\n\n{rule}".rstrip())
        return Insertion(self._end, text if self.text.rstrip().endswith(rule) else f"{rule}\n\n{text}")

    def _rule_between(self, first: Entry, second: Entry) -> str:
        lines = map(str.strip, first_lines(self.text, second.line - 1)[first.end :])
        return next((line for line in lines if line in ("---", "***")), "")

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
        return Insertion(self._end, text, tight=listed, opening=f"## {section}")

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
        if re.fullmatch(r"_(No|None|Nothing)\b.*\byet\b.*_", last) and not re.search(r"(?m)^##", self.text):
            return Insertion(self.text.rstrip().count("\n") + 1, text, replaces=1)
        return Insertion(self._end, text)

    def _after(self, sibling: Entry, draft: Draft) -> Insertion:
        return Insertion(sibling.end + 1, self._bullet(draft, sibling.text.split()[0]), tight=True)

    def _under(self, draft: Draft, level: int) -> str:
        return self._headed(draft, "#" * min(level + 1, 6) + " ")

    def _bullet(self, draft: Draft, marker: str) -> str:
        options = [as_bullet(version, marker) for version in (draft, defused(draft))]
        return one_entry(Note("", "convention"), draft, options)

    def _headed(self, draft: Draft, opening: str) -> str:
        options = [as_heading(version, opening + draft.title) for version in (draft, defused(draft))]
        # A bare heading reads as an empty section, and one over bullets as a list. A field makes it an entry.
        stamp = f"\n\n**Added:** {draft.date}"
        return one_entry(self.note, draft, [*options, options[-1] + stamp])


def one_entry(note: Note, draft: Draft, options: list[str]) -> str:
    """Return the first text that reads back as exactly this entry, and hides nothing after it."""
    for text in options:
        found = [(entry.id, entry.conflicted) for entry in parse(note, f"{text}\n")]
        if found == [(slug(draft.title), False)] and not unclosed(text):
            return text
    raise Refused(
        "That text would not read back as one entry. Close its code fences and comments, or simplify its title."
    )
