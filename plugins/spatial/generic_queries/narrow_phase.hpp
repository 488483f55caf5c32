#pragma once

#include <map>

#include <atrium/toolkit/internal/matter.hpp>

#include "mesh_components.hpp"

namespace atrium::generic {

/// For objects that have triangles. If so, their padded bounds touch too.
[[nodiscard]] bool bounds_touch(const Object& a, const Object& b);

/// Tells whether two objects collide. It owns scratch space, so it belongs to one thread.
class TouchFinder {
public:
    /// `a` is the older.
    [[nodiscard]] bool touch(const Traversal& geometry, const Object& a, const Object& b);

private:
    struct Sample {
        std::uint32_t triangle;
        Vec3 point;
    };

    [[nodiscard]] bool lies_in(const Traversal& geometry, const Object& inner, const Object& outer,
                               const Box& overlap);
    /// Whether its matter ends only at solid faces, so that a piece that touches none is wholly in
    /// it or wholly out.
    [[nodiscard]] bool is_sealed(const Object& object);
    [[nodiscard]] bool a_piece_lies_in(const Traversal& geometry, const Object& inner,
                                       const Object& outer);
    void sample_within_bounds(const Traversal& geometry, const Object& inner, const Object& outer,
                              const Box& overlap);

    /// By part and piece.
    std::map<std::pair<std::uint32_t, std::uint32_t>, Sample> samples_;
    toolkit::MatterFinder matter_;
    MeshPieces pieces_;
};

} // namespace atrium::generic
