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
NEEDS_A_NAMED(RayShooting, frame());
NEEDS_A_NAMED(RegionLookup, all());
NEEDS_A_NAMED(TerrainPath, taut(Vec3(), Vec3()));
NEEDS_A_NAMED(Visibility, visible(VisibilitySearch()));

NEEDS_A_NAMED(Mesh, parts());
NEEDS_A_NAMED(Snapshot, frame());
NEEDS_A_NAMED(Value, entries());
NEEDS_A_NAMED(Value, items());

WORKS_ON_ANY(Acoustics, reverb(Endpoint()));
WORKS_ON_ANY(Collision, sweep(Sweep()));
WORKS_ON_ANY(Proximity, nearest(Vec3()));
WORKS_ON_ANY(RayShooting, closest(Ray()));
WORKS_ON_ANY(RegionLookup, at(Vec3()));
WORKS_ON_ANY(TerrainPath, height(0, 0));

static_assert(std::is_constructible_v<Fields, const Value&>);
static_assert(!std::is_constructible_v<Fields, Value>);
static_assert(!std::is_constructible_v<Fields, const Value>);

TEST(TemporaryMeshes, TheirBoundsOutliveThem)
{
    static_assert(std::is_same_v<decltype(cube().bounds()), Box>);
    const Box& bounds = cube({0, 0, 0}, 4).bounds();
    EXPECT_EQ(bounds.max(), Vec3(2, 2, 2));
}

} // namespace
} // namespace atrium::testing
