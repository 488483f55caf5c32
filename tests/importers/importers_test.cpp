#include <atrium/importers.hpp>
#include <atrium/material.hpp>
#include <atrium/world.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view three_corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

class Import : public ::testing::Test {
public:
    Mesh load(std::string_view name, std::string_view content, std::string_view options = "")
    {
        return world.service<Importers>().load(folder.write(name, content),
                                               Value::parse(options, "options"));
    }

    /// The material of each triangle of an OBJ file that has one for each of `surfaces`.
    std::vector<std::string> materials(const std::vector<std::string>& surfaces,
                                       std::string_view options = "")
    {
        std::string text(three_corners);
        for (const std::string& surface : surfaces) {
            text += "usemtl " + surface + "\nf 1 2 3\n";
        }
        const Object& object = *world.find(world.add({.mesh = load("a.obj", text, options)}));
        world.build();
        std::vector<std::string> names;
        for (const auto& part : object.mesh.parts()) {
            for (std::uint32_t i = 0; i < part->triangles.size(); ++i) {
                names.push_back(
                    frame_of(world.snapshot()).material_name(object.material_of(*part, i)));
            }
        }
        return names;
    }

    ScratchFolder folder;
    World world;
};

Vec3 normal_of(const Mesh& mesh, std::uint32_t triangle)
{
    const auto [a, b, c] = mesh.parts()[0]->corners(triangle);
    return (b - a).cross(c - a).normalized();
}

TEST_F(Import, TakesUnitsAndAnUpAxisFromItsOptionsOrTheConfiguration)
{
    const std::string text = "v 0 0 0\nv 100 0 0\nv 0 200 300\nf 1 2 3\n";
    const Box upright(Vec3(0, 0, -2), Vec3(1, 3, 0));
    EXPECT_TRUE(load("a.obj", text, "{units: CM, up: z}").bounds().isApprox(upright));
    EXPECT_FLOAT_EQ(load("a.obj", text, "units: 0.03125").bounds().max().x(), 3.125);
    EXPECT_THAT([&] { load("a.obj", text, "units: furlongs"); }, refuses("units", "mm"));

    World z_up(Value::parse("plugins: {importers: {units: cm, up: z}}", "config"));
    EXPECT_TRUE(z_up.service<Importers>().load(folder.path() / "a.obj").bounds().isApprox(upright));
}

TEST_F(Import, RefusesAHeaderThatPromisesMoreThanItsFileCouldHold)
{
    const std::string body = "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
    EXPECT_EQ(load("a.off", "OFF\n# 99999 corners\n3 1 0\n" + body).triangle_count(), 1);
    EXPECT_THAT([&] { load("a.off", "OFF\n353535235358 1 0\n" + body); },
                refuses("a.off", "promises"));
    EXPECT_THAT(
        [&] { load("a.ply", "ply\nformat ascii 1.0\nelement vertex 2000000000\nend_header\n"); },
        refuses("promises"));
}

TEST_F(Import, SplitsPolygonsAndDropsPointsAndLines)
{
    const Mesh mesh = load("a.OBJ", "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nv 9 9 9\nvn 0 0 1\n"
                                    "f 1//1 2//1 3//1 4//1\nl 1 5\np 5\n");
    EXPECT_EQ(mesh.triangle_count(), 2);
    EXPECT_EQ(mesh.parts()[0]->vertices.size(), 4);
    EXPECT_EQ(mesh.bounds().max(), Vec3(2, 2, 0));
    EXPECT_EQ(normal_of(mesh, 1), Vec3::UnitZ());
}

TEST_F(Import, ReadsObjAsPeopleSaveIt)
{
    for (const std::string first_line :
         {"\xEF\xBB\xBFv -0.5 0 0", "  v -0.5 0 0", "# old Mac\rv -0.5 0 0", "v\t-.5 0 +0\r",
          "v -0,5 0 0", "v -5e-1 0 0 1", "v -0.5 0 0 # a corner", "v -0.5 \\\n 0 0",
          "mtllib missing.mtl\nv -0.5 0 0 1 1 1"}) {
        const Mesh mesh = load("a.obj", first_line + "\nv 1 0 0\nv 0 1 0\nv 9 9 9\n\tf 1 2 -2 # x");
        EXPECT_EQ(mesh.bounds().min(), Vec3(-0.5F, 0, 0)) << first_line;
        EXPECT_EQ(mesh.bounds().max(), Vec3(1, 1, 0)) << first_line;
    }
}

TEST_F(Import, RefusesByNameAndCause)
{
    const std::string rest = std::string(three_corners) + "f 1 2 3\n";
    EXPECT_THAT([&] { load("a.obj", "\nv 1 2\n" + rest); }, refuses("a.obj", "line 2", "z"));
    EXPECT_THAT([&] { load("a.obj", "v 1 nan 2\n" + rest); }, refuses("a.obj", "nan"));
    EXPECT_THAT([&] { load("a.obj", rest + "f 1 2 7\n"); }, refuses("a.obj", "out of range"));
    EXPECT_THAT([&] { load("a.obj", three_corners); }, refuses("a.obj", "no triangles"));
    EXPECT_THAT([&] { load("a.glb", "glTF"); }, refuses("a.glb"));
    EXPECT_THAT([&] { load("a.docx", rest); }, refuses("a.docx", "no importer"));
    EXPECT_THAT([&] { load("a.obj", rest, "surfaecs: {}"); }, refuses("surfaecs", "surfaces"));
    EXPECT_THAT([&] { load("a.obj", rest, "surfaces: {a: wod}"); }, refuses("wod", "wood"));
}

TEST_F(Import, PassesOverMeshesWithoutFaces)
{
    const std::string empty = "solid empty\nendsolid empty\n";
    const std::string full = "solid full\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\n"
                             "vertex 2 0 0\nvertex 0 3 0\nendloop\nendfacet\nendsolid full\n";
    for (const std::string& text : {empty + full, full + empty}) {
        const Mesh mesh = load("a.stl", text);
        EXPECT_EQ(mesh.triangle_count(), 1);
        EXPECT_EQ(mesh.bounds().max(), Vec3(2, 3, 0));
    }
    EXPECT_THAT([&] { load("a.stl", empty); }, refuses("a.stl", "no triangles"));
}

TEST_F(Import, AppliesNodesAndKeepsMirroredFacesOutward)
{
    // The buffer holds the corners (0, 0, 0), (1, 0, 0) and (0, 1, 0).
    const Mesh mesh = load("a.gltf", R"({"asset": {"version": "2.0"}, "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"translation": [10, 0, 0], "children": [1, 2]},
                  {"mesh": 0, "scale": [2, 2, 2]}, {"mesh": 0, "scale": [-1, 1, 1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri":
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})");
    ASSERT_EQ(mesh.triangle_count(), 2);
    EXPECT_EQ(mesh.bounds().min(), Vec3(9, 0, 0));
    EXPECT_EQ(mesh.bounds().max(), Vec3(12, 2, 0));
    EXPECT_EQ(normal_of(mesh, 0), Vec3::UnitZ());
    EXPECT_EQ(normal_of(mesh, 1), Vec3::UnitZ());
}

TEST_F(Import, TurnsFbxInCentimetresWithZUpIntoMetresWithYUp)
{
    const Mesh mesh = load("a.fbx", R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
GlobalSettings: {
  Properties70: {
    P: "UpAxis", "int", "Integer", "",2
    P: "UpAxisSign", "int", "Integer", "",1
    P: "FrontAxis", "int", "Integer", "",1
    P: "FrontAxisSign", "int", "Integer", "",-1
    P: "CoordAxis", "int", "Integer", "",0
    P: "CoordAxisSign", "int", "Integer", "",1
    P: "UnitScaleFactor", "double", "Number", "",1
  }
}
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *9 {
      a: 0,0,0,100,0,0,0,200,300
    }
    PolygonVertexIndex: *3 {
      a: 0,1,-3
    }
  }
  Model: 2, "Model::a", "Mesh" {
  }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
}
)");
    EXPECT_TRUE(mesh.bounds().isApprox(Box(Vec3(0, 0, -2), Vec3(1, 3, 0))));
}

TEST_F(Import, GuessesMaterialsFromWords)
{
    world.define("foam", Material());
    EXPECT_THAT(materials({"old_oak.001", "RedBricks", "Stahlbeton", "Wood Floor", "FOAM", "cloak",
                           "air", "AIR_01"}),
                ElementsAre("wood", "brick", "concrete", "wood_floor", "foam", "concrete",
                            "concrete", "concrete"));
}

TEST_F(Import, TheFirstPatternThatMatchesWins)
{
    std::vector<std::string> warnings;
    const Subscription listening =
        world.subscribe<Warning>([&](const Warning& warning) { warnings.push_back(warning.text); });
    EXPECT_THAT(materials({"BIGDOOR2", "SKY1", "oak", "door"},
                          R"(surfaces: {"*door?": Metal, sky1: none, roof: tile, "*": glass})"),
                ElementsAre("metal", "glass", "glass"));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("roof")));
}

TEST_F(Import, TakesFurtherImporters)
{
    auto& importers = world.service<Importers>();
    const Importer cubes{"cube",
                         {".cube"},
                         {"size"},
                         Role::prop,
                         [](const std::filesystem::path&, const Value& options) {
                             return Imported{box(Vec3::Zero(), options.find("size")->vec3())};
                         }};
    importers.add(cubes);
    EXPECT_EQ(load("a.Cube", "", "size: [1, 2, 3]").bounds().max(), Vec3(1, 2, 3));
    EXPECT_THAT([&] { importers.add(cubes); }, refuses("cube"));
}

} // namespace
} // namespace atrium::testing
