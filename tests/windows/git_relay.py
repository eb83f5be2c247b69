"""`git.exe` under Wine, where Git for Windows is not to be had: it runs Linux's git.

Wine can start a Linux program, but can neither wait for it nor share a pipe with it, so files carry everything.
"""

import _winapi
import os
import sys
import time


def quoted(word):
    unix = word[2:].replace("\\", "/") if word[:2].upper() == "Z:" else word
    return "'" + unix.replace("'", "'\\''") + "'"


def take(suffix):
    with open(stem + suffix, "rb") as file:
        data = file.read()
    os.remove(stem + suffix)
    return data


stem = f"/tmp/git-relay-{os.getpid()}-{time.time_ns()}"
with open(f"{stem}.in", "wb") as stdin, open(f"{stem}.sh", "wb") as script:
    stdin.write(sys.stdin.buffer.read())
    run = f"cd {quoted(os.getcwd())}; git {' '.join(map(quoted, sys.argv[1:]))} <$0.in >$0.out 2>$0.err"
    script.write(f"{run}; echo $? >$0.tmp; mv $0.tmp $0.code".replace("$0.", f"{stem}.").encode())
_winapi.CreateProcess(None, f"/bin/sh {stem}.sh", None, None, False, 0, None, None, None)
while not os.path.exists(f"{stem}.code"):
    time.sleep(0.005)
output, errors, code, _, _ = map(take, (".out", ".err", ".code", ".in", ".sh"))
if "rev-parse" in sys.argv:  # Git for Windows prints absolute paths as C:/folder.
    output = (b"\n" + output).replace(b"\n/", b"\nZ:/")[1:]
sys.stdout.buffer.write(output)
sys.stderr.buffer.write(errors)
sys.exit(int(code))
