// An answer that points into its handle must not be available from a temporary handle. Whatever
// else a temporary gives out must own what it shows.

#include <span>
#include <type_traits>
#include <utility>

#include <gtest/gtest.h>

#include <atrium/ambience.hpp>
#include <atrium/aperture_search.hpp>
#include <atrium/collision.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/proximity.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/terrain_path.hpp>

#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a member call.
#define ASSERT_CALLABLE(Handle, on_temporary, ...)                                                 \
    static_assert([]<class Type, bool OnTemporary>() {                                             \
        return requires(Type& handle) { handle.__VA_ARGS__; } &&                                   \
               OnTemporary == requires { std::declval<Type>().__VA_ARGS__; };                      \
    }.operator()<Handle, on_temporary>())
// NOLINTEND(bugprone-macro-parentheses)
#define NEEDS_A_NAMED(Handle, ...) ASSERT_CALLABLE(Handle, false, __VA_ARGS__)
#define WORKS_ON_ANY(Handle, ...) ASSERT_CALLABLE(Handle, true, __VA_ARGS__)

NEEDS_A_NAMED(Acoustics, propagate(Endpoint(), Endpoint()));
NEEDS_A_NAMED(Acoustics, propagate({}, Endpoint(), std::span<Propagation>()));
NEEDS_A_NAMED(Acoustics, follow({}, Endpoint(), 0, std::span<Propagation>()));
NEEDS_A_NAMED(Acoustics, followed_reverbs());
NEEDS_A_NAMED(AirPath, shortest(Vec3(), Vec3()));
NEEDS_A_NAMED(Ambience, emitters(Endpoint()));
NEEDS_A_NAMED(Ambience, fields());
NEEDS_A_NAMED(ApertureSearch, around(Vec3()));
NEEDS_A_NAMED(ApertureSearch, of(no_region));
NEEDS_A_NAMED(Collision, contacts(Capsule()));
NEEDS_A_NAMED(Collision, overlaps(OrientedBox()));
NEEDS_A_NAMED(Collision, pairs());
NEEDS_A_NAMED(OcclusionRay, layers(Segment()));
NEEDS_A_NAMED(OcclusionRay, layers(Vec3(), Vec3()));
NEEDS_A_NAMED(Proximity, around(NearSearch()));
NEEDS_A_NAMED(RayShooting, all(Ray()));
NEEDS_A_NAMED(RegionLookup, all());
NEEDS_A_NAMED(TerrainPath, taut(Vec3(), Vec3()));
NEEDS_A_NAMED(Visibility, visible(VisibilitySearch()));

WORKS_ON_ANY(Acoustics, reverb(Endpoint()));
WORKS_ON_ANY(Collision, sweep(Sweep()));
WORKS_ON_ANY(Proximity, nearest(Vec3()));
WORKS_ON_ANY(RayShooting, closest(Ray()));
WORKS_ON_ANY(RayShooting, frame());
WORKS_ON_ANY(RegionLookup, at(Vec3()));
WORKS_ON_ANY(TerrainPath, height(0, 0));

static_assert(std::is_constructible_v<Fields, const Value&>);
static_assert(!std::is_constructible_v<Fields, Value>);
static_assert(!std::is_constructible_v<Fields, const Value>);

// A named snapshot or mesh copies nothing, and a raw pointer cannot be kept from a temporary.
static_assert(std::is_same_v<decltype(std::declval<Snapshot&>().frame()), const Frame&>);
static_assert(std::is_same_v<decltype(std::declval<Mesh&>().bounds()), const Box&>);
static_assert(std::is_same_v<decltype(std::declval<Mesh>().bounds()), Box>);
static_assert(std::is_same_v<decltype(std::declval<SharedFrame&>().find("a")), const Object*>);
static_assert(
    !std::is_convertible_v<decltype(std::declval<Snapshot>().frame().find("a")), const Object*>);

/// A world with one object, whose mesh lives exactly as long as some frame holds that object.
class Temporaries : public ::testing::Test {
protected:
    Temporaries()
    {
        const Mesh mesh = cube();
        part = mesh.parts().front();
        door = world.add({.name = "door", .mesh = mesh});
        world.build();
    }

    /// Removes the object, and builds until the world has freed every frame that nothing holds.
    void move_on()
    {
        if (world.find(door) != nullptr) {
            world.remove(door);
        }
        for (int i = 0; i < 8; ++i) {
            world.build();
        }
    }

    World world{all_on("brute_force")};
    std::weak_ptr<const MeshPart> part;
    ObjectId door;
};

TEST_F(Temporaries, ASnapshotsFrameOutlivesIt)
{
    {
        const Frame& frame = world.snapshot().frame();
        move_on();
        ASSERT_FALSE(part.expired());
        EXPECT_EQ(frame.find(door)->name, "door");
    }
    move_on();
    EXPECT_TRUE(part.expired());
}

TEST_F(Temporaries, AHandlesFrameOutlivesIt)
{
    const Frame& frame = world.query<RayShooting>().frame();
    move_on();
    ASSERT_FALSE(part.expired());
    EXPECT_EQ(frame.find(door)->name, "door");
}

TEST_F(Temporaries, AnObjectOutlivesItsFrame)
{
    auto object = world.snapshot().frame().find(door);
    EXPECT_EQ(object, world.snapshot().frame().find("door"));
    move_on();
    ASSERT_FALSE(part.expired());
    EXPECT_EQ(object->name, "door");
    EXPECT_EQ(world.snapshot().frame().find(door), nullptr);
    object.reset();
    move_on();
    EXPECT_TRUE(part.expired());
}

TEST(TemporaryWorlds, ResourcesOutliveTheirFrame)
{
    const auto snapshot = [] {
        World world{all_on("brute_force")};
        world.define("concrete", Material{.thickness = 3});
        world.build();
        return world.snapshot();
    };
    const Material& material = snapshot().frame().resource<Material>(0);
    const std::string& name = snapshot().frame().material_name(0);
    const auto& names = snapshot().frame().resource_names(material_resource);
    EXPECT_EQ(material.thickness, 3);
    EXPECT_EQ(name, "concrete");
    EXPECT_EQ(names[air_material], "air");
}

TEST(TemporaryMeshes, PartsAndBoundsOutliveThem)
{
    const auto parts = cube().parts();
    const Box& bounds = cube({0, 0, 0}, 4).bounds();
    ASSERT_EQ(parts.size(), 1U);
    EXPECT_EQ(parts[0].use_count(), 1);
    EXPECT_EQ(parts[0]->triangles.size(), 12U);
    EXPECT_EQ(bounds.max(), Vec3(2, 2, 2));
}

} // namespace
} // namespace atrium::testing
