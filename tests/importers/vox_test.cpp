#include "grid_files.hpp"

namespace atrium::testing {
namespace {

using Attributes = std::map<std::string, std::string>;

std::string vox_chunk(const std::string& id, const std::string& content,
                      const std::string& children = "")
{
    return id +
           little_endian({static_cast<std::uint32_t>(content.size()),
                          static_cast<std::uint32_t>(children.size())}) +
           content + children;
}

std::string counted(std::size_t count, const std::string& items)
{
    return little_endian({static_cast<std::uint32_t>(count)}) + items;
}

std::string dictionary(const Attributes& attributes)
{
    std::string entries;
    for (const auto& [key, value] : attributes) {
        entries += counted(key.size(), key) + counted(value.size(), value);
    }
    return counted(attributes.size(), entries);
}

/// A voxel is x, y, z and a colour.
std::string vox_model(const std::vector<std::uint32_t>& size,
                      const std::vector<std::array<char, 4>>& voxels)
{
    std::string bytes;
    for (const auto& voxel : voxels) {
        bytes.append(voxel.begin(), voxel.end());
    }
    return vox_chunk("SIZE", little_endian(size)) +
           vox_chunk("XYZI", counted(voxels.size(), bytes));
}

std::string transform_node(std::uint32_t id, std::uint32_t child, const Attributes& frame = {},
                           const Attributes& attributes = {}, std::uint32_t layer = 0)
{
    return vox_chunk("nTRN", little_endian({id}) + dictionary(attributes) +
                                 little_endian({child, 0xFFFFFFFF, layer, 1}) + dictionary(frame));
}

std::string group_node(std::uint32_t id, const std::vector<std::uint32_t>& children)
{
    return vox_chunk("nGRP",
                     little_endian({id, 0}) + counted(children.size(), little_endian(children)));
}

std::string shape_node(std::uint32_t id, std::uint32_t model)
{
    return vox_chunk("nSHP", little_endian({id, 0, 1, model, 0}));
}

std::string vox_file(const std::string& chunks)
{
    return "VOX " + little_endian({200}) + vox_chunk("MAIN", "", chunks);
}

class Vox : public GridFile {
public:
    const std::string dot = vox_model({1, 1, 1}, {{0, 0, 0, 1}});
    const std::string corner = vox_model({4, 6, 8}, {{1, 0, 3, 2}});
};

TEST_F(Vox, TurnsZUpToYUpAndStartsAtTheOrigin)
{
    const std::string moved = transform_node(0, 1, {{"_t", "-40 7 4"}}) + shape_node(1, 0);
    for (const std::string& rest : {std::string(), moved, dot + vox_chunk("rCAM", "any")}) {
        EXPECT_TRUE(same_box(load("a.vox", vox_file(corner + rest), "voxel_size: 0.5").bounds(),
                             {0.5F, 1.5F, 2.5F}, {1, 2, 3}));
    }
}

TEST_F(Vox, ReadsARotationByRows)
{
    // (x, y, z) becomes (y, -z, -x), so the cell is (0, 4, 2) in a box of 6 x 8 x 4.
    const std::string graph = transform_node(0, 1, {{"_r", "105"}}) + shape_node(1, 0);
    EXPECT_TRUE(same_box(load("a.vox", vox_file(corner + graph)).bounds(), {0, 2, 3}, {1, 3, 4}));
}

TEST_F(Vox, AGroupTurnsAndMovesWhatItHolds)
{
    // 17 turns x to y. The bar reaches from 9 to 12 along x in its group, and then lies along y at
    // x = 4, from 9 to 12. The dot is at the origin.
    const std::string bar = vox_model({3, 1, 1}, {{0, 0, 0, 2}, {1, 0, 0, 1}, {2, 0, 0, 1}});
    const Mesh mesh = load(
        "a.vox",
        vox_file(dot + bar + transform_node(0, 1) + group_node(1, {2, 4}) + transform_node(2, 3) +
                 shape_node(3, 0) + transform_node(4, 5, {{"_r", "17"}, {"_t", "5 0 2"}}) +
                 group_node(5, {6}) + transform_node(6, 7, {{"_t", "10 0 0"}}) + shape_node(7, 1)),
        "surfaces: {2: wood}");
    EXPECT_NEAR(volume_of(mesh), 4, 1e-4);
    EXPECT_EQ(material_at({0.5F, 0.5F, 11.5F}), "concrete");
    EXPECT_EQ(material_at({4.5F, 2.5F, 2.5F}), "wood");
    EXPECT_EQ(material_at({4.5F, 2.5F, 0.5F}), "concrete");
}

TEST_F(Vox, LeavesOutHiddenNodesAndLayers)
{
    const auto layer = [](std::uint32_t id, const std::string& hidden) {
        return vox_chunk("LAYR", little_endian({id}) + dictionary({{"_hidden", hidden}}) +
                                     little_endian({0xFFFFFFFF}));
    };
    const Mesh mesh = load(
        "a.vox", vox_file(dot + transform_node(0, 1) + group_node(1, {2, 3, 4, 5}) +
                          transform_node(2, 9) + transform_node(3, 9, {{"_t", "2 0 0"}}, {}, 1) +
                          transform_node(4, 9, {{"_t", "4 0 0"}}, {}, 2) +
                          transform_node(5, 9, {{"_t", "-6 0 0"}}, {{"_hidden", "1"}}) +
                          shape_node(9, 0) + layer(1, "0") + layer(2, "1")));
    EXPECT_TRUE(same_box(mesh.bounds(), {0, 0, 0}, {3, 1, 1}));
}

TEST_F(Vox, ColoursGiveMaterials)
{
    const std::string palette = std::string(4, '\0') + "\xFF\x80\x0A\xFF" + std::string(1016, '\0');
    load("a.vox",
         vox_file(vox_model({4, 1, 1}, {{0, 0, 0, 1}, {1, 0, 0, 2}, {2, 0, 0, 3}, {3, 0, 0, 4}}) +
                  vox_chunk("RGBA", palette) +
                  vox_chunk("MATL", little_endian({3}) + dictionary({{"_type", "_glass"}}))),
         R"(surfaces: {"#FF800A": brick, 4: none})");
    EXPECT_THAT(through({-1, 0.4F, 0.3F}, {9, 0.4F, 0.3F}),
                ::testing::ElementsAre("concrete", "brick", "glass"));
}

TEST_F(Vox, TheOlderMaterialChunkGivesWayToTheNewer)
{
    const auto older = [](std::uint32_t colour, std::uint32_t type) {
        return vox_chunk("MATT", little_endian({colour, type, 0x3F800000, 0}));
    };
    load("a.vox",
         vox_file(vox_model({3, 1, 1}, {{0, 0, 0, 1}, {1, 0, 0, 2}, {2, 0, 0, 3}}) +
                  vox_chunk("MATL", little_endian({3}) + dictionary({{"_type", "_diffuse"}})) +
                  older(1, 2) + older(2, 1) + older(3, 2)));
    EXPECT_THAT(through({-1, 0.4F, 0.3F}, {9, 0.4F, 0.3F}),
                ::testing::ElementsAre("glass", "metal", "concrete"));
}

TEST_F(Vox, AFileWithoutAPaletteHasTheDefaultOne)
{
    const std::map<int, std::string> codes{{1, "ffffff"},   {8, "ffcccc"},   {215, "000033"},
                                           {216, "ee0000"}, {228, "00bb00"}, {242, "000055"},
                                           {255, "111111"}};
    for (const auto& [colour, code] : codes) {
        load("a.vox", vox_file(vox_model({1, 1, 1}, {{0, 0, 0, static_cast<char>(colour)}})),
             "surfaces: {'#" + code + "': wood}");
        EXPECT_EQ(material_at({0.5F, 0.4F, 0.3F}), "wood") << colour;
    }
}

TEST_F(Vox, AColourHasTheIndexThatTheEditorShows)
{
    std::vector<std::uint32_t> order;
    for (std::uint32_t place = 1; place <= 256; ++place) {
        order.push_back(place % 256);
    }
    std::rotate(order.begin(), order.begin() + 1, order.begin() + 3);
    for (const std::string& map : {std::string(order.begin(), order.end()), little_endian(order)}) {
        load("a.vox", vox_file(dot + vox_chunk("IMAP", map)), "surfaces: {1: brick, 3: wood}");
        EXPECT_EQ(material_at({0.5F, 0.4F, 0.3F}), "wood");
    }
}

TEST_F(Vox, AnAnimationIsReadAsItStarts)
{
    const std::string pack = vox_chunk("PACK", little_endian({2})) + dot + corner;
    EXPECT_TRUE(same_box(load("a.vox", vox_file(pack)).bounds(), {0, 0, 0}, {1, 1, 1}));

    const std::string moving = vox_chunk("nTRN", little_endian({1, 0, 2, 0xFFFFFFFF, 0, 2}) +
                                                     dictionary({{"_f", "9"}, {"_t", "7 0 0"}}) +
                                                     dictionary({{"_f", "0"}, {"_t", "2 0 0"}}));
    const std::string changing =
        vox_chunk("nSHP", little_endian({2, 0, 2, 1}) + dictionary({{"_f", "9"}}) +
                              little_endian({0}) + dictionary({{"_f", "0"}}));
    EXPECT_TRUE(same_box(
        load("a.vox", vox_file(dot + corner + group_node(0, {1, 2}) + moving + changing)).bounds(),
        {0, 0, 0}, {3, 1, 1}));
}

TEST_F(Vox, RefusesWhatItCannotRead)
{
    const auto reading = [&](const std::string& chunks) {
        return loading("a.vox", vox_file(chunks));
    };
    EXPECT_THAT(reading(""), refuses("a.vox", "no model"));
    EXPECT_THAT(reading(vox_model({1, 1, 1}, {{0, 1, 0, 1}})), refuses("outside"));
    EXPECT_THAT(reading(dot + transform_node(0, 7)), refuses("no node 7"));
    EXPECT_THAT(reading(dot + shape_node(0, 1)), refuses("no model 1"));
    EXPECT_THAT(reading(dot + transform_node(0, 0)), refuses("nested", "limit"));
    EXPECT_THAT(reading(dot + transform_node(0, 1, {{"_r", "0"}})), refuses("rotation"));
    EXPECT_THAT(reading(dot + group_node(0, {1, 2}) +
                        transform_node(1, 2, {{"_t", "2000000000 0 0"}}) + shape_node(2, 0)),
                refuses("along an axis", "limit"));
    std::string doubling = dot + shape_node(60, 0);
    for (std::uint32_t id = 0; id < 60; ++id) {
        doubling += group_node(id, {id + 1, id + 1});
    }
    EXPECT_THAT(reading(doubling), refuses("nodes", "limit"));
}

TEST_F(Vox, HandlesDamageAnywhere)
{
    expect_damage_is_handled(
        "a.vox", vox_file(corner + transform_node(0, 1, {{"_r", "17"}, {"_t", "1 2 3"}}) +
                          group_node(1, {2}) + shape_node(2, 0)));
}

} // namespace
} // namespace atrium::testing
