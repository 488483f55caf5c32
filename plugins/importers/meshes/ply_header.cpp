#include "ply_header.hpp"

#include <array>

#include <atrium/error.hpp>
#include <atrium/internal/lower_case.hpp>

namespace atrium::importers {
namespace {

[[noreturn]] void refuse_ply_word(const TextReader& text, std::string_view word,
                                  const std::string& wanted)
{
    text.fail(text.done() ? "it is cut off in its header"
                          : quoted_word(word) + " is not " + wanted);
}

PlyHeader::Type ply_type_named(const TextReader& text, std::string_view word)
{
    using Kind = PlyHeader::Type::Kind;
    struct Named {
        std::string_view name;
        std::string_view alias;
        PlyHeader::Type type;
    };
    static constexpr auto types = std::to_array<Named>({
        {"char", "int8", {Kind::signed_integer, 1}},
        {"uchar", "uint8", {Kind::unsigned_integer, 1}},
        {"short", "int16", {Kind::signed_integer, 2}},
        {"ushort", "uint16", {Kind::unsigned_integer, 2}},
        {"int", "int32", {Kind::signed_integer, 4}},
        {"uint", "uint32", {Kind::unsigned_integer, 4}},
        {"int64", "int64", {Kind::signed_integer, 8}},
        {"uint64", "uint64", {Kind::unsigned_integer, 8}},
        {"float", "float32", {Kind::real, 4}},
        {"double", "float64", {Kind::real, 8}},
        {"double64", "double64", {Kind::real, 8}},
    });
    for (const Named& named : types) {
        if (word == named.name || word == named.alias) {
            return named.type;
        }
    }
    refuse_ply_word(text, word, "a type of PLY");
}

PlyHeader::Format read_ply_format(TextReader& text)
{
    const std::string_view word = text.word();
    if (word == "binary_little_endian") {
        return PlyHeader::Format::little_endian;
    }
    if (word == "binary_big_endian") {
        return PlyHeader::Format::big_endian;
    }
    if (word != "ascii") {
        refuse_ply_word(text, word, "a format of PLY");
    }
    return PlyHeader::Format::ascii;
}

PlyHeader::Element read_ply_element(TextReader& text)
{
    const std::string_view name = text.word();
    const std::string_view word = text.word();
    const auto count = whole_word_as<std::uint64_t>(word);
    if (!count) {
        refuse_ply_word(text, word, "a number of elements");
    }
    return {name, *count};
}

PlyHeader::Property read_ply_property(TextReader& text)
{
    PlyHeader::Property property;
    std::string_view word = text.word();
    if (word == "list") {
        word = text.word();
        property.length = ply_type_named(text, word);
        word = text.word();
    }
    property.type = ply_type_named(text, word);
    property.name = text.word();
    return property;
}

} // namespace

PlyHeader read_ply_header(TextReader& text)
{
    text.seek_word();
    if (lower_case(text.word().substr(0, 4)) != "ply") {
        throw Error("it is not a PLY file, since it does not start with \"ply\"");
    }
    PlyHeader header;
    bool has_format = false;
    // Some exporters write comments without the keyword, so unknown lines are passed over.
    for (; text.seek_word(); text.rest_of_line()) {
        const std::string_view keyword = text.word();
        if (keyword == "format") {
            header.format = read_ply_format(text);
            has_format = true;
        } else if (keyword == "element") {
            header.elements.push_back(read_ply_element(text));
        } else if (keyword == "property") {
            if (header.elements.empty()) {
                text.fail("a property comes before any element");
            }
            header.elements.back().properties.push_back(read_ply_property(text));
        } else if (keyword == "comment" && text.word() == "TextureFile" && header.texture.empty()) {
            header.texture = text.rest_of_line();
        } else if (keyword == "end_header") {
            if (!has_format) {
                text.fail("its header has no `format`");
            }
            text.rest_of_line();
            return header;
        }
    }
    throw Error("it is cut off in its header, which has no `end_header`");
}

} // namespace atrium::importers
