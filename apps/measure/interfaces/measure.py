"""Prints the nanoseconds of processor time that one query takes through each interface.

Usage: measure.py BUILD_FOLDER [ROW...], with the package `atrium` of that build on PYTHONPATH.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from typing import Any, Callable, Iterable

import numpy as np

import atrium

PROPS = 2000
REQUESTS = 4000
# A shot takes a thousand times as long as a ray.
SHOTS = 100
PASSES = 5
CONFIG = {"plugins": {"cds_container": {"threads": 1}}}
CHARACTER = {"radius": 0.3, "half_axis": [0, 0.55, 0]}

# Each row's method of World, and the keywords that it gets.
ROWS: dict[str, tuple[str, dict[str, Any]]] = {
    "ray": ("closest", {}),
    "ray that ignores an object": ("closest", {"ignore": "crate 7"}),
    "capsule sweep": ("sweep", CHARACTER),
    "box sweep": ("sweep", {"half_size": [0.3, 0.3, 0.3]}),
    "capsule contacts": ("contacts", CHARACTER),
    "sphere overlaps": ("overlaps", {"radius": 2}),
    "shot for 20 listeners": ("hear", {}),
}


def crates(random: np.random.Generator) -> dict[str, Any]:
    """A scene of turned crates on 100 m of ground."""
    objects: list[Any] = [{"name": "ground", "box": {"min": [-50, -1, -50], "max": [50, 0, 50]}}]
    for number in range(PROPS):
        x, z = random.uniform(-50, 50, 2).tolist()
        objects.append({"name": f"crate {number}", "box": {"min": [0, 0, 0], "max": [1, 1.5, 1]},
                        "role": "prop", "position": [x, 0, z],
                        "rotation": [0, random.uniform(0, 90), 0]})
    return {"objects": objects}


def request_for(method: str, keys: dict[str, Any], points: list[Any]) -> dict[str, Any]:
    if method == "closest":
        return {"origin": points[0], "direction": points[1], **keys}
    if method == "hear":
        return {"source": points[0], "listeners": points[1]}
    return {method: {**dict(zip(("from", "to") if method == "sweep" else ("center",), points)),
                     **keys}}


def best_of(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """The nanoseconds that the work takes, in the fastest of several passes."""
    times = []
    for _ in range(PASSES):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times) * 1e9


def drain(answers: Iterable[object]) -> None:
    for _ in answers:
        pass


def time_program(command: list[Any], lines: str) -> float:
    """The program gets ten times the requests, and the time that it takes for one is taken off."""
    def run(text: str) -> float:
        return best_of(lambda: subprocess.run(command, input=text, text=True, check=True,
                                              stdout=subprocess.DEVNULL),
                       lambda: sum(getrusage(RUSAGE_CHILDREN)[:2]))
    return (run(lines * 10) - run(lines.partition("\n")[0])) / 10


def time_row(build: Path, config: Path, scene: Path, method: str,
             keys: dict[str, Any]) -> dict[str, float]:
    random = np.random.default_rng(2)
    starts = random.uniform([-45, 0.8, -45], [45, 0.9, 45], (REQUESTS, 3)).round(3)
    ways = random.normal(0, [1, 0.1, 1], (REQUESTS, 3)).round(3)
    columns = {"closest": [starts, ways],
               "sweep": [starts + [0, 0.1, 0], (starts + ways).round(3)]}.get(method, [starts])
    if method == "hear":
        around = random.normal(0, [10, 0, 10], (SHOTS, 20, 3))
        columns = [starts[:SHOTS] + [0, 0.8, 0], starts[:SHOTS, None] + around]
    rows = [list(row) for row in zip(*(column.round(3).tolist() for column in columns))]
    query = {"closest": "RayShooting", "hear": "Hearing"}.get(method, "Collision")
    requests = [request_for(method, keys, row) for row in rows]
    lines = "".join(json.dumps({"query": query, **request}) + "\n" for request in requests)

    native: dict[str, float] = json.loads(subprocess.check_output(
        [build / "bin/atrium-interfaces", config, scene], input=lines, text=True))
    world = atrium.World(scene, config=config)
    call = getattr(world, method)
    by_id = {key: world.find(value) if key == "ignore" else value for key, value in keys.items()}
    times: dict[str, float] = {}
    times["Python"] = best_of(lambda: drain(call(*row, **by_id) for row in rows))
    # A shot is a batch already, so it differs only in being given arrays and not lists.
    times["Python batch"] = best_of(
        lambda: drain(map(call, *columns)) if method == "hear" else call(*columns, **by_id))
    times["Python by name"] = best_of(lambda: drain(world.query(query, each) for each in requests))
    times["`atrium query`"] = time_program(
        [build / "bin/atrium", "query", scene, "--config", config], lines)
    return native | {way: total / len(rows) for way, total in times.items()}


def main(build: Path, rows: list[str]) -> None:
    ways = ["C++", "C", "Python", "Python batch", "C++ by name", "Python by name", "`atrium query`"]
    print("| Query |", " | ".join(ways), "|\n" + "|---" * (len(ways) + 1) + "|")
    with tempfile.TemporaryDirectory() as folder:
        config, scene = Path(folder, "config.json"), Path(folder, "scene.json")
        config.write_text(json.dumps(CONFIG))
        scene.write_text(json.dumps(crates(np.random.default_rng(1))))
        for row in rows:
            times = time_row(build, config, scene, *ROWS[row])
            print(f"| {row} |", " | ".join(f"{round(times[way], -1):,.0f}" for way in ways), "|")


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(ROWS):
        sys.exit(f"{__doc__}The rows are: {', '.join(ROWS)}.")
    main(Path(sys.argv[1]), sys.argv[2:] or list(ROWS))
