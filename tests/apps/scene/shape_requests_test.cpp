#include <atrium/container.hpp>
#include <scene/json.hpp>
#include <scene/requests.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

/// A floor with a wall at x = 5, and before it a pane, a ball and a wedge.
class ShapeRequests : public ::testing::Test {
public:
    /// Takes YAML, which needs no quotes.
    Value ask(const std::string& request) { return handler.answer(Value::parse(request, "test")); }

    auto asking(const std::string& request)
    {
        return [this, request] { ask(request); };
    }

    Value collision(const std::string& keys) { return ask("{query: Collision, " + keys + "}"); }

    /// How far a shape gets along x, 2 m above the floor.
    double travel(const std::string& shape, const std::string& filters = "ignore: pane")
    {
        return collision("sweep: {from: [0, 2, 0], to: [9, 2, 0], " + shape + "}, " +
                         filters)["hit"]["distance"]
            .number();
    }

    const Mesh& mesh_of(const std::string& name) { return scene_world.world().find(name)->mesh; }

    ScratchFolder folder;
    std::filesystem::path rock =
        folder.write("rock.obj", "v 0 0 0\nv 100 0 0\nv 0 100 0\nv 0 0 100\nv 10 10 10\n"
                                 "f 1 2 5\nf 3 4 5\n");
    scene::SceneWorld scene_world{default_config(), folder.write("scene.yaml", R"(objects:
  - {name: floor, box: {min: [-9, -1, -9], max: [9, 0, 9]}}
  - {name: wall, box: {min: [5, 0, -3], max: [6, 4, 3]}}
  - {name: pane, vertices: [[3, 0, -3], [3, 9, 0], [3, 0, 3]], triangles: [[0, 1, 2]]}
  - {name: ball, sphere: {radius: 0.5}, position: [0, 1, 5]}
  - {name: wedge, hull: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], scale: 0.5,
     position: [0, 1, -5]}
  - {name: rock, hull: rock.obj, units: cm, position: [-5, 1, 0]}
)"),
                                  [](const Warning&) {}};
    scene::RequestHandler handler{scene_world};
};

TEST_F(ShapeRequests, ObjectsAreMadeAndRebuiltAsShapes)
{
    const auto size_of = [&](const char* name) { return Vec3(mesh_of(name).bounds().sizes()); };
    EXPECT_EQ(size_of("ball"), Vec3(1, 1, 1));
    EXPECT_TRUE(size_of("rock").isApprox(Vec3(1, 1, 1)));
    EXPECT_EQ(mesh_of("rock").triangle_count(), 4);
    ask("{op: add, name: post, capsule: {radius: 1, half_axis: [0, 2, 0]}}");
    EXPECT_EQ(size_of("post"), Vec3(2, 6, 2));
    ask("{op: rebuild, name: post, cylinder: {radius: 1, half_axis: [0, 2, 0]}}");
    EXPECT_EQ(size_of("post"), Vec3(2, 4, 2));
    for (const char* name : {"ball", "wedge", "rock", "post"}) {
        EXPECT_TRUE(mesh_of(name).convex()) << name;
    }
}

TEST_F(ShapeRequests, EqualShapesShareAMesh)
{
    ask("{op: add, name: twin, sphere: {radius: 0.5}}");
    ask("{op: add, name: stone, units: cm, hull: " + rock.string() + "}");
    ask("{op: add, name: shards, units: cm, mesh: " + rock.string() + "}");
    EXPECT_EQ(mesh_of("twin").identity(), mesh_of("ball").identity());
    EXPECT_EQ(mesh_of("stone").identity(), mesh_of("rock").identity());
    EXPECT_EQ(mesh_of("shards").triangle_count(), 2);
    for (int radius = 1; radius < 200; ++radius) {
        ask("{op: rebuild, name: twin, sphere: {radius: " + std::to_string(radius % 90 + 1) + "}}");
        EXPECT_EQ(mesh_of("twin").bounds().max().y(), radius % 90 + 1);
    }
}

TEST_F(ShapeRequests, ABadObjectIsExplained)
{
    const auto adding = [&](const std::string& keys) {
        return asking("{op: add, name: bad, " + keys + "}");
    };
    EXPECT_THAT(adding("sphere: {radius: 0}"), refuses("sphere", "radius must be above 0"));
    EXPECT_THAT(adding("sphere: {radius: 1, half_axis: [0, 1, 0]}"), refuses("half_axis"));
    EXPECT_THAT(adding("capsule: {radius: 1}"), refuses("half_axis", "missing"));
    EXPECT_THAT(adding("spere: {radius: 1}"), refuses("did you mean \"sphere\""));
    EXPECT_THAT(adding("sphere: {radius: 1}, hull: a.obj"), refuses("hull", "from `sphere`"));
    EXPECT_THAT(adding("hull: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]"),
                refuses("hull", "one plane"));
    EXPECT_THAT(adding("hull: {points: []}"), refuses("list of points"));
    EXPECT_THAT(adding("hull: missing.obj"), refuses("hull", "missing.obj"));
}

TEST_F(ShapeRequests, EachKindOfShapeIsSwept)
{
    EXPECT_NEAR(travel("radius: 0.5"), 4.5, 1e-3);
    EXPECT_NEAR(travel("radius: 0.5, half_axis: [1, 0, 0]"), 3.5, 1e-3);
    EXPECT_NEAR(travel("half_size: [0.5, 1, 1]"), 4.5, 1e-3);
    EXPECT_NEAR(travel("half_size: [0.5, 1, 1], rotation: [0, 90, 0]"), 4, 1e-3);
    EXPECT_NEAR(travel("hull: wedge"), 4.5, 1e-3);
    EXPECT_NEAR(travel("hull: wedge, rotation: [0, 180, 0]"), 5, 1e-3);
    EXPECT_NEAR(travel("radius: 0.5", "ignore: []"), 2.5, 1e-3);
    EXPECT_TRUE(collision("sweep: {from: [0, 2, 0], to: [9, 2, 0], radius: 1}, "
                          "ignore: [wall, pane]")["hit"]
                    .is_null());
}

TEST_F(ShapeRequests, EachKindOfShapeHasContactsAndOverlaps)
{
    for (const std::string size : {"radius: 0.5", "half_size: [0.5, 0.5, 0.5]", "hull: ball"}) {
        const std::string shape = "{center: [4.75, 0.25, 0], " + size + "}";
        EXPECT_EQ(collision("overlaps: " + shape)["objects"], Value::list({"floor", "wall"}));
        EXPECT_EQ(collision("overlaps: " + shape + ", layers: 2")["objects"], Value::list());
        Value answer = collision("contacts: " + shape + ", ignore: [floor, pane]");
        ASSERT_EQ(answer["contacts"].items().size(), 1) << size;
        EXPECT_NEAR(answer["contacts"].items()[0].find("depth")->number(), 0.25, 0.02) << size;
    }
    EXPECT_EQ(collision("box: {center: [0, 1, 5], half_size: [0.6, 0.6, 0.6]}")["objects"],
              Value::list({"ball"}));
}

TEST_F(ShapeRequests, ContactsComeForEachFaceIfAskedFor)
{
    ask("{op: add, name: crease, vertices: [[0, 20, -9], [0, 20, 9], [9, 29, 0], [-9, 29, 0]], "
        "triangles: [[0, 1, 2], [1, 0, 3]]}");
    ask("{op: build}");
    for (const auto& [mode, count] : {std::pair("deepest", 1), {"all", 2}}) {
        Value answer =
            collision(std::string("contacts: {center: [0, 21, 0], radius: 0.8}, mode: ") + mode);
        EXPECT_EQ(answer["contacts"].items().size(), count);
    }
}

TEST_F(ShapeRequests, VisibilityCanGoByBoundsAlone)
{
    // The view takes in an empty corner of the pane's bounds.
    const std::string view = "{query: Visibility, position: [2, 8, 2.5], facing: [1, 0, 0], fov: 9";
    EXPECT_EQ(ask(view + "}")["objects"], Value::list());
    EXPECT_EQ(ask(view + ", bounds_only: true}")["objects"], Value::list({"pane"}));
}

TEST_F(ShapeRequests, ABadShapeIsExplained)
{
    const auto touching = [&](const std::string& keys) {
        return asking("{query: Collision, contacts: {center: [0, 0, 0], " + keys + "}}");
    };
    EXPECT_THAT(touching("radius: 1, half_size: [1, 1, 1]"), refuses("half_size", "`radius`"));
    EXPECT_THAT(touching("rotation: [0, 0, 0]"), refuses("`radius`, `half_size` or `hull`"));
    EXPECT_THAT(touching("radios: 1"), refuses("did you mean \"radius\""));
    EXPECT_THAT(touching("radius: 1, rotation: [0, 0, 0]"), refuses("rotation"));
    EXPECT_THAT(touching("hull: pane"), refuses("pane", "convex"));
    EXPECT_THAT(touching("hull: wedg"), refuses("did you mean \"wedge\""));
    EXPECT_THAT(touching("hull: [[0, 0, 0]]"), refuses("name of an object"));
    EXPECT_THAT(asking("{query: Collision, box: {center: [0, 0, 0], radius: 1}}"),
                refuses("half_size"));
    EXPECT_THAT(asking("{query: Proximity, point: [0, 0, 0], count: 1, ignore: [wall, pane]}"),
                refuses("ignore", "more than one"));
}

TEST_F(ShapeRequests, NamesFollowTheEdits)
{
    const auto collides = [&](const std::string& name) {
        return collision("a: floor, b: '" + name + "'")["collide"].boolean();
    };
    EXPECT_TRUE(collides("wall"));
    // The names swap slots, so one of them passes to an earlier slot.
    for (const char* edit :
         {"op: remove, name: wall", "op: remove, name: ball", "op: remove, name: pane",
          "op: add, name: wall, sphere: {radius: 1}, position: [0, 9, 0]",
          "op: add, name: caf\xC3\xA9, sphere: {radius: 1}",
          "op: add, name: ball, sphere: {radius: 1}", "op: update, name: floor, layers: 3"}) {
        ask(std::string("{") + edit + "}");
    }
    EXPECT_TRUE(collides("wall"));
    ask("{op: build}");
    EXPECT_FALSE(collides("wall"));
    EXPECT_TRUE(collides("ball"));
    EXPECT_TRUE(collides("cafe\xCC\x81"));
    EXPECT_THAT([&] { return collides("pane"); }, refuses("unknown object"));
}

TEST_F(ShapeRequests, TheSamplesHaveEveryKindAndAreAllAnswered)
{
    const Snapshot snapshot = scene_world.world().snapshot();
    Sampler sampler(snapshot.frame(), 1);
    std::string asked;
    for (const QueryType& type : scene_world.world().service<Container>().query_types()) {
        for (int i = 0; i < 200 && (type.name == "Collision" || type.name == "Visibility"); ++i) {
            const Value request = type.sample(sampler);
            EXPECT_NO_THROW(std::ignore = handler.ask(type.name, request));
            asked += scene::to_json(request);
        }
    }
    for (const std::string verb : {"sweep", "contacts", "overlaps"}) {
        for (const char* size : {"radius", "half_size", "hull"}) {
            EXPECT_THAT(asked, ::testing::HasSubstr(verb + "\": {\"" + size));
        }
    }
    for (const char* key : {"mode", "ignore", "bounds_only"}) {
        EXPECT_THAT(asked, ::testing::HasSubstr(key));
    }
}

} // namespace
} // namespace atrium::testing
