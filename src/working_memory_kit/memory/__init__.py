"""Entries: parsing, index, recall, edits and merges."""
