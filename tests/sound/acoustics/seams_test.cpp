#include <numeric>
#include <random>

#include <gmock/gmock.h>

#include <atrium/acoustics.hpp>
#include <atrium/occlusion_ray.hpp>

#include "scenes.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using Cell = Eigen::Vector3i;

/// A room of random cubes of air, and a skin of solid cubes on their faces alone. Wherever the skin
/// turns a corner, its cubes touch only along an edge.
struct CubeRoom {
    /// With 2 axes it is a map of tiles, one storey high. With 3 it is made of voxels.
    CubeRoom(std::mt19937& random, std::uint32_t axes)
    {
        while (air.size() < 7) {
            Cell next = air[random() % air.size()];
            int& coordinate = next[static_cast<Eigen::Index>(2 * (random() % axes) % 3)];
            coordinate += random() % 2 == 0 ? 1 : -1;
            if (std::ranges::find(air, next) == air.end()) {
                air.push_back(next);
            }
        }
        for (const Cell& cell : air) {
            for (int side = 0; side < 6; ++side) {
                const Cell next = cell + Cell::Unit(side / 2) * (side % 2 == 0 ? 1 : -1);
                if (std::ranges::find(air, next) == air.end() &&
                    std::ranges::find(skin, next) == skin.end()) {
                    skin.push_back(next);
                }
            }
        }
    }

    std::vector<Cell> air{Cell::Zero()};
    std::vector<Cell> skin;
};

/// How a CubeRoom is put into a world.
struct Placement {
    Rotation turn;
    Vec3 shift;

    [[nodiscard]] Vec3 operator()(const Vec3& point) const { return turn * point + shift; }
};

Placement placement(std::mt19937& random, unsigned kind)
{
    std::uniform_real_distribution<float> any(-180, 180);
    const Vec3 degrees{any(random), any(random), any(random)};
    return {rotation_from_degrees(kind % 2 == 0 ? Vec3(Vec3::Zero()) : degrees),
            kind / 2 % 2 == 0 ? Vec3(Vec3::Zero()) : Vec3(4000.37F, 100, -6000.11F)};
}

void add_cubes(World& world, std::span<const Cell> cells, const Placement& place, bool as_one_mesh)
{
    std::vector<Mesh> cubes;
    for (const Cell& cell : cells) {
        if (as_one_mesh) {
            cubes.push_back(cube(cell.cast<float>()));
        } else {
            world.add(
                {.mesh = cube(), .position = place(cell.cast<float>()), .rotation = place.turn});
        }
    }
    if (as_one_mesh) {
        world.add({.mesh = joined(cubes), .position = place.shift, .rotation = place.turn});
    }
}

/// Its loss at a metre is low enough that several cubes together stay short of silence.
const Material sealing{.loss_db = {30, 35, 40}, .thickness = 1};

TEST(Seams, RandomRoomsOfTilesAndVoxelsAreSealed)
{
    std::vector<unsigned> seeds(16);
    std::iota(seeds.begin(), seeds.end(), 0);
    // In these rooms, a path is drawn to bend right on a seam.
    seeds.insert(seeds.end(), {44, 143, 167, 239});
    for (const unsigned seed : seeds) {
        std::mt19937 random(seed);
        const CubeRoom room(random, seed / 8 % 2 + 2);
        const Placement place = placement(random, seed);
        World world;
        world.define("concrete", sealing);
        add_cubes(world, room.skin, place, seed / 4 % 2 == 0);
        world.build();
        auto paths = world.query<AirPath>();
        auto acoustics = world.query<Acoustics>();
        for (int trial = 0; trial < 12; ++trial) {
            // The line runs through edges or corners of the cubes, or just beside them.
            const auto sign = [&] { return random() % 2 == 0 ? 1.0F : -1.0F; };
            const Vec3 diagonal{sign(), trial % 3 == 0 ? sign() : 0, sign()};
            const float aside = std::array{0.0F, 0.0005F, 0.003F, 0.05F}[trial / 3];
            const Vec3 start = room.air[random() % room.air.size()].cast<float>();
            const Vec3 inside = place(start);
            const Vec3 outside = place(start + 9 * diagonal + Vec3(aside, 0, 0));
            SCOPED_TRACE(::testing::Message() << "seed " << seed << ", trial " << trial);
            EXPECT_FALSE(paths.shortest(inside, outside));
            EXPECT_GT(acoustics.propagate({inside}, {outside}).loss_db[1], 30);
        }
    }
}

TEST(Seams, NoLegOutOfAPiercedRoomCrossesMatter)
{
    int legs = 0;
    for (unsigned seed = 0; seed < 8; ++seed) {
        std::mt19937 random(seed);
        CubeRoom room(random, 3);
        const Placement place = placement(random, seed);
        room.skin.erase(
            std::ranges::max_element(room.skin, {}, [](const Cell& at) { return at.x(); }));
        World world;
        World judge(all_on("brute_force"));
        for (World* each : {&world, &judge}) {
            add_cubes(*each, room.skin, place, seed / 4 == 0);
            each->build();
        }
        auto paths = world.query<AirPath>();
        auto occlusion = judge.query<OcclusionRay>();
        for (const Cell& cell : room.air) {
            const Vec3 start = cell.cast<float>();
            const auto path = paths.shortest(place(start), place(start + Vec3(-8, 0, -8)));
            ASSERT_TRUE(path) << seed;
            EXPECT_GT(path->length, std::hypot(8.0F, 8.0F) + 0.5F) << seed;
            for (std::size_t i = 1; i < path->points.size(); ++i, ++legs) {
                EXPECT_TRUE(occlusion.layers(path->points[i - 1], path->points[i]).empty()) << seed;
            }
        }
    }
    EXPECT_GT(legs, 150);
}

TEST(Seams, SheetsThatMeetAreSealed)
{
    for (unsigned seed = 0; seed < 4; ++seed) {
        std::mt19937 random(seed);
        const Placement place = placement(random, seed);
        World world;
        world.define("concrete", sealing);
        for (const Vec3& degrees : {Vec3(0, 0, 0), Vec3(0, 90, 0), Vec3(0, 180, 0), Vec3(0, 270, 0),
                                    Vec3(0, 0, 90), Vec3(0, 0, 270)}) {
            world.add({.mesh = sheet_at(2),
                       .position = place.shift,
                       .rotation = place.turn * rotation_from_degrees(degrees)});
        }
        world.build();
        auto paths = world.query<AirPath>();
        auto acoustics = world.query<Acoustics>();
        for (const Vec3& outside :
             {Vec3(5, 0, 5), Vec3(-5, 5, 0), Vec3(5, 5, -5), Vec3(0, -5, 5.001F)}) {
            EXPECT_FALSE(paths.shortest(place.shift, place(outside))) << seed;
            EXPECT_NEAR(acoustics.propagate({place.shift}, {place(outside)}).loss_db[1], 35, 1)
                << seed;
        }
    }
}

TEST(Seams, TheLossBlendsFromOneWallToTheOther)
{
    World world;
    world.define("board", Material{.loss_db = {20, 30, 40}, .thickness = 0.2F});
    world.define("panel", Material{.loss_db = {30, 40, 50}, .thickness = 0.2F});
    const auto slabs = add_room(world, {4, 3, 4}, {.loss_db = {200, 200, 200}});
    world.remove(slabs[0]);
    world.remove(slabs[4]);
    world.add({.mesh = box({-0.2F, 0, 0}, {0, 3, 4}), .material = "board"});
    world.add({.mesh = box({0, 0, -0.2F}, {4, 3, 0}), .material = "panel"});
    world.build();
    auto acoustics = world.query<Acoustics>();
    const auto straight_loss = [&](int millimetres) {
        const Vec3 aside(0, 0, 0.001F * static_cast<float>(millimetres));
        return acoustics.propagate({Vec3(2, 1, 2) + aside}, {Vec3(-3, 1, -3) + aside})
            .paths[0]
            .loss_db[1];
    };
    EXPECT_NEAR(straight_loss(0), 35, 0.1F);
    for (int millimetres = -250; millimetres < 250; millimetres += 10) {
        EXPECT_NEAR(straight_loss(millimetres), straight_loss(millimetres + 10), 1) << millimetres;
    }
}

TEST(Seams, ADoorThatARouteClipsCostsTheSameBothWays)
{
    World world;
    add_den_and_hall(world);
    add_door(world, {20, 25, 30});
    world.build();
    world.settle();
    auto acoustics = world.query<Acoustics>();
    std::mt19937 random(3);
    std::uniform_real_distribution<float> share(0.05F, 0.95F);
    for (int trial = 0; trial < 20; ++trial) {
        const Vec3 den{5 * share(random), 3 * share(random), 10 * share(random)};
        const Vec3 hall{5.2F + 9 * share(random), 3 * share(random), 10 * share(random)};
        EXPECT_NEAR(acoustics.propagate({den}, {hall}).loss_db[1],
                    acoustics.propagate({hall}, {den}).loss_db[1], 0.5F);
    }
}

TEST(Seams, APathGoesRoundTheInsideOfAnOpenMesh)
{
    // A crate without a lid or a bottom is set in a roof. Its walls face outward, so it is solid.
    const auto wall = [](float degrees) {
        MeshPart part = part_of(sheet_at(-2));
        for (Vec3& vertex : part.vertices) {
            vertex = (rotation_from_degrees({0, degrees, 0}) * vertex).array().round();
        }
        return Mesh(part.vertices, part.triangles);
    };
    World world;
    world.add({.mesh = joined({wall(0), wall(90), wall(180), wall(270)})});
    world.add({.mesh = box({-9, 0, -9}, {-2, 0.2F, 9})});
    world.add({.mesh = box({2, 0, -9}, {9, 0.2F, 9})});
    world.add({.mesh = box({-2, 0, -9}, {2, 0.2F, -2})});
    world.add({.mesh = box({-2, 0, 2}, {2, 0.2F, 9})});
    world.build();
    auto paths = world.query<AirPath>();
    auto occlusion = world.query<OcclusionRay>();
    const auto path = paths.shortest({-5, -1, 0}, {5, 1, 0.5F});
    ASSERT_TRUE(path);
    for (std::size_t i = 1; i < path->points.size(); ++i) {
        EXPECT_TRUE(occlusion.layers(path->points[i - 1], path->points[i]).empty());
    }
}

class ThinSolids : public ::testing::Test {
public:
    ThinSolids()
    {
        add_den_and_hall(world);
        add_door(world, {20, 25, 30});
        world.build();
        world.settle();
    }

    /// The loss at 1 kHz, which must not depend on which end is the source.
    float loss(const Vec3& one, const Vec3& other)
    {
        const float forward = acoustics.propagate({one}, {other}).loss_db[1];
        EXPECT_NEAR(acoustics.propagate({other}, {one}).loss_db[1], forward, 0.5F);
        return forward;
    }

    World world;
    Acoustics acoustics = world.query<Acoustics>();
    /// The door is from x = 5.07 to 5.13.
    Vec3 in_the_door{5.1F, 1, 1.5F};
    Vec3 den{3, 1, 1.5F};
    Vec3 hall{7.2F, 1, 1.5F};
};

TEST_F(ThinSolids, AnEndInADoorIsHeardOnBothSidesWithoutAStep)
{
    for (const float x : {5.09F, 5.1F, 5.11F}) {
        EXPECT_LT(loss({x, 1, 1.5F}, den), 0.1F);
        EXPECT_LT(loss({x, 1, 1.5F}, hall), 0.1F);
    }
    float last = loss({5.06F, 1, 1.5F}, hall);
    EXPECT_NEAR(last, 25, 0.1F);
    for (int step = 1; step <= 40; ++step) {
        const float now = loss({5.06F + 0.002F * static_cast<float>(step), 1, 1.5F}, hall);
        EXPECT_NEAR(now, std::exchange(last, now), 4) << step;
    }
}

TEST_F(ThinSolids, ASourceInADoorIsFollowedRoundTheJambOnEitherSide)
{
    const std::array sources{FollowedSource{0, {in_the_door}}};
    std::array<Propagation, 1> heard;
    for (const Vec3& listener : {Vec3(4.7F, 1, 6), Vec3(5.5F, 1, 6)}) {
        for (int frame = 0; frame < 10; ++frame) {
            acoustics.follow(sources, {listener}, 0.05F, heard);
        }
        EXPECT_LT(loss(in_the_door, listener), 6);
        EXPECT_NEAR(heard[0].loss_db[1], loss(in_the_door, listener), 2) << listener.x();
    }
}

TEST_F(ThinSolids, ASourceThatIsSunkInAWallStaysOnItsSide)
{
    EXPECT_LT(loss({5.04F, 1, 8}, {3, 1, 8}), 0.1F);
    EXPECT_NEAR(loss({5.04F, 1, 8}, {7, 1, 8}), loss({4.99F, 1, 8}, {7, 1, 8}), 1);
}

} // namespace
} // namespace atrium::testing
