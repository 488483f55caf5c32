// Reads STL files, as text or binary. Each solid is a node. A facet faces the way that its corners
// wind, so its normal is not read.

#include <algorithm>
#include <bit>

#include <atrium/error.hpp>

#include "bytes.hpp"
#include "mesh_file.hpp"
#include "polygons.hpp"
#include "text_reader.hpp"

namespace atrium::importers {
namespace {

/// A title of 80 bytes, and the number of facets.
constexpr std::size_t stl_header_bytes = 84;
/// A normal, three corners and two spare bytes.
constexpr std::size_t stl_facet_bytes = 50;

MeshFile::Primitive& add_stl_solid(MeshFile& file, std::string_view name)
{
    file.nodes.push_back({std::string(name), std::nullopt});
    file.nodes.back().primitives.push_back(static_cast<std::uint32_t>(file.primitives.size()));
    return file.primitives.emplace_back();
}

/// `keyword` is in lower case, and the word may be in either.
bool is_stl_keyword(std::string_view word, std::string_view keyword)
{
    return std::ranges::equal(word, keyword, [](char a, char b) { return (a | ' ') == b; });
}

class StlTextReader {
public:
    explicit StlTextReader(std::string_view text) : text_(text) {}

    void read(MeshFile& file)
    {
        while (text_.seek_word()) {
            const std::string_view word = text_.word();
            if (is_stl_keyword(word.substr(0, 5), "solid")) {
                read_solid(add_stl_solid(file, read_name()));
            } else if (is_stl_keyword(word, "facet")) {
                text_.fail("a facet stands outside any solid");
            } else if (text_.done() && std::string_view("solid").starts_with(word)) {
                refuse_as_cut_off();
            }
        }
    }

private:
    [[noreturn]] void refuse_as_cut_off() const
    {
        text_.fail("it is cut off: a solid has no `endsolid`");
    }

    /// The name ends with its line, or at a facet on the same line.
    std::string read_name()
    {
        std::string name;
        for (TextReader ahead = text_;; text_ = ahead) {
            const std::string_view word = ahead.word();
            if (word.empty() || (is_stl_keyword(word, "facet") &&
                                 is_stl_keyword(TextReader(ahead).word(), "normal"))) {
                return name;
            }
            name.append(name.empty() ? "" : " ").append(word);
        }
    }

    /// Other words, such as those of a normal or a colour, are passed over.
    void read_solid(MeshFile::Primitive& solid)
    {
        while (text_.seek_word()) {
            const std::string_view word = text_.word();
            if (is_stl_keyword(word, "vertex")) {
                corners_.push_back(static_cast<std::uint32_t>(solid.vertices.size()));
                solid.vertices.push_back(read_vertex());
            } else if (is_stl_keyword(word, "endloop") || is_stl_keyword(word, "facet")) {
                end_loop(solid);
            } else if (is_stl_keyword(word.substr(0, 8), "endsolid") ||
                       (is_stl_keyword(word, "end") && is_stl_keyword(text_.word(), "solid"))) {
                end_loop(solid);
                text_.rest_of_line();
                return;
            }
        }
        refuse_as_cut_off();
    }

    Vec3 read_vertex()
    {
        Vec3 vertex;
        for (int axis = 0; axis < 3; ++axis) {
            text_.seek_word();
            vertex[axis] = text_.coordinate(text_.word(), axis);
        }
        return vertex;
    }

    void end_loop(MeshFile::Primitive& solid)
    {
        if (corners_.size() >= 3) {
            triangulate_face(solid.vertices, corners_, solid.triangles);
        } else if (!corners_.empty()) {
            text_.fail("a facet needs three vertices, but has " + std::to_string(corners_.size()));
        }
        corners_.clear();
    }

    TextReader text_;
    std::vector<std::uint32_t> corners_;
};

void read_binary_stl(std::string_view bytes, MeshFile& file)
{
    ByteReader data(bytes);
    data.take(stl_header_bytes - 4);
    const std::uint32_t count = data.little_endian_32();
    const std::size_t held = (bytes.size() - stl_header_bytes) / stl_facet_bytes;
    if (count != held) {
        throw Error("it is cut off or damaged: its header promises " + std::to_string(count) +
                    " triangles, and it holds " + std::to_string(held));
    }
    MeshFile::Primitive& solid = add_stl_solid(file, "");
    solid.vertices.reserve(3 * held);
    solid.triangles.reserve(held);
    for (std::uint32_t first = 0; first < 3 * count; first += 3) {
        ByteReader corners(data.take(stl_facet_bytes).substr(12));
        const auto number = [&] { return std::bit_cast<float>(corners.little_endian_32()); };
        for (int corner = 0; corner < 3; ++corner) {
            const float x = number();
            const float y = number();
            solid.vertices.emplace_back(x, y, number());
        }
        solid.triangles.push_back({first, first + 1, first + 2});
    }
}

/// A binary file's title may start with "solid" too. But the high byte of its count is then below
/// every character of text, for any file within the limit on size.
bool is_stl_text(std::string_view text)
{
    TextReader start(text);
    start.seek_word();
    return is_stl_keyword(start.word().substr(0, 5), "solid") &&
           (text.size() < stl_header_bytes ||
            static_cast<std::uint8_t>(text[stl_header_bytes - 1]) >= '\t');
}

} // namespace

MeshFile read_stl(const std::filesystem::path& file)
{
    MeshFile mesh;
    mesh.surfaces.push_back({std::string(default_surface_name)});
    std::string bytes = read_bytes(file, max_mesh_bytes);
    if (is_stl_text(without_byte_order_mark(bytes.substr(0, 4096)))) {
        const std::string text = without_byte_order_mark(std::move(bytes));
        StlTextReader(text).read(mesh);
    } else {
        read_binary_stl(bytes, mesh);
    }
    return mesh;
}

} // namespace atrium::importers
