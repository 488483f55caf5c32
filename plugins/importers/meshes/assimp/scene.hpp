#pragma once

#include <functional>

#include <assimp/scene.h>

#include "meshes/mesh_file.hpp"

namespace atrium::importers {

[[nodiscard]] Eigen::Affine3d transform_of(const aiNode& node);

/// `root` takes the place of the root node's transform. `is_solid` is asked once about each node,
/// in depth-first order, and a node that it turns down gets no primitives. Assimp's own validation
/// is not needed first; decode_mesh_file checks the indices that this only copies.
[[nodiscard]] MeshFile mesh_file_of(const aiScene& scene, const Eigen::Affine3d& root,
                                    const std::function<bool(const aiNode&)>& is_solid);

} // namespace atrium::importers
