#include <commands/info.hpp>
#include <commands/surface_list.hpp>
#include <scene/json.hpp>

#include "scene_fixture.hpp"

namespace atrium::testing {
namespace {

class SurfaceList : public SceneFixture {
public:
    /// Writes level.obj, in which the nth name has a triangle of n square metres.
    void write_level(const std::vector<std::string>& names) const
    {
        std::string text;
        for (std::size_t i = 0; i < names.size(); ++i) {
            text += "v 0 0 0\nv 2 0 0\nv 0 " + std::to_string(i + 1) + " 0\nusemtl " + names[i] +
                    "\nf -3 -2 -1\n";
        }
        std::ignore = folder.write("level.obj", text);
    }

    std::vector<MaterialId> materials_of_faces()
    {
        const Object& object = *scene_world->world().find("level");
        const MeshPart& part = *object.mesh.parts()[0];
        std::vector<MaterialId> materials(part.triangles.size());
        for (std::uint32_t i = 0; i < materials.size(); ++i) {
            materials[i] = object.material_of(part, i);
        }
        return materials;
    }
};

TEST_F(SurfaceList, SaysWhatEachNameBecameAndSumsLikeObjects)
{
    write_level({"sky", "Brick", "old_oak", "xq17"});
    const Value info = cli::gather_info(load(R"(objects:
  - {name: a, mesh: level.obj, surfaces: {sky: none}}
  - {name: b, mesh: level.obj, surfaces: {sky: none}, material: tile}
  - {name: c, mesh: level.obj, surfaces: {sky: none}, scale: 3}
  - {name: d, box: {min: [0, 0, 0], max: [1, 1, 1]}})"));
    const auto rows = info.find("surfaces")->items();
    ASSERT_EQ(rows.size(), 8);
    const auto row = [](const char* name, const char* material, const char* by, double area) {
        return scene::to_json(Value::map({{"name", name},
                                          {"material", material},
                                          {"by", by},
                                          {"area", area},
                                          {"object", "a"},
                                          {"instances", 2}}));
    };
    EXPECT_EQ(scene::to_json(rows[0]), row("xq17", "concrete", "default", 40));
    EXPECT_EQ(scene::to_json(rows[1]), row("old_oak", "wood", "guess", 30));
    EXPECT_EQ(scene::to_json(rows[2]), row("Brick", "brick", "name", 20));
    EXPECT_EQ(scene::to_json(rows[3]), row("sky", "none", "pattern", 10));
    EXPECT_EQ(rows[4].find("material")->text(), "tile");
    EXPECT_THAT(cli::info_text(info), ::testing::HasSubstr("surface of a and 1 more\n"));
    EXPECT_THAT(cli::info_text(info),
                ::testing::ContainsRegex("30.0 m² +30.0% +wood +guess +old_oak\n"));
}

TEST_F(SurfaceList, WritesATableThatChoosesTheSameMaterials)
{
    const std::vector<std::string> names{"oak",
                                         "oa?",
                                         "o*",
                                         "o?",
                                         "*",
                                         "=oak",
                                         "==",
                                         "<<",
                                         "null",
                                         "007",
                                         "yes",
                                         "a: b",
                                         "{a},[b]",
                                         "say\"oak\"",
                                         "it's",
                                         "a\\tin",
                                         "gr\xFCn",
                                         "gr\xE4n_oak",
                                         "木_oak",
                                         "\x1B[2J",
                                         "\xED\xA0\x80",
                                         "OldOak",
                                         "oldoak",
                                         "a\xC2\x85z",
                                         "sky",
                                         std::string(600, '"')};
    write_level(names);
    const Value before = cli::gather_surfaces(
        load("objects: [{name: level, mesh: level.obj, material: tile, surfaces: {sky: none}}]"));
    ASSERT_EQ(before.items().size(), names.size() - 1);
    const std::vector<MaterialId> faces = materials_of_faces();
    EXPECT_EQ(cli::surfaces_text(before).find('\x1B'), std::string::npos);

    const std::string table = cli::surfaces_tables(before);
    for (const std::string& scene : {"objects:\n  - name: level\n    mesh: level.obj\n    " + table,
                                     "objects: [{name: level, mesh: level.obj, " + table + "}]"}) {
        const Value after = cli::gather_surfaces(load(scene));
        EXPECT_EQ(materials_of_faces(), faces);
        for (const Value& row : after.items()) {
            EXPECT_EQ(row.find("by")->text(), "pattern") << row.find("name")->text();
        }
    }
    EXPECT_THAT([] { return cli::surfaces_tables(Value::list()); }, refuses("no mesh file"));
}

} // namespace
} // namespace atrium::testing
