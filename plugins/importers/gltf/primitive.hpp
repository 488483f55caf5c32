#pragma once

#include <span>

#include "asset.hpp"
#include "meshes/mesh_file.hpp"

namespace atrium::importers::gltf {

/// What a node does to the shape of its mesh.
struct Pose {
    /// One for each morph target. Those that are missing are zero.
    std::span<const double> weights;
    /// From the mesh's space to the file's, for each joint. It is empty if there is no skin.
    std::span<const Eigen::Affine3d> joints;
};

/// Whether a skin moves this primitive, if its node has one.
[[nodiscard]] bool has_joints(const Item& primitive);

/// Returns a primitive's triangles in a pose, of which points and lines have none. They are in the
/// file's space if the pose has joints, and otherwise in the node's. The surface is not set.
[[nodiscard]] MeshFile::Primitive read_primitive(Asset& asset, const Item& primitive,
                                                 const Pose& pose);

} // namespace atrium::importers::gltf
