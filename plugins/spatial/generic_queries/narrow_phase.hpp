#pragma once

#include <map>

#include <atrium/toolkit/internal/matter.hpp>

#include "mesh_components.hpp"

namespace atrium::generic {

/// Whether the bounding boxes touch, to within rounding. If they do, the padded bounds touch too.
/// Both objects must have triangles.
[[nodiscard]] bool bounds_touch(const Object& a, const Object& b);

/// Tests whether two objects collide, exactly. It owns scratch space, so it belongs to one thread.
class NarrowPhase {
public:
    /// `a` must be the older object, so that rounding never depends on the caller's order.
    [[nodiscard]] bool touch(const Traversal& geometry, const Object& a, const Object& b);

private:
    /// A point that represents one connected component, and the triangle that it lies on.
    struct Sample {
        std::uint32_t triangle;
        Vec3 point;
    };

    /// Whether any of `inner` is in `outer`'s matter, given that their surfaces do not touch.
    [[nodiscard]] bool lies_in(const Traversal& geometry, const Object& inner, const Object& outer,
                               const Box& overlap);
    /// Whether the object's matter ends only at solid faces. A component that touches none of those
    /// is then wholly inside it or wholly outside.
    [[nodiscard]] bool is_sealed(const Object& object);
    [[nodiscard]] bool a_component_lies_in(const Traversal& geometry, const Object& inner,
                                           const Object& outer);
    void sample_within_bounds(const Traversal& geometry, const Object& inner, const Object& outer,
                              const Box& overlap);

    /// The key is the index of the mesh part, and the component's first triangle.
    std::map<std::pair<std::uint32_t, std::uint32_t>, Sample> samples_;
    toolkit::MatterFinder matter_;
    ComponentCache components_;
};

} // namespace atrium::generic
