#include <zstd.h>

#include "grid_files.hpp"

namespace atrium::testing {
namespace {

using Tiles = std::vector<std::uint32_t>;

std::string base64(const std::string& bytes)
{
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
        const unsigned pair = static_cast<unsigned char>(bytes[bit / 8]) * 256U +
                              static_cast<unsigned char>(bytes[bit / 8 + 1]);
        text += digits[pair >> (10 - bit % 8) & 63U];
    }
    return text + std::string((4 - text.size() % 4) % 4, '=');
}

std::string packed_tiles(const Tiles& tiles, const std::string& compression)
{
    const std::string bytes = little_endian(tiles);
    if (compression != "zstd") {
        return base64(compression.empty() ? bytes : deflated(bytes, compression));
    }
    std::string packed(ZSTD_compressBound(bytes.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
    return base64(packed);
}

// Maps of 3 x 2 tiles, each of 16 x 8 pixels.

std::string tmx(const std::string& layers, const std::string& more = "")
{
    return R"(<map width="3" height="2" tilewidth="16" tileheight="8" )" + more + ">" + layers +
           "</map>";
}

std::string tmj(const std::string& layers, const std::string& more = "")
{
    return R"({"width": 3, "height": 2, "tilewidth": 16, "tileheight": 8, )" + more +
           R"("layers": [)" + layers + "]}";
}

std::string tmx_layer(const std::string& name, const std::string& data,
                      const std::string& format = R"(encoding="csv")")
{
    return R"(<layer name=")" + name + R"("><data )" + format + ">" + data + "</data></layer>";
}

std::string tmx_packed(const std::string& data, const std::string& compression)
{
    return tmx(tmx_layer("Walls", "\r\n  " + data + "\r\n",
                         R"(encoding="base64" compression=")" + compression + '"'));
}

std::string tmj_packed(const std::string& data, const std::string& compression)
{
    return tmj(R"({"type": "tilelayer", "name": "Walls", "encoding": "base64", "compression": ")" +
               compression + R"(", "data": ")" + data + R"("})");
}

class Tiled : public GridFile {
public:
    /// The first letters of the materials of 3 x 2 tiles.
    std::string plan(float column = 0, float row = 0)
    {
        std::string letters;
        for (const float z : {0.5F, 1.5F}) {
            for (const float x : {0.5F, 1.5F, 2.5F}) {
                letters += (material_at({column + x, 1, row + z}) + '.').front();
            }
        }
        return letters;
    }

    /// The second and the last have flags alone, and the fourth is flipped.
    const Tiles tiles{7, 0x10000000, 0, 0xE0000001, 300, 0x80000000};
    const std::string listed = "7,268435456,0,\n3758096385, 300,2147483648";
};

TEST_F(Tiled, EveryEncodingGivesTheSameWalls)
{
    std::string elements;
    for (const std::uint32_t tile : tiles) {
        elements += tile == 0 ? "<tile/>" : R"(<tile gid=")" + std::to_string(tile) + R"("/>)";
    }
    std::vector<std::string> files{
        tmx(tmx_layer("Walls", listed)), tmx(tmx_layer("Walls", elements, "")),
        "\xEF\xBB\xBF" +
            tmj(R"({"type": "tilelayer", "name": "Walls", "data": [)" + listed + "]}")};
    for (const std::string compression : {"", "zlib", "gzip", "zstd"}) {
        files.push_back(tmx_packed(packed_tiles(tiles, compression), compression));
        files.push_back(tmj_packed(packed_tiles(tiles, compression), compression));
    }
    for (const std::string& file : files) {
        load(file.starts_with('<') ? "a.tmx" : "a.TMJ", file);
        EXPECT_EQ(plan(), "c..cc.") << file;
    }
}

TEST_F(Tiled, HasAFloorAndACeiling)
{
    const std::string file = tmx(tmx_layer("collision", listed));
    const Mesh mesh =
        load("a.tmx", file, "{tile_size: 2, wall_height: 2.5, surfaces: {floor: carpet}}");
    EXPECT_TRUE(same_box(mesh.bounds(), {0, -0.25F, 0}, {6, 2.75F, 4}));
    EXPECT_NEAR(volume_of(mesh), 3 * 4 * 2.5 + 2 * 24 * 0.25, 1e-4);
    EXPECT_THAT(through({5, -1, 1}, {5, 9, 1}), ::testing::ElementsAre("carpet", "concrete"));
    load("a.tmx", file, "surfaces: {ceiling: none}");
    EXPECT_THAT(through({2.5F, 1, 0.5F}, {2.5F, 9, 0.5F}), ::testing::IsEmpty());
}

TEST_F(Tiled, AnInfiniteMapIsItsChunks)
{
    const std::string as_xml = tmx(
        tmx_layer("wall", R"(<chunk x="-3" y="-2" width="3" height="2">)" + listed +
                              R"(</chunk><chunk x="9000" y="40" width="1" height="1">1</chunk>)") +
            tmx_layer("unused wall", ""),
        R"(infinite="1")");
    const std::string as_json = tmj(
        R"({"type": "tilelayer", "name": "wall", "encoding": "base64", "compression": "zlib", "chunks": [
            {"x": -3, "y": -2, "width": 3, "height": 2, "data": ")" +
            packed_tiles(tiles, "zlib") + R"("},
            {"x": 9000, "y": 40, "width": 1, "height": 1, "data": ")" +
            packed_tiles({1}, "zlib") + R"("}]},
           {"type": "tilelayer", "name": "unused wall", "chunks": []})",
        R"("infinite": true, )");
    for (const auto& [name, file] : {std::pair("a.tmx", as_xml), std::pair("a.tmj", as_json)}) {
        EXPECT_TRUE(same_box(load(name, file).bounds(), {-3, -0.25F, -2}, {9001, 3.25F, 41}));
        EXPECT_EQ(plan(-3, -2), "c..cc.");
    }
}

TEST_F(Tiled, ChoosesLayersByTheirNamesAndGroups)
{
    const std::string as_xml = tmx(
        tmx_layer("ground", "1,1,1,1,1,1") + R"(<group name="WALLS"><group name="inner">)" +
        tmx_layer("glass", "1,0,0,0,0,0") + "</group>" + tmx_layer("outer", "0,1,0,0,0,0") +
        "</group>" +
        R"(<layer name="Collisions" visible="0"><data encoding="csv">1,0,1,0,0,0</data></layer>)");
    const std::string as_json = tmj(R"(
        {"type": "tilelayer", "name": "ground", "data": [1,1,1,1,1,1]}, {"type": "imagelayer"},
        {"type": "group", "name": "WALLS", "layers": [
            {"type": "group", "name": "inner", "layers": [
                {"type": "tilelayer", "name": "glass", "data": [1,0,0,0,0,0]}]},
            {"type": "tilelayer", "name": "outer", "data": [0,1,0,0,0,0]}]},
        {"type": "tilelayer", "name": "Collisions", "visible": false, "data": [1,0,1,0,0,0]})");
    for (const auto& [name, file] : {std::pair("a.tmx", as_xml), std::pair("a.tmj", as_json)}) {
        load(name, file);
        EXPECT_EQ(plan(), "gcc...");
        load(name, file, "{wall_layers: [inner, walls/outer], surfaces: {outer: brick}}");
        EXPECT_EQ(plan(), "gb....");
        load(name, file, "wall_layers: ground");
        EXPECT_EQ(plan(), "cccccc");
        EXPECT_THAT(loading(name, file, "wall_layers: [colisions]"),
                    refuses("wall_layers", "\"Collisions\""));
    }
    EXPECT_EQ(warnings, "");
    load("a.tmx", tmx(tmx_layer("ground", listed)));
    EXPECT_THAT(warnings, ::testing::HasSubstr("wall_layers"));
}

TEST_F(Tiled, ObjectsMakeWallsToo)
{
    const std::vector<std::array<std::string, 3>> objects{
        {R"(x="16" y="0" width="32" height="8">)", R"("x": 16, "y": 0, "width": 32, "height": 8)",
         ".cc..."},
        {R"(x="16" y="0" width="16" height="16" rotation="90">)",
         R"("x": 16, "y": 0, "width": 16, "height": 16, "rotation": 90)", "c..c.."},
        {R"(gid="4" x="0" y="16" width="16" height="8">)",
         R"("gid": 4, "x": 0, "y": 16, "width": 16, "height": 8)", "...c.."},
        {R"(x="0" y="0" width="44" height="8"><ellipse/>)",
         R"("x": 0, "y": 0, "width": 44, "height": 8, "ellipse": true)", "ccc..."},
        {R"(x="0" y="0"><polygon points="0,0 0,16 16,16 16,8 48,8 48,0"/>)",
         R"("polygon": [{"x": 0, "y": 0}, {"x": 0, "y": 16}, {"x": 16, "y": 16}, {"x": 16, "y": 8},
                        {"x": 48, "y": 8}, {"x": 48, "y": 0}])",
         "cccc.."}};
    for (const auto& [xml, json, expected] : objects) {
        load("a.tmx",
             tmx(R"(<objectgroup name="walls"><object )" + xml + "</object></objectgroup>"));
        EXPECT_EQ(plan(), expected) << xml;
        load("a.tmj",
             tmj(R"({"type": "objectgroup", "name": "walls", "objects": [{)" + json + "}]}"));
        EXPECT_EQ(plan(), expected) << json;
    }
    load("a.tmx",
         tmx(R"(<objectgroup name="walls"><object x="16"><polyline points="0,0 0,16"/></object>
                         <object><point/></object></objectgroup>)"));
    EXPECT_THAT(through({0.5F, 1, 0.7F}, {2.5F, 1, 0.7F}), ::testing::ElementsAre("concrete"));
    EXPECT_EQ(warnings, "");
}

TEST_F(Tiled, RefusesWhatItCannotRead)
{
    const auto reading = [&](const std::string& file) { return loading("a.tmx", file); };
    EXPECT_THAT(reading(tmx(tmx_layer("w", "1,2,3"))),
                refuses("a.tmx", "\"w\"", "3 tiles", "3 x 2"));
    EXPECT_THAT(reading(tmx(tmx_layer("w", "1,2,x,4,5,6"))), refuses("\"x\""));
    EXPECT_THAT(reading(tmx("", R"(orientation="triangular")")), refuses("triangular"));
    EXPECT_THAT(reading("<tileset/>"), refuses("not a Tiled map"));
    EXPECT_THAT(reading(tmx_packed("AAAA", "lzma")), refuses("lzma", "zstd"));
    EXPECT_THAT(reading(tmx_packed("A*AA", "")), refuses("base64"));
    for (const std::string compression : {"zlib", "zstd"}) {
        EXPECT_THAT(reading(tmx_packed(packed_tiles(Tiles(100'000), compression), compression)),
                    refuses("more than 24 bytes"));
        EXPECT_THAT(
            reading(tmx_packed(packed_tiles(tiles, compression).substr(0, 16), compression)),
            refuses("cut off"));
    }
    EXPECT_THAT(reading(tmx(R"(<layer width="99999" height="99999"/>)")),
                refuses("tiles", "limit"));
    std::string groups;
    for (int i = 0; i < 100; ++i) {
        groups.insert(0, "<group>").append("</group>");
    }
    EXPECT_THAT(reading(tmx(groups)), refuses("nested", "limit"));
    EXPECT_THAT(loading("a.tmj", tmj(std::string(100'000, '['))), refuses("nesting", "limit"));
    EXPECT_THAT(loading("a.tmj", tmj(R"({"name": "w", "data": {}})")), refuses("`data`", "list"));
}

TEST_F(Tiled, HandlesDamageAnywhere)
{
    expect_damage_is_handled("a.tmx", tmx_packed(packed_tiles(tiles, "zstd"), "zstd"));
    expect_damage_is_handled("a.tmj", tmj_packed(packed_tiles(tiles, "gzip"), "gzip"));
}

} // namespace
} // namespace atrium::testing
