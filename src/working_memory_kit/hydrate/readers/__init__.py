"""One module for each kind of evidence. Each has `READERS`."""
