"""The benchmark. Each `group_<name>.py` beside this file has a `run(bench, sizes)`. Exits 1 if a budget is missed."""

import argparse
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import CHECKOUT, Bench
from repos import SIZES

GROUPS = sorted(file.stem.removeprefix("group_") for file in Path(__file__).parent.glob("group_*.py"))
PEERS = ["ctxmem", "specify-cli"]


def clean_environment(folder: Path, packages: list[str]) -> Path:
    """Install the built product as a user would, with nothing else that could slow Python's start."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--quiet", *packages], check=True, stdout=sys.stderr)
    return folder / "bin"


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/run.py bench", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; default all")
    parser.add_argument("--sizes", default=",".join(SIZES), help="default %(default)s")
    parser.add_argument("--peers", action="store_true", help=f"also time {' and '.join(PEERS)}")
    parser.add_argument("--here", action="store_true", help="time this environment's wmk, skipping the clean install")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="wmk-bench-") as name:
        scratch = Path(name).resolve()
        (scratch / "home").mkdir()
        packages = [f"{CHECKOUT}[mcp,semantic]", *(PEERS if options.peers else [])]
        programs = Path(sys.executable).parent if options.here else clean_environment(scratch / "venv", packages)
        bench = Bench(scratch, programs)
        for group in options.groups or GROUPS:
            print(f"\n### {group}\n\n| Job | Result | Ratio | Peak memory | Budget |\n|---|---|---|---|---|")
            importlib.import_module(f"group_{group}").run(bench, options.sizes.split(","))
    print(f"\n{len(bench.missed)} missed" + "".join(f"\n- {name}" for name in bench.missed))
    return bool(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
