#include <bit>

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

using Facets = std::vector<std::array<Vec3, 3>>;

const Facets one_facet{{Vec3(0, 0, 0), Vec3(2, 0, 0), Vec3(0, 3, 0)}};
const std::string obj_corners = "v 0 0 0\nv 2 0 0\nv 0 3 0\n";
const std::string ply_corners =
    "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
const std::string ply_face = "element face 1\nproperty list uchar int vertex_indices\n";
const std::string stl_facet = "facet normal 0 0 -1\n outer loop\n  vertex 0 0 0\n  vertex 2 0 0\n"
                              "  vertex 0 3 0\n endloop\nendfacet\n";

std::string ply_file(const std::string& format, const std::string& header, const std::string& data)
{
    return "ply\nformat " + format + " 1.0\n" + header + "end_header\n" + data;
}

const std::string text_ply =
    ply_file("ascii", ply_corners + ply_face, "0 0 0\n2 0 0\n0 3 0\n3 0 1 2\n");

/// In little-endian order, unless `reversed`.
template <class Number>
std::string packed_as(std::initializer_list<int> numbers, bool reversed = false)
{
    std::string bytes;
    for (const int number : numbers) {
        auto one = std::bit_cast<std::array<char, sizeof(Number)>>(static_cast<Number>(number));
        if (reversed != (std::endian::native == std::endian::big)) {
            std::ranges::reverse(one);
        }
        bytes.append(one.data(), one.size());
    }
    return bytes;
}

std::string binary_stl(std::string title)
{
    title.resize(80, ' ');
    return title + packed_as<std::uint32_t>({1}) +
           packed_as<float>({0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0}) + "  ";
}

std::string with_line_ends(const std::string& text, const std::string& end)
{
    std::string changed;
    for (const char letter : text) {
        changed += letter == '\n' ? end : std::string(1, letter);
    }
    return changed;
}

class PlainMeshes : public ::testing::Test {
public:
    Facets facets(std::string_view name, const std::string& content, std::string_view options = "")
    {
        const Mesh mesh = world.service<Importers>().load(folder.write(name, content),
                                                          Value::parse(options, "options"));
        Facets all;
        for (std::uint32_t i = 0; i < mesh.triangle_count(); ++i) {
            all.push_back(mesh.parts()[0]->corners(i));
        }
        return all;
    }

    /// Returns something for `refuses` to call.
    auto loading(std::string_view name, const std::string& content)
    {
        return [this, name, content] { facets(name, content); };
    }

    template <class Number>
    void expect_ply_type(std::initializer_list<std::string> names)
    {
        const int z = std::is_signed_v<Number> ? -100 : 200;
        const Vec3 lift(0, 0, static_cast<float>(z));
        const Facets lifted{{lift, Vec3(2, 0, 0) + lift, Vec3(0, 3, 0) + lift}};
        for (const std::string& name : names) {
            std::string header = "element vertex 3\n";
            for (const char* const property : {" z\n", " other\n", " x\n", " y\n"}) {
                header.append("property ").append(name).append(property);
            }
            header.append("element face 1\nproperty list ").append(name).append(" ").append(name);
            header += " vertex_index\n";
            for (const bool big : {false, true}) {
                const std::string data =
                    packed_as<Number>({z, 9, 0, 0, z, 9, 2, 0, z, 9, 0, 3, 3, 0, 1, 2}, big);
                const char* const format = big ? "binary_big_endian" : "binary_little_endian";
                EXPECT_EQ(facets("a.ply", ply_file(format, header, data)), lifted) << name << big;
            }
        }
    }

    ScratchFolder folder;
    World world;
};

TEST_F(PlainMeshes, ReadAlikeWithAnyLineEndsAndByteOrderMark)
{
    for (const auto& [name, text] :
         {std::pair("a.OBJ", obj_corners + "f 1 \\\n2 3\n"), std::pair("a.PLY", text_ply),
          std::pair("a.STL", "solid a\n" + stl_facet + "endsolid a\n")}) {
        std::string little = "\xFF\xFE";
        std::string big = "\xFE\xFF";
        for (const char letter : text) {
            little += {letter, '\0'};
            big += {'\0', letter};
        }
        for (const std::string& saved :
             {text, text.substr(0, text.size() - 1), "\xEF\xBB\xBF" + text, little, big,
              with_line_ends(text, "\r\n"), with_line_ends(text, "\r"),
              with_line_ends(text, " \t\n")}) {
            EXPECT_EQ(facets(name, saved), one_facet) << saved;
        }
    }
}

TEST_F(PlainMeshes, ObjIndicesMayCountBackOrPointAhead)
{
    for (const std::string& text :
         {"v 9 9 9\n" + obj_corners + "f -3/-1 -2/-1/-1 -1//-1\nv 8 8 8\n",
          "f 1 2 3\n" + obj_corners, obj_corners + "fo 1 2 +3# a comment\n",
          obj_corners + "# C:\\models\\\nf 1 2 3 # 4\n",
          obj_corners + "f 1 2\nf 1\nf\ncstype bezier\ncurv 0 1 1 2\nend\nf 1 2 3\n"}) {
        EXPECT_EQ(facets("a.obj", text), one_facet) << text;
    }
}

TEST_F(PlainMeshes, ObjMaterialsLastThroughObjectsAndGroups)
{
    const std::string text = "v 9 9 9\n" + obj_corners +
                             "f 1 2 3\no a\nusemtl Material #2 \ng b c\nf 2 3 4\no d\nusemtl\n"
                             "f 2 3 4\nusemtl sky\ng\nf 1 3 4\no a\ng b c\nf 1 2 4\n";
    EXPECT_EQ(facets("a.obj", text, "surfaces: {DefaultMaterial: none, sky: none}"),
              Facets(2, one_facet[0]));
    EXPECT_EQ(facets("a.obj", text, "surfaces: {'material #2': none}").size(), 3);
}

TEST_F(PlainMeshes, ObjIsRefusedWithTheLineAndTheCause)
{
    const std::string whole = obj_corners + "f 1 2 \\\r\n 3\r\n";
    EXPECT_THAT(loading("a.obj", whole + "surf 0 1 0 1 1 2 3\n"), refuses("line 6", "`surf`"));
    EXPECT_THAT(loading("a.obj", whole + "call b.obj\n"), refuses("line 6", "`call`"));
    for (const std::string index : {"0", "4", "-4"}) {
        EXPECT_THAT(loading("a.obj", (whole + "f 1 2 ").append(index).append("\nf 1 2 3\n")),
                    refuses("line 6", "index " + index, "out of range"));
    }
    EXPECT_THAT(loading("a.obj", whole + "f 1 2 x\n"), refuses("line 6", "\"x\""));
    EXPECT_THAT(loading("a.obj", whole + "f 1 2"), refuses("cut off"));
    EXPECT_THAT(loading("a.obj", whole + "v 1 2"), refuses("cut off"));
}

TEST_F(PlainMeshes, PlyHasEveryTypeInBothByteOrders)
{
    expect_ply_type<std::int8_t>({"char", "int8"});
    expect_ply_type<std::uint8_t>({"uchar", "uint8"});
    expect_ply_type<std::int16_t>({"short", "int16"});
    expect_ply_type<std::uint16_t>({"ushort", "uint16"});
    expect_ply_type<std::int32_t>({"int", "int32"});
    expect_ply_type<std::uint32_t>({"uint", "uint32"});
    expect_ply_type<std::int64_t>({"int64"});
    expect_ply_type<float>({"float", "float32"});
    expect_ply_type<double>({"double", "float64"});
}

TEST_F(PlainMeshes, PlySkipsOtherElementsAndMayStartWithALineFeed)
{
    const std::string header = "comment end_header\nobj_info 1\nelement camera 1\n"
                               "property uchar x\nelement face 1\nproperty list uchar short uv\n"
                               "property list uchar uchar vertex_indices\nproperty uchar red\n" +
                               ply_corners + "element edge 0\nproperty int vertex1\n";
    const std::string data = packed_as<std::uint8_t>({10, 1, 7, 7, 3, 0, 1, 2, 255}) +
                             packed_as<float>({0, 0, 0, 2, 0, 0, 0, 3, 0});
    for (const std::string end : {"\n", "\r\n", "\r"}) {
        const std::string start = with_line_ends(ply_file("binary_little_endian", header, ""), end);
        EXPECT_EQ(facets("a.ply", start + data), one_facet);
    }
    for (const std::string face : {"1 7 3 0 1 2 255", "0 3 0 1 2"}) {
        EXPECT_EQ(
            facets("a.ply", ply_file("ascii", header, "10\n" + face + "\n\n0 0 0\n2 0 0\n0 3 0\n")),
            one_facet);
    }
}

TEST_F(PlainMeshes, PlyStripsKeepTheirWinding)
{
    const Facets strips = facets(
        "a.ply", ply_file("ascii",
                          "element vertex 5\nproperty int x\nproperty int y\nelement tristrips 1\n"
                          "property list int int vertex_indices\n",
                          "0 1\n0 0\n1 1\n1 0\n2 1\n14 0 1 2 3 4 -1 0 1 2 -1 1 1 2 3\n"));
    EXPECT_EQ(strips.size(), 5);
    for (const auto& [a, b, c] : strips) {
        EXPECT_EQ((b - a).cross(c - a), Vec3::UnitZ());
    }
}

TEST_F(PlainMeshes, PlyIsRefusedWithTheCause)
{
    const auto with = [&](const std::string& header, const std::string& face) {
        return loading("a.ply",
                       ply_file("ascii", ply_corners + header, "0 0 0\n2 0 0\n0 3 0\n" + face));
    };
    EXPECT_THAT(with(ply_face, "3 0 1 3\n"), refuses("line 13", "index 3", "out of range"));
    EXPECT_THAT(with(ply_face, "3 0 1 -1\n"), refuses("index -1"));
    EXPECT_THAT(with(ply_face, "-3 0 1 2\n"), refuses("length of -3"));
    EXPECT_THAT(with(ply_face, "4 0 1 2\n"), refuses("too few"));
    EXPECT_THAT(with("property half w\n", ""), refuses("line 7", "half"));
    EXPECT_THAT(with("element face 1\nproperty int a\n", "1\n"), refuses("vertex_indices"));
    EXPECT_THAT(with("", ""), refuses("no triangles"));
    EXPECT_THAT(loading("a.ply", ply_file("zipped", "", "")), refuses("zipped"));
    EXPECT_THAT(loading("a.ply", obj_corners), refuses("not a PLY file"));
}

TEST_F(PlainMeshes, StlMayHaveSeveralSolidsOrBeBinaryWithAnyTitle)
{
    EXPECT_EQ(facets("a.stl", "solid\n" + stl_facet + "endsolid\n SOLID a facet\n" + stl_facet +
                                  "ENDSOLID a facet\n"),
              Facets(2, one_facet[0]));
    EXPECT_EQ(facets("a.stl", with_line_ends("solid a\n" + stl_facet + "end solid", " ")),
              one_facet);
    for (const char* const title : {"", "solid a\n", "\xFF\xFE"}) {
        EXPECT_EQ(
            facets("a.stl", binary_stl(title), "surfaces: {DefaultMaterial: wood, '*': none}"),
            one_facet);
    }
    EXPECT_THAT(loading("a.stl", binary_stl("") + std::string(50, ' ')), refuses("holds 2"));
    EXPECT_THAT(loading("a.stl", "solid\nfacet\nvertex 0 0 0\nendloop\nendsolid\n"),
                refuses("line 4", "three vertices"));
}

TEST_F(PlainMeshes, PlyAndStlAreRefusedWhereverTheyAreCutOff)
{
    const std::string binary_ply = ply_file(
        "binary_little_endian", ply_corners + ply_face + "property int flags\n",
        packed_as<float>({0, 0, 0, 2, 0, 0, 0, 3, 0}) + "\3" + packed_as<int>({0, 1, 2, 0}));
    for (const auto& [name, whole] :
         {std::pair("a.ply", text_ply.substr(0, text_ply.size() - 1)),
          std::pair("a.ply", binary_ply), std::pair("a.stl", binary_stl("solid a")),
          std::pair("a.stl", "solid a\n" + stl_facet + "endsolid")}) {
        EXPECT_EQ(facets(name, whole), one_facet);
        for (std::size_t size = 3; size < whole.size(); ++size) {
            EXPECT_THAT(loading(name, whole.substr(0, size)), refuses(name, "cut off")) << size;
        }
    }
}

TEST_F(PlainMeshes, EqualPositionsAreWelded)
{
    std::string text;
    for (int i = 0; i < 2000; ++i) {
        const std::string x = "v " + std::to_string(i % 1000);
        text.append(x).append(" 1 0\n").append(x).append(" 2 0\n");
        text += i % 2 == 0 ? "v 0 0 0\nf -1 -2 -3\n" : "v -0 -0 -0\nf -1 -2 -3\n";
    }
    const Mesh mesh = world.service<Importers>().load(folder.write("a.obj", text));
    EXPECT_EQ(mesh.parts()[0]->vertices.size(), 2001);
}

} // namespace
} // namespace atrium::testing
