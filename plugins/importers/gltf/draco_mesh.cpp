#include "draco_mesh.hpp"

#include <stdexcept>
#include <utility>

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

namespace atrium::importers::gltf {
namespace {

struct DracoCounts {
    std::uint32_t faces = 0;
    std::uint32_t vertices = 0;
};

/// Reads the counts at the start of a mesh, which Draco allocates for before it reads the rest.
/// Returns nothing if the data is not a mesh.
std::optional<DracoCounts> counts_in(draco::DecoderBuffer data)
{
    draco::DracoHeader header{};
    if (!draco::PointCloudDecoder::DecodeHeader(&data, &header).ok() ||
        header.encoder_type != draco::TRIANGULAR_MESH) {
        return std::nullopt;
    }
    const int version = 10 * header.version_major + header.version_minor;
    if (draco::GeometryMetadata metadata;
        version >= 13 && (header.flags & METADATA_FLAG_MASK) != 0 &&
        !draco::MetadataDecoder().DecodeGeometryMetadata(&data, &metadata)) {
        return std::nullopt;
    }
    const bool sequential = header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING;
    const auto read = [&](std::uint32_t& count) {
        return version < (sequential ? 22 : 20) ? data.Decode(&count)
                                                : draco::DecodeVarint(&count, &data);
    };
    DracoCounts counts;
    std::uint8_t traversal = 0;
    std::uint32_t new_vertices = 0;
    const bool whole = sequential
                           ? read(counts.faces) && read(counts.vertices)
                           : data.Decode(&traversal) && (version >= 22 || read(new_vertices)) &&
                                 read(counts.vertices) && read(counts.faces);
    return whole ? std::optional(counts) : std::nullopt;
}

std::optional<Component> component_for(draco::DataType type)
{
    if (type >= draco::DT_INT8 && type <= draco::DT_UINT32) {
        // Both list the integers in the same order.
        return static_cast<Component>(static_cast<int>(Component::int8) + (type - draco::DT_INT8));
    }
    return type == draco::DT_FLOAT32 ? std::optional(Component::float32) : std::nullopt;
}

} // namespace

DracoMesh::DracoMesh(Asset& asset, const Item& primitive, const Item& packing)
    : asset_(&asset), primitive_(primitive), packing_(packing)
{
    const std::string_view packed = asset.view(packing.at("bufferView"));
    draco::DecoderBuffer data;
    data.Init(packed.data(), packed.size());
    const std::string damaged = "has data that is cut off or damaged: ";
    const auto counts = counts_in(data);
    if (!counts) {
        packing.fail(damaged + "it is not a Draco mesh");
    }
    // Encoders split vertices and drop degenerate faces, and not all of them correct the accessors.
    // So those give only a loose bound.
    const Item corners =
        primitive.find("indices").value_or(primitive.at("attributes").at("POSITION"));
    if (counts->faces > corners.element_of("accessors").at("count").whole()) {
        packing.fail(damaged + "it has more faces than its accessors say");
    }
    asset.spend(counts->faces * sizeof(Triangle) + counts->vertices * sizeof(Vec3), packing);
    try {
        auto decoded = draco::Decoder().DecodeMeshFromBuffer(&data);
        if (!decoded.ok()) {
            packing.fail(damaged + decoded.status().error_msg_string());
        }
        mesh_ = std::move(decoded).value();
    } catch (const std::bad_alloc&) {
        packing.fail(damaged + "it needs more memory than there is");
    } catch (const std::logic_error& error) {
        packing.fail(damaged + error.what());
    }
}

DracoMesh::~DracoMesh() = default;

std::size_t DracoMesh::vertex_count() const
{
    return mesh_->num_points();
}

std::vector<Triangle> DracoMesh::triangles() const
{
    std::vector<Triangle> triangles;
    triangles.reserve(mesh_->num_faces());
    for (draco::FaceIndex i(0); i < mesh_->num_faces(); ++i) {
        const draco::Mesh::Face& face = mesh_->face(i);
        triangles.push_back({face[0].value(), face[1].value(), face[2].value()});
    }
    return triangles;
}

std::optional<Accessor> DracoMesh::attribute(std::string_view name, int width)
{
    const auto id = packing_.at("attributes").find(name);
    if (!id) {
        return std::nullopt;
    }
    const draco::PointAttribute* source =
        mesh_->GetAttributeByUniqueId(static_cast<std::uint32_t>(id->whole()));
    const auto component = source != nullptr ? component_for(source->data_type()) : std::nullopt;
    if (!component || std::cmp_not_equal(source->num_components(), width)) {
        id->fail("is not an attribute of " + std::to_string(width) + " numbers in the Draco data");
    }
    const std::size_t size = width * size_of(*component);
    asset_->spend(vertex_count() * size, *id);
    std::string& bytes = attributes_.emplace_back();
    for (draco::PointIndex point(0); point < mesh_->num_points(); ++point) {
        const bool is_mapped =
            source->is_mapping_identity() || point.value() < source->indices_map_size();
        if (!is_mapped || source->mapped_index(point).value() >= source->size()) {
            id->fail("is damaged: a vertex has no value");
        }
        bytes.append(reinterpret_cast<const char*>(source->GetAddressOfMappedIndex(point)), size);
    }
    const Item declared = primitive_.at("attributes").at(name).element_of("accessors");
    return Accessor(bytes, *component, width, declared.flag_or("normalized", false));
}

} // namespace atrium::importers::gltf
