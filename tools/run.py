#!/usr/bin/env python3
"""Run a program in this checkout's own environment, which is made on first use.

python3 tools/run.py wmk init PATH     the product
python3 tools/run.py pytest            the tests
python3 tools/run.py bench [GROUP...]  the benchmark
python3 tools/run.py ruff check        also: mypy, lint-imports, git-cliff, python
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
EXTRAS = {"wmk": [], "python": [], "bench": [], "pytest": ["test"]}
ALL_EXTRAS = ["test", "lint", "installers", "semantic"]


def prepare(extras: list[str]) -> None:
    """Install the project and some extras, unless this pyproject.toml already had them installed."""
    version = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:12]
    stamps = [VENV / f"installed-{name}-{version}" for name in ["base", *extras]]
    if all(stamp.exists() for stamp in stamps):
        return
    print(f"Setting up {VENV.name} ...", file=sys.stderr)
    if not any(BIN.glob("pip*")):
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    target = f"{ROOT}[{','.join(extras)}]" if extras else str(ROOT)
    install = [BIN / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target]
    subprocess.run(install, check=True, stdout=sys.stderr)
    for stamp in stamps:
        stamp.touch()


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("error: working-memory-kit needs Python 3.11 or newer.")
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    program, *arguments = sys.argv[1:]
    try:
        prepare(EXTRAS.get(program, ALL_EXTRAS))
    except subprocess.CalledProcessError:
        sys.exit("error: the set-up above failed. On Debian and Ubuntu, Python needs the python3-venv package.")
    if program == "bench":
        program, arguments = "python", [str(ROOT / "tools" / "bench"), *arguments]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pip compiles nothing for an editable install.
    try:
        return subprocess.run([BIN / program, *arguments]).returncode
    except FileNotFoundError:
        sys.exit(f"error: there is no program {program} in {VENV.name}.")
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
