import gc
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import atrium
from atrium import Mesh, World

CUBE = Mesh.box([0, 0, 0], [1, 1, 1])


@pytest.fixture
def world():
    world = World()
    world.add(Mesh.box([2, 0, -1], [2.5, 3, 1]), name="wall", material="brick")
    world.build()
    return world


def test_edits_are_seen_at_the_next_build(world):
    def distance():
        return world.closest([0, 0.5, 0.5], [1, 0, 0]).distance[0]

    world.update("wall", position=np.array([1, 0, 0]))
    assert distance() == 2
    world.build()
    assert distance() == 3
    world.rebuild(world.find("wall"), CUBE)
    world.build()
    assert distance() == 1
    world.remove("wall")
    world.build()
    assert distance() == np.inf and world.find("wall") is None


def test_a_mesh_is_prepared_on_another_thread(world):
    world.closest([0, 0.5, 0.5], [1, 0, 0])
    ready = []
    loader = threading.Thread(target=lambda: ready.append(world.prepare(CUBE)))
    loader.start()
    loader.join()
    assert isinstance(ready[0], World.Prepared)
    world.add(CUBE)
    world.build()
    assert world.closest([-1, 0.5, 0.5], [1, 0, 0]).distance[0] == 1


def test_a_batch_has_a_row_for_each_ray_and_outlives_its_world():
    world = World()
    crate = world.add(CUBE, material="wood", position=(2, 0, 0), rotation=(0, 90, 0))
    world.build()
    heights = np.linspace(0.25, 1.75, 100_001)
    origins = np.asfortranarray(np.column_stack([0 * heights, heights, 0 * heights - 0.5]))
    hits = world.closest(origins, [1, 0, 0])
    assert np.array_equal(hits.object, np.where(heights <= 1, crate, 0))
    assert world.materials[hits.material[0]] == "wood"
    reach = 4 * heights
    assert np.array_equal(world.blocked(origins, [1, 0, 0], reach), hits.distance <= reach)
    point, normal = hits.point, hits.normal
    del world, hits
    gc.collect()
    assert point[0].tolist() == [2, 0.25, -0.5] and normal[0].tolist() == [-1, 0, 0]


def test_the_other_batches(world):
    assert world.sweep([0, 1, 0], [[9, 1, 0], [1, 1, 0]], 0.5).distance.tolist() == [1.5, np.inf]
    assert world.nearest([[0, 1, 0], [4, 1, 0]], [9, 1]).distance.tolist() == [2, np.inf]
    inside, outside = world.regions([[2.25, 1, 0], [0, 1, 0]])
    assert inside == 0 and outside != 0
    loss, direction = world.propagate([[4, 1.5, 0], [-4, 1.5, 0]], [0, 1.5, 0])
    assert loss[0, 1] > 5 and loss[1].tolist() == [0, 0, 0] and direction[1].tolist() == [-1, 0, 0]
    heard, toward, length = world.hear([0, 1.5, 0], [[4, 1.5, 0], [-4, 1.5, 0]])
    assert np.allclose(heard, loss, atol=1) and toward[1].tolist() == [1, 0, 0]
    assert length[0] > 4 and length[1] == 4

    crates = [world.add(CUBE, role="prop", position=(9 * i, 9, 0)) for i in range(2)]
    world.move(crates, [[2, 0, 0], [30, 0, 0]])
    with pytest.raises(atrium.Error, match="finite"):
        world.move(crates, [[50, 0, 0], [np.nan, 0, 0]])
    world.build()
    assert world.pairs().tolist() == [[world.find("wall"), crates[0]]]


def test_empty_batches(world):
    nothing = np.empty((0, 3))
    assert world.closest(nothing, [1, 0, 0]).point.shape == (0, 3)
    assert world.propagate(nothing, [0, 0, 0])[0].shape == (0, 3)
    assert world.pairs().shape == (0, 2)


def test_queries_by_name(world):
    answer = world.query("OcclusionRay", {"from": np.array([0, 1, 0])}, to=(4, 1, 0))
    assert answer == {"layers": [
        {"object": "wall", "material": "brick", "enter": 2, "exit": 2.5, "thickness": 0.5}]}
    world.define_material("foam", absorption=0.9)
    world.edit("update", name="wall", material="foam")
    world.bind("RayShooting", "kdtree")
    world.build()
    hit = world.query("RayShooting", origin=[0, 1, 0], direction=[1, 0, 0])["hit"]
    assert hit["material"] == "foam"
    assert world.structures()["kdtree"]["bytes"] > 0


def test_refused_rooms_fail_only_the_questions_about_rooms():
    container = {"structures": {"quadtree": {"room_method": "hybrid_2"}},
                 "queries": {"all": "quadtree"}}
    world = World(config={"plugins": {"cds_container": container}})
    world.add(Mesh.box([2, 0, -1], [3, 3, 1]))
    world.build()
    before = world.regions([[0, 1, 0]]).tolist()
    far = world.add(Mesh.box([-9001, 0, -1], [-9000, 3, 1]))
    with pytest.warns(atrium.AtriumWarning, match="cells across"):
        world.build()
    assert world.query("RayShooting", origin=[0, 1, 0], direction=[-1, 0, 0])["hit"]
    with pytest.raises(atrium.Error, match="cells across"):
        world.regions([[0, 1, 0]])
    world.remove(far)
    world.build()
    assert world.regions([[0, 1, 0]]).tolist() == before


def test_files_and_configurations(tmp_path):
    # One room, with walls that are 20 cm thick.
    faces = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
    lines = [f"v {x} {y} {z}" for w in (0, 20)
             for x in (w, 900 - w) for y in (w, 300 - w) for z in (w, 900 - w)]
    lines += ["f %d %d %d %d" % face for face in faces]
    lines += ["f " + " ".join(str(8 + i) for i in reversed(face)) for face in faces]
    (tmp_path / "étage.obj").write_text("\n".join(lines) + "\n")
    (tmp_path / "scene.yaml").write_text("objects: [{name: a, mesh: étage.obj}]", encoding="utf-8")
    config = {"plugins": {"cds_container": {"queries": {"all": "octree"}}}}
    with pytest.warns(atrium.AtriumWarning, match="units: cm"):
        world = World(tmp_path / "scene.yaml", config=config)
    assert list(world.structures()) == ["octree"]
    assert world.name_of(world.find("a")) == "a"
    assert world.load(tmp_path / "étage.obj", units="cm").bounds[1].tolist() == [9, 3, 9]


@pytest.mark.parametrize("call, kind, words", [
    (lambda w: w.add(CUBE, material="brik"), atrium.Error, 'did you mean "brick"'),
    (lambda w: w.add(CUBE, name="wall"), atrium.Error, "already"),
    (lambda w: w.add(CUBE, role="prob"), atrium.Error, "role"),
    (lambda w: w.remove(12345), atrium.Error, "no object"),
    (lambda w: w.remove("wal"), atrium.Error, 'did you mean "wall"'),
    (lambda w: w.move([1.5], [0, 0, 0]), ValueError, "ids"),
    (lambda w: w.closest([0, 0, 0], [1, 0, 0], None), ValueError, "max_distance"),
    (lambda w: w.load(os.fsdecode(b"n\xe9pe.obj")), atrium.Error, "pe.obj"),
    (lambda w: World(config=5), TypeError, "PathLike"),
    (lambda w: w.query("RayShoting"), atrium.Error, "RayShooting"),
    (lambda w: w.query("RegionLookup", pont=[0, 0, 0]), atrium.Error, "point"),
    (lambda w: w.query("RegionLookup", point=[0, np.nan, 0]), ValueError, "float"),
    (lambda w: w.closest([[0, 0]], [1, 0, 0]), ValueError, "origins"),
    (lambda w: w.closest(np.zeros((3, 3)), np.ones((2, 3))), ValueError, "directions has 2 rows"),
    (lambda w: w.load("missing.obj"), atrium.Error, "missing.obj"),
    (lambda w: Mesh(np.eye(3), [[0, 1, 3]]), atrium.Error, "3"),
    (lambda w: Mesh(np.eye(3), [[0, 1, -2 ** 32]]), atrium.Error, "vertex"),
    (lambda w: Mesh(np.eye(3), [[0, 1, 1.5]]), ValueError, "whole"),
])
def test_mistakes_are_named(world, call, kind, words):
    with pytest.raises(kind, match=words):
        call(world)


def test_a_batch_lets_other_threads_run(world):
    # With no forced switch, this thread runs again only when the other lets go of the GIL.
    directions = np.ones((20_000, 3), np.float32)
    origin = np.zeros(3, np.float32)
    progress = []

    def trace():
        while len(progress) < 1000 and "seen" not in progress:
            progress.append(world.closest(origin, directions) and "traced")

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=trace)
        thread.start()
        progress.append("seen")
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert progress.index("seen") < 999


def test_threads_may_edit_and_ask_at_once(world):
    seen = set()

    def work(step):
        for _ in range(200):
            world.update("wall", position=(step, 0, 0))
            world.build()
            seen.update(world.closest([0, 1, 0], np.tile([1, 0, 0], (50, 1))).distance.tolist())

    threads = [threading.Thread(target=work, args=(step,)) for step in (1, 2, 3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert seen and seen <= {3, 4, 5}


def test_one_factor_scales_every_axis(world):
    cube = world.add(CUBE, position=(0, 5, 0), scale=2)
    world.build()
    assert world.closest([1.5, 9, 1.5], [0, -1, 0]).distance.tolist() == [2]
    world.update(f"#{cube}", scale=np.float32(3))
    world.build()
    assert world.closest([2.5, 9, 2.5], [0, -1, 0]).distance.tolist() == [1]


def test_a_forked_child_is_refused(world):
    child = os.fork()
    if child == 0:
        try:
            world.build()
        except atrium.Error:
            os._exit(0)
        os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


def test_python_can_exit_while_a_daemon_thread_asks():
    program = """
import atrium, threading
world, asked = atrium.World(), threading.Event()
def ask():
    while True:
        world.closest([0, 0, 0], [[1, 0, 0]] * 100)
        asked.set()
threading.Thread(target=ask, daemon=True).start()
asked.wait()
"""
    for _ in range(5):
        assert subprocess.run([sys.executable, "-c", program]).returncode == 0
