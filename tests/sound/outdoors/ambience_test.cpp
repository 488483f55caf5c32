#include <numeric>

#include "support/pixel_sum.hpp"

#include "land.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using peers::HeardSum;
using peers::level_db_of;

constexpr std::array models{FieldModel::sector, FieldModel::grid, FieldModel::polar,
                            FieldModel::gradient};

class Fields : public ::testing::Test {
public:
    std::vector<Emitter> heard_at(float x, float z, float y = 1.5F)
    {
        world.build();
        const auto found = ambience.emitters({{x, y, z}});
        return {found.begin(), found.end()};
    }

    static float share_of(std::span<const Emitter> emitters)
    {
        return std::transform_reduce(emitters.begin(), emitters.end(), 0.0F, std::plus(),
                                     [](const Emitter& emitter) { return emitter.share; });
    }

    World world;
    SoundFields& fields = world.service<SoundFields>();
    Ambience ambience = world.query<Ambience>();
    const MapArea whole{MapPoint(0, 0), MapPoint(256, 256)};
};

TEST_F(Fields, EveryModelIsAsLoudAsEveryPixelAndSectorsPointTheSameWay)
{
    for (const auto landscape :
         {peers::Landscape::river, peers::Landscape::coast, peers::Landscape::woods}) {
        const Raster map = paint_landscape(landscape, 256);
        fields.add("land", {whole}, map);
        for (int place = 0; place < 12; ++place) {
            const Vec3 ear(static_cast<float>(place * 89 % 300) - 20.3F, 1.5F,
                           static_cast<float>(place * 53 % 280) - 10.7F);
            const HeardSum truth = peers::sum_of_pixels(map, ear);
            for (const FieldModel model : models) {
                fields.configure("land", {whole, model});
                const std::vector<Emitter> emitters = heard_at(ear.x(), ear.z());
                const HeardSum sum =
                    peers::sum_of_emitters(emitters, ambience.painted("land", whole), ear);
                EXPECT_LE(emitters.size(), model == FieldModel::gradient ? 1 : 8);
                EXPECT_NEAR(share_of(emitters), 1, 1e-3);
                EXPECT_NEAR(level_db_of(emitters), truth.level_db(), 0.2);
                EXPECT_NEAR(sum.level_db(), truth.level_db(), 0.2);
                EXPECT_LT(model == FieldModel::sector ? sum.degrees_from(truth) : 0, 10) << place;
            }
        }
        fields.remove("land");
    }
}

TEST_F(Fields, EmittersGlideAsTheListenerWalksPastAndIntoAPond)
{
    for (const FieldModel model : {FieldModel::sector, FieldModel::grid, FieldModel::polar}) {
        add_field(world, "pond", {.model = model})
            .paint("pond", {.from = {128, 128}, .radius = 12}, 1);
        std::array<Vec3, 8> last{};
        for (int step = 0; step < 400; ++step) {
            const Vec3 ear(88 + 0.2F * static_cast<float>(step), 1.5F, 120);
            const std::vector<Emitter> emitters = heard_at(ear.x(), ear.z());
            std::array<Vec3, 8> pulls;
            pulls.fill(Vec3::Zero());
            for (const Emitter& emitter : emitters) {
                pulls.at(emitter.bin) =
                    (emitter.anchor - ear).normalized() *
                    std::pow(10, (emitter.level_db - level_db_of(emitters)) / 10);
            }
            for (std::size_t bin = 0; bin < 8 && step > 0; ++bin) {
                ASSERT_LT((pulls[bin] - last[bin]).norm(), 0.1F) << step;
            }
            last = pulls;
        }
        fields.remove("pond");
    }
}

TEST_F(Fields, TheSpreadWidensUntilTheListenerIsSurrounded)
{
    add_field(world, "wood", {.voices = 1}).paint("wood", {.from = {128, 128}, .radius = 30}, 1);
    EXPECT_NEAR(heard_at(128, 728).at(0).spread, 5, 2);
    EXPECT_NEAR(heard_at(128, 188).at(0).spread, 55, 10);
    EXPECT_NEAR(heard_at(128, 158).at(0).spread, 160, 30);
    EXPECT_GT(heard_at(128, 128).at(0).spread, 240);
}

TEST_F(Fields, RingsKeepANearPondApartFromAFarOneBehindIt)
{
    for (const FieldModel model : {FieldModel::sector, FieldModel::polar}) {
        add_field(world, "ponds", {.model = model, .rings = 2});
        fields.paint("ponds", {.from = {20, 128}, .radius = 2}, 1);
        fields.paint("ponds", {.from = {200, 128}, .radius = 20}, 1);
        std::vector<Emitter> emitters = heard_at(10, 128);
        std::erase_if(emitters, [](const Emitter& emitter) { return emitter.level_db < -45; });
        ASSERT_EQ(emitters.size(), 2);
        EXPECT_NEAR(emitters[0].position.x(), 20, 1);
        EXPECT_NEAR(emitters[1].position.x(), 200, 5);
        fields.remove("ponds");
    }
}

TEST_F(Fields, TheGradientPointsToTheNearerOfTwoPondsThatAreAsLoud)
{
    add_field(world, "ponds", {.model = FieldModel::gradient});
    fields.paint("ponds", {.from = {30, 20}, .radius = 2}, 1);
    fields.paint("ponds", {.from = {20, 220}, .radius = 40}, 1);
    const Vec3 way = heard_at(20, 20).at(0).position - Vec3(20, 0, 20);
    EXPECT_GT(way.x(), 10 * std::abs(way.z()));
}

TEST_F(Fields, FadeAwayTowardTheEndOfTheirRange)
{
    add_field(world, "pond", {.range = 50}).paint("pond", {.from = {100, 100}, .radius = 4}, 1);
    EXPECT_NEAR(share_of(heard_at(100, 145)), 1, 1e-3);
    EXPECT_NEAR(share_of(heard_at(100, 150)), 0.5, 0.05);
    EXPECT_THAT(heard_at(100, 155), ::testing::IsEmpty());
    const double open_db = level_db_of(heard_at(100, 135));
    EXPECT_NEAR(open_db, 10 * std::log10(52.0 / 25 / 35 / 35), 0.2);
    EXPECT_NEAR(level_db_of(heard_at(100, 145)), open_db - 2.2 - 3, 0.5);
    EXPECT_LT(level_db_of(heard_at(100, 153)), open_db - 25);
}

TEST_F(Fields, SoundTheSameAtAnyResolution)
{
    const MapArea area(MapPoint(-300, 40), MapPoint(100, 90));
    fields.add("coarse", {area}, {2, 1, {0.25F, 1}});
    fields.add("fine", {area}, raster_of(400, 150, [](float column, float /*row*/) {
                   return column < 200 ? 0.25F : 1.0F;
               }));
    world.build();
    for (const Vec3& ear : {Vec3(-103, 1.5F, 60), Vec3(0, 0, 95), Vec3(0, 300, 60)}) {
        const double coarse_db = level_db_of(ambience.emitters({ear}, "COARSE"));
        EXPECT_NEAR(coarse_db, level_db_of(ambience.emitters({ear}, "fine")), 0.1);
    }
}

TEST_F(Fields, RepaintingGivesWhatAFreshMapWouldAndLeavesOldSnapshotsAlone)
{
    std::minstd_rand random(1);
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    const MapArea area(MapPoint(0, 0), MapPoint(100, 70));
    Raster map = raster_of(100, 70, [](float /*column*/, float /*row*/) { return 0.5F; });
    fields.add("edited", {area}, map);
    world.build();
    auto first = world.snapshot().query<Ambience>();
    for (int edit = 0; edit < 30; ++edit) {
        const Eigen::Vector2i corner(below(120) - 20, below(90) - 20);
        const Eigen::Vector2i size(1 + below(60), 1 + below(60));
        const MapArea covered(corner.cast<float>(), (corner + size).cast<float>());
        const float strength = static_cast<float>(below(3)) / 2;
        const float radius = static_cast<float>(size.x()) / 2 + 0.3F;
        if (edit % 3 == 0) {
            fields.fill("edited", covered, strength);
        } else if (edit % 3 == 1) {
            fields.paste("edited", corner.x(), corner.y(),
                         {size.x(), size.y(), std::vector(size.prod(), strength)});
        } else {
            fields.paint("edited", {.from = covered.min(), .radius = radius}, strength);
        }
        map = raster_of(100, 70, [&](float column, float row) {
            const MapPoint centre(column + 0.5F, row + 0.5F);
            const bool within = edit % 3 == 2 ? (centre - covered.min()).norm() <= radius
                                              : covered.contains(centre);
            return within ? strength : map.at(static_cast<int>(column), static_cast<int>(row));
        });
        fields.add("fresh", {area}, map);
        world.build();
        const Endpoint ear{{31, 1.5F, 44}};
        const double fresh_db = level_db_of(ambience.emitters(ear, "fresh"));
        EXPECT_EQ(level_db_of(ambience.emitters(ear, "edited")), fresh_db);
        EXPECT_NEAR(ambience.painted("edited", area),
                    std::reduce(map.values.begin(), map.values.end()), 0.1);
        fields.remove("fresh");
    }
    EXPECT_NEAR(first.painted("edited", {MapPoint(-5, 0.25F), MapPoint(10, 10.75F)}), 52.5, 0.01);
}

TEST_F(Fields, LieOnTheTerrainAndAreMuffledByARidge)
{
    const ObjectId land = add_ridge(world, 20);
    add_field(world, "pond").paint("pond", {.from = {98, 128}, .radius = 4}, 1);
    const Emitter behind = heard_at(158, 128).at(0);
    EXPECT_NEAR(behind.length, std::hypot(30, 18.5) + std::hypot(30, 20), 0.3);
    EXPECT_NEAR(behind.loss_db[1], 32.5, 1);
    EXPECT_GT(behind.loss_db[2], behind.loss_db[0] + 12);
    EXPECT_NEAR((behind.anchor - Vec3(158, 1.5F, 128)).normalized().y(), 0.525, 0.03);

    world.update(land, {.position = Vec3(0, 100, 0)});
    const Emitter beside = heard_at(68, 128, 101.5F).at(0);
    EXPECT_EQ(beside.position.y(), 100);
    EXPECT_EQ(beside.loss_db, Bands{});
    EXPECT_NEAR(beside.level_db, behind.level_db + 6, 0.2);
}

TEST_F(Fields, AWoodThatIsPaintedOverAHutIsAnchoredOutsideIt)
{
    world.add({.mesh = box({113, 3, 113}, {143, 3.2F, 143})});
    add_hut(world, {126, 0, 126});
    add_field(world, "wood").fill("wood", whole, 1);
    const std::vector<Emitter> emitters = heard_at(128, 128);
    ASSERT_EQ(emitters.size(), 8);
    for (const Emitter& emitter : emitters) {
        EXPECT_GT((emitter.anchor - Vec3(128, 0, 128)).cwiseAbs().maxCoeff(), 15);
        EXPECT_EQ(emitter.in_sight, 0);
    }
}

TEST_F(Fields, NoneOfAWoodIsInSightFromAnywhereInASealedHall)
{
    const Box hall(Vec3(100, 0, 110), Vec3(148, 4, 146));
    for (int axis = 0; axis < 3; ++axis) {
        for (const float side : {hall.min()[axis] - 0.2F, hall.max()[axis]}) {
            Box wall(hall.min().array() - 0.2F, hall.max().array() + 0.2F);
            wall.min()[axis] = side;
            wall.max()[axis] = side + 0.2F;
            world.add({.mesh = box(wall.min(), wall.max())});
        }
    }
    add_field(world, "wood").fill("wood", whole, 1);
    for (const float x : {100.5F, 102.0F, 105.0F, 110.0F, 124.0F, 147.0F}) {
        for (const Emitter& emitter : heard_at(x, 128)) {
            EXPECT_FALSE(hall.contains(emitter.anchor)) << x;
            EXPECT_EQ(emitter.in_sight, 0) << x;
        }
    }
}

TEST_F(Fields, NoneOfAWoodIsInSightFromAHutThatIsDugIntoASlope)
{
    const auto slope = [](float column, float row) { return 5 * (column - 16) + 6 * (row - 16); };
    world.service<Terrains>().add({}, raster_of(33, 33, slope), {8, 8});
    add_hut(world, {126, 0, 126});
    add_field(world, "wood").fill("wood", whole, 1);
    for (const float place : {126.5F, 127.5F, 128.5F, 129.0F}) {
        const std::vector<Emitter> emitters = heard_at(place, place, 1.6F);
        ASSERT_EQ(emitters.size(), 8);
        for (const Emitter& emitter : emitters) {
            EXPECT_EQ(emitter.in_sight, 0) << place;
        }
    }
    for (const Emitter& emitter : heard_at(60, 190, 6)) {
        EXPECT_EQ(emitter.in_sight, 1);
    }
}

TEST_F(Fields, AFireInAHutStaysThereAsTheListenerWalksAway)
{
    add_hut(world, {126, 0, 126});
    add_field(world, "fire").fill("fire", {MapPoint(126, 126), MapPoint(130, 130)}, 1);
    for (const float x : {131.0F, 134.0F, 137.0F, 145.0F, 170.0F}) {
        const std::vector<Emitter> emitters = heard_at(x, 128);
        ASSERT_FALSE(emitters.empty());
        for (const Emitter& emitter : emitters) {
            EXPECT_LT(std::abs(emitter.anchor.x() - 128), 2.2F) << x;
            EXPECT_EQ(emitter.in_sight, 0) << x;
        }
    }
}

TEST_F(Fields, AFireInAHutBehindARidgeIsMuffledAsASourceThereIs)
{
    const ObjectId door = add_hut(world, {108, 0, 126});
    add_field(world, "fire", {.height = 1})
        .fill("fire", {MapPoint(109, 127), MapPoint(111, 129)}, 1);
    auto acoustics = world.query<Acoustics>();
    const Vec3 ear(146, 1.5F, 128);
    const auto compare_behind_ridges = [&] {
        for (const float height : {0.5F, 2.0F, 2.5F, 3.0F, 4.0F, 8.0F, 20.0F}) {
            const ObjectId ridge = add_ridge(world, height);
            const std::vector<Emitter> emitters = heard_at(ear.x(), ear.z());
            world.settle();
            ASSERT_FALSE(emitters.empty());
            const float of_a_source = acoustics.propagate({{110, 1, 128}}, {ear}).loss_db[1];
            for (const Emitter& emitter : emitters) {
                const Propagation of_anchor = acoustics.propagate({emitter.anchor}, {ear});
                EXPECT_NEAR(emitter.heard(ear, of_anchor).loss_db[1], of_a_source, 2) << height;
            }
            world.remove(ridge);
        }
    };
    compare_behind_ridges();
    world.remove(door);
    compare_behind_ridges();
}

TEST_F(Fields, TreetopsMakeNoHutOfTheGroundUnderThem)
{
    const auto slope = [](float /*column*/, float row) { return 4 * (row - 16); };
    const ObjectId land = world.service<Terrains>().add({}, raster_of(33, 33, slope), {8, 8});
    add_field(world, "river").fill("river", {MapPoint(170, 0), MapPoint(180, 256)}, 1);
    const ObjectId treetops =
        world.add({.mesh = box({100, 20, 100}, {160, 20.2F, 160}), .role = Role::prop});
    ASSERT_FALSE(heard_at(128, 128).empty());
    for (const Emitter& emitter : heard_at(128, 128)) {
        EXPECT_EQ(emitter.in_sight, 1);
    }

    world.remove(land);
    world.remove(treetops);
    add_ridge(world, 10);
    const float bare = heard_at(90, 128).at(0).loss_db[1];
    EXPECT_GT(bare, 10);
    world.add({.mesh = box({160, 6, 0}, {190, 6.2F, 256}), .role = Role::prop});
    EXPECT_EQ(heard_at(90, 128).at(0).loss_db[1], bare);
}

TEST_F(Fields, ThatComeAndGoUnderNewNamesLeaveNothingBehind)
{
    const auto add = [&](const std::string& name) {
        fields.add(name, {.area = whole}, {1, 1, {1}});
    };
    add("River");
    add("fire 0");
    for (int i = 1; i <= 100; ++i) {
        fields.remove("fire " + std::to_string(i - 1));
        add("fire " + std::to_string(i));
    }
    fields.fill("RIVER", whole, 0.5F);
    world.build();
    EXPECT_EQ(frame_of(world.snapshot()).resource_names("SoundField/1").size(), 2);
    const auto listed = ambience.fields();
    ASSERT_EQ(listed.size(), 2);
    EXPECT_EQ(listed[0].name, "River");
    EXPECT_EQ(listed[1].name, "fire 100");
    EXPECT_THAT([&] { fields.remove("fire 99"); }, refuses("fire 99"));
}

TEST_F(Fields, BadInputIsRefusedAndChangesNothing)
{
    add_field(world, "river").fill("river", whole, 1);
    const Raster dot{1, 1, {1}};
    EXPECT_THAT([&] { fields.add("RIVER", {whole}, dot); }, refuses("already", "RIVER"));
    EXPECT_THAT([&] { fields.add("a", {}, dot); }, refuses("area"));
    EXPECT_THAT([&] { fields.add("a", {whole}, {2, 2, {1}}); }, refuses("2 by 2", "1 values"));
    EXPECT_THAT([&] { fields.add("a", {whole}, {9000, 1, {}}); }, refuses("8192"));
    EXPECT_THAT([&] { fields.configure("river", {.area = whole, .voices = 0}); },
                refuses("voices"));
    EXPECT_THAT([&] { fields.configure("river", {.area = whole, .rings = 9}); }, refuses("rings"));
    EXPECT_THAT([&] { fields.fill("rivr", whole, 0); }, refuses("did you mean \"river\""));
    EXPECT_THAT([&] { fields.paste("river", 0, 0, {2, 1, {0, 2}}); }, refuses("from 0 to 1"));
    EXPECT_THAT([&] { fields.paint("river", {.radius = -1}, 0); }, refuses("radius"));
    EXPECT_THAT([&] { heard_at(infinity, 0); }, refuses("finite"));
    EXPECT_EQ(ambience.fields().size(), 1);
    EXPECT_EQ(ambience.painted("river", whole), 256 * 256);
}

} // namespace
} // namespace atrium::testing
