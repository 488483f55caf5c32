#include <random>

#include <atrium/acoustics.hpp>
#include <atrium/aperture_search.hpp>

#include "scenes.hpp"
#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

const Material board{.loss_db = {20, 30, 40}, .thickness = 0.1F};

auto loses(float low, float mid, float high)
{
    return Pointwise(FloatNear(0.05F), Bands{low, mid, high});
}

class Transmission : public ::testing::Test {
public:
    Transmission()
    {
        world.define("board", board);
        world.define("panel", Material{.loss_db = {10, 15, 20}, .thickness = 0.1F});
    }

    Bands loss(const Endpoint& source = {{-5, 0, 0}}, const Endpoint& listener = {{5, 0, 0}})
    {
        world.build();
        // Take the straight line's own loss, since these walls have ends for sound to go round.
        const auto paths = acoustics.propagate(source, listener).paths;
        const auto straight = std::ranges::find(paths, PathKind::transmitted, &SoundPath::kind);
        return (straight != paths.end() ? *straight : paths.front()).loss_db;
    }

    void add_sheet(float x)
    {
        world.add(
            {.mesh = Mesh({{x, -9, -9}, {x, 9, -9}, {x, 0, 9}}, {{0, 1, 2}}), .material = "board"});
    }

    World world;
    Acoustics acoustics = world.query<Acoustics>();
};

TEST_F(Transmission, TheRockRoundACaveIsNoThinnerThanASheet)
{
    // The cave's wall touches its bounding box on the x axis, and curves away from it.
    world.add({.mesh = inside_out(sphere(2)), .material = "board"});
    for (const float aside : {0.001F, 0.01F, 0.05F, 0.2F}) {
        EXPECT_THAT(loss({{0, aside, aside}}, {{5, aside, aside}}), loses(20, 30, 40)) << aside;
    }
    world.settle();
    auto apertures = world.query<ApertureSearch>();
    const auto walls = apertures.around(Vec3::Zero());
    ASSERT_FALSE(walls.empty());
    for (const Aperture& wall : walls) {
        EXPECT_GT(wall.layers.front().thickness, 0.99F * board.thickness);
    }
}

TEST_F(Transmission, FreeAirLosesNothingAndPointsAtTheSource)
{
    const Propagation heard = acoustics.propagate({{3, 4, 0}}, {{0, 0, 0}});
    EXPECT_THAT(heard.loss_db, loses(0, 0, 0));
    EXPECT_TRUE(heard.direction.isApprox(Vec3(0.6F, 0.8F, 0)));
    ASSERT_EQ(heard.paths.size(), 1U);
    EXPECT_EQ(heard.paths[0].kind, PathKind::direct);
    EXPECT_FLOAT_EQ(heard.paths[0].length, 5);
}

TEST_F(Transmission, ASourceAtTheListenerLosesNothingEvenInAWall)
{
    add_wall(world, 0, 0.4F, "board");
    const Endpoint buried{{0.2F, 0, 0}};
    EXPECT_THAT(loss(buried, buried), loses(0, 0, 0));
    EXPECT_FLOAT_EQ(acoustics.propagate(buried, buried).direction.norm(), 1);
}

TEST_F(Transmission, FollowsTheMassLawDownToZero)
{
    const ObjectId wall = add_wall(world, 0, 0.1F, "board");
    EXPECT_THAT(loss(), loses(20, 30, 40));
    world.update(wall, {.scale = Vec3(4, 1, 1)});
    EXPECT_THAT(loss(), loses(32.04F, 42.04F, 52.04F));
    world.update(wall, {.scale = Vec3(0.05F, 1, 1)});
    EXPECT_THAT(loss(), loses(0, 3.98F, 13.98F));
}

TEST_F(Transmission, LinearFalloffReachesSilence)
{
    const float three_quarters = 2.4988F;
    world.define("hedge", Material{.loss_db = {three_quarters, three_quarters, 0},
                                   .thickness = 0.2F,
                                   .falloff = Falloff::linear});
    const ObjectId hedge = add_wall(world, 0, 0.4F, "hedge");
    EXPECT_THAT(loss(), loses(6.02F, 6.02F, 0));
    world.update(hedge, {.scale = Vec3(3, 1, 1)});
    EXPECT_THAT(loss(), loses(silence_db, silence_db, 0));
}

TEST_F(Transmission, LayersOfOneMaterialAreOneWallOnlyIfTheyTouch)
{
    add_wall(world, 0, 0.125F, "board");
    add_wall(world, 0.125F, 0.05F, "board");
    add_wall(world, 0.15F, 0.05F, "board");
    EXPECT_THAT(loss(), loses(26.02F, 36.02F, 46.02F));
    add_wall(world, 0.05F, 0.1F, "panel");
    EXPECT_THAT(loss(), loses(36.02F, 51.02F, 66.02F));
    add_wall(world, 1, 0.1F, "board");
    add_wall(world, 2, 0.1F, "board");
    EXPECT_THAT(loss(), loses(76.02F, 111.02F, silence_db));
}

TEST_F(Transmission, ASheetHasItsMaterialsThicknessHoweverOftenItIsDrawn)
{
    add_sheet(0);
    EXPECT_THAT(loss(), loses(20, 30, 40));
    add_sheet(0);
    EXPECT_THAT(loss(), loses(20, 30, 40));
    EXPECT_THAT(loss({{0, 0, 0}}), loses(0, 0, 0)) << "a source that stands on it";
}

TEST_F(Transmission, NeitherEndIsOccludedByItsOwnObject)
{
    const Mesh cube = box(-Vec3::Ones(), Vec3::Ones());
    const ObjectId radio = world.add({.mesh = cube, .position = {-5, 0, 0}});
    const ObjectId body = world.add({.mesh = cube, .position = {5, 0, 0}});
    add_wall(world, 0, 0.1F, "board");
    EXPECT_THAT(loss({{-5.5F, 0, 0}, radio}, {{5.5F, 0, 0}, body}), loses(20, 30, 40));
    EXPECT_GT(loss({{-5.5F, 0, 0}}, {{5.5F, 0, 0}, body})[0], 40);
}

TEST_F(Transmission, AnEndInMatterIsInTheNearestAirWhateverTheWallsAngle)
{
    const ObjectId wall = add_wall(world, 0, 0.4F, "board");
    for (const Vec3& degrees : {Vec3(0, 0, 0), Vec3(10, 23, 17), Vec3(70, -65, 31)}) {
        const Rotation turn = rotation_from_degrees(degrees);
        world.update(wall, {.rotation = turn});
        const auto at = [&](float x) { return Endpoint{turn * Vec3(x, 0, 0)}; };
        EXPECT_THAT(loss(at(0.21F), at(5)), loses(0, 0, 0));
        EXPECT_THAT(loss(at(0.19F), at(5)), loses(32.04F, 42.04F, 52.04F));
        EXPECT_THAT(loss(at(5), at(0)), loses(32.04F, 42.04F, 52.04F));
    }
}

TEST_F(Transmission, SwappingTheEndsOrBatchingSeldomChangesMuch)
{
    std::mt19937 random(7);
    const auto place = [&] {
        std::uniform_real_distribution<float> along(-4, 4);
        return Vec3{along(random), along(random), along(random)};
    };
    for (int i = 0; i < 20; ++i) {
        world.add({.mesh = box({0, 0, 0}, {0.3F, 2, 3}),
                   .material = i % 2 == 0 ? "board" : "panel",
                   .position = place(),
                   .rotation = rotation_from_degrees(45 * place())});
    }
    world.build();
    const Endpoint listener{place()};
    std::vector<Endpoint> sources(40);
    std::ranges::generate(sources, [&] { return Endpoint{place()}; });
    std::vector<Propagation> heard(sources.size());
    acoustics.propagate(sources, listener, heard);

    int occluded = 0;
    int differing = 0;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const float swapped = acoustics.propagate(listener, sources[i]).loss_db[1];
        differing += std::abs(swapped - heard[i].loss_db[1]) > 1 ? 1 : 0;
        occluded += heard[i].loss_db[1] > 0 ? 1 : 0;
    }
    EXPECT_GT(occluded, 10);
    EXPECT_LE(differing, 2);
}

TEST_F(Transmission, RefusesAPositionThatIsNotFinite)
{
    const Endpoint nowhere{{0, std::nanf(""), 0}};
    EXPECT_THAT([&] { (void)acoustics.propagate(nowhere, {}); }, refuses("source", "finite"));
    EXPECT_THAT([&] { (void)acoustics.reverb(nowhere); }, refuses("listener", "finite"));
}

TEST(TransmissionScale, ScalesWhatARequestByNameAnswers)
{
    World world(config_with("acoustics", Value::map({{"transmission_scale", 0.5}})));
    world.define("board", board);
    world.add({.mesh = box({2, 0, 0}, {2.1F, 4, 4}), .material = "board"});
    add_room(world, {4, 4, 4}, {.loss_db = {200, 200, 200}});
    world.build();
    const Value answer = world.query("Acoustics")(
        Value::map({{"source", Vec3(1, 2, 2)}, {"listener", Vec3(3, 2, 2)}}));
    EXPECT_TRUE(answer.find("loss_db")->vec3().isApprox(Vec3(10, 15, 20), 1e-3F));
    EXPECT_EQ(answer.find("paths")->items()[0].find("kind")->text(), "transmitted");
    EXPECT_GT(answer.find("reverb")->find("wet_db")->number(), 0);
}

} // namespace
} // namespace atrium::testing
