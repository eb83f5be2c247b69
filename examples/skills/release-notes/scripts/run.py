#!/usr/bin/env python3
"""List the Conventional Commits since the last tag that users can notice."""

import re
import subprocess
import sys

HEADINGS = {"!": "Breaking", "feat": "New", "fix": "Fixed", "perf": "Faster"}


def git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], capture_output=True, encoding="utf-8").stdout.strip()


tag = git("describe", "--tags", "--abbrev=0")
log = git("log", "--no-merges", "--reverse", "--format=%h %s", f"{tag}..HEAD" if tag else "HEAD")
groups: dict[str, list[str]] = {kind: [] for kind in HEADINGS}
for commit, kind, breaking, subject in re.findall(r"^(\w+) (\w+)(?:\(.*?\))?(!?): (.*)", log, re.MULTILINE):
    groups.get(breaking or kind, []).append(f"- {subject} ({commit})")
if not any(groups.values()):
    sys.exit(f"Nothing that users would notice since {tag or 'the first commit'}.")
print("\n\n".join("\n".join([f"## {HEADINGS[kind]}", *lines]) for kind, lines in groups.items() if lines))
