"""Fuzz the reading and editing of notes with atheris (`pip install atheris`): fuzz_entries.py -max_total_time=300"""

import contextlib
import sys

import atheris

with atheris.instrument_imports(include=["working_memory_kit"]):
    from working_memory_kit.memory.draft import Draft, checked
    from working_memory_kit.memory.entries import parse, with_id
    from working_memory_kit.memory.excerpt import excerpt
    from working_memory_kit.memory.notes import KINDS, Note
    from working_memory_kit.memory.placement import Layout
    from working_memory_kit.memory.terms import terms_of
    from working_memory_kit.project.errors import Refused
    from working_memory_kit.project.text import to_lf

# Each byte from 128 up stands for a piece of a note, so that structure is a mutation away.
PIECES = (
    *("\n# ", "\n## ", "\n### ", "\n- ", "\n1. ", "\n  ", "\n\n", "\r\n", "\n| ", "\n|---|", "\n> ", "\n---\n"),
    *("\n```\n", "\n~~~", "<!--", "-->", "\n<<<<<<< a\n", "\n=======\n", "\n>>>>>>> b\n", "**", "2026-01-02: "),
    *("**Applies to:** ", "Supersedes: ", "Status", "superseded", "Context", "_None yet._", "Naming", "é", "İ", "缓"),
    *("’", "---\n", "2025-03 — ", "\udce9", "\u2028", "\xa0", "\u0301"),
)


def check(data: bytes) -> None:
    if len(data) < 2:
        return
    kind = KINDS[data[0] % len(KINDS)]
    note = Note("note.md", kind, whole=kind == "fact")
    typed = "".join(PIECES[byte % len(PIECES)] if byte > 127 else chr(byte) for byte in data[1:])
    text, title, section, body = [*typed.split("\0"), "", "", ""][:4]
    entries, lines, end = parse(note, text), to_lf(text).split("\n"), 0
    for entry in entries:
        assert end < entry.line <= entry.end
        assert entry.text == "\n".join(lines[entry.line - 1 : (end := entry.end)])
        assert entry in with_id(note, text, entry.id)
        assert len(excerpt(entry.text, 100, [term.words for term in terms_of(title)])) <= 100
    if not note.whole:
        with contextlib.suppress(Refused):
            layout = Layout(note, text)
            layout.add(checked(Draft(kind, title or "New", body, section=section)))
            new = layout.result()
            after = [entry.text for entry in parse(note, new)]
            assert len(after) == len(entries) + 1
            assert all(entry.text in after for entry in entries)
            kept = iter(to_lf(new).split("\n"))
            assert all(line in kept for line in lines if line.strip() and not line.strip().startswith("_"))


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
