#pragma once

#include <map>

#include <atrium/toolkit/internal/matter.hpp>

#include "broad_phase.hpp"
#include "mesh_components.hpp"
#include "part_cache.hpp"
#include "vertex_hull.hpp"

namespace atrium::generic {

/// Tests whether two objects collide, exactly. It owns scratch space, so it belongs to one thread.
class NarrowPhase {
public:
    /// `a` must be the older object, so that rounding never depends on the caller's order.
    [[nodiscard]] bool touch(const Traversal& geometry, const Object& a, const Object& b);
    /// The same, for a pair of the broad phase. It remembers the answer, and how it was found.
    [[nodiscard]] bool touch(const Traversal& geometry, const NearPair& pair);

private:
    /// The hull of the object in one slot, as of one of its versions.
    struct SlotHull {
        PlacedHull placed;
        std::uint32_t version = 0;
    };
    /// The last test of a pair.
    struct PairRecord {
        std::array<std::uint32_t, 2> slots{};
        std::array<std::uint32_t, 2> versions{};
        HullHint hint;
        bool touches = false;
    };
    /// A point that represents one connected component, and the triangle that it lies on.
    struct Sample {
        std::uint32_t triangle;
        Vec3 point;
    };

    [[nodiscard]] PlacedHull hull_of(const Object& object);
    [[nodiscard]] HullVerdict compare(const PlacedHull& a, const PlacedHull& b,
                                      HullHint& hint) const;
    [[nodiscard]] bool touch_exactly(const Traversal& geometry, const Object& a, const Object& b,
                                     const PlacedHull& a_hull, const PlacedHull& b_hull);
    [[nodiscard]] const MeshComponents& components_of(const std::shared_ptr<const MeshPart>& part);
    /// Whether any of `inner` is in `outer`'s matter, given that their surfaces do not touch.
    [[nodiscard]] bool lies_in(const Traversal& geometry, const Object& inner, const Object& outer);
    /// Whether the object's matter ends only at solid faces. A component that touches none of those
    /// is then wholly inside it or wholly outside.
    [[nodiscard]] bool is_sealed(const Object& object);
    [[nodiscard]] bool a_component_lies_in(const Traversal& geometry, const Object& inner,
                                           const Object& outer);
    void sample_within_bounds(const Traversal& geometry, const Object& inner, const Object& outer);

    /// The key is the index of the mesh part, and the component's first triangle.
    std::map<std::pair<std::uint32_t, std::uint32_t>, Sample> samples_;
    toolkit::MatterFinder matter_;
    PartCache<MeshComponents> components_;
    PartCache<VertexHull> hulls_;
    CompareHulls compare_hulls_ = best_compare_hulls();
    std::vector<SlotHull> slot_hulls_;
    /// By NearPair::index.
    std::vector<PairRecord> records_;
};

} // namespace atrium::generic
