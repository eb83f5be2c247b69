#!/usr/bin/env python3
"""The skill's deterministic core. Print only what the agent needs, and exit non-zero with a reason on failure."""

import subprocess
import sys

# A starting point: the files changed since the last commit.
sys.exit(subprocess.run(["git", "status", "--short"]).returncode)
