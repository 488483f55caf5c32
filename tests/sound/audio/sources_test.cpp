#include "studio.hpp"

namespace atrium::testing {
namespace {

/// 250 Hz for a second, then 1000 Hz for another, so that what is heard tells the time.
void define_clock(Audio& audio)
{
    Samples samples = tones({250});
    std::ranges::copy(tones({1000}), std::back_inserter(samples));
    audio.define("clock", samples, rate);
}

TEST(Sources, AOneShotKeepsItsAttackThenEndsAndItsIdIsHarmless)
{
    Studio studio("{reverb: false, hrtf: false}");
    studio.audio.define("blip", Samples(rate / 10, 0.5F), rate);
    const SourceId blip = studio.audio.play({.sound = "blip", .position = {0, 0, -1}});
    const float first = studio.record(0.003).peak();
    EXPECT_NEAR(first, studio.record(0.09).peak(), 1e-3);
    EXPECT_GT(first, 0.1F);
    EXPECT_EQ(studio.audio.state(blip).playback, Playback::playing);
    EXPECT_EQ(studio.record(0.1).from(0.03).peak(), 0);
    EXPECT_EQ(studio.audio.state(blip).playback, Playback::ended);

    const SourceId next = studio.loop("hum", {0, 0, -1});
    ASSERT_EQ(next.slot, blip.slot);
    for (const SourceId stale : {blip, SourceId{}, SourceId{99, 1}}) {
        studio.audio.pause(stale);
        studio.audio.move(stale, {900, 0, 0});
        studio.audio.stop(stale);
    }
    EXPECT_GT(studio.settled().peak(), 0.05F);
}

TEST(Sources, PauseHoldsItsPlace)
{
    Studio studio;
    define_clock(studio.audio);
    const SourceId clock = studio.loop("clock", {0, 0, -1});
    studio.record(0.5);
    studio.audio.pause(clock);
    EXPECT_EQ(studio.record(1).from(0.2).peak(), 0);
    EXPECT_EQ(studio.audio.state(clock).playback, Playback::paused);
    EXPECT_NEAR(studio.audio.state(clock).seconds, 0.5, 1e-6);
    studio.audio.resume(clock);
    const Recording rest = studio.record(0.48);
    EXPECT_GT(rest.db_at(250), rest.db_at(1000) + 40);
    const Recording after = studio.record(0.22).from(0.04);
    EXPECT_GT(after.db_at(1000), after.db_at(250) + 40);
}

TEST(Sources, AStolenVoiceComesBackAtTheVerySample)
{
    Studio undisturbed;
    undisturbed.loop("hiss", {1, 0, -3});
    const Recording wanted = undisturbed.record(2.2).from(2.1);

    Studio studio("{reverb: false, voices: 1}");
    const SourceId hiss = studio.loop("hiss", {1, 0, -3});
    studio.record(0.3);
    studio.audio.play({.sound = "whistle", .position = {0, 0, -1}});
    const Recording stolen = studio.record(0.5).from(0.3);
    EXPECT_FALSE(studio.audio.state(hiss).has_voice);
    EXPECT_LT(stolen.click_db(), -50) << "no hiss is left";
    const Recording back = studio.record(1.4).from(1.3);
    EXPECT_TRUE(studio.audio.state(hiss).has_voice);
    EXPECT_THAT(back.samples, ::testing::Pointwise(::testing::FloatNear(1e-5F), wanted.samples));
}

TEST(Sources, VoicesGoToWhatIsHeardLoudest)
{
    Studio studio("{reverb: false, voices: 1}");
    studio.audio.define("faint", Samples(100, 0.001F), rate);
    add_wall(studio.world, 0.5F, 0.2F, "concrete");
    const SourceId walled = studio.loop("hum", {1, 0, 0});
    const SourceId faint = studio.loop("faint", {0, 0, 1});
    const SourceId far = studio.loop("hum", {0, 0, -30});
    const SourceId loudest = studio.loop("whistle", {0, 0, -40}, 10);
    const SourceId unheard = studio.audio.play({.sound = "hum", .position = {0, 0, -90}});
    const Recording heard = studio.settled();
    EXPECT_GT(heard.db_at(1000), heard.db_at(250) + 60);
    EXPECT_TRUE(studio.audio.state(loudest).has_voice);
    for (const SourceId other : {walled, faint, far, unheard}) {
        EXPECT_FALSE(studio.audio.state(other).has_voice);
    }
    studio.record(0.7);
    EXPECT_EQ(studio.audio.state(unheard).playback, Playback::ended);
}

TEST(Sources, FollowTheirObjectAndAreNotOccludedByIt)
{
    Studio studio;
    const ObjectId radio =
        studio.world.add({.mesh = box(-Vec3::Ones(), Vec3::Ones()), .position = {-3, 0, 0}});
    const SourceId source = studio.audio.play(
        {.sound = "hiss", .position = {-0.5F, 0, 0}, .object = radio, .loop = true});
    EXPECT_GT(studio.settled().left_over_right_db(), 6);
    EXPECT_EQ(studio.audio.state(source).heard.loss_db, Bands{});

    studio.world.update(
        radio, {.position = Vec3(3, 0, 0), .rotation = rotation_from_degrees({0, 180, 0})});
    EXPECT_LT(studio.settled().left_over_right_db(), -6);
    EXPECT_TRUE(studio.audio.state(source).position.isApprox(Vec3(3.5F, 0, 0)));

    studio.audio.attach(source, {}, {5, 0, 0});
    studio.settled();
    EXPECT_GT(studio.audio.state(source).heard.loss_db[1], 15);

    studio.audio.attach(source, radio);
    studio.world.remove(radio);
    EXPECT_LT(studio.settled().left_over_right_db(), -6);
    EXPECT_EQ(studio.audio.state(source).position, Vec3(3, 0, 0));
    EXPECT_THAT([&] { studio.audio.attach(source, radio); }, refuses("not in the world"));
}

TEST(Sources, CanBeMovedInTheBuildThatRemovesTheirObject)
{
    World world;
    auto& audio = world.service<Audio>();
    SourceId source;
    // Between Audio's subscription and that of its simulation, which comes with the output.
    const auto moving = world.subscribe<Built>([&](const Built& built) {
        if (built.frame.object_count() == 0) {
            audio.move(source, {-5, 0, 0});
        }
    });
    const ObjectId radio = world.add({.mesh = box({4, 0, 0}, {5, 1, 1})});
    world.build();
    audio.open_loopback();
    audio.define("buzz", std::array{0.5F, -0.5F}, 8000);
    source = audio.play({.sound = "buzz", .position = {5, 0, 0}, .object = radio, .loop = true});
    world.remove(radio);
    world.build();
    std::vector<float> stereo(9600);
    audio.mix(stereo);
    EXPECT_LT(audio.state(source).heard.direction.x(), -0.99F);
}

TEST(Sources, AreHeardThroughTheListenersBody)
{
    Studio studio;
    studio.loop("whistle", {0, 0, -4});
    const double free_db = studio.settled().energy_db();
    const ObjectId body = studio.world.add({.mesh = box({-1, -1, -1}, {1, 1, 0.2F})});
    EXPECT_LT(studio.settled().energy_db(), free_db - 20);
    studio.audio.set_listener_body(body);
    EXPECT_NEAR(studio.settled().energy_db(), free_db, 0.1);
}

TEST(Sources, RefuseBadNumbers)
{
    Studio studio;
    Audio& audio = studio.audio;
    const float nan = std::nanf("");
    const auto playing = [&](SourceSettings settings) {
        settings.sound = "hum";
        return [&audio, settings] { audio.play(settings); };
    };
    EXPECT_THAT(playing({.position = {nan, 0, 0}}), refuses("position"));
    EXPECT_THAT(playing({.gain_db = nan}), refuses("gain_db"));
    EXPECT_THAT(playing({.reference_distance = 0}), refuses("reference_distance"));
    EXPECT_THAT(playing({.distance_model = DistanceModel::linear, .max_distance = 1}),
                refuses("max_distance"));
    EXPECT_THAT([&] { audio.set_listener(Vec3::Zero(), Vec3::Zero()); }, refuses("facing"));
    EXPECT_EQ(studio.settled().peak(), 0);
}

} // namespace
} // namespace atrium::testing
