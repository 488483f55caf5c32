#include <atrium/importers.hpp>
#include <atrium/world.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

class SurfaceNames : public ::testing::Test {
public:
    std::vector<ImportedSurface> read(const char* name, const std::string& content,
                                      std::string_view options = "{}")
    {
        const std::filesystem::path file = folder.write(name, content);
        const Importer& importer = world.service<Importers>().for_file(file);
        return importer.read(file, Value::parse(options, "options")).surfaces;
    }

    /// The material that an OBJ file's name gets, or "" if it gets its object's.
    std::string material_for(const std::string& name, std::string_view options = "{}")
    {
        const std::string text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl " + name + "\nf 1 2 3\n";
        return material_of(read("a.obj", text, options).at(0));
    }

    std::string material_of(const ImportedSurface& surface)
    {
        world.build();
        const Snapshot snapshot = world.snapshot();
        return surface.material == object_material
                   ? ""
                   : snapshot.frame().material_name(surface.material.value());
    }

    ScratchFolder folder;
    World world;
};

TEST_F(SurfaceNames, SuggestMaterialsInSeveralLanguagesAndSpellings)
{
    const std::vector<std::pair<std::string, std::string>> cases{
        {"MI_OldOak_01", "wood"},    {"OLDBRICKWALL", "brick"},
        {"Béton", "concrete"},       {"PLÂTRE", "plaster"},
        {"T\xFCr", "wood"},          {"madera", "wood"},
        {"Sofas", "carpet"},         {"M_Wood_Floor", "wood_floor"},
        {"CeilingTiles", "plaster"}, {"Curtain_Wall", "glass"},
        {"door_steel", "metal"},     {"window_oak", "wood"}};
    for (const auto& [name, material] : cases) {
        EXPECT_EQ(material_for(name), material) << name;
    }
}

TEST_F(SurfaceNames, SuggestNothingFromPartsOfUnrelatedWords)
{
    for (const char* name : {"outdoors", "rocket", "concept", "watermelon", "environment", "crust",
                             "first", "tileset", "fabrication", "wall", "Material.001"}) {
        EXPECT_EQ(material_for(name), "") << name;
    }
}

TEST_F(SurfaceNames, MatchWildcardsByCharacterUnlessAKeyIsExact)
{
    EXPECT_EQ(material_for("grün", "surfaces: {'gr?n': tile}"), "tile");
    EXPECT_EQ(material_for("gr\xFCn", "surfaces: {GRÜN: tile}"), "tile");
    EXPECT_EQ(material_for("*x", "surfaces: {'=*X': tile}"), "tile");
    EXPECT_EQ(material_for("ax", "surfaces: {'=*x': tile, '*': glass}"), "glass");
}

TEST_F(SurfaceNames, AreHelpedByTexturesAndListedByPlacedArea)
{
    // The buffer holds the corners (0, 0, 0), (1, 0, 0) and (0, 1, 0).
    const auto surfaces = read("a.gltf", R"({"asset": {"version": "2.0"}, "scene": 0,
        "scenes": [{"nodes": [0, 1, 2, 3, 4]}],
        "nodes": [{"mesh": 0}, {"mesh": 1, "scale": [2, 3, 9]}, {"mesh": 2},
                  {"mesh": 2, "scale": [-3, 3, 3]}, {"mesh": 3, "scale": [2, 2, 2]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]},
                   {"primitives": [{"attributes": {"POSITION": 0}, "material": 1}]},
                   {"primitives": [{"attributes": {"POSITION": 0}, "material": 2}]},
                   {"primitives": [{"attributes": {"POSITION": 0}, "material": 3}]}],
        "materials": [{"name": "Glass", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
                      {"name": "door", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
                      {"name": "m2", "pbrMetallicRoughness": {"baseColorTexture": {"index": 1}}},
                      {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}, {"source": 1}],
        "images": [{"uri": "maps/steel_2k.png"}, {"uri": "glasshouse/plain.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri":
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})",
                               "units: 2");
    std::vector<std::tuple<std::string, std::string, MaterialChoice, double>> rows;
    rows.reserve(surfaces.size());
    for (const ImportedSurface& surface : surfaces) {
        rows.emplace_back(surface.name, material_of(surface), surface.by, surface.area);
    }
    EXPECT_EQ(rows, (decltype(rows){{"m2", "", MaterialChoice::none, 20},
                                    {"door", "metal", MaterialChoice::guess, 12},
                                    {"steel_2k", "metal", MaterialChoice::guess, 8},
                                    {"Glass", "glass", MaterialChoice::name, 2}}));
}

} // namespace
} // namespace atrium::testing
