#include <numbers>

#include <atrium/acoustics.hpp>
#include <atrium/aperture_search.hpp>
#include <atrium/hearing.hpp>

#include "scenes.hpp"
#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

const Vec3 doorway(5.1F, 1, 1.5F);
const Vec3 in_den(2, 1.5F, 6);
const Vec3 in_hall(9, 1.5F, 6);

struct House {
    explicit House(std::string_view settings = "{reverb_rays: 64}")
        : world(config_with("acoustics", Value::parse(settings, "settings")))
    {
        add_den_and_hall(world);
        settle();
    }

    void settle()
    {
        world.build();
        world.settle();
    }

    /// Follows the sources for half a second.
    Propagation follow(const Vec3& source, const Vec3& listener, float gain_db = 0)
    {
        const FollowedSource followed{1, {source}, gain_db};
        Propagation heard;
        for (int step = 0; step < 5; ++step) {
            acoustics.follow({&followed, 1}, {listener}, 0.1F, {&heard, 1});
            const auto found = acoustics.followed_reverbs();
            reverbs.assign(found.begin(), found.end());
        }
        return heard;
    }

    World world;
    Acoustics acoustics = world.query<Acoustics>();
    std::vector<RoomReverb> reverbs;
};

TEST(AcousticsAmongRooms, AHeavyDoorInAHeavierWallIsWhereTheSoundComesFrom)
{
    const auto heard = [](const char* settings) {
        House house(settings);
        add_door(house.world, {30, 40, 45});
        house.settle();
        Propagation through = house.acoustics.propagate({in_hall}, {in_den});
        through.paths = {};
        return through;
    };
    const Propagation by_the_door = heard("{}");
    EXPECT_LT(degrees_between(by_the_door.direction, doorway - in_den), 10);
    EXPECT_NEAR(by_the_door.length, (doorway - in_den).norm() + (in_hall - doorway).norm(), 1);
    // 40 dB for the door, and 31 for a detour of 4 m.
    EXPECT_NEAR(by_the_door.loss_db[1], 71, 2);
    EXPECT_GT(heard("{rooms: false}").loss_db[1], 110);
}

// The door is as heavy as the walls, and the source so quiet that it is culled behind them.
TEST(AcousticsAmongRooms, ADoorThatIsAjarByLessThanACellLetsSoundThrough)
{
    // The gaps are none, 5 and 10 cm of sliding, and about 5 and 20 cm of swinging.
    for (const auto& [slid, degrees] :
         {std::pair(0.0F, 0.0F), std::pair(0.06F, 0.0F), std::pair(0.11F, 0.0F),
          std::pair(0.0F, 10.5F), std::pair(0.0F, 19.5F)}) {
        SCOPED_TRACE(slid + degrees);
        House house;
        house.world.define("door", Material{.loss_db = {70, 80, 90}, .thickness = 0.06F});
        house.world.add({.mesh = box({0, -0.01F, -0.01F}, {0.06F, 2.01F, 1.01F}),
                         .material = "door",
                         .position = {5.07F, 0, 1 + slid},
                         .rotation = rotation_from_degrees({0, degrees, 0})});
        auto hearing = house.world.query<Hearing>();
        house.settle();
        const Propagation settled = house.acoustics.propagate({in_hall}, {in_den});
        const std::array losses{settled.loss_db[1], settled.send_loss_db[1],
                                house.follow(in_hall, in_den, -10).loss_db[1],
                                hearing.hear({in_hall}, {in_den}).loss_db[1]};
        if (slid + degrees == 0) {
            EXPECT_THAT(losses, ::testing::Each(::testing::Gt(70)));
        } else {
            EXPECT_THAT(losses, ::testing::Each(::testing::Lt(50)));
        }
    }
}

TEST(AcousticsAmongRooms, AGapAnywhereInADoorLetsSoundThrough)
{
    const auto leaf = [](float from, float to, float bottom = 0, float thickness = 0.05F) {
        return Box(Vec3(5, bottom, from), Vec3(5 + thickness, 2, to));
    };
    // Between two leaves, beside a gate, beside a leaf that is just like the wall, and under a
    // door.
    for (const auto& leaves : std::initializer_list<std::vector<Box>>{
             {leaf(1, 1.875F), leaf(1.925F, 2.8F)},
             {leaf(1.05F, 4)},
             {leaf(1.05F, 2, 0, 0.2F)},
             {leaf(1, 2, 0.05F)},
         }) {
        for (const Vec3& shift : {Vec3(0.03F, 0.07F, 0.11F), Vec3(0.2F, 0.16F, 0.04F)}) {
            World world(config_with("acoustics", Value::parse("{reverb_rays: 64}", "settings")));
            world.define("heavy", Material{.loss_db = {70, 80, 90}});
            const auto add = [&](const Mesh& mesh) {
                world.add({.mesh = mesh, .material = "heavy", .position = shift});
            };
            add(Mesh::join(std::array{box({-0.2F, -0.2F, -0.2F}, {12.2F, 3.2F, 10.2F}),
                                      inside_out(box({0, 0, 0}, {12, 3, 10}))}));
            const float jamb = leaves.back().max().z();
            add(box({5, 0, 0}, {5.2F, 3, 1}));
            add(box({5, 2, 1}, {5.2F, 3, jamb}));
            add(box({5, 0, jamb}, {5.2F, 3, 10}));
            for (const Box& each : leaves) {
                add(box(each.min(), each.max()));
            }
            auto acoustics = world.query<Acoustics>();
            auto hearing = world.query<Hearing>();
            world.build();
            world.settle();
            const Propagation settled = acoustics.propagate({in_hall}, {in_den});
            const FollowedSource source{1, {in_hall}, -10};
            Propagation followed;
            for (int step = 0; step < 5; ++step) {
                acoustics.follow({&source, 1}, {in_den}, 0.1F, {&followed, 1});
            }
            const std::array losses{settled.loss_db[1], settled.send_loss_db[1],
                                    followed.loss_db[1],
                                    hearing.hear({in_hall}, {in_den}).loss_db[1]};
            EXPECT_THAT(losses, ::testing::Each(::testing::Lt(55))) << leaves[0].max().transpose();
        }
    }
}

TEST(AcousticsAmongRooms, ASourceRoundADoorwayIsAsWideAsThatAndLeavesTowardIt)
{
    House house;
    const Propagation heard = house.acoustics.propagate({in_hall}, {{2, 1.5F, 1.5F}});
    // A disc of 2 square metres, seen from 3 m.
    EXPECT_NEAR(heard.width, 29, 4);
    EXPECT_LT(degrees_between(heard.departure, doorway - in_hall), 10);
    ASSERT_EQ(heard.paths[0].kind, PathKind::diffracted);
    EXPECT_EQ(heard.paths[0].points.front(), Vec3(2, 1.5F, 1.5F));
    EXPECT_EQ(heard.paths[0].points.back(), in_hall);
    EXPECT_NEAR(heard.paths[0].delay_s(), heard.length / 343, 1e-4);

    EXPECT_EQ(house.acoustics.propagate({{9, 1.5F, 1.5F}}, {{2, 1.5F, 1.5F}}).width, 0);
}

TEST(AcousticsAmongRooms, TellsObstructionFromExclusionAndOcclusion)
{
    House house;
    house.world.add({.mesh = box({10, 0, 4}, {10.3F, 2.5F, 8}), .role = Role::prop});
    house.settle();
    const Propagation obstructed = house.acoustics.propagate({{11.5F, 1, 6}}, {in_hall});
    EXPECT_GT(obstructed.loss_db[1], 15);
    EXPECT_LT(obstructed.send_loss_db[1], 3);

    // The den absorbs 500 times what its doorway does, so most of this falls straight on that.
    const Endpoint source{{1, 1.5F, 1.5F}};
    const Endpoint listener{{9, 1.5F, 1.5F}};
    const Propagation excluded = house.acoustics.propagate(source, listener);
    EXPECT_EQ(excluded.loss_db[1], 0);
    EXPECT_NEAR(excluded.send_loss_db[1], -10 * std::log10(2 / (4 * std::numbers::pi * 16)), 2);

    add_door(house.world, {15, 20, 25});
    house.settle();
    const Propagation occluded = house.acoustics.propagate(source, listener);
    EXPECT_NEAR(occluded.loss_db[1], 20, 1);
    EXPECT_NEAR(occluded.send_loss_db[1], excluded.send_loss_db[1] + 20, 2);
}

TEST(AcousticsAmongRooms, TheSourcesRoomRingsThroughItsDoorwayUntilADoorShuts)
{
    for (const Role role : {Role::architecture, Role::prop}) {
        House house;
        const Vec3 ear(3, 1, 1.5F);
        const RegionId hall = house.follow(in_hall, ear).room;
        ASSERT_EQ(house.reverbs.size(), 2U);
        const RoomReverb open = house.reverbs[1];
        EXPECT_EQ(open.room, hall);
        EXPECT_GT(open.reverb.decay_s[1], 2);
        EXPECT_GT(open.reverb.pan.x(), 0.85F);
        // From 2 m, the doorway fills 3.5% of the sphere.
        EXPECT_NEAR(open.reverb.wet_db, house.acoustics.reverb({in_hall}).wet_db - 14.6, 2);

        add_door(house.world, {15, 20, 30}, role);
        house.settle();
        house.follow(in_hall, ear);
        EXPECT_NEAR(house.reverbs.at(1).reverb.wet_db, open.reverb.wet_db - 20, 2);
        EXPECT_THAT(house.reverbs[1].tilt_db,
                    ::testing::Pointwise(::testing::FloatNear(1), Bands{-5, 0, 10}));
    }
}

TEST(AcousticsAmongRooms, ACurvedWallOfManySliversLeaksAllItsReverb)
{
    World world;
    // The rock round the tube is thin, and its thickness varies.
    const Material rock{.loss_db = {20, 20, 20}, .thickness = 0.01F};
    world.define("rock", rock);
    world.add({.mesh = inside_out(cylinder(0.6F, {0.5F, 0.4F, 20})), .material = "rock"});
    world.build();
    auto acoustics = world.query<Acoustics>();
    auto apertures = world.query<ApertureSearch>();
    world.settle();
    const Vec3 ear(30, 0, 0);
    // The share of the sphere round the ear that each aperture fills, times what it lets through.
    float share = 0;
    const auto walls = apertures.around(Vec3::Zero());
    ASSERT_GT(walls.size(), 500U);
    for (const Aperture& wall : walls) {
        const Vec3 way = wall.center - ear;
        const float passed = 0.01F * std::pow(rock.thickness / wall.layers.front().thickness, 2.0F);
        share += passed * wall.area * std::max(0.2F, std::abs(wall.normal.dot(way.normalized()))) /
                 (4 * std::numbers::pi_v<float> * way.squaredNorm());
    }

    const FollowedSource source{1, {Vec3::Zero()}};
    Propagation heard;
    for (int step = 0; step < 20; ++step) {
        acoustics.follow({&source, 1}, {ear}, 0.1F, {&heard, 1});
        std::ignore = acoustics.followed_reverbs();
    }
    const auto reverbs = acoustics.followed_reverbs();
    ASSERT_EQ(reverbs.size(), 2U);
    const float wet_db = reverbs[1].reverb.wet_db;
    EXPECT_NEAR(wet_db, acoustics.reverb({Vec3::Zero()}).wet_db + 10 * std::log10(share), 1);
}

TEST(AcousticsAmongRooms, ARoomThatCannotBeHeardIsNotSearched)
{
    House house("{audible_db: 45, reverb_rays: 16}");
    const ObjectId door = add_door(house.world, {30, 32, 34});
    house.settle();
    EXPECT_EQ(house.follow(in_hall, in_den).paths.size(), 1U) << "the straight line alone";
    EXPECT_LT(house.follow(in_hall, in_den, 10).loss_db[1], 70) << "a louder source";

    house.world.remove(door);
    house.settle();
    EXPECT_LT(house.follow(in_hall, in_den).loss_db[1], 35);
}

TEST(AcousticsAmongRooms, ASourceThatDriftsIntoHearingIsFadedIn)
{
    House house("{audible_db: 45, reverb_rays: 16}");
    add_door(house.world, {30, 32, 34});
    house.settle();
    Propagation heard = house.follow(in_hall, in_den);
    const float culled_db = heard.loss_db[1];
    for (int step = 0; step < 300; ++step) {
        const FollowedSource source{1, {in_hall}, 0.02F * static_cast<float>(step)};
        const float before_db = heard.loss_db[1];
        house.acoustics.follow({&source, 1}, {in_den}, 1.0F / 60, {&heard, 1});
        ASSERT_NEAR(heard.loss_db[1], before_db, 3) << step;
    }
    EXPECT_LT(heard.loss_db[1], culled_db - 10);
}

TEST(AcousticsAmongRooms, ADesignerOverridesARoomByAPointInIt)
{
    House house;
    const Reverb den = house.acoustics.reverb({in_den});
    const Reverb hall = house.acoustics.reverb({in_hall});
    house.world.define("nave", ReverbOverride{{14, 1, 1}, Bands{9, 8, 7}});
    house.settle();
    EXPECT_EQ(house.acoustics.reverb({in_hall}).decay_s, (Bands{9, 8, 7}));
    EXPECT_EQ(house.acoustics.reverb({in_hall}).wet_db, hall.wet_db);
    EXPECT_EQ(house.acoustics.reverb({in_den}).decay_s, den.decay_s);
    house.follow(in_hall, in_den);
    EXPECT_EQ(house.reverbs.at(1).reverb.decay_s, (Bands{9, 8, 7}));

    house.world.define("nave", ReverbOverride{{14, 1, 1}});
    house.world.define("all outdoors", ReverbOverride{.point = {0, 50, 0}, .wet_db = -6});
    house.settle();
    EXPECT_EQ(house.acoustics.reverb({in_hall}).decay_s, hall.decay_s);
    EXPECT_EQ(house.acoustics.reverb({{-30, 1, 0}}).wet_db, -6);
    EXPECT_GT(house.acoustics.reverb({{-30, 1, 0}}).decay_s[1], 0);

    EXPECT_THAT([&] { house.world.define("x", ReverbOverride{.decay_s = Bands{}}); },
                refuses("decay_s"));
    EXPECT_THAT([&] { house.world.define("x", ReverbOverride{.wet_db = std::nanf("")}); },
                refuses("wet_db"));
    EXPECT_FLOAT_EQ(
        House("{reverb_rays: 64, reverb_scale: 0.5}").acoustics.reverb({in_hall}).decay_s[1],
        hall.decay_s[1] / 2);
}

TEST(AcousticsAmongRooms, MakesDoWithTheRoomsOfAPlanOrWithNone)
{
    House house;
    house.world.bind("RegionLookup", "quadtree");
    house.settle();
    EXPECT_NEAR(house.follow(in_hall, {2, 1.5F, 1.5F}).width, 32, 6);
    EXPECT_GT(house.reverbs.at(1).reverb.pan.x(), 0.8F);

    House roomless("{rooms: false, reverb_rays: 16}");
    const Propagation heard = roomless.follow(in_hall, in_den);
    EXPECT_EQ(heard.room, no_region);
    EXPECT_NEAR(heard.send_loss_db[1], heard.loss_db[1], 0.1);
    EXPECT_EQ(roomless.reverbs.size(), 1U);
}

TEST(Echoes, ComeFromAFarCliffButNotFromTheGroundOrANearWall)
{
    for (const float distance : {15.0F, 60.0F, 200.0F}) {
        World world;
        add_cliff(world, distance);
        world.build();
        auto acoustics = world.query<Acoustics>();
        const Reverb reverb = acoustics.reverb({{0, 1.5F, 0}});
        EXPECT_NEAR(reverb.echo.distance, distance, 0.02 * distance);
        EXPECT_GT(reverb.echo.direction.x(), 0.85F);
        EXPECT_LT(reverb.echo.loss_db, 6) << distance;
        EXPECT_LT(reverb.wet_db, -25);
        EXPECT_EQ(acoustics.reverb({{distance - 2, 1.5F, 0}}).echo.loss_db, silence_db);
    }
    World hall(config_with("acoustics", Value::parse("{rooms: false}", "settings")));
    add_room(hall, {60, 20, 40}, absorbing(0.1F));
    hall.build();
    EXPECT_EQ(hall.query<Acoustics>().reverb({{30, 2, 20}}).echo.loss_db, silence_db);
}

} // namespace
} // namespace atrium::testing
