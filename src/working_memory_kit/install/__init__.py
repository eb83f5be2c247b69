"""Wanted + locked + on disk -> a Plan."""
