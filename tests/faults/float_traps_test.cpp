// Engines unmask floating-point exceptions in debug builds. If Atrium let one through, these tests
// would die of SIGFPE.

#include <cfenv>
#include <limits>
#include <thread>

#include <gmock/gmock.h>

#include <atrium/container.hpp>
#include <atrium/importers.hpp>
#include <atrium/material.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/ray_tracer.hpp>
#include <atrium/scene.hpp>
#include <atrium/sound_fields.hpp>
#include <atrium/terrains.hpp>
#include <atrium/voxels.hpp>

#include "support/scratch_folder.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

class FloatTraps : public ::testing::Test {
protected:
    static constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW;

    void SetUp() override
    {
        std::feclearexcept(FE_ALL_EXCEPT);
        if (feenableexcept(traps) < 0) {
            GTEST_SKIP() << "This processor cannot trap";
        }
    }

    void TearDown() override
    {
        if (!IsSkipped()) {
            EXPECT_EQ(fedisableexcept(traps), traps) << "The host's setting was not restored";
        }
    }

    /// Adds a hut with a prop in it, on flat terrain with a sound field.
    static ObjectId furnish(World& world)
    {
        world.service<Terrains>().add({.position = {-8, -1, -8}},
                                      Raster{17, 17, std::vector<float>(std::size_t{17} * 17)},
                                      {1, 1});
        world.service<SoundFields>().add("brook", {{MapPoint(-8, -8), MapPoint(8, 8)}},
                                         {8, 8, std::vector<float>(64, 0.5F)});
        world.add({.mesh = joined({box({-0.2F, -0.2F, -0.2F}, {4.2F, 3.2F, 4.2F}),
                                   inside_out(box({0, 0, 0}, {4, 3, 4}))})});
        world.add({.mesh = sheet_at(6)});
        const ObjectId crate =
            world.add({.name = "crate", .mesh = cube({1, 0.5F, 1}), .role = Role::prop});
        world.build();
        return crate;
    }
};

TEST_F(FloatTraps, EveryQueryAnswersOnEveryStructure)
{
    for (const char* structure : {"bvh", "kdtree", "octree", "quadtree", "brute_force"}) {
        World world(all_on(structure));
        const ObjectId crate = furnish(world);
        Sampler sampler(frame_of(world.snapshot()), 1);
        for (const QueryType& type : world.service<Container>().query_types()) {
            const NamedQuery ask = world.query(type.name);
            for (int i = 0; i < 5; ++i) {
                EXPECT_FALSE(ask(type.sample(sampler)).is_null()) << type.name;
            }
        }
        world.update(crate, {.position = Vec3(1, 0, 0)});
        world.build();
        world.settle();

        auto rays = world.query<RayShooting>();
        EXPECT_EQ(rays.closest({2, 2, 1}, {0, -1, 0}).value().object, crate) << structure;
        // Enough to be shared among the world's threads.
        const std::vector<Ray> batch(5000, Ray{{2, 2, 1}, {0, -1, 0}});
        std::vector<Hit> hits(batch.size());
        rays.closest(batch, hits);
        EXPECT_EQ(hits.back().object, crate) << structure;

        const std::array segments{Segment{{2, 2, 2}, {5, 2, 2}}};
        std::size_t walls = 0;
        world.query<OcclusionRay>().layers(
            segments, [&](std::size_t /*segment*/, auto layers) { walls = layers.size(); });
        EXPECT_EQ(walls, 1U) << structure;
    }
}

TEST_F(FloatTraps, AQueryTypeThatHasNoSamplesIsNotGivenAny)
{
    World world;
    auto& container = world.service<Container>();
    container.add_query_type({.name = "Bare", .open = {}, .sample = {}});
    const std::vector<QueryType> types = container.query_types();
    EXPECT_FALSE(std::ranges::find(types, "Bare", &QueryType::name)->sample);
}

TEST_F(FloatTraps, BadNumbersGetOrdinaryErrors)
{
    const float nan = std::numeric_limits<float>::quiet_NaN();
    const Vec3 nowhere(nan, 0, 0);
    World world;
    const ObjectId crate = furnish(world);
    EXPECT_THROW((void)box(nowhere, {1, 1, 1}), Error);
    EXPECT_THROW(world.add({.mesh = cube(), .position = nowhere}), Error);
    EXPECT_THROW(world.update(crate, {.position = nowhere}), Error);
    EXPECT_THROW(world.define("odd", Material{.scattering = nan}), Error);
    EXPECT_THROW((void)Value::parse("1e999", "test").number(), Error);
    EXPECT_EQ(Value::parse("[1e-50, 2, 3]", "test").vec3(), Vec3(0, 2, 3));
    EXPECT_THROW(world.service<Audio>().set_listener(nowhere, {0, 0, -1}), Error);
    EXPECT_THROW(world.service<SoundFields>().fill("brook", {}, nan), Error);
    EXPECT_FALSE(world.query<RayShooting>().closest(nowhere, {0, 0, 0}));
}

TEST_F(FloatTraps, SoundIsSimulatedAndMixed)
{
    World world;
    furnish(world);
    auto& audio = world.service<Audio>();
    audio.open_loopback();
    audio.define("buzz", std::array{0.5F, 0.2F, -0.4F, -0.3F}, 8000);
    audio.set_listener({2, 1.5F, 2}, {0, 0, -1});
    audio.play({.sound = "buzz", .position = {2, 1.5F, 2}, .loop = true});
    audio.pause(audio.play({.sound = "buzz", .field = "brook"}));
    std::vector<float> stereo(9600);
    audio.mix(stereo);
    EXPECT_GT(std::ranges::max(stereo), 0);

    const auto simulation = world.service<SoundSimulator>().create();
    const SourceId radio = simulation->add({.position = {2, 1.5F, 2}, .gain_db = -infinity});
    SimulationResult result;
    while (result.find(radio) == nullptr) {
        std::this_thread::yield();
        simulation->fetch(result);
    }
}

TEST_F(FloatTraps, FilesAreLoadedAndPicturesDrawn)
{
    const ScratchFolder folder;
    // The second face has no area.
    (void)folder.write("floor.obj", "v -5 0 -5\nv 0 0 5\nv 5 0 -5\nf 1 2 3\nf 1 1 2\n");
    World world;
    Scene level(world, folder.write("level.yaml", "objects: [{name: floor, mesh: floor.obj}]\n"
                                                  "listener: {position: [0, 1, 0]}\n"));
    level.advance(0.1F);
    EXPECT_EQ(level.objects().size(), 1U);
    world.service<Voxels>().add({});
    world.build();

    Picture picture{.columns = 16, .rows = 16};
    world.service<RayTracer>().render({.position = {0, 1, 0}}, {}, picture);
    EXPECT_NE(picture.pixels.front(), picture.pixels.back());
}

} // namespace
} // namespace atrium::testing
