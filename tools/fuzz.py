"""Fuzz what we parse ourselves. Needs `pip install atheris`. Keep each find as a small test.

python tools/fuzz.py TARGET [-max_total_time=60] [other libFuzzer options]
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["working_memory_kit"]):
    from working_memory_kit.edit.fence import Fence
    from working_memory_kit.edit.jsonc import Document
    from working_memory_kit.guidance.rules.parse import parse as parse_rules
    from working_memory_kit.hooks.payload import Payload
    from working_memory_kit.install import lock
    from working_memory_kit.memory.merge import markers
    from working_memory_kit.memory.merge.note import merge_note
    from working_memory_kit.memory.notes import Note
    from working_memory_kit.project import rc
    from working_memory_kit.project.errors import Refused
    from working_memory_kit.project.root import Project

# Each byte from 128 up stands for one of these, since random bytes would never spell them.
WORDS = [
    *("<!-- working-memory:start -->", "<!-- working-memory:end -->", "# working-memory:start", "# working-memory:end"),
    *("\n", "\r\n", "\r", "```", "---\n", "<!--", "-->", "<<<<<<< a\n", "=======\n", ">>>>>>> b\n", "é", "\udce9"),
    *('{"list": [', "]}", '"a"', '"a":', "/* c */", "// c\n", "null", "KEY=", "export ", "\u2028"),
    *('format = 1\nversion = "1"\n', "[files.a]\n", "[settings.a]\n", "entries = ", "installed = ", "choices = "),
    *("[[guard]]\nsay = 'x'\nmatch = '", "[[rewrite]]\nmatch = '(a)'\nreplace = '", "'\n", "(?", "\\ud800"),
    *('{"path": "', '{"files": [', '{"command": "*** Add File: ', '"}'),
]


def fence(text: str) -> None:
    for path, first in (("AGENTS.md", True), ("AGENTS.md", False), (".gitignore", False)):
        marks = Fence(path)
        if found := marks.find(text):
            changed = marks.replace(text, found, "Ours\n")
            assert changed.startswith(text[: found.start]) and changed.endswith(text[found.end :])
        else:
            added = marks.add(text, "Ours\n", first=first)
            assert marks.remove(added, marks.find(added)) == text


def json(text: str) -> None:
    top = Document(text, "settings.json").value
    for keys in [(), *((key,) for key, value in top.items() if isinstance(value, list))]:
        document = Document(text, "settings.json")
        size = len(document.get(keys))
        try:
            document.append(keys, {"ours": ["x"]}, None if keys else "our key")
            document.remove((*keys, size if keys else "our key"))
        except Refused as refusal:
            raise AssertionError("a splice broke the file") from refusal
        assert repr(document.value) == repr(top)
        assert document.text == text or not size  # The installer records how an empty container was written.


def settings(text: str) -> None:
    changed, old = rc.put(text, "KEY", rc.line_for("KEY", "a #b"))
    assert rc.parse(changed, "rc")["KEY"].value == "a #b"
    assert rc.put(changed, "KEY", old)[0] == text


def kit_lock(text: str) -> None:
    parsed = lock.parse(text, "kit.lock")._replace(rival=None)
    if "<<<<<<<" not in text:
        assert lock.parse(lock.dump(parsed), "kit.lock") == parsed


def rules(text: str) -> None:
    book = parse_rules(Project("."), text)
    assert all(line > 0 and message for line, message in book.problems)


def payload(text: str) -> None:
    sent = Payload({"tool_input": text})
    assert not any(path.startswith(("/", "../")) for path in sent.paths(Project("."), sent.named_files()))


def merge(text: str) -> None:
    """Each pair of characters makes one line: its shape, and which of base, ours and theirs have it."""
    shapes = ("", "", "---", "```", "<!--", "-->", "- @", "  @", "@", "| @", "## @", "### @", "## 2026-01-01: @")
    pairs = enumerate(zip(text[::2], text[1::2], strict=False))
    rows = [(shapes[ord(shape) % len(shapes)].replace("@", f"n{at}"), ord(held) % 8) for at, (shape, held) in pairs]
    versions = ("".join(f"{line}\n" for line, held in rows if held & bit) for bit in (1, 2, 4))
    merged = merge_note(Note("note.md", "decision" if len(text) % 2 else "convention"), markers.Sides(*versions))
    for line, held in (row for row in rows if "n" in row[0]):
        count, wanted = merged.split("\n").count(line), held in (2, 4, 6, 7)
        assert count >= wanted if markers.unsettled(merged) else count == wanted or (held, count) == (6, 2)


TARGETS = {target.__name__: target for target in (merge, rules, payload, fence, json, settings, kit_lock)}

if __name__ == "__main__":
    if sys.argv[1:2] not in ([name] for name in TARGETS):
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    target = TARGETS[sys.argv.pop(1)]

    def one_input(data: bytes) -> None:
        text = "".join(WORDS[byte % len(WORDS)] if byte > 127 else chr(byte or 32) for byte in data)
        try:
            with suppress(Refused):
                target(text)
        except Exception:
            print(f"Input: {text!a}")
            raise

    atheris.Setup([*sys.argv, "-max_len=60"], one_input)
    atheris.Fuzz()
