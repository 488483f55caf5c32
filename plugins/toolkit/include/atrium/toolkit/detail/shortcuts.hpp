#pragma once

// Passes Traversal's optional searches on to the trees of an object's parts, for TwoLevel. `Meshes`
// is the View of an Instances of DeferredTrees.

#include <optional>

#include <atrium/traversal.hpp>

namespace atrium::toolkit {

template <class Tree>
concept HasPackets = requires(const Tree& tree, Probe probe, Traversal::PacketVisitor visit) {
    tree.visit_packets(0U, probe, visit);
};

template <class Tree>
concept HasNearest = requires(const Tree& tree, Vec3 point, Traversal::TriangleVisitor visit) {
    tree.visit_nearest(0U, point, 0.0F, visit);
};

template <class View>
concept HasNearestObjects =
    requires(const View& view, Vec3 point, FunctionRef<Visit(std::uint32_t)> visit) {
        view.visit_nearest(point, 0.0F, visit);
    };

/// Returns nothing if it comes to a part that has no tree yet. The search must then start again by
/// way of Traversal::visit_triangles, which counts toward building that tree.
template <class Meshes>
std::optional<Visit> visit_stored_packets(const Meshes& meshes, const Object& object,
                                          const Probe& probe, Traversal::PacketVisitor visit)
{
    bool has_trees = true;
    const Visit state =
        meshes.visit_parts(object, probe, [&](std::uint32_t part, const auto& lazy) {
            const auto* tree = lazy.built();
            has_trees = tree != nullptr;
            return has_trees ? tree->visit_packets(part, probe, visit) : Visit::stop;
        });
    return has_trees ? std::optional(state) : std::nullopt;
}

/// The parts are found with a cube that shrinks with the radius.
template <class Meshes>
Visit visit_nearest_parts(const Meshes& meshes, const Object& object, const Vec3& point,
                          const float& radius, Traversal::TriangleVisitor visit)
{
    Probe cube{.origin = point, .half_size = Vec3::Constant(radius)};
    return meshes.visit_parts(object, cube, [&](std::uint32_t part, const auto& lazy) {
        const Visit state = lazy.visit_nearest(part, point, radius, visit);
        cube.half_size.setConstant(radius);
        return state;
    });
}

} // namespace atrium::toolkit
