#include <chrono>
#include <thread>

#include <atrium/acoustics.hpp>

#include "studio.hpp"

namespace atrium::testing {
namespace {

const Vec3 ear_in_maze(1.5F, 1.5F, 5);

/// A row of ten rooms that are 3 m wide, with their doorways at alternate ends. No sound gets
/// through their walls.
void add_maze(World& world)
{
    add_room(world, {30, 3, 10}, absorbing(0.5F));
    for (int wall = 1; wall < 10; ++wall) {
        const float z = wall % 2 == 0 ? 1 : 8;
        add_pierced_wall(world, 3 * static_cast<float>(wall), {0, z}, {2, z + 1});
    }
}

Vec3 place_in_maze(int room)
{
    return {3 * static_cast<float>(room) + 1.6F, 1.5F, 4};
}

TEST(ShortSounds, TheFirstAnswerForANewSourceIsNearTheSettledOne)
{
    World world;
    add_maze(world);
    world.build();
    auto acoustics = world.query<Acoustics>();
    world.settle();
    std::vector<FollowedSource> sources;
    for (const int room : {2, 5, 9}) {
        sources.push_back({sources.size(), {place_in_maze(room)}});
    }
    std::vector<Propagation> first(sources.size());
    acoustics.follow(sources, {ear_in_maze}, 0.005F, first);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const Propagation settled = acoustics.propagate(sources[i].place, {ear_in_maze});
        EXPECT_NEAR(first[i].loss_db[1], settled.loss_db[1], 2) << i;
        EXPECT_NEAR(first[i].length, settled.length, 0.1F * settled.length) << i;
        EXPECT_LT(degrees_between(first[i].direction, settled.direction), 10) << i;
    }
}

/// Plays 10 ms of noise at a place, and records until it has ended.
Recording record_click(Studio& studio, const Vec3& position)
{
    studio.audio.define("tick", noise(0.01), rate);
    const SourceId click = studio.audio.play({.sound = "tick", .position = position});
    Recording recording;
    // A worker may take any time, so this gives up only after far longer than any machine needs.
    for (int block = 0; block < 20000 && studio.audio.state(click).playback == Playback::playing;
         ++block) {
        recording += studio.record(0.01);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return recording += studio.record(0.02);
}

TEST(ShortSounds, AClickFarOutOfSightIsAsLoudAsItsSettledLossSays)
{
    for (const char* settings : {"{reverb: false, hrtf: false, air_absorption_scale: 0}",
                                 "{reverb: false, hrtf: false, air_absorption_scale: 0, "
                                 "lockstep: false}"}) {
        Studio studio(settings);
        add_maze(studio.world);
        studio.build();
        studio.audio.set_listener(ear_in_maze, Vec3::UnitZ());
        const auto click_db = [&](const Vec3& position) {
            return record_click(studio, position).octave(1000).energy_db();
        };
        const double at_one_metre_db = click_db(ear_in_maze + Vec3::UnitZ());
        auto acoustics = studio.world.query<Acoustics>();
        for (const int room : {9, 4}) {
            const Vec3 place = place_in_maze(room);
            const double below_db = acoustics.propagate({place}, {ear_in_maze}).loss_db[1] +
                                    20 * std::log10((place - ear_in_maze).norm());
            EXPECT_NEAR(click_db(place), at_one_metre_db - below_db, 4) << settings << room;
        }
    }
}

TEST(ShortSounds, NoClickOfALargeBurstIsLost)
{
    Studio studio("{reverb: false, voices: 256}");
    add_maze(studio.world);
    studio.build();
    studio.audio.set_listener(ear_in_maze, Vec3::UnitZ());
    studio.audio.define("tick", noise(0.01), rate);
    std::vector<SourceId> unheard;
    for (int i = 0; i < 200; ++i) {
        const Vec3 place = place_in_maze(1 + i % 9) + Vec3(0, 0, 0.01F * static_cast<float>(i));
        unheard.push_back(studio.audio.play({.sound = "tick", .position = place}));
    }
    for (int block = 0; block < 200 && !unheard.empty(); ++block) {
        studio.record(0.005);
        std::erase_if(unheard, [&](SourceId click) {
            const SourceState state = studio.audio.state(click);
            return state.has_voice && state.seconds == 0 && state.heard.loss_db[1] < 60;
        });
    }
    EXPECT_EQ(unheard.size(), 0);
}

} // namespace
} // namespace atrium::testing
