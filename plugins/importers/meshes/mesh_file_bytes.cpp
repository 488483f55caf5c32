// A MeshFile as bytes: its members in order, with a count before each array and string.

#include "mesh_file_bytes.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include <atrium/error.hpp>

#include "bytes.hpp"

namespace atrium::importers {
namespace {

constexpr std::uint32_t no_parent_node = std::numeric_limits<std::uint32_t>::max();

template <class Plain>
void put_value(std::string& bytes, const Plain& value)
{
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void put_count(std::string& bytes, std::size_t count)
{
    put_value(bytes, static_cast<std::uint32_t>(count));
}

template <class Array>
void put_array(std::string& bytes, const Array& array)
{
    put_count(bytes, array.size());
    bytes.append(reinterpret_cast<const char*>(array.data()), array.size() * sizeof array[0]);
}

template <class Plain>
Plain take_value(ByteReader& reader)
{
    Plain value;
    std::memcpy(static_cast<void*>(&value), reader.take(sizeof value).data(), sizeof value);
    return value;
}

template <class Array>
void take_array(ByteReader& reader, Array& array)
{
    const std::uint64_t count = take_value<std::uint32_t>(reader);
    const std::string_view bytes = reader.take(count * sizeof array[0]);
    array.resize(count);
    std::ranges::copy(bytes, reinterpret_cast<char*>(array.data()));
}

void check_index_of(const char* what, std::uint32_t index, std::size_t count)
{
    if (index >= count) {
        throw Error(std::string("it is damaged: the index of a ") + what + " is out of range");
    }
}

} // namespace

std::string encode_mesh_file(const MeshFile& file)
{
    std::string bytes;
    put_count(bytes, file.surfaces.size());
    for (const MeshFile::Surface& surface : file.surfaces) {
        put_array(bytes, surface.name);
        put_array(bytes, surface.texture);
    }
    put_count(bytes, file.primitives.size());
    for (const MeshFile::Primitive& primitive : file.primitives) {
        put_array(bytes, primitive.vertices);
        put_array(bytes, primitive.triangles);
        put_value(bytes, primitive.surface);
    }
    put_count(bytes, file.nodes.size());
    for (const MeshFile::Node& node : file.nodes) {
        put_array(bytes, node.name);
        put_value(bytes, node.parent.value_or(no_parent_node));
        put_value(bytes, node.transform);
        put_array(bytes, node.primitives);
    }
    return bytes;
}

MeshFile decode_mesh_file(std::string_view bytes)
{
    ByteReader reader(bytes);
    MeshFile file;
    for (auto left = take_value<std::uint32_t>(reader); left > 0; --left) {
        MeshFile::Surface& surface = file.surfaces.emplace_back();
        take_array(reader, surface.name);
        take_array(reader, surface.texture);
    }
    for (auto left = take_value<std::uint32_t>(reader); left > 0; --left) {
        MeshFile::Primitive& primitive = file.primitives.emplace_back();
        take_array(reader, primitive.vertices);
        take_array(reader, primitive.triangles);
        for (const Triangle& triangle : primitive.triangles) {
            check_index_of("vertex", std::ranges::max(triangle), primitive.vertices.size());
        }
        primitive.surface = take_value<std::uint32_t>(reader);
        check_index_of("material", primitive.surface, file.surfaces.size());
    }
    for (auto left = take_value<std::uint32_t>(reader); left > 0; --left) {
        MeshFile::Node& node = file.nodes.emplace_back();
        take_array(reader, node.name);
        if (const auto parent = take_value<std::uint32_t>(reader); parent != no_parent_node) {
            check_index_of("parent node", parent, file.nodes.size() - 1);
            node.parent = parent;
        }
        node.transform = take_value<Eigen::Affine3d>(reader);
        take_array(reader, node.primitives);
        for (const std::uint32_t index : node.primitives) {
            check_index_of("mesh", index, file.primitives.size());
        }
    }
    if (!reader.done()) {
        throw Error("its parser gave a damaged answer");
    }
    return file;
}

} // namespace atrium::importers
