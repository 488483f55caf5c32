#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "studio.hpp"

namespace atrium::testing {
namespace {

/// Runs a game's frames until `done`. It gives up only after far longer than any machine needs.
bool eventually(World& world, FunctionRef<bool()> done)
{
    for (int frame = 0; frame < 60000; ++frame) {
        world.build();
        if (done()) {
            return true;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return false;
}

class LiveAudio : public ::testing::Test {
public:
    LiveAudio()
    {
        // A silent device that keeps time like a sound card.
        setenv("ALSOFT_DRIVERS", "null", 1); // NOLINT(concurrency-mt-unsafe): no thread runs yet.
    }
};

TEST_F(LiveAudio, FollowsAWorldThatIsEditedWhileItPlays)
{
    World world;
    std::string warnings;
    const Subscription subscription =
        world.subscribe<Warning>([&](const Warning& warning) { warnings += warning.text; });
    add_room(world, {9, 3, 4}, absorbing(0.1F));
    const ObjectId cart = world.add({.mesh = box({7, 0, 1}, {8, 1, 2}), .role = Role::prop});

    auto& audio = world.service<Audio>();
    audio.define("radio.ogg", noise(1), rate);
    audio.define("blip", noise(0.02), rate);
    const auto radio = audio.play({.sound = "radio.ogg", .position = {2, 1.5, 2}, .loop = true});
    audio.set_listener({6, 1.5F, 2}, -Vec3::UnitX());
    EXPECT_TRUE(eventually(world, [&] {
        return audio.state(radio).has_voice && audio.state(radio).seconds > 0 &&
               audio.reverb().decay_s[1] > 0.5F;
    }));

    const ObjectId wall = add_wall(world, 4, 0.2F, "concrete");
    EXPECT_TRUE(eventually(world, [&] { return audio.state(radio).heard.loss_db[1] > 30; }));
    world.remove(wall);
    EXPECT_TRUE(eventually(world, [&] { return audio.state(radio).heard.loss_db[1] == 0; }));

    int blips = 0;
    SourceId blip;
    EXPECT_TRUE(eventually(world, [&] {
        world.update(cart, {.position = Vec3(0, 0.1F * static_cast<float>(blips), 0)});
        audio.stop(audio.play({.sound = "radio.ogg"}));
        if (audio.state(blip).playback == Playback::ended) {
            blip = audio.play({.sound = "blip", .position = {7.5F, 0.5F, 1.5F}, .object = cart});
            ++blips;
        }
        return blips == 10;
    }));
    EXPECT_EQ(warnings, "");
}

TEST_F(LiveAudio, IsPulledOnAnotherThreadThanTheGames)
{
    Studio studio("{}");
    const SourceId source = studio.loop("hiss", {2, 0, 0});
    std::atomic<bool> heard_left = false;
    const std::jthread host([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            heard_left = studio.record(0.02).left_over_right_db() > 6;
        }
    });
    EXPECT_TRUE(eventually(studio.world, [&] { return studio.audio.state(source).seconds > 0; }));
    EXPECT_FALSE(heard_left);
    studio.audio.move(source, {-2, 0, 0});
    EXPECT_TRUE(eventually(studio.world, [&] { return heard_left.load(); }));
}

} // namespace
} // namespace atrium::testing
