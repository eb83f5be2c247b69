"""Fuzz what we parse ourselves. Needs `pip install atheris`. Keep each find as a small test.

python tools/fuzz.py TARGET [-max_total_time=60] [other libFuzzer options]
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["working_memory_kit"]):
    from working_memory_kit.edit.fence import Fence
    from working_memory_kit.edit.jsonc import Document
    from working_memory_kit.install import lock
    from working_memory_kit.project import rc
    from working_memory_kit.project.errors import Refused

# Each byte from 128 up stands for one of these, since random bytes would never spell them.
WORDS = [
    *("<!-- working-memory:start -->", "<!-- working-memory:end -->", "# working-memory:start", "# working-memory:end"),
    *("\n", "\r\n", "\r", "```", "---\n", "<!--", "-->", "<<<<<<< a\n", "=======\n", ">>>>>>> b\n", "é", "\udce9"),
    *('{"list": [', "]}", '"a"', '"a":', "/* c */", "// c\n", "null", "KEY=", "export ", "\u2028"),
    *('format = 1\nversion = "1"\n', "[files.a]\n", "[settings.a]\n", "entries = ", "installed = ", "choices = "),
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


TARGETS = {target.__name__: target for target in (fence, json, settings, kit_lock)}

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
