#include <limits>
#include <memory>

#include <atrium/sound_simulation.hpp>

#include "acoustics/simulation/triple_buffer.hpp"
#include "sound/outdoors/land.hpp"
#include "studio.hpp"

namespace atrium::testing {
namespace {

template <class Result>
constexpr bool can_find_in = requires { std::declval<Result>().find(SourceId{}); };
static_assert(can_find_in<const SimulationResult&> && !can_find_in<SimulationResult>);

/// A simulation in lockstep, and its latest result.
struct SteppedSimulation {
    explicit SteppedSimulation(World& simulated)
        : world(simulated), simulation(world.service<SoundSimulator>().create({.lockstep = true}))
    {
    }

    /// Builds the world, and steps for long enough that every source has been searched for.
    void run()
    {
        world.build();
        world.settle();
        for (int step = 0; step < 10; ++step) {
            simulation->step(0.05);
        }
        ASSERT_TRUE(simulation->fetch(result));
    }

    [[nodiscard]] HeardSource heard(SourceId id) const
    {
        const HeardSource* found = result.find(id);
        EXPECT_NE(found, nullptr);
        return found != nullptr ? *found : HeardSource{};
    }

    World& world;
    std::unique_ptr<SoundSimulation> simulation;
    SimulationResult result;
};

TEST(SoundSimulation, ActivatesNoQueryUntilOneIsCreated)
{
    World world;
    auto& simulator = world.service<SoundSimulator>();
    world.build();
    EXPECT_THROW(std::ignore = world.snapshot().query<Acoustics>(), Error);
    EXPECT_THROW(std::ignore = world.snapshot().query<Ambience>(), Error);
    const auto simulation = simulator.create({.lockstep = true});
    EXPECT_NO_THROW(std::ignore = world.snapshot().query<Acoustics>());
}

TEST(SoundSimulation, FindsWhatWallsAndRoomsDoToASource)
{
    World world;
    add_room(world, {9, 3, 4}, absorbing(0.1F));
    SteppedSimulation stepped(world);
    const SourceId radio = stepped.simulation->add({.position = {2, 1.5F, 2}});
    stepped.simulation->set_listener({{6, 1.5F, 2}});
    stepped.run();
    EXPECT_EQ(stepped.result.listener, Vec3(6, 1.5F, 2));
    EXPECT_EQ(stepped.heard(radio).heard.loss_db, Bands{});
    EXPECT_LT(degrees_between(stepped.heard(radio).heard.direction, -Vec3::UnitX()), 1);
    EXPECT_TRUE(stepped.heard(radio).heard.paths.empty());
    ASSERT_EQ(stepped.result.reverbs.size(), 1);
    EXPECT_GT(stepped.result.reverbs[0].reverb.decay_s[1], 0.5F);

    add_wall(world, 4, 0.2F, "concrete");
    stepped.run();
    EXPECT_GT(stepped.heard(radio).heard.loss_db[1], 30);

    stepped.simulation->set_bypass(true);
    stepped.run();
    EXPECT_EQ(stepped.heard(radio).heard.loss_db, Bands{});
    EXPECT_TRUE(stepped.result.reverbs.empty());

    stepped.simulation->set_bypass(false);
    stepped.simulation->move(radio, {8, 1.5F, 2});
    stepped.run();
    EXPECT_EQ(stepped.heard(radio).heard.loss_db, Bands{});
    EXPECT_LT(degrees_between(stepped.heard(radio).heard.direction, Vec3::UnitX()), 1);
}

TEST(SoundSimulation, FollowsAnObjectAndStaysBehindWhenItGoes)
{
    World world;
    const ObjectId crate = world.add({.mesh = box({-1, -1, -1}, {1, 1, 1}), .position = {5, 0, 0}});
    SteppedSimulation stepped(world);
    const SourceId inside = stepped.simulation->add({.position = {0, 0.5F, 0}, .object = crate});
    const SourceId later = stepped.simulation->add({});
    stepped.simulation->attach(later, crate, {0, 2, 0});
    world.update(crate, {.position = Vec3(0, 0, 7)});
    stepped.run();
    EXPECT_EQ(stepped.heard(inside).position, Vec3(0, 0.5F, 7));
    EXPECT_EQ(stepped.heard(inside).heard.loss_db, Bands{});
    EXPECT_EQ(stepped.heard(later).position, Vec3(0, 2, 7));

    world.remove(crate);
    stepped.run();
    EXPECT_EQ(stepped.heard(inside).position, Vec3(0, 0.5F, 7));
}

TEST(SoundSimulation, GivesAFieldsEmittersBesidePointSources)
{
    World world;
    add_field(world, "river").fill("river", {MapPoint(40, 10), MapPoint(45, 15)}, 1);
    SteppedSimulation stepped(world);
    const SourceId river = stepped.simulation->add({.field = "river"});
    const SourceId bird = stepped.simulation->add({.position = {0, 3, 0}});
    stepped.run();
    EXPECT_TRUE(stepped.heard(bird).emitters.empty());
    EXPECT_LT(degrees_between(stepped.heard(bird).heard.direction, Vec3::UnitY()), 1);

    const Vec3 centre(42.5F, 0, 12.5F);
    float energy = 0;
    for (const HeardEmitter& emitter : stepped.heard(river).emitters) {
        energy += std::pow(10.0F, emitter.level_db / 10);
        EXPECT_LT(degrees_between(emitter.heard.direction, centre), 10);
    }
    // Twenty-five square metres are as loud as one source.
    EXPECT_NEAR(energy * centre.squaredNorm(), 1, 0.1);
}

TEST(SoundSimulation, NeverTakesARemovedSourceForTheNextInItsSlot)
{
    World world;
    SteppedSimulation stepped(world);
    const SourceId old = stepped.simulation->add({.position = {1, 0, 0}});
    const SourceId gone = stepped.simulation->add({});
    const SourceId kept = stepped.simulation->add({.position = {3, 0, 0}});
    stepped.run();
    stepped.simulation->remove(gone);
    stepped.simulation->remove(old);
    const SourceId next = stepped.simulation->add({.position = {2, 0, 0}});
    ASSERT_EQ(next.slot, old.slot);
    EXPECT_EQ(stepped.result.find(next), nullptr);

    for (const SourceId stale : {old, gone, SourceId{}, SourceId{99, 1}}) {
        stepped.simulation->move(stale, {9, 9, 9});
        stepped.simulation->remove(stale);
    }
    stepped.run();
    EXPECT_EQ(stepped.result.sources.size(), 2);
    EXPECT_EQ(stepped.result.find(old), nullptr);
    EXPECT_EQ(stepped.result.find(gone), nullptr);
    EXPECT_EQ(stepped.heard(next).position, Vec3(2, 0, 0));
    EXPECT_EQ(stepped.heard(kept).position, Vec3(3, 0, 0));
}

TEST(SoundSimulation, LeavesAResultAloneUntilThereIsANewerOne)
{
    World world;
    SteppedSimulation stepped(world);
    const SourceId source = stepped.simulation->add({.position = {1, 0, 0}});
    EXPECT_FALSE(stepped.simulation->fetch(stepped.result));
    stepped.run();
    stepped.simulation->move(source, {2, 0, 0});
    EXPECT_FALSE(stepped.simulation->fetch(stepped.result));
    for (int step = 0; step < 5; ++step) {
        stepped.simulation->step(0.01);
    }
    stepped.simulation.reset();
    EXPECT_EQ(stepped.heard(source).position, Vec3(1, 0, 0));
}

TEST(SoundSimulation, RefusesBadInputAndChangesNothing)
{
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    World world;
    const ObjectId removed = add_wall(world, 4, 1, "wood");
    world.remove(removed);
    SteppedSimulation stepped(world);
    SoundSimulation& simulation = *stepped.simulation;
    const SourceId source = simulation.add({.position = {1, 0, 0}});
    const auto adding = [&](const SimulatedSource& bad) {
        return [&simulation, bad] { std::ignore = simulation.add(bad); };
    };
    EXPECT_THAT(adding({.position = {nan, 0, 0}}), refuses("position"));
    EXPECT_THAT(adding({.object = removed}), refuses("not in the world"));
    EXPECT_THAT(adding({.gain_db = nan}), refuses("gain_db"));
    EXPECT_THAT(adding({.reference_distance = 0}), refuses("reference_distance"));
    EXPECT_THAT(adding({.distance_model = DistanceModel::linear, .max_distance = 1}),
                refuses("max_distance"));
    EXPECT_THAT(adding({.field = "sea"}), refuses("sea"));
    EXPECT_THAT([&] { simulation.move(source, {0, infinity, 0}); }, refuses("position"));
    EXPECT_THAT([&] { simulation.attach(source, removed); }, refuses("not in the world"));
    EXPECT_THAT([&] { simulation.set_gain(source, 61); }, refuses("gain_db"));
    EXPECT_THAT([&] { simulation.set_listener({{nan, 0, 0}}); }, refuses("listener"));
    EXPECT_THAT([&] { simulation.step(-1); }, refuses("dt"));
    EXPECT_THAT([&] { simulation.step(nan); }, refuses("dt"));
    EXPECT_THAT([&] { std::ignore = world.service<SoundSimulator>().create({.core_share = 0}); },
                refuses("core_share"));
    stepped.run();
    EXPECT_EQ(stepped.result.sources.size(), 1);
    EXPECT_EQ(stepped.heard(source).position, Vec3(1, 0, 0));
}

TEST(SoundSimulation, NeitherDisturbsNorIsDisturbedByAudio)
{
    const auto play = [](bool with_audio, bool with_host) {
        Studio studio("{}");
        add_den_and_hall(studio.world);
        SteppedSimulation host(studio.world);
        studio.build();
        if (with_audio) {
            studio.loop("hiss", {10, 1, 8});
            studio.audio.set_listener({2, 1, 2}, Vec3::UnitX());
        }
        const SourceId source = host.simulation->add({.position = {2, 1, 8}});
        host.simulation->set_listener({{12, 1, 6}});
        Recording recording;
        for (int frame = 0; frame < 10; ++frame) {
            if (with_host) {
                host.simulation->step(0.02);
            }
            if (with_audio) {
                recording += studio.record(0.02);
            }
        }
        host.simulation->fetch(host.result);
        EXPECT_EQ(host.result.sources.size(), with_host ? 1 : 0);
        return std::pair(recording, with_host ? host.heard(source).heard.loss_db : Bands{});
    };
    const auto [mix, loss_db] = play(true, true);
    EXPECT_GT(mix.peak(), 0);
    EXPECT_GT(loss_db[1], 3);
    EXPECT_TRUE(play(true, false).first.samples == mix.samples);
    EXPECT_EQ(play(false, true).second, loss_db);
}

TEST(TripleBuffer, GivesOnlyTheNewestValueAndOnlyOnce)
{
    sound::simulation::TripleBuffer<int> buffer;
    int written = 0;
    int fetched = 0;
    for (const int writes : {0, 1, 1, 2, 0, 3, 4, 1, 0}) {
        for (int i = 0; i < writes; ++i) {
            buffer.back() = ++written;
            buffer.publish();
        }
        EXPECT_EQ(buffer.fetch(fetched), writes > 0);
        EXPECT_EQ(fetched, written);
    }
}

} // namespace
} // namespace atrium::testing
