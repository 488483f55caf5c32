#include "support/pixel_sum.hpp"

#include "land.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

struct Valley {
    explicit Valley(float ridge = 12) : land(add_ridge(world, ridge))
    {
        add_field(world, "river", {.voices = 4}).paint("river", {{60, 0}, {80, 256}, 2}, 1);
        world.build();
    }

    void load(const std::filesystem::path& file)
    {
        fields.load_bake(file);
        world.build();
    }
    bool is_baked()
    {
        world.build();
        return ambience.emitters({{215, 1.5F, 130}}).front().baked;
    }

    World world;
    ObjectId land;
    SoundFields& fields = world.service<SoundFields>();
    Ambience ambience = world.query<Ambience>();
};

class Bakes : public ::testing::Test {
public:
    ScratchFolder folder;
    const std::string bytes = Valley().fields.bake(16);
    const std::filesystem::path file = folder.write("valley.bake", bytes);
};

TEST_F(Bakes, ServeWhereTheyAreTrueAndNowhereElse)
{
    Valley live;
    Valley baked;
    baked.load(file);
    int served = 0;
    for (int place = 0; place < 200; ++place) {
        Vec3 ear(static_cast<float>(place * 89 % 256) + 0.3F, 0,
                 static_cast<float>(place * 53 % 256));
        ear.y() = 1.6F + 12 * std::max(0.0F, 1 - std::abs(ear.x() - 128) / 8);
        const auto emitters = baked.ambience.emitters({ear});
        served += emitters.front().baked ? 1 : 0;
        EXPECT_NEAR(peers::level_db_of(emitters), peers::level_db_of(live.ambience.emitters({ear})),
                    1);
    }
    EXPECT_GT(served, 100);
    EXPECT_FALSE(baked.ambience.emitters({{215, 20, 130}}).front().baked);
    EXPECT_FALSE(baked.ambience.emitters({{315, 1.5F, 130}}).front().baked);
    EXPECT_EQ(baked.fields.bake(16), bytes);
}

TEST_F(Bakes, AreSetAsideByAnEditOfTheirFieldOrTheTerrain)
{
    Valley valley;
    valley.load(file);
    add_hut(valley.world, {10, 0, 10});
    EXPECT_TRUE(valley.is_baked());
    valley.world.update(valley.land, {.position = Vec3(0, 0.1F, 0)});
    EXPECT_FALSE(valley.is_baked());
    valley.world.update(valley.land, {.position = Vec3::Zero()});
    EXPECT_TRUE(valley.is_baked());
    valley.fields.paint("river", {.from = {200, 200}}, 1);
    EXPECT_FALSE(valley.is_baked());
    EXPECT_THAT([&] { valley.load(file); },
                refuses("valley.bake", "stale", "\"river\" has changed"));
    valley.fields.paint("river", {.from = {200, 200}}, 0);
    valley.load(file);
    EXPECT_TRUE(valley.is_baked());
}

TEST_F(Bakes, KeepNoRemovedTerrainAlive)
{
    Valley valley;
    valley.load(file);
    EXPECT_TRUE(valley.is_baked());
    const std::weak_ptr<const MeshPart> part = valley.world.find(valley.land)->mesh.parts().front();
    valley.world.remove(valley.land);
    for (int frame = 0; frame < 8; ++frame) {
        EXPECT_FALSE(valley.is_baked());
    }
    EXPECT_TRUE(part.expired());
}

TEST_F(Bakes, ThatAreStaleOrDamagedAreRefusedByName)
{
    EXPECT_THAT([&] { Valley(13).load(file); }, refuses("valley.bake", "stale", "terrain"));
    Valley valley;
    const auto loading = [&](const std::string& content) {
        return [&, content] { valley.load(folder.write("bad.bake", content)); };
    };
    for (const std::size_t place : {std::size_t{14}, bytes.size() / 2, bytes.size() - 1}) {
        std::string flipped = bytes;
        flipped[place] ^= 1;
        EXPECT_THAT(loading(flipped), refuses("bad.bake", "damaged"));
        EXPECT_THAT(loading(bytes.substr(0, place)), refuses("bad.bake", "damaged"));
    }
    EXPECT_THAT(loading(""), refuses("bad.bake", "not a bake"));
    EXPECT_THAT(loading(std::string(bytes).replace(8, 1, "\7")), refuses("version 7"));
    EXPECT_THAT([&] { std::ignore = valley.fields.bake(0.05F); },
                refuses("river", "wider spacing"));
    add_field(valley.world, "wood");
    EXPECT_THAT(loading(bytes), refuses("stale", "\"wood\" is new"));
    EXPECT_FALSE(valley.is_baked());
}

} // namespace
} // namespace atrium::testing
