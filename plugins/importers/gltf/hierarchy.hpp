#pragma once

#include <Eigen/Geometry>

#include "item.hpp"

namespace atrium::importers::gltf {

/// Scales, then rotates by a quaternion in XYZW order, and then translates.
[[nodiscard]] Eigen::Affine3d trs(const Eigen::Vector3d& translation,
                                  const Eigen::Vector4d& rotation, const Eigen::Vector3d& scale);

/// Where each of a file's nodes is, and whether it is shown.
struct Hierarchy {
    struct Node {
        Item item;
        std::optional<std::uint32_t> parent{};
        /// From the node's space to the file's.
        Eigen::Affine3d transform = Eigen::Affine3d::Identity();
        /// Whether it is part of the default scene, and not a coarser level of detail.
        bool in_scene = false;
        bool visible = true;
    };

    /// Throws if the nodes are not a set of trees.
    explicit Hierarchy(const Item& root);

    /// All of them, since a skin may use joints from outside the scene.
    std::vector<Node> nodes;
    /// Indices into `nodes`, with each parent before its children.
    std::vector<std::uint32_t> order;
};

} // namespace atrium::importers::gltf
