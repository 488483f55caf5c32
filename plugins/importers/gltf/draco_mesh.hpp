#pragma once

#include <deque>

#include <atrium/mesh.hpp>

#include "accessor.hpp"

namespace draco {
class Mesh;
}

namespace atrium::importers::gltf {

/// The decoded data of a primitive that has KHR_draco_mesh_compression.
class DracoMesh {
public:
    /// `packing` is the extension's object in `primitive`.
    DracoMesh(Asset& asset, const Item& primitive, const Item& packing);
    DracoMesh(const DracoMesh&) = delete;
    DracoMesh& operator=(const DracoMesh&) = delete;
    ~DracoMesh();

    [[nodiscard]] std::size_t vertex_count() const;
    /// Their indices have not been checked.
    [[nodiscard]] std::vector<Triangle> triangles() const;
    /// Returns nothing if the attribute is not among the compressed ones. The accessor lasts as
    /// long as this does.
    [[nodiscard]] std::optional<Accessor> attribute(std::string_view name, int width);

private:
    Asset* asset_;
    Item primitive_;
    Item packing_;
    std::unique_ptr<draco::Mesh> mesh_;
    std::deque<std::string> attributes_;
};

} // namespace atrium::importers::gltf
