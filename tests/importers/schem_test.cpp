#include "grid_files.hpp"

namespace atrium::testing {
namespace {

class Schem : public GridFile {
public:
    /// Along x.
    Mesh row(const std::vector<std::string>& blocks, std::string_view options = "")
    {
        return load("a.schem", deflated(schematic(2, Voxel(std::ssize(blocks), 1, 1), blocks)),
                    options);
    }
};

TEST_F(Schem, EachVersionHasTheSameBlocks)
{
    std::vector<std::string> blocks(24, "minecraft:air");
    blocks[1] = "minecraft:oak_planks";
    blocks[2 * 3] = "minecraft:glass";
    blocks[2 * 4 * 2 + 1] = "a_mod:steel_casing[lit=true]";
    const std::string others =
        nbt_tag(9, "Entities",
                '\x0A' + big_endian(1, 4) + nbt_tag(8, "Id", big_endian(3, 2) + "pig") + '\0') +
        nbt_tag(11, "Offset", big_endian(3, 4) + std::string(12, '\1')) +
        nbt_tag(4, "Date", "12345678") + nbt_tag(9, "Empty", '\0' + big_endian(0, 4));
    for (const int version : {1, 2, 3}) {
        const std::string bytes = schematic(version, {2, 3, 4}, blocks, others);
        for (const std::string& file : {bytes, deflated(bytes)}) {
            EXPECT_NEAR(volume_of(load("a.SCHEM", file, "voxel_size: 2")), 3 * 8, 1e-4);
            EXPECT_EQ(material_at({3, 1, 1}), "wood");
            EXPECT_EQ(material_at({1, 1, 7}), "glass");
            EXPECT_EQ(material_at({3, 5, 1}), "metal");
        }
    }
}

TEST_F(Schem, AWallKeepsItsLayers)
{
    row({"stone", "polished_diorite", "red_wool", "oak_log[axis=y]", "oak_leaves", "iron_ore",
         "odd"});
    EXPECT_THAT(through({-1, 0.4F, 0.3F}, {9, 0.4F, 0.3F}),
                ::testing::ElementsAre("stone", "carpet", "wood", "grass", "stone", "concrete"));
}

TEST_F(Schem, SlightThingsAreNotSolid)
{
    EXPECT_EQ(row({"cave_air", "wall_torch[facing=east]", "poppy", "tall_grass", "water[level=0]",
                   "oak_sapling", "oak_wall_sign", "ladder", "lantern", "rail", "cornflower"},
                  R"(surfaces: {"*": wood})")
                  .triangle_count(),
              0);
    EXPECT_NEAR(volume_of(row({"grass_block", "sea_lantern", "jack_o_lantern", "red_mushroom_block",
                               "bamboo_planks", "brain_coral_block", "light_blue_wool"})),
                7, 1e-4);
}

TEST_F(Schem, PatternsTakeAnyFormOfAName)
{
    row({"minecraft:water[level=0]", "minecraft:oak_sapling", "minecraft:oak_planks", "stone",
         "minecraft:furnace[lit=true]", "minecraft:dirt"},
        R"(surfaces: {water: water, "oak*": tile, "minecraft:stone": glass, "*lit=true*": metal, Dirt: none})");
    EXPECT_THAT(through({-1, 0.4F, 0.3F}, {9, 0.4F, 0.3F}),
                ::testing::ElementsAre("water", "tile", "glass", "metal"));
    EXPECT_EQ(material_at({1.5F, 0.5F, 0.5F}), "");
    EXPECT_EQ(warnings, "");
}

TEST_F(Schem, ThinBlocksLieWhereTheGamePutsThem)
{
    const std::vector<std::tuple<std::string, Vec3, Vec3>> sixteenths{
        {"oak_slab[type=bottom]", {0, 0, 0}, {16, 8, 16}},
        {"oak_slab[type=top]", {0, 8, 0}, {16, 16, 16}},
        {"oak_slab[type=double]", {0, 0, 0}, {16, 16, 16}},
        {"oak_door[facing=east,hinge=left,open=false]", {0, 0, 0}, {3, 16, 16}},
        {"oak_door[facing=east,hinge=left,open=true]", {0, 0, 0}, {16, 16, 3}},
        {"oak_door[open=true,hinge=right,facing=north]", {13, 0, 0}, {16, 16, 16}},
        {"oak_trapdoor[facing=north,half=top,open=false]", {0, 13, 0}, {16, 16, 16}},
        {"oak_trapdoor[facing=north,half=top,open=true]", {0, 0, 13}, {16, 16, 16}},
        {"glass_pane[east=false,north=true,south=true,west=false]", {7, 0, 0}, {9, 16, 16}},
        {"brick_wall[east=low,north=none,south=none,west=none]", {4, 0, 4}, {16, 16, 12}},
        {"oak_fence[east=true]", {6, 0, 6}, {10, 16, 10}},
        {"red_carpet", {0, 0, 0}, {16, 1, 16}},
        {"snow[layers=3]", {0, 0, 0}, {16, 6, 16}}};
    for (const auto& [block, min, max] : sixteenths) {
        EXPECT_TRUE(same_box(row({block}).bounds(), min / 16, max / 16)) << block;
    }
}

TEST_F(Schem, StairsRiseTheWayTheyFace)
{
    // North-west, north-east, south-west and south-east.
    const auto quarters = [&](const std::string& state, float y) {
        row({"oak_stairs[" + state + "]"});
        std::string filled;
        for (const float z : {0.25F, 0.75F}) {
            for (const float x : {0.25F, 0.75F}) {
                filled += material_at({x, y, z}).empty() ? '.' : '#';
            }
        }
        return filled;
    };
    EXPECT_EQ(quarters("facing=north,half=bottom,shape=straight", 0.25F), "####");
    EXPECT_EQ(quarters("facing=north,half=bottom,shape=straight", 0.75F), "##..");
    EXPECT_EQ(quarters("facing=west,half=top,shape=straight", 0.25F), "#.#.");
    EXPECT_EQ(quarters("facing=east,half=bottom,shape=outer_right", 0.75F), "...#");
    EXPECT_EQ(quarters("facing=south,half=bottom,shape=inner_left", 0.75F), ".###");
}

TEST_F(Schem, RefusesWhatItCannotRead)
{
    const auto reading = [&](const std::string& bytes) {
        return loading("a.schem", deflated(bytes));
    };
    EXPECT_THAT(reading(schematic(4, {1, 1, 1}, {"stone"})), refuses("a.schem", "version 4"));
    EXPECT_THAT(reading(schematic(2, {2, 1, 1}, {"stone"})), refuses("cut off"));
    EXPECT_THAT(reading(schematic(2, {1, 1, 1}, {"stone", "stone"})), refuses("more blocks"));
    EXPECT_THAT(reading(schematic(3, {60000, 60000, 60000}, {"stone"})),
                refuses("voxels", "limit"));
    EXPECT_THAT(reading(nbt_compound("Schematic", nbt_tag(8, "Materials", big_endian(0, 2)))),
                refuses("MCEdit"));
    EXPECT_THAT(reading(std::string(100'000, '\0').replace(0, 1, "x")), refuses("neither"));
    std::string nested;
    for (int i = 0; i < 100'000; ++i) {
        nested += nbt_tag(10, "", "");
    }
    EXPECT_THAT(reading(nested), refuses("nested", "limit"));
    EXPECT_THAT(loading("a.schem", "x", "voxel_size: 0"), refuses("voxel_size"));
}

TEST_F(Schem, HandlesDamageAnywhere)
{
    const std::string bytes =
        schematic(3, {2, 1, 2}, {"stone", "air", "oak_slab[type=top]", "glass"});
    expect_damage_is_handled("a.schem", bytes);
    expect_damage_is_handled("a.schem", deflated(bytes));
}

} // namespace
} // namespace atrium::testing
