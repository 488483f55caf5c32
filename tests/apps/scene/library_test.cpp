// The public Scene, used as a game would use it.

#include <cmath>
#include <numeric>

#include <atrium/ambience.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/importers.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/scene.hpp>
#include <atrium/sound_fields.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A second of a square wave, as a WAV file of 8-bit samples at 8 kHz.
std::string buzz()
{
    using namespace std::string_literals;
    std::string file =
        "RIFF\x64\x1F\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1F\0\0\x40\x1F\0\0\1\0\x08\0"
        "data\x40\x1F\0\0"s;
    for (int period = 0; period < 500; ++period) {
        file += std::string(8, '\x60') + std::string(8, '\xA0');
    }
    return file;
}

class SceneInAGame : public ::testing::Test {
public:
    Scene load(const std::string& text, const char* name = "level.yaml")
    {
        return {world, folder.write(name, text)};
    }
    auto loading(const std::string& text)
    {
        return [this, text] { load(text); };
    }

    [[nodiscard]] Material material(const char* name) const
    {
        return frame_of(world.snapshot()).resource<Material>(world.material_id(name));
    }
    [[nodiscard]] std::size_t built_objects() const
    {
        return frame_of(world.snapshot()).object_count();
    }
    [[nodiscard]] bool has_reverb() const
    {
        return frame_of(world.snapshot()).resource<ReverbOverride>(0).decay_s.has_value();
    }
    [[nodiscard]] std::size_t built_fields()
    {
        auto ambience = world.query<Ambience>();
        return ambience.fields().size();
    }
    void add_own_field()
    {
        world.service<SoundFields>().add("rain", {{MapPoint(0, 0), MapPoint(8, 8)}}, {1, 1, {1}});
    }

    ScratchFolder folder;
    const std::filesystem::path sound = folder.write("buzz.wav", buzz());
    World world;
    const ObjectId player = world.add({.name = "player", .mesh = box({-9, 0, 0}, {-8, 2, 1})});
    std::string warnings;
    const Subscription warned =
        world.subscribe<Warning>([this](const Warning& warning) { warnings += warning.text; });

    const std::string door =
        "objects: [{name: door, box: {min: [2, 0, 0], max: [2.1, 2, 1]}, material: wood}]\n";
    const std::string river =
        "fields: [{name: river, size: [32, 32], area: {min: [0, 0], max: [64, 64]}}]\n"
        "edits: [{op: paint, name: river, center: [2, 2], radius: 2}]\n";
    /// Five lines, with something of every kind that goes into a world.
    const std::string everything = door + river +
                                   "materials: {wood: {thickness: 0.5}, felt: {absorption: 0.9}}\n"
                                   "reverbs: [{name: crypt, point: [0, 1, 0], decay_s: 4}]\n";
};

TEST_F(SceneInAGame, LoadsAllThatTheFileHoldsBesideTheGamesOwnObjects)
{
    auto rays = world.query<RayShooting>();
    const Scene level =
        load(everything + "sources: [{name: knock, sound: buzz.wav, object: door, gain_db: -3}]\n"
                          "listener: {position: [0, 1.5, 0.5], facing: [2, 0, 0]}\n");

    const ObjectId id = world.find("door")->id;
    EXPECT_THAT(level.objects(), ElementsAre(id));
    const SceneListener start = level.listener().value();
    EXPECT_EQ(rays.closest(start.position, start.facing).value().object, id);
    EXPECT_EQ(rays.closest(start.position, -start.facing).value().object, player);
    EXPECT_EQ(material("wood").thickness, 0.5F);
    EXPECT_EQ(material("felt").absorption[0], 0.9F);
    EXPECT_TRUE(has_reverb());
    EXPECT_GT(world.query<Ambience>().painted("river", {MapPoint(0, 0), MapPoint(8, 8)}), 0);

    const SceneSource knock = level.source("knock");
    EXPECT_EQ(knock.settings.sound, sound);
    EXPECT_EQ(knock.settings.object, id);
    EXPECT_EQ(knock.settings.gain_db, -3);
    EXPECT_TRUE(knock.active);
    EXPECT_FALSE(knock.id);
    EXPECT_THAT([&] { std::ignore = level.source("knok"); }, refuses("\"knock\""));
}

TEST_F(SceneInAGame, AGeometryFileIsOneObject)
{
    const char* triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    const Scene rock = load(triangle, "rock.obj");
    EXPECT_THAT(rock.objects(), ElementsAre(world.find("rock")->id));
    EXPECT_FALSE(rock.listener());
    EXPECT_THAT([&] { load(triangle, "rock.obj"); }, refuses("rock.obj", "already"));
    EXPECT_EQ(built_objects(), 2);
    EXPECT_THAT([&] { Scene(world, folder.path() / "none.yaml"); }, refuses("none.yaml"));
}

TEST_F(SceneInAGame, ABadFileLeavesTheWorldAsItWas)
{
    world.define("wood", Material{.thickness = 0.25F});
    std::size_t most_built = 0;
    const Subscription builds = world.subscribe<Built>(
        [&](const Built& built) { most_built = std::max(most_built, built.frame.object_count()); });

    EXPECT_THAT(loading(everything + "timeline: [{at: 1, op: remove, name: dor}]\n"),
                refuses("level.yaml:6", "timeline", "\"door\""));
    world.build();
    EXPECT_EQ(most_built, 1) << "no query may see part of a scene";
    EXPECT_NE(world.find(player), nullptr);
    EXPECT_EQ(material("wood").thickness, 0.25F);
    EXPECT_EQ(material("felt").absorption, Material().absorption);
    EXPECT_FALSE(has_reverb());
    EXPECT_EQ(built_fields(), 0);

    EXPECT_EQ(load(everything).objects().size(), 1);
}

TEST_F(SceneInAGame, ASubscriberThatThrowsLeavesNothingBehind)
{
    {
        const Subscription veto =
            world.subscribe<ObjectAdded>([](const ObjectAdded&) { throw Error("no doors"); });
        EXPECT_THAT(loading(everything), refuses("level.yaml:1", "no doors"));
        EXPECT_EQ(world.find("door"), nullptr);
    }
    const Subscription veto = world.subscribe<Built>(
        [](const Built& built) { require(built.frame.find("door") == nullptr, "still no doors"); });
    EXPECT_THAT(loading(everything), refuses("still no doors"));
    EXPECT_EQ(built_objects(), 1);
    EXPECT_NE(material("wood").thickness, 0.5F);
}

TEST_F(SceneInAGame, ASceneCannotTouchWhatIsNotItsOwn)
{
    add_own_field();
    world.define("crypt", ReverbOverride{.decay_s = Bands{1, 1, 1}});
    for (const auto& [text, cause] :
         {std::pair("objects: [{name: player, box: {min: [0, 0, 0], max: [1, 1, 1]}}]", "already"),
          {"reverbs: [{name: Crypt, point: [0, 0, 0], wet_db: 0}]", "already"},
          {"fields: [{name: rain, size: [1, 1], area: {min: [0, 0], max: [1, 1]}}]", "already"},
          {"edits: [{op: paint, name: rain, center: [1, 1], radius: 9, strength: 0}]", "belong"},
          {"edits: [{op: set_voxel, name: player, voxel: [0, 0, 0], material: none}]", "belong"},
          {"sources: [{name: a, sound: buzz.wav, object: player}]", "belong"},
          {"timeline: [{at: 1, op: remove, name: player}]", "player"}}) {
        EXPECT_THAT(loading(text), refuses("level.yaml:1", cause)) << text;
    }
    world.build();
    EXPECT_NE(world.find(player), nullptr);
    EXPECT_TRUE(has_reverb());
    EXPECT_EQ(built_fields(), 1);
}

TEST_F(SceneInAGame, UnloadingTakesOutOnlyTheScene)
{
    const float thickness = material("wood").thickness;
    Scene level = load(everything + "timeline: [{at: 0, op: add, name: crate, box: "
                                    "{min: [0, 0, 0], max: [1, 1, 1]}}]\n");
    level.advance(0);
    world.remove(world.find("door")->id);
    const ObjectId own_door = world.add({.name = "door"});
    EXPECT_THAT(level.objects(), ElementsAre(world.find("crate")->id));

    level.unload();
    EXPECT_EQ(built_objects(), 2);
    EXPECT_NE(world.find(own_door), nullptr);
    EXPECT_EQ(material("wood").thickness, thickness);
    EXPECT_FALSE(has_reverb());
    EXPECT_EQ(built_fields(), 0);

    level.unload();
    level.advance(1);
    EXPECT_THAT(level.objects(), IsEmpty());
    world.remove(own_door);
    load(everything);
    EXPECT_NE(frame_of(world.snapshot()).find("door"), nullptr) << "destruction unloads nothing";
}

TEST_F(SceneInAGame, ScenesThatShareAMaterialMayBeUnloadedInEitherOrder)
{
    const Material usual = material("brick");
    for (const bool older_first : {true, false}) {
        Scene older = load("materials: {brick: {thickness: 1, scattering: 1}}");
        Scene newer = load("materials: {Brick: {thickness: 2}}");
        EXPECT_EQ(material("brick").scattering, usual.scattering);
        (older_first ? older : newer).unload();
        EXPECT_EQ(material("brick").thickness, older_first ? 2 : 1);
        (older_first ? newer : older).unload();
        EXPECT_EQ(material("brick").thickness, usual.thickness);
    }
    Scene level = load("materials: {brick: {thickness: 1}}");
    world.define("brick", Material{.thickness = 3});
    level.unload();
    EXPECT_EQ(material("brick").thickness, 3);
}

TEST_F(SceneInAGame, PlaysItsSourcesAndItsTimeline)
{
    auto& audio = world.service<Audio>();
    audio.open_loopback();
    const auto loudness = [&] {
        std::vector<float> stereo(9600);
        audio.mix(stereo);
        audio.mix(stereo);
        return std::inner_product(stereo.begin(), stereo.end(), stereo.begin(), 0.0);
    };
    Scene level = load(door + R"(sources:
  - {name: radio, sound: buzz.wav, position: [0, 0, -2], loop: true}
  - {name: bell, sound: buzz.wav, position: [0, 0, 2], start: 2, loop: true}
listener: {path: [{at: 0, position: [0, 0, 0]}, {at: 4, position: [0, 8, 0]}]}
timeline:
  - {at: 1, op: update, source: radio, position: [4, 0, -2], over: 2}
  - {at: 2, op: update, name: door, position: [0, 0, 1]}
  - {at: 4, op: remove, source: radio})");
    EXPECT_EQ(loudness(), 0);
    level.play();
    const SourceId radio = level.source("radio").id;
    level.play();
    EXPECT_EQ(level.source("radio").id, radio);
    EXPECT_FALSE(level.source("bell").active);
    EXPECT_GT(loudness(), 1);

    level.advance(2);
    EXPECT_EQ(audio.state(radio).position, Vec3(2, 0, -2));
    EXPECT_EQ(world.find("door")->position, Vec3(0, 0, 1));
    EXPECT_EQ(level.listener()->position, Vec3(0, 4, 0));
    const SourceId bell = level.sources().at(1).id;
    EXPECT_EQ(audio.state(bell).playback, Playback::playing);

    level.advance(2);
    EXPECT_EQ(audio.state(radio).playback, Playback::ended);
    level.unload();
    EXPECT_EQ(audio.state(bell).playback, Playback::ended);
}

TEST_F(SceneInAGame, ABadSoundIsRefusedBeforeAnythingPlays)
{
    world.service<Audio>().open_loopback();
    Scene level = load("sources:\n  - {name: a, sound: buzz.wav, position: [0, 0, 0]}\n"
                       "  - {name: b, sound: level.yaml, position: [0, 0, 0]}");
    EXPECT_THAT([&] { level.play(); }, refuses("level.yaml:3", "sound"));
    EXPECT_FALSE(level.source("a").id);
}

TEST_F(SceneInAGame, TheSourcesGoOnAfterOneThatCannotStart)
{
    world.service<Audio>().open_loopback();
    Scene level = load(R"(fields:
  - {name: river, sound: buzz.wav, start: 1, size: [8, 8], area: {min: [0, 0], max: [8, 8]}}
sources:
  - {name: bell, sound: buzz.wav, position: [0, 0, 2], start: 2})");
    level.play();
    world.service<SoundFields>().remove("river");
    EXPECT_THAT([&] { level.advance(1); }, refuses("level.yaml:2", "river"));
    level.advance(1);
    EXPECT_TRUE(level.source("bell").id);
}

TEST_F(SceneInAGame, TheTimelineGoesOnAfterAnEntryThatTheWorldRefuses)
{
    Scene level = load(door + R"(timeline:
  - {at: 1, op: remove, name: door}
  - {at: 1, op: add, name: crate, box: {min: [0, 0, 0], max: [1, 1, 1]}})");
    world.remove(world.find("door")->id);
    const ObjectId own_door = world.add({.name = "door"});
    EXPECT_THAT([&] { level.advance(NAN); }, refuses("dt"));
    EXPECT_THAT([&] { level.advance(1); }, refuses("level.yaml:3", "door"));
    level.advance(0);
    EXPECT_NE(world.find(own_door), nullptr);
    EXPECT_NE(world.find("crate"), nullptr);
}

TEST_F(SceneInAGame, UsesItsBakeUnlessThatDoesNotFitTheWorld)
{
    Scene level = load(river);
    std::ignore = folder.write("level.bake", world.service<SoundFields>().bake(4));
    const auto is_baked = [&] {
        auto ambience = world.query<Ambience>();
        const auto emitters = ambience.emitters({{50, 1.6F, 40}});
        return std::ranges::any_of(emitters, [](const auto& emitter) { return emitter.baked; });
    };
    level.unload();
    level = load(river + "bake: level.bake\n");
    EXPECT_TRUE(is_baked());
    EXPECT_EQ(warnings, "");

    level.unload();
    add_own_field();
    level = load(river + "bake: level.bake\n");
    EXPECT_FALSE(is_baked());
    EXPECT_THAT(warnings, HasSubstr("level.yaml:3"));
    EXPECT_EQ(built_fields(), 2);
}

TEST_F(SceneInAGame, UsesTheGamesMaterialsAndImporters)
{
    int pulls = 0;
    // Like an importer that needs a plugin which only the game's world has.
    const auto own_world = [this](World& used) { require(&used == &world, "another world"); };
    const auto goo = static_cast<MaterialId>(world.define("goo", Material()));
    const Mesh mesh({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}, {goo});
    const ImporterEdit pull{"pull", [&](Fields& /*keys*/) -> ObjectAction {
                                return [&](World& used, ObjectId /*object*/) {
                                    own_world(used);
                                    ++pulls;
                                };
                            }};
    const auto read = [&](const std::filesystem::path& /*file*/, const Value& /*options*/) {
        return Imported{mesh, [&](World& used, ObjectId /*object*/) { own_world(used); }};
    };
    world.service<Importers>().add({"lever", {}, {}, Role::prop, read, {pull}});

    Scene level = load("objects: [{name: a, lever: buzz.wav, material: goo}]\n"
                       "timeline: [{at: 1, op: pull, name: a}]");
    EXPECT_EQ(world.find("a")->material, goo);
    EXPECT_EQ(pulls, 0);
    level.advance(1);
    EXPECT_EQ(pulls, 1);
}

} // namespace
} // namespace atrium::testing
