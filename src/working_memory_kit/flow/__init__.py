"""The workflow engine."""

AGENTS = ("claude", "codex", "gemini", "copilot")  # each has a file in template/runners/
