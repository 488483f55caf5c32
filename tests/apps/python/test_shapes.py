import inspect
import json
import sys

import numpy as np
import pytest

import atrium
from atrium import Mesh, View, World

CUBE = Mesh.box([-0.5, -0.5, -0.5], [0.5, 0.5, 0.5])
SIZES = [{"radius": 0.5}, {"half_size": [0.5, 0.5, 0.5]}, {"hull": CUBE},
         {"hull": Mesh.box([-2, -2, -2], [2, 2, 2]), "scale": 0.25}]


@pytest.fixture
def world():
    """A floor with a wall at x = 5, and before it a screen at x = 2 on layer 2."""
    world = World()
    world.add(Mesh.box([-9, -1, -9], [9, 0, 9]), name="floor")
    world.add(Mesh.box([5, 0, -1], [6, 3, 1]), name="wall", material="brick")
    world.add(Mesh.box([2, 0.5, -8], [2.25, 9, 8]), name="screen", layers=2)
    world.build()
    return world


def listed(world, found):
    return [(row, world.name_of(id)) for row, id in zip(found.row.tolist(), found.object.tolist())]


def test_meshes_are_made_as_shapes(world):
    points = np.random.default_rng(1).uniform(-1, 1, (50, 3)).tolist()
    for mesh, top in [(Mesh.sphere(2), 2), (Mesh.capsule(1, [0, 2, 0]), 3),
                      (Mesh.cylinder(1, [0, 2, 0]), 2), (world.hull(points + [[0, 4, 0]]), 4),
                      (world.hull(Mesh(np.eye(4, 3), [[0, 1, 2], [0, 1, 3]])), 1)]:
        assert mesh.convex and mesh.bounds[1][1] == top
    assert not Mesh(np.eye(3), [[0, 1, 2]]).convex


@pytest.mark.parametrize("size", SIZES)
def test_each_kind_of_shape_takes_each_query(world, size):
    hits = world.sweep([[0, 1, 0], [3, 1, 0], [7, 1, 0]], [8, 1, 0], **size)
    assert hits.distance.tolist() == pytest.approx([1.5, 1.5, np.inf], abs=1e-3)
    assert hits.row.tolist() == [0, 1, 2]

    centers = [[4.75, 0.25, 0], [0, 5, 0], [0, 0.25, 0]]
    wanted = [(0, "floor"), (0, "wall"), (2, "floor")]
    assert listed(world, world.overlaps(centers, **size)) == wanted
    contacts = world.contacts(centers, **size)
    assert listed(world, contacts) == wanted
    assert contacts.depth.tolist() == pytest.approx([0.25] * 3, abs=1e-3)
    assert np.allclose(contacts.normal, [[0, 1, 0], [-1, 0, 0], [0, 1, 0]], atol=1e-3)
    assert world.materials[contacts.material[1]] == "brick" and contacts.point[1, 0] == 5


def test_each_row_has_its_own_size_and_turn(world):
    def travel(**size):
        return pytest.approx(world.sweep([3.5, 1.5, 0], [9, 1.5, 0], **size).distance, abs=1e-3)

    assert travel(radius=[0.25, 0.5], half_axis=[[0.5, 0, 0], [0, 0.5, 0]]) == [0.75, 1]
    assert travel(half_size=[0.25, 1, 0.5], rotation=[[0, 0, 0], [0, 90, 0]]) == [1.25, 1]
    assert travel(hull=CUBE, scale=[[1, 1, 1], [2, 1, 1]]) == [1, 0.5]


def test_contacts_come_for_each_face_if_asked_for():
    world = World()
    world.add(Mesh([[0, 0, -9], [0, 0, 9], [9, 9, 0], [-9, 9, 0]], [[0, 1, 2], [1, 0, 3]]))
    world.build()
    assert len(world.contacts([0, 1, 0], 0.8).depth) == 1
    assert len(world.contacts([0, 1, 0], 0.8, mode="all").depth) == 2


def test_filters(world):
    wall, screen = world.find("wall"), world.find("screen")

    def swept(**filters):
        return world.sweep([0, 1, 0], [9, 1, 0], 0.25, **filters).object.tolist()

    assert swept() == swept(ignore=[]) == swept(ignore=None) == [screen]
    assert swept(layers=1) == swept(ignore=screen) == swept(ignore="screen") == [wall]
    assert swept(ignore=["screen", np.uint64(wall)]) == [0]
    assert swept(ignore=np.array([wall, screen])) == [0]
    assert swept(ignore=[[wall, 0], [screen, 0], [wall, screen]]) == [screen, wall, 0]

    each = np.array([wall, screen])[:, None]
    assert world.closest([0, 1, 0], [1, 0, 0], ignore=each).object.tolist() == [screen, wall]
    assert world.blocked([0, 1, 0], [1, 0, 0], 3, ignore=each).tolist() == [True, False]
    assert world.nearest([3, 2.5, 0], ignore=each).object.tolist() == [screen, wall]


def test_nearby(world):
    points = [[3, 2.5, 0], [3, 50, 0], [4.5, 0.25, 0]]
    assert listed(world, world.nearby(points, 2.1)) == [
        (0, "screen"), (0, "wall"), (2, "floor"), (2, "wall")]
    found = world.nearby(points, count=1, layers=1)
    assert listed(world, found) == [(0, "wall"), (1, "wall"), (2, "floor")]
    assert found.distance[0] == 2


def test_visible(world):
    ahead, up = View([0, 2, 0], [1, 0, 0], fov=10), View([0, 2, 0], [0, 1, 0], fov=10)
    both = [(1, "wall"), (1, "screen")]
    assert listed(world, world.visible([up, ahead])) == both
    assert listed(world, world.visible([up, ahead], occlusion=True)) == [(1, "screen")]
    assert listed(world, world.visible([up, ahead], occlusion=True, occluders=1)) == both
    assert listed(world, world.visible(ahead, occlusion=True, ignore="screen")) == [(0, "wall")]
    short = View([0, 2, 0], [1, 0, 0], fov=10, far=3)
    assert listed(world, world.visible(short)) == [(0, "screen")]


def test_visible_by_bounds_alone():
    world = World()
    world.add(Mesh([[3, 0, -3], [3, 9, 0], [3, 0, 3]], [[0, 1, 2]]))
    world.build()
    corner = View([2, 8, 2.5], [1, 0, 0], fov=9)
    assert len(world.visible(corner).object) == 0
    assert len(world.visible(corner, bounds_only=True).object) == 1


def test_pairs_and_collide(world):
    crate = world.add(CUBE, position=(-7, 0.25, 0))
    world.build()
    floor, wall = world.find("floor"), world.find("wall")
    assert world.collide("floor", [wall, "screen", crate]).tolist() == [True, False, True]
    assert world.collide([floor, wall], [crate, crate]).tolist() == [True, False]
    assert world.pairs(range=([-9, -1, -1], [-5, 1, 1])).tolist() == [[floor, crate]]
    assert world.pairs(view=View([3, 1, 0], [1, 0, 0])).tolist() == [[floor, wall]]


def test_rows_count_on_across_the_slices_of_a_large_batch(world):
    centers = np.tile([0.0, 50, 0], (70_000, 1))
    centers[[5, 69_000], 1] = 0
    assert world.overlaps(centers, 0.1).row.tolist() == [5, 69_000]
    assert np.flatnonzero(world.sweep(centers + 1, centers - 1, 0.1).object).tolist() == [5, 69_000]


def test_empty_batches_of_shapes(world):
    nothing = np.empty((0, 3))
    assert world.sweep(nothing, [0, 0, 0], 1, ignore=np.empty((0, 2), int)).point.shape == (0, 3)
    assert world.contacts(nothing, 1).normal.shape == (0, 3)
    assert world.visible([]).row.shape == world.collide([], "wall").shape == (0,)


@pytest.mark.parametrize("origin", [
    (0, 1, 0), [0.0, 1.0, False], range(3), np.array([0, 1, 0]), np.float32([0, 1, 0]),
    np.float64([[0, 9], [1, 9], [0, 9]])[:, 0], np.float32([0, 1, 0])[::-1], [np.float32(0), 1, 0],
    np.array([0, 1, 0], ">f4"), np.float32([[0, 1, 0]])])
def test_a_single_point_may_have_any_form(world, origin):
    assert world.closest(origin, [1, 0, 0]).point.tolist() == [[2, 1, np.ravel(origin)[2]]]


def test_an_answer_by_name_is_what_its_json_would_give(world):
    hit = world.query("RayShooting", origin=(0.1, np.float32(1), 0), direction=[1, 0, 0])["hit"]
    assert json.dumps([hit["distance"], hit["point"]]) == "[1.9, [2, 1, 0]]"


def test_calls_keep_no_reference(world):
    points, kind = np.zeros((2, 3), np.float32), atrium.Contacts
    before = sys.getrefcount(points), sys.getrefcount(kind), sys.getrefcount(CUBE)
    for _ in range(9):
        assert len(world.contacts(points, hull=CUBE).depth) == 2
        with pytest.raises(ValueError):
            world.contacts(points, hull=CUBE, mode="some")
    assert (sys.getrefcount(points), sys.getrefcount(kind), sys.getrefcount(CUBE)) == before


def test_methods_show_their_signatures():
    assert inspect.signature(World.closest).parameters["max_distance"].default == np.inf
    assert list(inspect.signature(World().contacts).parameters)[:3] == [
        "centers", "radius", "half_axis"]


ZERO = (0, 0, 0)
LOOP: list = []
LOOP.append(LOOP)


@pytest.mark.parametrize("call, kind, words", [
    (lambda w: w.sweep(ZERO, ZERO), ValueError, "exactly one of radius"),
    (lambda w: w.overlaps(ZERO, 1, half_size=ZERO), ValueError, "exactly one of radius"),
    (lambda w: w.overlaps(ZERO, 1, rotation=ZERO), ValueError, "rotation only with"),
    (lambda w: w.overlaps(ZERO, hull="wall"), TypeError, "hull must be a Mesh"),
    (lambda w: w.overlaps(ZERO, hull=Mesh(np.eye(3), [[0, 1, 2]])), atrium.Error, "convex"),
    (lambda w: w.overlaps([ZERO] * 3, [1, 2]), ValueError, "radius has 2 rows"),
    (lambda w: w.overlaps(ZERO, 1, ignore="wal"), atrium.Error, 'did you mean "wall"'),
    (lambda w: w.overlaps(ZERO, 1, ignore=[1.5]), ValueError, "ignore must be ids"),
    (lambda w: w.overlaps(ZERO, 1, layers=-1), TypeError, "layers must be"),
    (lambda w: w.overlaps("here", 1), TypeError, "centers must be numbers"),
    (lambda w: w.closest(ZERO, ZERO, ignore=[1, 2]), ValueError, r"shape \(n, 1\)"),
    (lambda w: w.closest(ZERO), TypeError, "missing the argument 'directions'"),
    (lambda w: w.closest(ZERO, ZERO, 1, 2), TypeError, "only keyword arguments"),
    (lambda w: w.closest(ZERO, ZERO, origins=ZERO), TypeError, "two values"),
    (lambda w: w.closest(ZERO, ZERO, layer=1), TypeError, "unexpected keyword argument 'layer'"),
    (lambda w: w.collide([1, 2], [1, 2, 3]), ValueError, "as long"),
    (lambda w: w.nearby(ZERO, count=-1), TypeError, "count must be"),
    (lambda w: w.visible(ZERO), TypeError, "View"),
    (lambda w: w.visible([None]), TypeError, "View"),
    (lambda w: w.visible(View(ZERO, ZERO)), atrium.Error, "facing"),
    (lambda w: w.hull(np.eye(3)), atrium.Error, "at least 4"),
    (lambda w: w.query("RegionLookup", point=LOOP), atrium.Error, "nested"),
    (lambda w: w.query("RegionLookup", point={1, 2}), TypeError, "set"),
    (lambda w: atrium.Hits(), TypeError, "Hits"),
])
def test_mistakes_with_shapes_are_named(world, call, kind, words):
    with pytest.raises(kind, match=words):
        call(world)
