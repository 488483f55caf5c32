#include <random>

#include <atrium/ray_shooting.hpp>

#include "land.hpp"
#include "sound/acoustics/scenes.hpp"

namespace atrium::testing {
namespace {

class FarSound : public ::testing::Test {
public:
    FarSound() { world.add({.mesh = box({-1500, -1, -1500}, {1500, 0, 1500})}); }

    void add(const Vec3& min, const Vec3& max, Role role = Role::prop)
    {
        world.add({.mesh = box(min, max), .role = role});
    }

    Propagation hear(const Vec3& source, const Vec3& listener)
    {
        world.build();
        world.settle();
        return acoustics.propagate({source}, {listener});
    }

    /// The metres by which the shortest path through the air is longer than the straight line.
    float detour(const Vec3& source, const Vec3& listener)
    {
        const Propagation heard = hear(source, listener);
        EXPECT_NE(heard.paths.front().kind, PathKind::transmitted);
        return heard.paths.front().length - (source - listener).norm();
    }

    static float detour_of(std::initializer_list<Vec3> points)
    {
        double length = 0;
        for (const Vec3* point = points.begin() + 1; point != points.end(); ++point) {
            length += (point[0] - point[-1]).cast<double>().norm();
        }
        return static_cast<float>(length - (points.end()[-1] - *points.begin()).norm());
    }

    /// Scatters turned blocks over 200 m, and returns points in the air among them.
    std::vector<Vec3> add_village(std::size_t points)
    {
        std::mt19937 random(1);
        const auto between = [&](float low, float high) {
            return std::uniform_real_distribution<float>(low, high)(random);
        };
        for (int i = 0; i < 60; ++i) {
            const Vec3 size{between(1, 8), between(2, 12), between(1, 8)};
            world.add({.mesh = box(-size, size),
                       .position = Vec3{between(-100, 100), 0, between(-100, 100)},
                       .rotation = rotation_from_degrees({0, between(0, 90), 0}),
                       .role = Role::prop});
        }
        world.build();
        auto rays = world.query<RayShooting>();
        std::vector<Vec3> places;
        while (places.size() < points) {
            const Vec3 place{between(-120, 120), 1.5F, between(-120, 120)};
            if (!rays.any({place, Vec3::UnitY()})) {
                places.push_back(place);
            }
        }
        return places;
    }

    World world;
    Acoustics acoustics = world.query<Acoustics>();
};

TEST_F(FarSound, GoesRoundAMastAndOverAPropAtEveryDistance)
{
    add({-2, 0, -2}, {2, 60, 2});
    add({0, 0, 460}, {1, 20, 540});
    for (const float half : {5.0F, 31.0F, 33.0F, 127.0F, 129.0F, 1000.0F}) {
        const Vec3 aside(half, 0, 0);
        const Vec3 mast(0, 1.5F, 0.5F);
        const float round = detour_of({mast - aside, {-2, 1.5F, 2}, {2, 1.5F, 2}, mast + aside});
        EXPECT_NEAR(detour(mast - aside, mast + aside), round, 0.01F * round + 3e-4F) << half;
        const Vec3 prop(0, 1.5F, 500);
        const float over = detour_of({prop - aside, {0, 20, 500}, {1, 20, 500}, prop + aside});
        EXPECT_NEAR(detour(prop - aside, prop + aside), over, 0.01F * over) << half;
    }
}

TEST_F(FarSound, FindsAWindowInAGreatWallFarFromBothEnds)
{
    add({0, 0, -200}, {1, 60, 8});
    add({0, 0, 10}, {1, 60, 200});
    add({0, 0, 8}, {1, 7, 10});
    add({0, 9, 8}, {1, 60, 10});
    const Vec3 source(-90, 1.5F, 0);
    const Vec3 ear(70, 1.5F, 0);
    EXPECT_NEAR(detour(source, ear), detour_of({source, {0, 7, 8}, {1, 7, 8}, ear}), 0.01F);
}

TEST_F(FarSound, FindsAHatchInAFinelyMeshedWallFarFromBothEnds)
{
    // The wall is a sheet of squares of 0.4 m, four of which are missing.
    std::vector<Vec3> vertices;
    std::vector<Triangle> triangles;
    for (int row = 0; row < 100; ++row) {
        for (int column = -100; column < 100; ++column) {
            const auto first = static_cast<std::uint32_t>(vertices.size());
            for (const int corner : {0, 1, 2, 3}) {
                const Eigen::Vector3i place(0, row + corner / 2, column + corner % 2);
                vertices.emplace_back(0.4F * place.cast<float>());
            }
            if (row / 2 != 6 || column / 2 != 7) {
                triangles.push_back({first, first + 1, first + 3});
                triangles.push_back({first, first + 3, first + 2});
            }
        }
    }
    world.add({.mesh = Mesh(vertices, triangles), .role = Role::prop});
    const Vec3 source(-90, 1.5F, 0);
    const Vec3 ear(70, 1.5F, 0);
    EXPECT_NEAR(detour(source, ear), detour_of({source, {0, 4.8F, 5.6F}, ear}), 0.01F);
}

TEST_F(FarSound, TakesAWindingTunnelThroughAHill)
{
    // The tunnel runs 40 m at z = 10, crosses to z = -10, and runs on for 40 m.
    add({-40, 3, -300}, {43, 80, 300});
    add({-40, 0, 13}, {43, 3, 300});
    add({-40, 0, -300}, {0, 3, 10});
    add({3, 0, -10}, {43, 3, 13});
    add({0, 0, -300}, {43, 3, -13});
    const Vec3 source(-150, 1.5F, 0);
    const Vec3 ear(150, 1.5F, 0);
    const float through =
        detour_of({source, {-40, 1.5F, 10}, {0, 1.5F, 10}, {3, 1.5F, -10}, {43, 1.5F, -10}, ear});
    EXPECT_NEAR(detour(source, ear), through, 0.05F);
}

TEST_F(FarSound, LeavesOneHutAndEntersAnotherByTheirDoors)
{
    world.remove(add_hut(world, {0, 0.2F, 0}));
    const ObjectId door = add_hut(world, {300, 0.2F, 200});
    const Vec3 source(302, 1.5F, 203);
    const Vec3 ear(2, 1.5F, 3);
    world.update(door, {.material = "concrete"});
    world.build();
    auto paths = world.query<AirPath>();
    EXPECT_FALSE(paths.shortest(ear, source));
    world.remove(door);
    const float round = detour_of({ear,
                                   {2.5F, 1.5F, 0},
                                   {2.5F, 1.5F, -0.2F},
                                   {4.2F, 1.5F, -0.2F},
                                   {301.5F, 1.5F, 199.8F},
                                   {301.5F, 1.5F, 200},
                                   source});
    EXPECT_NEAR(detour(source, ear), round, 0.05F);
}

TEST_F(FarSound, IsTheSameFromEitherEndAndInAnyOrder)
{
    const std::vector<Vec3> places = add_village(21);
    std::vector<Endpoint> sources;
    for (const Vec3& place : std::span(places).subspan(1)) {
        sources.push_back({place});
    }
    world.settle();
    std::vector<Propagation> heard(sources.size());
    acoustics.propagate(sources, {places[0]}, heard);
    int hidden = 0;
    for (std::size_t i = sources.size(); i-- > 0;) {
        const Vec3& source = sources[i].position;
        EXPECT_EQ(hear(source, places[0]).loss_db, heard[i].loss_db) << i;
        EXPECT_NEAR(hear(places[0], source).loss_db[2], heard[i].loss_db[2], 0.05) << i;
        hidden += heard[i].loss_db[1] > 3 ? 1 : 0;
    }
    EXPECT_GT(hidden, 10);
}

TEST_F(FarSound, ChangesLittleInAStep)
{
    const std::vector<Vec3> places = add_village(40);
    for (std::size_t i = 0; i < places.size(); i += 2) {
        float last_db = hear(places[i], places[i + 1]).loss_db[1];
        for (int step = 1; step < 8; ++step) {
            const Vec3 ear = places[i + 1] + Vec3(0.03F, 0, 0.04F) * step;
            const float loss_db = hear(places[i], ear).loss_db[1];
            EXPECT_NEAR(loss_db, std::exchange(last_db, loss_db), 2) << i;
        }
    }
}

TEST_F(FarSound, IsFollowedAlikeInAnyOrderAndComesToTheSettledAnswer)
{
    const std::vector<Vec3> places = add_village(31);
    world.settle();
    std::vector<FollowedSource> sources;
    for (const Vec3& place : std::span(places).subspan(1)) {
        sources.push_back({sources.size(), {place}});
    }
    const std::vector<FollowedSource> reversed(sources.rbegin(), sources.rend());
    std::vector<Propagation> heard(sources.size());
    std::vector<Propagation> heard_reversed(sources.size());
    auto other = world.query<Acoustics>();
    acoustics.wait_for_rooms(true);
    other.wait_for_rooms(true);
    for (int frame = 0; frame < 120; ++frame) {
        acoustics.follow(sources, {places[0]}, 1.0F / 60, heard);
        other.follow(reversed, {places[0]}, 1.0F / 60, heard_reversed);
        for (std::size_t i = 0; i < sources.size(); ++i) {
            ASSERT_EQ(heard[i].loss_db, heard_reversed[sources.size() - 1 - i].loss_db);
        }
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        EXPECT_NEAR(heard[i].loss_db[1], hear(places[i + 1], places[0]).loss_db[1], 2) << i;
    }
}

TEST_F(FarSound, IsNotCutOffByAPropThatWalksThroughItsPath)
{
    add({0, 0, -40}, {1, 30, 3});
    const ObjectId walker = world.add({.mesh = box({-0.3F, 0, -0.3F}, {0.3F, 2, 0.3F}),
                                       .position = Vec3(-10, 0, 5),
                                       .role = Role::prop});
    const FollowedSource source{0, {{-20, 1.5F, 0}}};
    const Vec3 ear(20, 1.5F, 0);
    const float clear_db = hear(source.place.position, ear).loss_db[1];
    Propagation heard;
    for (int step = 0; step < 120; ++step) {
        world.update(walker, {.position = Vec3(-10, 0, 5 - 0.05F * static_cast<float>(step))});
        world.build();
        acoustics.follow({&source, 1}, {ear}, 1.0F / 30, {&heard, 1});
        EXPECT_NEAR(heard.loss_db[1], clear_db, 1.5) << step;
    }
}

TEST_F(FarSound, APropThatStopsInADoorwayNarrowsItAsIfItHadAlwaysStoodThere)
{
    add({0, 0, -40}, {0.2F, 30, 0});
    add({0, 0, 1}, {0.2F, 30, 40});
    const ObjectId walker = world.add({.mesh = box({-0.4F, 0, 0}, {0.4F, 30, 0.8F}),
                                       .position = Vec3(-3, 0, 0),
                                       .role = Role::prop});
    const FollowedSource source{0, {{-8, 1.5F, 0.9F}}};
    const Vec3 ear(8, 1.5F, 0.9F);
    Propagation heard;
    for (int step = 0; step < 120; ++step) {
        if (step <= 60) {
            world.update(walker, {.position = Vec3(0.05F * static_cast<float>(step - 60), 0, 0)});
            world.build();
        }
        acoustics.follow({&source, 1}, {ear}, 1.0F / 30, {&heard, 1});
    }
    // The gap is 0.2 m wide.
    EXPECT_NEAR(heard.loss_db[0], 6, 1);
}

} // namespace
} // namespace atrium::testing
