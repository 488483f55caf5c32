#include <numbers>

#include <gmock/gmock.h>

#include <atrium/acoustics.hpp>

#include "scenes.hpp"

namespace atrium::testing {
namespace {

Reverb reverb_at(World& world, const Vec3& position, ObjectId body = {})
{
    world.build();
    return world.query<Acoustics>().reverb({position, body});
}

/// Eyring's formula, which holds for a compact room that scatters.
float eyring_seconds(const Vec3& size, float absorption, std::size_t band)
{
    constexpr Bands air_db_per_metre{0.00131F, 0.00466F, 0.0442F};
    const float surface = 2 * (size.x() * size.y() + size.y() * size.z() + size.z() * size.x());
    const float db_per_metre = -10 * std::log10(1 - absorption) * surface / (4 * size.prod());
    return 60 / (343 * (db_per_metre + air_db_per_metre[band]));
}

TEST(Reverb, ADeadRoomStaysDeadWithItsDoorOpenToAHall)
{
    World world;
    add_den_and_hall(world);
    EXPECT_LT(reverb_at(world, {2, 1.5F, 5}).decay_s[1], 0.5F);
    EXPECT_GT(reverb_at(world, {10, 1.5F, 5}).decay_s[1], 3);
}

TEST(Reverb, EachBandDecaysByItsOwnAbsorption)
{
    const Bands absorption{0.03F, 0.1F, 0.25F};
    for (const Vec3& size : {Vec3(5, 3, 4), Vec3(30, 20, 25)}) {
        World world;
        add_room(world, size, {.absorption = absorption, .scattering = 1});
        const Reverb reverb = reverb_at(world, 0.4F * size);
        for (std::size_t band = 0; band < 3; ++band) {
            const float wanted = eyring_seconds(size, absorption[band], band);
            EXPECT_NEAR(reverb.decay_s[band], wanted, 0.1F * wanted) << size.x() << " m, " << band;
        }
    }
}

TEST(Reverb, LevelAndSizeAreThoseOfADiffuseField)
{
    for (const float absorption : {0.02F, 0.05F, 0.3F}) {
        World world;
        add_room(world, {5, 3, 4}, absorbing(absorption));
        const Reverb reverb = reverb_at(world, {2, 1.5F, 2});
        const float left = (1 - absorption) * (1 - absorption);
        const float wet = 16 * std::numbers::pi_v<float> * left / (94 * absorption);
        EXPECT_NEAR(reverb.wet_db, 10 * std::log10(wet), 1) << absorption;
        EXPECT_NEAR(reverb.reflections_share, absorption, 0.3F * absorption);
        EXPECT_NEAR(reverb.mean_free_path, 4 * 60 / 94.0F, 0.15F);
        EXPECT_NEAR(reverb.reflections_delay_s, 2 * 1.9F / 343, 0.002F);
        EXPECT_GT(reverb.late_delay_s, reverb.reflections_delay_s);
        EXPECT_LT(reverb.pan.norm(), 0.15F);
    }
}

TEST(Reverb, LeavesWithTheRoofAndTheWalls)
{
    World world;
    const auto slabs = add_room(world, {5, 3, 4}, absorbing(0.05F));
    const Vec3 ear(2, 1.5F, 2);
    const Reverb indoors = reverb_at(world, ear);
    world.remove(slabs[3]);
    const Reverb yard = reverb_at(world, ear);
    EXPECT_LT(yard.decay_s[1], 0.4F * indoors.decay_s[1]);
    EXPECT_LT(yard.wet_db, indoors.wet_db - 6);
    EXPECT_LT(yard.pan.y(), -0.05F) << "nothing comes from the sky";

    for (const int side : {0, 1, 4, 5}) {
        world.remove(slabs[side]);
    }
    const Reverb field = reverb_at(world, ear);
    EXPECT_EQ(field.wet_db, -silence_db);
    EXPECT_EQ(field.decay_s, Bands{});
}

TEST(Reverb, ComesFromTheMouthOfAHall)
{
    World world;
    world.remove(add_room(world, {10, 5, 8}, absorbing(0.05F))[1]);
    EXPECT_LT(reverb_at(world, {16, 2, 4}).pan.x(), -0.8F);
}

TEST(Reverb, StaysFiniteForMirrorsAndForDeadWalls)
{
    World mirrors;
    add_room(mirrors, {5, 3, 4}, {.absorption = {0, 0, 1}, .scattering = 0});
    const Reverb endless = reverb_at(mirrors, {2, 1, 2});
    const float air_alone = eyring_seconds({5, 3, 4}, 0, 1);
    EXPECT_NEAR(endless.decay_s[1], air_alone, 0.05F * air_alone);
    EXPECT_THAT(endless.decay_s[2], ::testing::AllOf(::testing::Ge(0), ::testing::Lt(0.1F)));

    World dead;
    add_room(dead, {5, 3, 4}, absorbing(1));
    EXPECT_EQ(reverb_at(dead, {2, 1, 2}).wet_db, -silence_db);
}

TEST(Reverb, IsTheRoomsFromInsideABodyOrAWallOrFarFromTheOrigin)
{
    World world;
    const auto slabs = add_room(world, {5, 3, 4}, absorbing(0.1F));
    const Vec3 ear(2, 1.5F, 2);
    const Reverb plain = reverb_at(world, ear);
    const auto expect_alike = [&](const Reverb& other) {
        EXPECT_NEAR(other.decay_s[1], plain.decay_s[1], 0.08F * plain.decay_s[1]);
        EXPECT_NEAR(other.wet_db, plain.wet_db, 3);
    };
    expect_alike(reverb_at(world, {-0.05F, 1.5F, 2}));

    const ObjectId body = world.add({.mesh = box({1.7F, 0, 1.7F}, {2.3F, 1.8F, 2.3F})});
    EXPECT_EQ(reverb_at(world, ear, body).decay_s, plain.decay_s);

    const Vec3 far(30000, 0, -20000);
    for (const ObjectId slab : slabs) {
        world.update(slab, {.position = far});
    }
    expect_alike(reverb_at(world, ear + far));
}

TEST(Reverb, DoesNotDependOnEarlierQuestions)
{
    World world;
    add_room(world, {9, 3, 4}, absorbing(0.2F));
    world.build();
    auto acoustics = world.query<Acoustics>();
    const Reverb first = acoustics.reverb({{1, 1, 1}});
    EXPECT_NE(acoustics.reverb({{5, 2, 3}}).wet_db, first.wet_db);
    const Reverb again = acoustics.reverb({{1, 1, 1}});
    EXPECT_EQ(again.decay_s, first.decay_s);
    EXPECT_EQ(again.wet_db, first.wet_db);
}

} // namespace
} // namespace atrium::testing
