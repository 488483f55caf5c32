"""Usage: test_models.py PROGRAM FOLDER [PATTERN]

Gives `atrium query` each mesh file in a folder, whole and cut off at two places. Each must load, or
be refused with its name, within 10 s and under 2 GB. PATTERN picks files by a regular expression.
"""

import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

SECONDS = 10
BYTES = 2_000_000_000
# What lies among the models but is not one. Other such files are found to have no importer.
NOT_MESHES = {"", ".png"}


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))


def outcome_of(program: str, file: Path) -> tuple[str, str]:
    try:
        done = subprocess.run([program, "query", file], input="", capture_output=True, text=True,
                              errors="replace", timeout=SECONDS, preexec_fn=cap_memory)
    except subprocess.TimeoutExpired:
        return "failed", f"no answer within {SECONDS} s"
    if done.returncode == 0:
        return "loaded", ""
    if done.returncode != 1 or file.name not in done.stderr:
        return "failed", f"exit {done.returncode}: {done.stderr[-300:]}"
    if "no importer reads" in done.stderr:
        return "not a mesh", ""
    if "its parser" in done.stderr:
        return "refused after a crash or at a limit", done.stderr.split(file.name)[-1].strip(": \n")
    return "refused", ""


def main(program: str, folder: str, pattern: str = "") -> int:
    counts: Counter[str] = Counter()
    unknown = set(NOT_MESHES)
    with tempfile.TemporaryDirectory() as scratch:
        # Each file is cut off in place, in a copy, so that the files it refers to lie beside it.
        models = Path(shutil.copytree(folder, Path(scratch) / "models"))
        for file in sorted(models.rglob("*")):
            name = str(file.relative_to(models))
            if not file.is_file() or file.suffix in unknown or not re.search(pattern, name):
                continue
            whole = file.read_bytes()
            for percent in (100, 20, 70):
                file.write_bytes(whole[: len(whole) * percent // 100])
                outcome, cause = outcome_of(program, file)
                if outcome == "not a mesh":
                    unknown.add(file.suffix)
                    break
                counts[f"{'whole' if percent == 100 else 'cut off'}, {outcome}"] += 1
                if cause:
                    print(f"{name} at {percent}%: {outcome}: {cause}", flush=True)
            file.write_bytes(whole)
    for kind, count in sorted(counts.items()):
        print(f"{count:5} {kind}")
    return int(not counts["whole, loaded"] or any(kind.endswith("failed") for kind in counts))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else __doc__)
