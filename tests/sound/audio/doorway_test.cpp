#include "studio.hpp"

namespace atrium::testing {
namespace {

TEST(Doorways, TheEarNearerTheDoorwayIsLouderThoughTheSourceIsOnTheOtherSide)
{
    for (const char* settings : {"{reverb: false}", "{}", "{hrtf: false}"}) {
        Studio studio(settings);
        add_den_and_hall(studio.world);
        // Facing the wall, with the doorway to the left and the source far to the right.
        studio.audio.set_listener({4, 1.5F, 4}, Vec3::UnitX());
        studio.loop("hiss", {7, 1.5F, 9});
        EXPECT_GT(studio.settled().left_over_right_db(), 4) << settings;
    }
}

TEST(Doorways, AShuttingDoorFadesWithoutAClick)
{
    for (const Role role : {Role::architecture, Role::prop}) {
        Studio studio("{}");
        add_den_and_hall(studio.world);
        const ObjectId door = add_door(studio.world, {25, 30, 35}, role);
        const auto swing = [&](float degrees) {
            studio.world.update(door, {.rotation = rotation_from_degrees({0, degrees, 0})});
            studio.build();
        };
        swing(90);
        studio.audio.set_listener({2, 1.5F, 1.6F}, Vec3::UnitX());
        studio.loop("hum", {9, 1.5F, 1.6F});
        Recording all = studio.record(2).from(1.8);
        const double open_db = all.db_at(250);
        for (int degrees = 84; degrees >= 0; degrees -= 6) {
            swing(static_cast<float>(degrees));
            all += studio.record(0.06);
        }
        all += studio.record(1);
        EXPECT_LT(all.from(1.9).db_at(250), open_db - 15);
        EXPECT_LT(all.click_db(), -60);
    }
}

TEST(Doorways, TheNextRoomsLongTailIsHeardFromADryRoomAndFromTheDoorsSide)
{
    for (const float ahead : {-1.0F, 1.0F}) {
        const auto tail = [&](const Vec3& source) {
            Studio studio("{}");
            add_den_and_hall(studio.world);
            studio.build();
            studio.audio.set_listener({2, 1.5F, 2.5F}, {0, 0, ahead});
            studio.click(source);
            return studio.record(3).octave(1000).from(0.3);
        };
        const Recording from_the_hall = tail({10, 1.5F, 7});
        EXPECT_GT(from_the_hall.decay_s(), 2);
        EXPECT_GT(ahead * from_the_hall.left_over_right_db(), 3);
        EXPECT_GT(from_the_hall.energy_db(), tail({2, 1.5F, 4}).energy_db() + 10);
    }
}

TEST(Doorways, AClapBeforeADoorwayRingsTheRoomBeyond)
{
    const auto tail_db = [](float x) {
        Studio studio("{}");
        add_den_and_hall(studio.world);
        // Or the den's own rays would bring some of the hall's tail too.
        studio.world.define("den", ReverbOverride{{2, 1, 2}, Bands{0.2F, 0.2F, 0.2F}});
        studio.build();
        studio.audio.set_listener({3, 1.5F, 2}, Vec3::UnitX());
        studio.click({x, 1.2F, 1.5F});
        return studio.record(1.5).octave(1000).from(0.8).energy_db();
    };
    const double within_db = tail_db(5.4F);
    EXPECT_NEAR(tail_db(4.9F), within_db - 3, 2);
    EXPECT_NEAR(tail_db(2), within_db - 18, 3);
}

TEST(Doorways, ReverbsCrossFadeAsTheListenerLeavesARoom)
{
    const auto walk = [](const char* sound) {
        Studio studio("{}");
        add_den_and_hall(studio.world);
        studio.build();
        studio.audio.set_listener({6.5F, 1.5F, 1.5F}, -Vec3::UnitX());
        studio.loop(sound, {10, 1.5F, 7}, -10);
        Recording all = studio.record(2).from(1.9);
        for (int step = 0; step < 100; ++step) {
            studio.audio.set_listener({6.5F - 0.03F * static_cast<float>(step), 1.5F, 1.5F},
                                      -Vec3::UnitX());
            all += studio.record(0.02);
        }
        return all;
    };
    EXPECT_LT(walk("hum").click_db(), -60);
    const Recording hiss = walk("hiss");
    for (int tenth = 1; tenth < 20; ++tenth) {
        const double now = 0.1 * tenth;
        EXPECT_NEAR(hiss.between(now, now + 0.1).energy_db(),
                    hiss.between(now - 0.1, now).energy_db(), 3)
            << now;
    }
    EXPECT_NEAR(hiss.from(2).energy_db(), hiss.between(0, 0.1).energy_db() - 9, 4);
}

TEST(Doorways, AnObstacleMufflesTheSourceButNotItsReverb)
{
    const auto heard = [](bool hidden) {
        Studio studio("{}");
        add_room(studio.world, {10, 3, 8}, absorbing(0.1F));
        if (hidden) {
            studio.world.add({.mesh = box({5, 0, 3}, {5.2F, 2, 5}), .role = Role::prop});
        }
        studio.build();
        studio.audio.set_listener({4, 1, 4}, Vec3::UnitX());
        studio.click({6, 1, 4});
        return studio.record(0.5).octave(5000);
    };
    const Recording clear = heard(false);
    const Recording hidden = heard(true);
    EXPECT_LT(hidden.between(0, 0.02).energy_db(), clear.between(0, 0.02).energy_db() - 15);
    EXPECT_NEAR(hidden.from(0.1).energy_db(), clear.from(0.1).energy_db(), 3);
}

TEST(Doorways, AWideOpeningIsLessSharplyPlaced)
{
    const auto sidedness = [](float distance) {
        Studio studio("{reverb: false, hrtf: false}");
        add_den_and_hall(studio.world);
        studio.audio.set_listener({5 - distance, 1, 1.7F}, Vec3::UnitZ());
        studio.loop("hiss", {7, 1, 9});
        return studio.settled().left_over_right_db();
    };
    EXPECT_GT(sidedness(4), sidedness(0.8F) + 2);
}

} // namespace
} // namespace atrium::testing
