"""The workflow engine."""

AGENTS = ("claude", "codex", "gemini", "copilot")  # each has a file in template/runners/
DEV_MARKER = "/etc/wmk-dev"  # exists in the image of `wmk dev`
