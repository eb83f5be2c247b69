"""Careful edits of other people's files, the Plan that collects them, and the one writer."""
