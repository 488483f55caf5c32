// Reads Stanford PLY files, as text or binary.
//
// The data lists the header's elements in turn. The surface is in those called `vertex`, `face` and
// `tristrips`, which may come in any order. All others are read through and dropped, so a file that
// is cut off in one of them is refused too.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <atrium/error.hpp>

#include "bytes.hpp"
#include "face_list.hpp"
#include "mesh_file.hpp"
#include "ply_header.hpp"

namespace atrium::importers {
namespace {

/// The values of a text file, which has one line for each element.
class PlyTextValues {
public:
    explicit PlyTextValues(const TextReader& text) : text_(text) {}

    void start_element()
    {
        text_.rest_of_line();
        if (!text_.seek_word()) {
            refuse_as_cut_off();
        }
    }

    double number(PlyHeader::Type type)
    {
        const std::string_view word = text_.word();
        if (type.kind != PlyHeader::Type::Kind::real) {
            if (const auto whole = whole_word_as<std::int64_t>(word)) {
                return static_cast<double>(*whole);
            }
        }
        const double decimal = decimal_of(word);
        // NaN may stand for a point that a scanner missed, and that no face uses.
        if (std::isnan(decimal) && !whole_word_as<double>(word)) {
            if (text_.done()) {
                refuse_as_cut_off();
            }
            fail(word.empty() ? "it has too few numbers" : quoted_word(word) + " is not a number");
        }
        return decimal;
    }

    /// Whether the line has ended. Some exporters leave out properties that they have declared.
    bool omits_rest()
    {
        TextReader ahead = text_;
        return ahead.word().empty() && !ahead.done();
    }

    void skip(PlyHeader::Type /*type*/, std::size_t count)
    {
        for (; count > 0; --count) {
            if (text_.word().empty()) {
                if (text_.done()) {
                    refuse_as_cut_off();
                }
                return;
            }
        }
    }

    [[noreturn]] void fail(const std::string& cause) const { text_.fail(cause); }

private:
    [[noreturn]] void refuse_as_cut_off() const
    {
        fail("it is cut off: it holds less than its header promises");
    }

    TextReader text_;
};

class PlyBinaryValues {
public:
    PlyBinaryValues(std::string_view bytes, bool big_endian) : data_(bytes), big_endian_(big_endian)
    {
    }

    static void start_element() {}
    static bool omits_rest() { return false; }

    double number(PlyHeader::Type type)
    {
        const std::string_view bytes = data_.take(type.bytes);
        std::uint64_t bits = 0;
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            bits = bits << 8U |
                   static_cast<std::uint8_t>(bytes[big_endian_ ? i : bytes.size() - 1 - i]);
        }
        if (type.kind == PlyHeader::Type::Kind::real) {
            return type.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                   : std::bit_cast<double>(bits);
        }
        if (type.kind == PlyHeader::Type::Kind::signed_integer) {
            const std::uint64_t sign = std::uint64_t{1} << (8U * type.bytes - 1);
            return static_cast<double>(static_cast<std::int64_t>((bits ^ sign) - sign));
        }
        return static_cast<double>(bits);
    }

    void skip(PlyHeader::Type type, std::size_t count) { data_.take(type.bytes * count); }

    [[noreturn]] static void fail(const std::string& cause) { throw Error(cause); }

private:
    ByteReader data_;
    bool big_endian_;
};

/// What a property is to the surface. The coordinates come first, in the order of their axes.
enum class PlyUse : std::uint8_t { x, y, z, face, strips, none };

PlyUse ply_use_of(std::string_view element, const PlyHeader::Property& property)
{
    const std::string_view name = property.name;
    if (element == "vertex" && !property.length && (name == "x" || name == "y" || name == "z")) {
        return static_cast<PlyUse>(name[0] - 'x');
    }
    if (property.length && (name == "vertex_indices" || name == "vertex_index")) {
        return element == "face"        ? PlyUse::face
               : element == "tristrips" ? PlyUse::strips
                                        : PlyUse::none;
    }
    return PlyUse::none;
}

/// Throws if an element lacks what it is for. Vertices without a z lie in a plane.
std::vector<PlyUse> ply_uses_of(const PlyHeader::Element& element)
{
    std::vector<PlyUse> uses(element.properties.size());
    std::ranges::transform(element.properties, uses.begin(), [&](const auto& property) {
        return ply_use_of(element.name, property);
    });
    const auto has = [&](PlyUse use) { return std::ranges::count(uses, use) > 0; };
    if (element.name == "vertex" && (!has(PlyUse::x) || !has(PlyUse::y))) {
        throw Error("its `vertex` element lacks the property `x` or `y`");
    }
    if ((element.name == "face" || element.name == "tristrips") && !has(PlyUse::face) &&
        !has(PlyUse::strips)) {
        throw Error("its `" + std::string(element.name) + "` element has no list `vertex_indices`");
    }
    return uses;
}

template <class Values>
class PlyReader {
public:
    explicit PlyReader(const Values& values) : values_(values) {}

    MeshFile::Primitive read(const PlyHeader& header) &&
    {
        for (const PlyHeader::Element& element : header.elements) {
            vertex_count_ += element.name == "vertex" ? static_cast<double>(element.count) : 0;
        }
        for (const PlyHeader::Element& element : header.elements) {
            if (element.count > 0) {
                read_elements(element);
            }
        }
        std::vector<Triangle> triangles = std::move(faces_).triangulate(vertices_);
        return {std::move(vertices_), std::move(triangles)};
    }

private:
    void read_elements(const PlyHeader::Element& element)
    {
        const std::vector<PlyUse> uses = ply_uses_of(element);
        // The properties from here on are all unused.
        std::size_t needed = uses.size();
        while (needed > 0 && uses[needed - 1] == PlyUse::none) {
            --needed;
        }
        const bool is_vertex = element.name == "vertex";
        for (std::uint64_t n = 0; n < element.count && !uses.empty(); ++n) {
            values_.start_element();
            if (is_vertex) {
                vertices_.emplace_back(Vec3::Zero());
            }
            for (std::size_t i = 0; i < uses.size() && (i < needed || !values_.omits_rest()); ++i) {
                read_property(element.properties[i], uses[i]);
            }
        }
    }

    void read_property(const PlyHeader::Property& property, PlyUse use)
    {
        const std::size_t length = property.length ? read_length(*property.length) : 1;
        if (use == PlyUse::none) {
            values_.skip(property.type, length);
        } else if (use == PlyUse::face) {
            corners_.clear();
            for (std::size_t i = 0; i < length; ++i) {
                corners_.push_back(vertex_index(values_.number(property.type)));
            }
            faces_.add(corners_);
        } else if (use == PlyUse::strips) {
            read_strips(property.type, length);
        } else {
            vertices_.back()[static_cast<int>(use)] =
                static_cast<float>(values_.number(property.type));
        }
    }

    /// An index of -1 starts a new strip. Every other triangle is turned over, and those with a
    /// repeated index only join strips.
    void read_strips(PlyHeader::Type type, std::size_t length)
    {
        Triangle last{};
        for (std::size_t i = 0, in_strip = 0; i < length; ++i) {
            const double index = values_.number(type);
            if (index == -1 || index == std::numeric_limits<std::uint32_t>::max()) {
                in_strip = 0;
                continue;
            }
            last = {last[1], last[2], vertex_index(index)};
            if (++in_strip >= 3 && last[0] != last[1] && last[1] != last[2] && last[2] != last[0]) {
                faces_.add(in_strip % 2 == 1 ? last : Triangle{last[1], last[0], last[2]});
            }
        }
    }

    static bool is_whole_below(double number, double limit)
    {
        return number >= 0 && number < limit && static_cast<std::uint32_t>(number) == number;
    }

    static std::string written(double number)
    {
        std::array<char, 32> text{};
        return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number,
                                           std::chars_format::general, 12)
                                 .ptr};
    }

    std::size_t read_length(PlyHeader::Type type)
    {
        const double length = values_.number(type);
        if (!is_whole_below(length, max_mesh_bytes)) {
            values_.fail("it is damaged: a list has a length of " + written(length));
        }
        return static_cast<std::uint32_t>(length);
    }

    [[nodiscard]] std::uint32_t vertex_index(double index) const
    {
        if (!is_whole_below(index, vertex_count_)) {
            values_.fail("the index " + written(index) + " is out of range: there are " +
                         written(vertex_count_) + " vertices, counted from 0");
        }
        return static_cast<std::uint32_t>(index);
    }

    Values values_;
    /// As the header promises.
    double vertex_count_ = 0;
    std::vector<Vec3> vertices_;
    FaceList faces_;
    std::vector<std::uint32_t> corners_;
};

void check_ply_counts(const PlyHeader& header, std::size_t bytes)
{
    std::uint64_t left = bytes;
    for (const PlyHeader::Element& element : header.elements) {
        if (element.count > left) {
            throw Error("it is cut off or damaged: its header promises " +
                        std::to_string(element.count) + " of the element " +
                        quoted_word(element.name) + " in " + std::to_string(bytes) + " bytes");
        }
        left -= element.count;
    }
}

/// The data follows exactly one line break, even if its first byte is a line feed.
std::string_view ply_binary_data(std::string_view bytes, std::size_t header_end)
{
    const std::string_view rest = bytes.substr(header_end);
    const bool has_line_feeds = bytes.substr(0, header_end).find('\n') != std::string_view::npos;
    return rest.substr(has_line_feeds && rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
}

} // namespace

MeshFile read_ply(const std::filesystem::path& file)
{
    const std::string bytes = without_byte_order_mark(read_bytes(file, max_mesh_bytes));
    TextReader text(bytes);
    const PlyHeader header = read_ply_header(text);
    check_ply_counts(header, bytes.size());
    MeshFile mesh;
    mesh.surfaces.emplace_back().texture = header.texture;
    mesh.nodes.emplace_back().primitives.push_back(0);
    if (header.format == PlyHeader::Format::ascii) {
        mesh.primitives.push_back(PlyReader(PlyTextValues(text)).read(header));
    } else {
        const PlyBinaryValues values(ply_binary_data(bytes, text.offset()),
                                     header.format == PlyHeader::Format::big_endian);
        mesh.primitives.push_back(PlyReader(values).read(header));
    }
    return mesh;
}

} // namespace atrium::importers
