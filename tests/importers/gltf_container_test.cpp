#include "gltf_files.hpp"

// How a glTF file's numbers are stored: containers, URIs, accessors and versions.

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;

constexpr std::string_view unit_in_base64 = "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";

TEST_F(Gltf, ReadsGlbUnderAnyOfItsExtensionsAndPassesOverUnknownChunks)
{
    for (const std::string name : {"a.glb", "a.GLB", "a.vrm", "a.gltf"}) {
        EXPECT_THAT(faces_of(load(name, glb(chunk("NOTE", "hello")))), ElementsAre(unit)) << name;
    }
}

TEST_F(Gltf, ReadsDataUrisAndRelativePaths)
{
    std::filesystem::create_directory(folder.path() / "sub");
    for (const char* name : {"my level.bin", "sub/ü.bin", "50%25.bin", "9%.bin"}) {
        std::ignore = folder.write(name, data);
    }
    const std::string four_zeros = "%00%00%00%00";
    const std::string one = "%00%00%80?";
    const std::string three = four_zeros + four_zeros + four_zeros;
    const std::vector<std::string> uris{"data:application/gltf-buffer;base64," +
                                            std::string(unit_in_base64),
                                        "DATA:;BASE64,%41" + std::string(unit_in_base64.substr(1)),
                                        "data:," + three + one + three + one + four_zeros,
                                        "my level.bin",
                                        "./my%20level.bin",
                                        "sub/../my%20level.bin",
                                        "sub/%C3%BC.bin",
                                        "sub\\ü.bin",
                                        "50%25.bin",
                                        "9%.bin"};
    for (const std::string& uri : uris) {
        document["buffers"][0]["uri"] = uri;
        const std::string text = "\xEF\xBB\xBF" + document.dump(1) + "\r\n";
        EXPECT_THAT(faces_of(load("a.gltf", text)), ElementsAre(unit)) << uri;
    }
}

TEST_F(Gltf, RefusesOtherUrisByName)
{
    const std::string file = folder.write("a.bin", data).string();
    std::ignore = folder.write("short.bin", data.substr(1));
    expect_refusal("/buffers/0/uri", R"("https:a.bin")", "scheme \"https\"");
    expect_refusal("/buffers/0/uri", Json("file://" + file).dump(), "scheme \"file\"");
    expect_refusal("/buffers/0/uri", Json(file).dump(), "absolute");
    expect_refusal("/buffers/0/uri", R"("b.bin")", "\"b.bin\", and there is no such file");
    expect_refusal("/buffers/0/uri", R"("a.bin%00x")", "no such file");
    expect_refusal("/buffers/0/uri", R"(".")", "no such file");
    expect_refusal("/buffers/0/uri", R"("short.bin")", "`buffers[0]` is cut off");
    expect_refusal("/buffers/0/uri", R"("data:;base64,A*")", "base64");
}

TEST_F(Gltf, NeedsNeitherImagesNorBuffersThatHoldNoGeometry)
{
    set("/buffers/1", R"({"uri": "animation.bin", "byteLength": 8})");
    set("/images", R"([{"uri": "missing.png"}])");
    set("/textures", R"([{"extensions": {"KHR_texture_basisu": {"source": 0}}}])");
    set("/materials", R"([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])");
    primitive()["material"] = 0;
    EXPECT_THAT(faces(), ElementsAre(unit));
}

TEST_F(Gltf, ReadsInterleavedElements)
{
    add<float>("SCALAR", {9, 0, 0, 0, 9, 9, 2, 0, 0, 9, 9, 0, 3, 0});
    set("/bufferViews/1/byteStride", "20");
    set("/accessors/0",
        R"({"bufferView": 1, "byteOffset": 4, "componentType": 5126, "type": "VEC3", "count": 3.0})");
    EXPECT_THAT(faces(), ElementsAre(Corners{0, 0, 0, 2, 0, 0, 0, 3, 0}));
}

TEST_F(Gltf, ReadsQuantisedPositions)
{
    Json& position = primitive()["attributes"]["POSITION"];
    position = add<std::int8_t>("VEC3", {-128, 0, 0, 127, 0, 0, 0, 127, -127}, true);
    EXPECT_THAT(faces(), ElementsAre(Corners{-1, 0, 0, 1, 0, 0, 0, 1, -1}));
    position = add<std::uint8_t>("VEC3", {0, 0, 0, 255, 0, 0, 0, 51, 0}, true);
    EXPECT_THAT(faces(), ElementsAre(Corners{0, 0, 0, 1, 0, 0, 0, 0.2F, 0}));
    position = add<std::int16_t>("VEC3", {-32768, 0, 0, 32767, 0, 0, 0, 16384, 0}, true);
    EXPECT_THAT(faces(), ElementsAre(Corners{-1, 0, 0, 1, 0, 0, 0, 0.5F, 0}));
    position = add<std::uint16_t>("VEC3", {0, 0, 0, 40000, 0, 0, 0, 20000, 0});
    set("/nodes/0/scale", "[1e-4, 1e-4, 1e-4]");
    EXPECT_THAT(faces(), ElementsAre(Corners{0, 0, 0, 4, 0, 0, 0, 2, 0}));
}

TEST_F(Gltf, ReplacesSparseElementsOfAViewOrOfZeros)
{
    add<std::uint16_t>("SCALAR", {0, 2, 1, 3});
    add<float>("VEC3", {-1, 0, 0, 0, 5, 0});
    set("/accessors/0/sparse", R"({"count": 2, "values": {"bufferView": 2},
        "indices": {"bufferView": 1, "componentType": 5123}})");
    EXPECT_THAT(faces(), ElementsAre(Corners{-1, 0, 0, 1, 0, 0, 0, 5, 0}));
    document["accessors"][0].erase("bufferView");
    EXPECT_THAT(faces(), ElementsAre(Corners{-1, 0, 0, 0, 0, 0, 0, 5, 0}));

    expect_refusal("/accessors/0/sparse/indices/byteOffset", "2", "do not increase");
    expect_refusal("/accessors/0/sparse/indices/byteOffset", "4", "out of range");
    expect_refusal("/accessors/0/sparse/count", "3", "`accessors[0].sparse.values` has 3");
    expect_refusal("/accessors/0/count", "4000000000", "the file cannot hold");
}

TEST_F(Gltf, RefusesWhatItsDataCannotHold)
{
    expect_refusal("/accessors/0/count", "4", "`accessors[0]` has 4 elements");
    expect_refusal("/accessors/0/count", "4294967295", "cannot hold");
    expect_refusal("/accessors/0/count", "1e30", "whole number");
    expect_refusal("/accessors/0/byteOffset", "4", "cannot hold");
    expect_refusal("/accessors/0/byteOffset", "-4", "whole number");
    expect_refusal("/accessors/0/type", R"("VEC2")", "VEC3");
    expect_refusal("/accessors/0/componentType", "5130", "5130");
    expect_refusal("/bufferViews/0/byteStride", "8", "stride");
    expect_refusal("/bufferViews/0/byteOffset", "4", "past the end");
    expect_refusal("/bufferViews/0/buffer", "1", "`bufferViews[0].buffer` is out of range");
    expect_refusal("/buffers/0/byteLength", "4000000000", "cut off");
    expect_refusal("/nodes/0/mesh", R"("0")", "`nodes[0].mesh` must be a number");
}

TEST_F(Gltf, RefusesAFileThatIsCutOffAndSurvivesDamage)
{
    primitive()["indices"] = add<std::uint8_t>("SCALAR", {0, 1, 2});
    for (const std::string& whole : {glb(), document.dump()}) {
        for (std::size_t size = 4; size < whole.size(); ++size) {
            EXPECT_THAT([&] { load("a.glb", whole.substr(0, size)); }, refuses("a.glb", "cut off"));
        }
    }
    expect_damage_is_handled();
    const std::string deep = std::string(200'000, '[') + std::string(200'000, ']');
    EXPECT_THAT([&] { load("a.gltf", R"({"a": )" + deep + R"(, "asset": 1})"); },
                refuses("`asset` must be an object"));
}

TEST_F(Gltf, RefusesOnlyTheRequiredExtensionsThatBearOnGeometry)
{
    set("/extensionsRequired",
        R"(["KHR_mesh_quantization", "KHR_texture_transform", "EXT_texture_webp", "VRMC_vrm",
            "KHR_lights_punctual", "KHR_materials_unlit", "KHR_techniques_webgl"])");
    set("/extensionsUsed", R"(["ACME_notes"])");
    EXPECT_THAT(faces(), ElementsAre(unit));
    for (const std::string name : {"KHR_accessor_float64", "CESIUM_RTC", "ACME_mesh_packing"}) {
        expect_refusal("/extensionsRequired/1", Json(name).dump(), name);
    }
}

TEST_F(Gltf, ReadsLaterMinorVersionsAndVersion1)
{
    set("/asset/version", R"("2.3")");
    EXPECT_THAT(faces(), ElementsAre(unit));
    expect_refusal("/asset/minVersion", R"("2.1")", "2.1");
    expect_refusal("/asset/version", R"("3.0")", "3.0");

    std::ignore = folder.write("a.bin", data);
    const Mesh old = load("a.gltf", R"({"asset": {"version": "1.0"}, "scene": "s",
        "scenes": {"s": {"nodes": ["n"]}}, "nodes": {"n": {"meshes": ["m"]}},
        "meshes": {"m": {"primitives": [{"attributes": {"POSITION": "a"}, "mode": 4}]}},
        "accessors": {"a": {"bufferView": "v", "byteOffset": 0, "componentType": 5126,
                            "count": 3, "type": "VEC3"}},
        "bufferViews": {"v": {"buffer": "b", "byteOffset": 0, "byteLength": 36}},
        "buffers": {"b": {"byteLength": 36, "uri": "a.bin"}}})");
    EXPECT_THAT(faces_of(old), ElementsAre(unit));
}

} // namespace
} // namespace atrium::testing
