#include "asset.hpp"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include <atrium/error.hpp>

#include "bytes.hpp"
#include "meshopt.hpp"
#include "uri.hpp"

namespace atrium::importers::gltf {
namespace {

constexpr std::size_t max_asset_bytes = std::size_t{2} << 30U;
/// A file may expand to this much, plus `max_expansion` times its size.
constexpr std::uint64_t free_expansion_bytes = std::uint64_t{256} << 20U;
constexpr std::uint64_t max_expansion = 64;

constexpr auto geometry_extensions = std::to_array<std::string_view>(
    {"EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "KHR_draco_mesh_compression",
     "KHR_mesh_quantization", "KHR_meshopt_compression", "KHR_node_visibility", "MSFT_lod"});

/// Whether an extension leaves the triangles of a scene at rest as they are. An extension's name
/// is its vendor's prefix and then its subject, so this also knows those that are yet to be
/// written.
bool leaves_geometry_alone(std::string_view name)
{
    constexpr auto subjects = std::to_array<std::string_view>(
        {"animation", "audio", "blend", "image", "instance_features", "interactivity", "light",
         "material", "mesh_features", "mesh_manifold", "node_hoverability", "node_selectability",
         "packing", "primitive_outline", "structural_metadata", "technique", "texture", "xmp"});
    const std::string_view subject = name.substr(name.find('_') + 1);
    return name == "VRM" || name.starts_with("VRMC_") ||
           std::ranges::any_of(subjects,
                               [&](std::string_view start) { return subject.starts_with(start); });
}

struct GlbChunks {
    std::string_view json;
    std::optional<std::string_view> binary{};
};

/// Returns nothing for a container of version 1.
std::optional<GlbChunks> glb_chunks(std::string_view bytes)
{
    constexpr std::size_t header_bytes = 12;
    ByteReader header(bytes);
    header.take(4);
    const std::uint32_t version = header.little_endian_32();
    const std::uint32_t length = header.little_endian_32();
    if (version == 1) {
        return std::nullopt;
    }
    if (version != 2) {
        throw Error("it is a GLB file of version " + std::to_string(version) +
                    ", and only 1 and 2 are read");
    }
    if (length > bytes.size()) {
        throw Error("it is cut off: its header promises " + std::to_string(length) +
                    " bytes, and it has " + std::to_string(bytes.size()));
    }
    ByteReader rest(bytes.substr(0, length));
    rest.take(header_bytes);
    std::optional<GlbChunks> chunks;
    do {
        const std::uint32_t size = rest.little_endian_32();
        const std::string_view type = rest.take(4);
        const std::string_view content = rest.take(size);
        if (!chunks && type != "JSON") {
            throw Error("its first chunk is not JSON");
        }
        if (!chunks) {
            chunks = {content};
        } else if (type == std::string_view("BIN\0", 4)) {
            chunks->binary = content;
        }
        // Some exporters leave the padding out of a chunk's length.
        for (std::uint32_t end = size; end % 4 != 0 && !rest.done(); ++end) {
            rest.byte();
        }
    } while (!rest.done() && !chunks->binary);
    return chunks;
}

} // namespace

Asset::Asset(const std::filesystem::path& file) : folder_(file.parent_path())
{
    std::string_view text = file_bytes(file);
    if (text.starts_with("glTF")) {
        const auto chunks = glb_chunks(text);
        if (!chunks) {
            return;
        }
        text = chunks->json;
        binary_chunk_ = chunks->binary;
    }
    try {
        document_ = std::make_unique<nlohmann::json>(nlohmann::json::parse(text));
    } catch (const nlohmann::json::exception& error) {
        // The library's text starts with a code, and may quote any amount of input.
        const std::string_view cause = error.what();
        throw Error("it is cut off, or is neither GLB nor JSON in UTF-8: " +
                    std::string(cause.substr(cause.find("] ") + 2, 200)));
    }
    if (!binary_chunk_) {
        files_.clear();
    }
}

Asset::~Asset() = default;

bool Asset::is_version_1() const
{
    // Its sections are objects, where those of version 2 are lists. It need not state its version.
    return !document_ || (document_->contains("meshes") && document_->at("meshes").is_object());
}

void Asset::check_requirements() const
{
    const Item about = root().at("asset");
    if (const Item version = about.at("version");
        version.text() != "2" && !version.text().starts_with("2.")) {
        version.fail("is " + excerpt(version.text()) + ", but the file must be glTF 1.0 or 2");
    }
    if (const auto least = about.find("minVersion"); least && least->text() != "2.0") {
        least->fail("is " + excerpt(least->text()) + ", and only the features of 2.0 are read");
    }
    for (const Item& required : root().list("extensionsRequired")) {
        const std::string_view name = required.text();
        if (std::ranges::count(geometry_extensions, name) == 0 && !leaves_geometry_alone(name)) {
            throw Error("it requires the glTF extension " + excerpt(name) +
                        ", which Atrium does not read");
        }
    }
}

std::string_view Asset::view(const Item& index)
{
    const Item item = index.element_of("bufferViews");
    auto packing = item.extension("EXT_meshopt_compression");
    packing = packing ? packing : item.extension("KHR_meshopt_compression");
    if (!packing) {
        return slice(item);
    }
    const std::uint32_t key = index.index_in("bufferViews");
    if (!decompressed_views_.contains(key)) {
        const std::string_view packed = slice(*packing);
        spend(packing->at("count").whole() * packing->at("byteStride").whole(), *packing);
        auto bytes = meshopt_decoded(packed, *packing);
        if (!bytes) {
            if (!item.at("buffer").element_of("buffers").find("uri")) {
                packing->fail("is damaged, or has an encoding that this build's meshoptimizer is "
                              "too old for; export it with EXT_meshopt_compression");
            }
            return slice(item); // The uncompressed fallback.
        }
        decompressed_views_[key] = std::move(*bytes);
    }
    return decompressed_views_[key];
}

void Asset::spend(std::uint64_t bytes, const Item& item)
{
    const std::uint64_t limit = free_expansion_bytes + max_expansion * size_;
    if (bytes > limit - spent_) {
        item.fail("would expand the file to more than " + std::to_string(limit) +
                  " bytes, which is the limit for one of its size");
    }
    spent_ += bytes;
}

std::string_view Asset::buffer(const Item& index)
{
    const std::uint32_t key = index.index_in("buffers");
    if (const auto known = buffers_.find(key); known != buffers_.end()) {
        return known->second;
    }
    const Item item = index.element_of("buffers");
    std::string_view bytes;
    if (key == 0 && binary_chunk_ && !item.find("uri")) {
        bytes = *binary_chunk_;
    } else if (auto embedded = embedded_bytes(item.at("uri"))) {
        bytes = embedded_buffers_[key] = std::move(*embedded);
    } else {
        const std::filesystem::path file = linked_file(item.at("uri"), folder_);
        try {
            bytes = file_bytes(file);
        } catch (const Error& error) {
            throw Error(file.string() + ": " + error.what());
        }
    }
    const std::uint64_t length = item.at("byteLength").whole();
    if (length > bytes.size()) {
        item.fail("is cut off: it should have " + std::to_string(length) + " bytes, and it has " +
                  std::to_string(bytes.size()));
    }
    return buffers_[key] = bytes.substr(0, length);
}

std::string_view Asset::slice(const Item& range)
{
    const std::string_view bytes = buffer(range.at("buffer"));
    const std::uint64_t offset = range.whole_or("byteOffset", 0);
    const std::uint64_t length = range.at("byteLength").whole();
    if (offset + length > bytes.size()) {
        range.fail("reaches past the end of its buffer");
    }
    return bytes.substr(offset, length);
}

std::string_view Asset::file_bytes(const std::filesystem::path& file)
{
    std::string& bytes = files_[file];
    if (bytes.empty()) {
        bytes = read_bytes(file, max_asset_bytes);
        size_ += bytes.size();
    }
    return bytes;
}

} // namespace atrium::importers::gltf
