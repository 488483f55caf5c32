#include "gltf_files.hpp"

// Where a glTF file's triangles end up: topology, nodes, morph targets, skins and instances.

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;

Corners unit_at(float x, float y, float z)
{
    return {x, y, z, x + 1, y, z, x, y + 1, z};
}

TEST_F(Gltf, AssemblesListsStripsAndFansWithTheSameFront)
{
    primitive()["attributes"]["POSITION"] =
        add<float>("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0});
    const auto square = ElementsAre(unit, Corners{0, 1, 0, 1, 0, 0, 1, 1, 0});
    primitive()["mode"] = 5;
    EXPECT_THAT(faces(), square);
    primitive()["indices"] = add<std::uint8_t>("SCALAR", {0, 0, 0, 1, 2, 3, 3});
    EXPECT_THAT(faces(), square);
    primitive()["mode"] = 6;
    primitive()["indices"] = add<std::uint16_t>("SCALAR", {1, 3, 2, 0});
    EXPECT_THAT(faces(), square);
    primitive()["mode"] = 4;
    primitive()["indices"] = add<std::uint32_t>("SCALAR", {0, 1, 2, 1, 3, 2});
    EXPECT_THAT(faces(), square);
    primitive()["indices"] = add<std::uint32_t>("SCALAR", {3, 2, 1});
    EXPECT_THAT(faces(), ElementsAre(Corners{0, 1, 0, 1, 0, 0, 1, 1, 0}));

    expect_refusal("/meshes/0/primitives/0/mode", "3", "no triangles");
    expect_refusal("/meshes/0/primitives/0/mode", "7", "mode` is 7");
    primitive()["indices"] = add<float>("SCALAR", {0, 1, 2});
    EXPECT_THAT(loading(), refuses("unsigned integers"));
    primitive()["indices"] = add<std::uint8_t>("SCALAR", {0, 1, 4});
    EXPECT_THAT(loading(), refuses("meshes[0].primitives[0]", "out of range"));
}

TEST_F(Gltf, GivesEachPrimitiveItsMaterial)
{
    set("/materials", R"([{"name": "sky"}, {"name": "wall"}])");
    const std::size_t raised = add<float>("VEC3", {0, 0, 1, 1, 0, 1, 0, 1, 1});
    set("/meshes/0/primitives", R"([{"attributes": {"POSITION": 0}, "material": 1},
        {"attributes": {}}, {"material": 0}])");
    document["meshes"][0]["primitives"][2]["attributes"]["POSITION"] = raised;
    EXPECT_THAT(faces_of(load("a.glb", glb(), "surfaces: {sky: none}")), ElementsAre(unit));
    EXPECT_THAT(faces_of(load("a.glb", glb(), "surfaces: {wall: none}")),
                ElementsAre(unit_at(0, 0, 1)));
}

TEST_F(Gltf, LoadsTheDefaultSceneOrElseWhatThereIs)
{
    set("/nodes/1", R"({"mesh": 0, "translation": [0, 0, 1]})");
    set("/scenes/1", R"({"nodes": [1, 1]})");
    EXPECT_THAT(faces(), ElementsAre(unit));
    set("/scene", "1");
    EXPECT_THAT(faces(), ElementsAre(unit_at(0, 0, 1)));
    expect_refusal("/scene", "2", "`scene` is out of range");
    document.erase("scene");
    document.erase("scenes");
    EXPECT_THAT(faces(), ElementsAre(unit, unit_at(0, 0, 1)));
    document.erase("nodes");
    EXPECT_THAT(faces(), ElementsAre(unit));
}

TEST_F(Gltf, ComposesMatricesWithScaleRotationAndTranslation)
{
    set("/scenes/0/nodes", "[1]");
    set("/nodes", R"([
        {"mesh": 0, "scale": [2, 3, 1], "rotation": [0, 0, 0.707, 0.707], "translation": [0, 0, 4]},
        {"children": [0], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0, 10, 0, 0, 1]}])");
    EXPECT_THAT(faces(), ElementsAre(Corners{7, 0, 8, 10, 0, 8, 10, 2, 8}));
    set("/nodes/1/matrix/0", "-1");
    EXPECT_THAT(faces(), ElementsAre(Corners{10, 0, 8, 13, 0, 8, 10, 2, 8}));
    expect_refusal("/nodes/1/matrix/3", "5", "last row");
    expect_refusal("/nodes/0/scale", "[1, 1]", "`nodes[0].scale` must hold 3 numbers");
}

TEST_F(Gltf, RefusesNodesThatAreNotTreesButTakesAnyDepth)
{
    expect_refusal("/nodes/0/children", "[0]", "cycle");
    expect_refusal("/nodes", R"([{"children": [1]}, {"children": [0]}])", "cycle");
    expect_refusal("/nodes", R"([{"children": [1, 1]}, {}])", "`nodes[1]` is a child more than");
    expect_refusal("/nodes/0/children", "[1]", "out of range");
    constexpr std::size_t depth = 20'000;
    for (std::size_t i = 0; i < depth; ++i) {
        document["nodes"][i] = {{"children", {i + 1}}, {"translation", {0, 0, 1}}};
    }
    document["nodes"][depth]["mesh"] = 0;
    EXPECT_THAT(faces(), ElementsAre(unit_at(0, 0, depth)));
}

TEST_F(Gltf, LeavesOutHiddenNodesAndCoarserLevelsOfDetail)
{
    set("/scenes/0/nodes", "[0, 1, 3, 5]");
    set("/nodes", R"([
        {"mesh": 0, "extensions": {"MSFT_lod": {"ids": [3]}, "KHR_node_visibility": {}}},
        {"mesh": 0, "children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}},
        {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": true}}},
        {"mesh": 0, "children": [4]}, {"mesh": 0},
        {"mesh": 0, "children": [6], "scale": [0, 0, 0]}, {"mesh": 0}])");
    EXPECT_THAT(faces(), ElementsAre(unit));
}

TEST_F(Gltf, MorphsByTheNodesWeightsOrElseTheMeshs)
{
    primitive()["targets"][0]["POSITION"] = add<float>("VEC3", {0, 0, 2, 0, 0, 2, 0, 0, 2});
    primitive()["targets"][1]["POSITION"] = add<std::int8_t>("VEC3", {4, 0, 0, 4, 0, 0, 4, 0, 0});
    EXPECT_THAT(faces(), ElementsAre(unit));
    set("/meshes/0/weights", "[0.5, 0.25]");
    set("/nodes/1", R"({"mesh": 0, "weights": [-1, 0]})");
    set("/scenes/0/nodes", "[0, 1]");
    EXPECT_THAT(faces(), ElementsAre(unit_at(0, 0, -2), unit_at(1, 0, 1)));
    expect_refusal("/accessors/1/count", "2",
                   "targets[0].POSITION` has 2 elements, but it needs 3");
}

TEST_F(Gltf, PosesASkinByItsJointsAlone)
{
    // The last corner follows both joints, through two sets of influences.
    Json& attributes = primitive()["attributes"];
    attributes["JOINTS_0"] = add<std::uint8_t>("VEC4", {0, 9, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0});
    attributes["WEIGHTS_0"] = add<float>("VEC4", {1, 0, 0, 0, 0, 1, 0, 0, 0.8F, 0, 0, 0});
    attributes["JOINTS_1"] = add<std::uint16_t>("VEC4", {0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0});
    attributes["WEIGHTS_1"] =
        add<std::uint8_t>("VEC4", {0, 0, 0, 0, 0, 0, 0, 0, 51, 0, 0, 0}, true);
    set("/skins", R"([{"joints": [1, 2]}])");
    set("/nodes", R"([{"mesh": 0, "skin": 0, "translation": [50, 0, 0]},
        {"children": [2], "translation": [0, 0, 1]}, {"translation": [0, 0, 5]}])");
    EXPECT_THAT(faces(), ElementsAre(Corners{0, 0, 1, 1, 0, 6, 0, 1, 2}));

    document["skins"][0]["inverseBindMatrices"] =
        add<float>("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1, //
                            1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -6, 1});
    EXPECT_THAT(faces(), ElementsAre(unit));
    set("/nodes/1/scale", "[-2, 1, 1]");
    EXPECT_THAT(faces(), ElementsAre(Corners{-2, 0, 0, 0, 0, 0, 0, 1, 0}));

    // Morphing comes first, and a primitive without joints stays with its node.
    primitive()["targets"][0]["POSITION"] = add<float>("VEC3", {0, 0, 0, 1, 0, 0, 0, 0, 0});
    set("/meshes/0/weights", "[1]");
    set("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}})");
    EXPECT_THAT(faces(), ElementsAre(Corners{-4, 0, 0, 0, 0, 0, 0, 1, 0}, unit_at(50, 0, 0)));

    expect_refusal("/skins/0/joints", "[1]", "joint that is out of range");
    expect_refusal("/skins/0/joints", "[0, 1, 2]", "fewer elements");
    expect_refusal("/nodes/0/extensions/EXT_mesh_gpu_instancing", "{}", "with a skin");
    expect_damage_is_handled();
}

TEST_F(Gltf, PlacesEachInstanceWithinItsNode)
{
    set("/nodes/0/translation", "[0, 0, 7]");
    Json& attributes = document["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    attributes["TRANSLATION"] = add<float>("VEC3", {10, 0, 0, 20, 0, 0});
    EXPECT_THAT(faces(), ElementsAre(unit_at(10, 0, 7), unit_at(20, 0, 7)));
    attributes["ROTATION"] = add<std::int8_t>("VEC4", {0, 0, 0, 127, 0, 0, 90, 90}, true);
    attributes["SCALE"] = add<float>("VEC3", {-1, 1, 1, 2, 3, 1});
    EXPECT_THAT(faces(), ElementsAre(Corners{9, 0, 7, 10, 0, 7, 10, 1, 7},
                                     Corners{17, 0, 7, 20, 0, 7, 20, 2, 7}));
    expect_refusal("/accessors/3/count", "1", "SCALE` has 1 elements, but it needs 2");
}

TEST_F(Gltf, PaysOnlyForTheVerticesThatAPrimitiveUses)
{
    // A copy of the accessor for each primitive would take 1.2 GB.
    std::vector<float> points(unit.begin(), unit.end());
    points.resize(300'000);
    primitive()["attributes"]["POSITION"] = add("VEC3", points);
    primitive()["indices"] = add<std::uint8_t>("SCALAR", {0, 1, 2});
    document["meshes"][0]["primitives"] = std::vector<Json>(1000, primitive());
    EXPECT_EQ(faces(), std::vector<Corners>(1000, unit));
}

} // namespace
} // namespace atrium::testing
