"""The repo we work in: root, settings, git, reading text, errors."""
