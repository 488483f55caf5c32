"""Times the same rays on each structure, and plots the rates.

Usage: compare_structures.py OUT.png [MESH]
"""

import sys
import time

import numpy as np
from matplotlib.figure import Figure

import atrium

STRUCTURES = ["bvh", "kdtree", "octree", "quadtree"]
RAYS = 200_000


def hills(side: int = 150) -> atrium.Mesh:
    z, x = np.mgrid[:side, :side].reshape(2, -1)
    vertices = np.column_stack([x, 8 * np.sin(x / 11) * np.cos(z / 17), z])
    corner = np.flatnonzero((x < side - 1) & (z < side - 1))[:, np.newaxis]
    halves = [corner + [0, side, 1], corner + [1, side, side + 1]]
    return atrium.Mesh(vertices, np.concatenate(halves))


def main(picture: str, file: str = "") -> None:
    world = atrium.World()
    mesh = world.load(file) if file else hills()
    world.add(mesh)

    random = np.random.default_rng(1)
    low, high = mesh.bounds
    origins = random.uniform(low, high, (RAYS, 3)).astype(np.float32)
    directions = random.normal(size=(RAYS, 3)).astype(np.float32)

    rates = []
    distances = []
    for structure in STRUCTURES:
        world.bind("RayShooting", structure)
        world.build()
        world.closest(origins[:1], directions[:1])  # The first query builds the structure.
        start = time.perf_counter()
        distances.append(world.closest(origins, directions).distance)
        rates.append(RAYS / (time.perf_counter() - start) / 1e6)
        print(f"{structure}: {rates[-1]:.1f} million rays a second")
    if not all(np.array_equal(each, distances[0]) for each in distances):
        sys.exit("The structures' answers differ")

    figure = Figure(figsize=(6, 2.5), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(STRUCTURES[::-1], rates[::-1]), fmt=" %.1f")
    axes.margins(x=0.1)
    axes.set(xlabel="Million rays a second", title=f"{mesh.triangle_count:,} triangles")
    figure.savefig(picture)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
