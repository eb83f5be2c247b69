"""One module for each rule. Each has `find(scope)`, which yields findings."""
