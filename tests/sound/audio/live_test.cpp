#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <thread>

#include <atrium/ambience.hpp>
#include <atrium/container.hpp>
#include <atrium/sound_simulation.hpp>

#include "studio.hpp"
#include "support/scratch_folder.hpp"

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

void expect_to_be_pulled_on_another_thread(std::string_view settings)
{
    Studio studio(settings);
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

TEST_F(LiveAudio, IsPulledOnAnotherThreadThanTheGames)
{
    expect_to_be_pulled_on_another_thread("{}");
}

TEST_F(LiveAudio, IsPulledOnAnotherThreadInLockstep)
{
    expect_to_be_pulled_on_another_thread("{lockstep: true}");
}

TEST_F(LiveAudio, HandsPlayingStreamsToTheReaderWhenAnAudioThreadTakesOver)
{
    const ScratchFolder folder;
    constexpr std::size_t frames = std::size_t{60} * rate;
    const auto file = folder.write("long.wav", wav(noise(3), rate, 1, frames));
    std::filesystem::resize_file(file, 44 + 2 * frames);
    Studio studio("{reverb: false, hrtf: false}");
    const SourceId early = studio.audio.play({.sound = file, .loop = true});
    EXPECT_GT(studio.record(0.05).peak(), 0.01F);

    const std::jthread host([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            studio.record(0.01);
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    });
    // Each of these opens the file anew, and is stopped while the reader may be busy with it.
    for (int i = 0; i < 20; ++i) {
        studio.audio.forget(file);
        const SourceId late = studio.audio.play({.sound = file, .loop = true});
        EXPECT_TRUE(eventually(studio.world,
                               [&] { return i % 2 == 0 || studio.audio.state(late).has_voice; }));
        studio.audio.stop(late);
    }
    // That is past the chunks that were read offline.
    EXPECT_TRUE(eventually(studio.world, [&] {
        const SourceState state = studio.audio.state(early);
        return state.has_voice && state.seconds > 2;
    }));
}

/// Stands in for the ambience plugin, so that a test can run code inside a simulation's step. Every
/// field exists, and has no emitters.
class HookedAmbience final : public Plugin, public SoundFields {
public:
    /// While a field plays, `hook` is called on the stepping thread every few steps.
    static World make_world(std::string_view audio_settings, const std::function<void()>& hook)
    {
        const auto create = [hook](World& world, Fields& /*settings*/) {
            auto plugin = std::make_unique<HookedAmbience>();
            world.provide<SoundFields>(*plugin);
            world.service<Container>().add_composed(prototype<HookedQuery>(hook), {});
            return plugin;
        };
        return World(config_with("audio", Value::parse(audio_settings, "settings")),
                     {{"ambience", create}});
    }

    // NOLINTBEGIN(readability-named-parameter)
    void add(std::string_view, const FieldSettings&, const Raster&) override {}
    void remove(std::string_view) override {}
    void configure(std::string_view, const FieldSettings&) override {}
    [[nodiscard]] FieldSettings settings(std::string_view) const override { return {}; }
    void paint(std::string_view, const Stroke&, float) override {}
    void fill(std::string_view, const MapArea&, float) override {}
    void paste(std::string_view, int, int, const Raster&) override {}
    std::string bake(float, const std::function<void(double)>&) override { return {}; }
    void load_bake(const std::filesystem::path&) override {}

private:
    struct HookedQuery final : Ambience::Interface {
        explicit HookedQuery(std::function<void()> call) : hook(std::move(call)) {}
        void attach(const QueryInputs&) {}
        std::span<const Ambience::Field> fields() override { return {}; }
        float painted(std::string_view, const MapArea&) override { return 0; }
        std::span<const Emitter> emitters(const Endpoint&, std::string_view) override
        {
            hook();
            return {};
        }

        std::function<void()> hook;
    };
    // NOLINTEND(readability-named-parameter)
};

TEST_F(LiveAudio, StepsTheSimulationInsideMixOnTheGamesThread)
{
    std::vector<std::thread::id> steppers;
    World world =
        HookedAmbience::make_world("{}", [&] { steppers.push_back(std::this_thread::get_id()); });
    auto& audio = world.service<Audio>();
    audio.open_loopback();
    audio.define("hiss", noise(1), rate);
    audio.play({.sound = "hiss", .field = "any"});
    Samples stereo(2);
    audio.mix(stereo);
    EXPECT_THAT(steppers, ::testing::ElementsAre(std::this_thread::get_id()));
}

TEST_F(LiveAudio, NeverStepsTheSimulationOnAnAudioThreadByDefault)
{
    std::atomic<std::thread::id> stepper;
    World world = HookedAmbience::make_world("{}", [&] { stepper = std::this_thread::get_id(); });
    auto& audio = world.service<Audio>();
    audio.open_loopback();
    audio.define("hiss", noise(1), rate);
    audio.play({.sound = "hiss", .field = "any"});
    const std::jthread host([&](const std::stop_token& stop) {
        for (Samples stereo(960); !stop.stop_requested(); std::this_thread::yield()) {
            audio.mix(stereo);
        }
    });
    EXPECT_TRUE(eventually(world, [&] { return stepper != std::thread::id(); }));
    EXPECT_NE(stepper, host.get_id());
}

TEST_F(LiveAudio, MixesOnWithoutLockstepWhileTheSimulationIsStuck)
{
    std::atomic<bool> hold = false;
    std::atomic<bool> is_stuck = false;
    World world = HookedAmbience::make_world(
        "{lockstep: false, reverb: false}", [&, mixing_thread = std::this_thread::get_id()] {
            ASSERT_NE(std::this_thread::get_id(), mixing_thread);
            if (hold) {
                is_stuck = true;
                hold.wait(true);
            }
        });
    auto& audio = world.service<Audio>();
    audio.open_loopback();
    audio.define("hiss", noise(1), rate);
    const auto record = [&](double seconds) {
        Recording recording{Samples(2 * std::lround(seconds * rate))};
        audio.mix(recording.samples);
        return recording;
    };
    audio.play({.sound = "hiss", .field = "any"});
    const SourceId early = audio.play({.sound = "hiss", .position = {2, 0, 0}, .loop = true});
    EXPECT_TRUE(eventually(world, [&] { return record(0.01).peak() > 0.01F; }));

    hold = true;
    EXPECT_TRUE(eventually(world, [&] { return is_stuck.load(); }));
    const double before_db = record(0.3).from(0.2).energy_db();
    audio.set_gain(early, -20);
    const SourceId late = audio.play({.sound = "hiss", .loop = true});
    EXPECT_NEAR(record(0.3).from(0.2).energy_db(), before_db - 20, 1);
    EXPECT_FALSE(audio.state(late).has_voice);

    hold = false;
    hold.notify_all();
    EXPECT_TRUE(eventually(world, [&] {
        record(0.01);
        return audio.state(late).has_voice;
    }));
}

TEST(LiveSimulation, IsEditedSteppedAndReadOnThreeThreads)
{
    World world;
    add_room(world, {9, 3, 4}, absorbing(0.1F));
    world.build();
    const auto simulation = world.service<SoundSimulator>().create();
    EXPECT_THAT([&] { simulation->step(0.01); }, refuses("lockstep"));
    simulation->set_listener({{6, 1.5F, 2}});
    const SourceId radio = simulation->add({.position = {2, 1.5F, 2}});

    std::atomic<float> loss_db = -1;
    std::atomic<float> decay_s = 0;
    std::atomic<int> one_shots_heard = 0;
    const std::jthread audio_thread([&](const std::stop_token& stop) {
        SimulationResult result;
        while (!stop.stop_requested()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            if (!simulation->fetch(result)) {
                continue;
            }
            decay_s = result.reverbs.front().reverb.decay_s[1];
            for (const HeardSource& source : result.sources) {
                if (source.id == radio) {
                    loss_db = source.heard.loss_db[1];
                } else {
                    simulation->remove(source.id);
                    ++one_shots_heard;
                }
            }
        }
    });
    EXPECT_TRUE(eventually(world, [&] { return loss_db == 0 && decay_s > 0.5F; }));
    add_wall(world, 4, 0.2F, "concrete");
    EXPECT_TRUE(eventually(world, [&] { return loss_db > 30; }));
    simulation->move(radio, {8, 1.5F, 2});
    EXPECT_TRUE(eventually(world, [&] {
        std::ignore = simulation->add({.position = {7, 1, 1}});
        return loss_db == 0 && one_shots_heard > 20;
    }));
}

TEST(LiveSimulation, IsSteppedAndRidOfSourcesBySeveralJobsAtOnce)
{
    World world;
    add_wall(world, 1, 0.2F, "concrete");
    world.build();
    auto& simulator = world.service<SoundSimulator>();
    EXPECT_THAT([&] { simulator.create()->run_slice(); }, refuses("host_jobs"));
    const auto simulation = simulator.create({.host_jobs = true});
    const SourceId radio = simulation->add({.position = {2, 0, 0}});
    SimulationResult result;
    EXPECT_FALSE(simulation->fetch(result));

    // Every job removes each of these, while their slots are being used again.
    std::array<std::atomic<SourceId>, 8> doomed{};
    const auto job = [&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            for (const auto& source : doomed) {
                simulation->remove(source);
            }
            simulation->run_slice();
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
    };
    const std::array jobs{std::jthread(job), std::jthread(job), std::jthread(job)};
    for (int round = 0; round < 50; ++round) {
        for (auto& source : doomed) {
            simulation->remove(source.exchange(simulation->add({})));
        }
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    simulation->set_listener({{0, 1, 0}});
    ASSERT_TRUE(eventually(world, [&] {
        return simulation->fetch(result) && result.listener.y() == 1 && result.sources.size() == 1;
    }));
    EXPECT_EQ(result.sources[0].id, radio);
    EXPECT_GT(result.sources[0].heard.loss_db[1], 10);
}

TEST(LiveSimulation, WarnsOfAFailedStepAndCarriesOn)
{
    std::atomic<bool> fails = true;
    World world = HookedAmbience::make_world("{}", [&] { require(!fails, "out of order"); });
    std::string warning;
    const Subscription subscription =
        world.subscribe<Warning>([&](const Warning& sent) { warning = sent.text; });
    const auto simulation = world.service<SoundSimulator>().create();
    const SourceId field = simulation->add({.field = "any"});
    EXPECT_TRUE(eventually(world, [&] { return !warning.empty(); }));
    EXPECT_EQ(warning, "sound simulation: out of order");

    SimulationResult result;
    const auto has_field = [&] {
        return simulation->fetch(result) && result.find(field) != nullptr;
    };
    EXPECT_FALSE(has_field());
    fails = false;
    EXPECT_TRUE(eventually(world, has_field));
}

} // namespace
} // namespace atrium::testing
