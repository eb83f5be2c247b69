"""The command line: parse, call, render. One module per command, each with a click `command`."""
