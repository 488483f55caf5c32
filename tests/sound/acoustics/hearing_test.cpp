#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include <atrium/acoustics.hpp>
#include <atrium/hearing.hpp>

#include "scenes.hpp"
#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

const Vec3 shot_in_den(2, 1.5F, 6);
const Vec3 guard_in_hall(9, 1.5F, 6);
const Vec3 den_doorway(5.1F, 1.5F, 2);

/// A world whose estimates can be compared with its settled answers.
struct Range {
    explicit Range(std::string_view settings = "{}")
        : world(config_with("acoustics", Value::parse(settings, "settings")))
    {
    }

    HeardSound hear(const Endpoint& source, const Endpoint& listener)
    {
        world.build();
        world.settle();
        return hearing.hear(source, listener);
    }

    /// Returns the estimate, and expects it to be near the settled answer.
    HeardSound expect_near_settled(const Endpoint& source, const Endpoint& listener, float db)
    {
        const HeardSound heard = hear(source, listener);
        const Propagation settled = acoustics.propagate(source, listener);
        for (std::size_t band = 0; band < heard.loss_db.size(); ++band) {
            EXPECT_NEAR(heard.loss_db[band], settled.loss_db[band], db) << "band " << band;
        }
        EXPECT_NEAR(heard.length, settled.length, 0.1F * settled.length);
        return heard;
    }

    /// Adds a crate of six boards round a point.
    void seal_in(const Vec3& point, float half_size, Role role)
    {
        for (int side = 0; side < 6; ++side) {
            Vec3 low = Vec3::Constant(-half_size - 0.1F);
            Vec3 high = -low;
            (side % 2 == 0 ? low : high)[side / 2] = side % 2 == 0 ? half_size : -half_size;
            world.add({.mesh = box(low, high), .position = point, .role = role});
        }
    }

    World world;
    Hearing hearing = world.query<Hearing>();
    Acoustics acoustics = world.query<Acoustics>();
};

TEST(Hearing, ASoundInSightLosesNothing)
{
    Range range;
    const HeardSound heard = range.hear({{3, 0, 4}}, {});
    EXPECT_EQ(heard.loss_db, Bands{});
    EXPECT_TRUE(heard.direction.isApprox(Vec3(0.6F, 0, 0.8F)));
    EXPECT_FLOAT_EQ(heard.length, 5);
}

TEST(Hearing, AShotInTheNextRoomComesFromTheDoorway)
{
    Range range;
    add_den_and_hall(range.world);
    const HeardSound heard = range.expect_near_settled({shot_in_den}, {guard_in_hall}, 1);
    EXPECT_LT(degrees_between(heard.direction, den_doorway - guard_in_hall), 5);
}

TEST(Hearing, AShutDoorCountsWhateverItsRole)
{
    for (const Role role : {Role::architecture, Role::prop}) {
        Range range;
        add_den_and_hall(range.world);
        const float open_db = range.hear({shot_in_den}, {guard_in_hall}).loss_db[1];
        const ObjectId door = add_door(range.world, {20, 25, 30}, role);
        const HeardSound shut = range.expect_near_settled({shot_in_den}, {guard_in_hall}, 4);
        EXPECT_GT(shut.loss_db[1], open_db + 20);
        EXPECT_LT(degrees_between(shut.direction, den_doorway - guard_in_hall), 10);
        range.world.update(door, {.rotation = rotation_from_degrees({0, 90, 0})});
        range.expect_near_settled({shot_in_den}, {guard_in_hall}, 1);
    }
}

TEST(Hearing, ASealedSourceStaysSealed)
{
    for (const char* settings : {"{}", "{rooms: false}"}) {
        for (const Role role : {Role::architecture, Role::prop, Role::terrain}) {
            for (const float half_size : {0.05F, 0.2F, 0.55F}) {
                Range range(settings);
                add_den_and_hall(range.world);
                range.seal_in(shot_in_den, half_size, role);
                for (const Vec3& guard : {Vec3(4, 1.5F, 8), guard_in_hall}) {
                    EXPECT_GT(range.hear({shot_in_den}, {guard}).loss_db[1], 45)
                        << settings << static_cast<int>(role) << " " << half_size;
                    EXPECT_GT(range.hear({guard}, {shot_in_den}).loss_db[1], 45);
                }
            }
        }
    }
}

TEST(Hearing, NewWallsSealASourceBeforeTheRoomsHaveCaughtUp)
{
    Range range;
    range.hear({}, {});
    range.seal_in(shot_in_den, 2, Role::architecture);
    range.world.build();
    EXPECT_GT(range.hearing.hear({shot_in_den}, {guard_in_hall}).loss_db[1], 45);
}

TEST(Hearing, NewSheetsSealASourceBeforeTheRoomsHaveCaughtUp)
{
    const MeshPart cube = part_of(box(Vec3::Constant(-1), Vec3::Constant(1)));
    Range range;
    add_den_and_hall(range.world);
    range.hear({}, {});
    for (const Triangle& triangle : cube.triangles) {
        range.world.add({.mesh = Mesh(cube.vertices, {triangle}), .position = shot_in_den});
    }
    range.world.build();
    for (const Vec3& guard : {Vec3(4, 1.5F, 9), guard_in_hall}) {
        EXPECT_GT(range.hearing.hear({shot_in_den}, {guard}).loss_db[1], 45);
    }
}

TEST(Hearing, SoundGoesRoundAHouseAndOverAHillWithOrWithoutRooms)
{
    for (const char* settings : {"{}", "{rooms: false}"}) {
        for (const Role role : {Role::architecture, Role::prop, Role::terrain}) {
            Range range(settings);
            range.world.add({.mesh = box({-200, -1, -200}, {200, 0, 200}), .role = Role::terrain});
            range.world.add({.mesh = box({-5, -1, -3}, {5, 9, 30}), .role = role});
            const HeardSound heard = range.expect_near_settled({{-20, 2, 0}}, {{20, 2, 0}}, 1);
            EXPECT_LT(degrees_between(heard.direction, Vec3(-15, 0, -3)), 3);
        }
    }
}

TEST(Hearing, SoundGoesOverARidgeThatIsTooFineForItsRays)
{
    Range range;
    range.world.add({.mesh = box({-200, -1, -200}, {200, 0, 200}), .role = Role::terrain});
    for (int step = -50; step <= 50; ++step) {
        const auto x = static_cast<float>(step);
        range.world.add(
            {.mesh = box({x, -1, -200}, {x + 0.5F, 20 - x * x / 150, 200}), .role = Role::terrain});
    }
    range.expect_near_settled({{-60, 1.5F, 0}}, {{60, 1.5F, 0}}, 3);
}

TEST(Hearing, ManyRoundPropsInTheWayAreNoWall)
{
    Range range;
    const Mesh ball = sphere(2.5F);
    for (int i = 0; i < 12; ++i) {
        const Vec3 place(12 * static_cast<float>(i), 0, i % 2 == 0 ? 0.5F : -0.5F);
        range.world.add({.mesh = ball, .position = place, .role = Role::prop});
    }
    EXPECT_LT(range.hear({{-20, 0, 0}}, {{160, 0, 0}}).loss_db[1], 25);
}

TEST(Hearing, AThicketOfPropsIsNoWall)
{
    for (const char* settings : {"{}", "{rooms: false}"}) {
        Range range(settings);
        range.world.add({.mesh = box({-20, -1, -20}, {80, 0, 20})});
        range.world.add({.mesh = box({-20, 6, -20}, {80, 6.3F, 20})});
        // Each row is a hedge of balls that overlap, with the next row close behind it.
        const Mesh ball = sphere(1.3F);
        for (int row = 0; row < 12; ++row) {
            for (int column = -8; column <= 8; ++column) {
                const Vec3 place = Eigen::Vector3i(3 * row, 1, 2 * column).cast<float>();
                range.world.add({.mesh = ball, .position = place, .role = Role::prop});
            }
        }
        range.expect_near_settled({{-6, 1.2F, 0.3F}}, {{40, 1.2F, -0.4F}}, 5);
    }
}

/// Adds a maze of 9 by 9 cells that has one way between any two. Returns the middle of each cell.
std::vector<Vec3> add_maze(World& world, float cell, float height, bool has_a_roof)
{
    constexpr int side = 9;
    const Rotation turn = rotation_from_degrees({0, 37, 0});
    std::vector<Mesh> boxes;
    const auto add = [&](const Eigen::Array2f& low, const Eigen::Array2f& high, float y,
                         float top) {
        boxes.push_back(box({cell * low[0] - 0.1F, y, cell * low[1] - 0.1F},
                            {cell * high[0] + 0.1F, top, cell * high[1] + 0.1F}));
    };
    add({0, 0}, {side, side}, -1, 0);
    add({0, 0}, {side, 0}, 0, height);
    add({0, 0}, {0, side}, 0, height);
    if (has_a_roof) {
        add({0, 0}, {side, side}, height, height + 0.2F);
    }
    std::mt19937 random(5);
    std::vector<Vec3> middles;
    for (int i = 0; i < side * side; ++i) {
        const Eigen::Array2f low = Eigen::Array2i(i % side, i / side).cast<float>();
        const bool is_last_row = i / side == side - 1;
        const bool opens_east = i % side < side - 1 && (is_last_row || random() % 2 == 0);
        if (!opens_east) {
            add(low + Eigen::Array2f(1, 0), low + 1, 0, height);
        }
        if (opens_east || is_last_row) {
            add(low + Eigen::Array2f(0, 1), low + 1, 0, height);
        }
        middles.push_back(turn * Vec3(cell * (low[0] + 0.5F), 1.5F, cell * (low[1] + 0.5F)));
    }
    world.add({.mesh = Mesh::join(boxes), .rotation = turn});
    return middles;
}

TEST(Hearing, AMazeCostsWhatItsWayDoesWithOrWithoutARoof)
{
    for (const bool has_a_roof : {true, false}) {
        Range range;
        const std::vector<Vec3> cells = add_maze(range.world, 3.5F, 7, has_a_roof);
        for (std::size_t i = 0; i < 40; i += 5) {
            const Endpoint shot{cells[i]};
            const Endpoint guard{cells[(i * 7 + 22) % cells.size()]};
            const float estimated_db = range.hear(shot, guard).loss_db[1];
            EXPECT_NEAR(estimated_db, range.acoustics.propagate(shot, guard).loss_db[1],
                        has_a_roof ? 3 : 6)
                << i << " " << has_a_roof;
        }
    }
}

TEST(Hearing, AnswersDoNotDependOnEarlierShots)
{
    Range range;
    const std::vector<Vec3> cells = add_maze(range.world, 6, 4, true);
    for (std::size_t i = 0; i < cells.size(); i += 3) {
        const Endpoint shot{cells[i % 5]};
        const HeardSound heard = range.hear(shot, {cells[i]});
        EXPECT_EQ(heard.loss_db, range.world.query<Hearing>().hear(shot, {cells[i]}).loss_db);
    }
}

TEST(Hearing, ADoorThatIsAjarCostsWhatItsGapDoes)
{
    Range range;
    add_den_and_hall(range.world);
    range.world.add({.mesh = box({5.08F, 0, 1}, {5.12F, 2, 1.9F}), .material = "felt"});
    range.expect_near_settled({shot_in_den}, {guard_in_hall}, 3);
}

/// A roof on open sides, 4 m high, over eight walls that a way along x has to wind round. Each wall
/// is made of many panels, which uses up an estimate's rays.
void add_roofed_maze(World& world)
{
    std::vector<Mesh> boxes{box({-30, -1, -40}, {70, 0, 40}), box({-30, 4, -40}, {70, 4.2F, 40})};
    for (int wall = 0; wall < 8; ++wall) {
        const float x = 5 * static_cast<float>(wall);
        for (int panel = -2; panel < 40; ++panel) {
            const auto z = static_cast<float>(wall % 2 == 0 ? panel : -panel - 1);
            boxes.push_back(box({x, 0, z}, {x + 0.3F, 4, z + 1}));
        }
    }
    world.add({.mesh = Mesh::join(boxes)});
}

TEST(Hearing, AMazeUnderARoofCostsWhatItsWindingDoes)
{
    Range range;
    add_roofed_maze(range.world);
    const Endpoint shot{{-15, 1.5F, 0}};
    const Endpoint guard{{55, 1.5F, 0}};
    const float estimated_db = range.hear(shot, guard).loss_db[1];
    EXPECT_NEAR(estimated_db, range.acoustics.propagate(shot, guard).loss_db[1], 5);
}

TEST(Hearing, NewSourcesBeyondAMazeBorrowTheWayOfANeighbourInSight)
{
    // Without rooms, an estimate finds no way through the maze.
    Range range("{rooms: false}");
    add_roofed_maze(range.world);
    const Vec3 in_a_crate(42, 1.5F, 3);
    range.seal_in(in_a_crate, 0.5F, Role::prop);
    range.world.build();
    const Endpoint ear{{-5, 1.5F, 0}};
    std::vector<FollowedSource> sources{{0, {{40, 1.5F, 0}}}};
    std::vector<Propagation> heard(1);
    for (int frame = 0; frame < 40; ++frame) {
        range.acoustics.follow(sources, ear, 0.1F, heard);
    }
    sources.push_back({1, {{44, 1.5F, -6}}});
    sources.push_back({2, {in_a_crate}});
    heard.resize(sources.size());
    range.acoustics.follow(sources, ear, 0.02F, heard);
    const float settled_db = range.acoustics.propagate(sources[1].place, ear).loss_db[1];
    EXPECT_NEAR(heard[1].loss_db[1], settled_db, 1);
    EXPECT_GT(heard[2].loss_db[1], settled_db + 30);
}

TEST(Hearing, AllAnswersHearAShotThatLeavesByAPaneAndGoesRoundTheHouse)
{
    // It is all one mesh of a heavy material, so only the rooms know of the pane.
    std::vector<Mesh> boxes{box({-30, -1, -30}, {30, 0, 30}), box({0, 3, 0}, {6, 3.5F, 6}),
                            box({0, 0, 0}, {6, 3, 0.5F}),     box({0, 0, 5.5F}, {6, 3, 6}),
                            box({5.5F, 0, 0}, {6, 3, 6}),     box({0, 0, 0}, {0.5F, 3, 2}),
                            box({0, 0, 4}, {0.5F, 3, 6}),     box({0, 0, 2}, {0.5F, 1, 4}),
                            box({0, 2.5F, 2}, {0.5F, 3, 4}),  box({0.25F, 1, 2}, {0.26F, 2.5F, 4})};
    // A second wall silences the straight line.
    boxes.push_back(box({4, 0, 0}, {4.5F, 3, 6}));
    Range range;
    range.world.add({.mesh = Mesh::join(boxes)});
    const FollowedSource shot{0, {{3, 1.5F, 3}}};
    const Endpoint guard{{12, 1.5F, 3.5F}};
    const float estimated_db = range.hear(shot.place, guard).loss_db[1];
    const float settled_db = range.acoustics.propagate(shot.place, guard).loss_db[1];
    EXPECT_LT(settled_db, 70);
    EXPECT_NEAR(range.acoustics.propagate(guard, shot.place).loss_db[1], settled_db, 1);
    EXPECT_NEAR(estimated_db, settled_db, 6);
    Propagation followed;
    for (int frame = 0; frame < 30; ++frame) {
        range.acoustics.follow({&shot, 1}, guard, 0.1F, {&followed, 1});
    }
    EXPECT_NEAR(followed.loss_db[1], settled_db, 6);
}

TEST(Hearing, TheEndsOwnBodiesDoNotBlock)
{
    Range range;
    add_den_and_hall(range.world);
    const float bare_db = range.hear({shot_in_den}, {guard_in_hall}).loss_db[1];
    const auto body_at = [&](const Vec3& point) {
        const Mesh body = box({-0.3F, -1.4F, -0.3F}, {0.3F, 0.3F, 0.3F});
        return Endpoint{point,
                        range.world.add({.mesh = body, .position = point, .role = Role::prop})};
    };
    EXPECT_NEAR(range.hear(body_at(shot_in_den), body_at(guard_in_hall)).loss_db[1], bare_db, 0.01);
}

TEST(Hearing, ABarrierOnAnotherLayerIsNotHeeded)
{
    for (const Role role : {Role::architecture, Role::prop}) {
        Range range("{layers: 1}");
        add_den_and_hall(range.world);
        const float open_db = range.hear({shot_in_den}, {guard_in_hall}).loss_db[1];
        range.world.add({.mesh = box({5, 0, 1}, {5.2F, 2, 2}), .role = role, .layers = 2});
        EXPECT_NEAR(range.hear({shot_in_den}, {guard_in_hall}).loss_db[1], open_db, 1);
    }
}

TEST(Hearing, TheOrderOfTheListenersChangesNothing)
{
    Range range;
    add_den_and_hall(range.world);
    add_pierced_wall(range.world, 11, {0, 7}, {2, 8});
    range.hear({}, {});
    std::vector<Endpoint> guards;
    for (int x = 1; x < 15; ++x) {
        guards.push_back({{static_cast<float>(x) + 0.5F, 1.5F, static_cast<float>(x * 7 % 9 + 1)}});
    }
    std::vector<HeardSound> forward(guards.size());
    std::vector<HeardSound> backward(guards.size());
    range.hearing.hear({shot_in_den}, guards, forward);
    std::ranges::reverse(guards);
    range.hearing.hear({shot_in_den}, guards, backward);
    std::ranges::reverse(backward);
    EXPECT_TRUE(
        std::ranges::equal(forward, backward, {}, &HeardSound::loss_db, &HeardSound::loss_db));
    EXPECT_LT(forward.back().loss_db[1], 50);
}

TEST(Hearing, BadInputIsRefused)
{
    Range range;
    const Endpoint nowhere{Vec3::Constant(std::numeric_limits<float>::quiet_NaN())};
    EXPECT_THROW(range.hear(nowhere, {}), Error);
    EXPECT_THROW(range.hear({}, nowhere), Error);
    EXPECT_THROW(range.hearing.hear({}, {&nowhere, 1}, {}), Error);
}

} // namespace
} // namespace atrium::testing
