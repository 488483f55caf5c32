#pragma once

#include <algorithm>

#include <atrium/mesh.hpp>

namespace atrium {

/// Every field but the last two adds up over parts, so joining meshes looks at no triangle.
struct Mesh::Data {
    std::vector<std::shared_ptr<const MeshPart>> parts;
    Box bounds;
    std::size_t triangle_count = 0;
    /// One more than the highest material id of any triangle.
    std::size_t materials_needed = 0;
    /// Each edge adds a hash of its ends, and its twin takes that away again.
    std::uint64_t unmatched_edges = 0;

    enum class Convexity : std::uint8_t { unknown, convex, other };
    enum class Facing : std::uint8_t { unknown, outward, inward, neither };
    /// These are worked out on first use, by any thread, so they are accessed through
    /// std::atomic_ref.
    mutable Facing facing = Facing::unknown;
    mutable Convexity convexity = Convexity::unknown;

    /// Which way a closed mesh's faces look.
    [[nodiscard]] Facing find_facing() const;
};

/// Lets the rest of the kernel read what Mesh keeps private.
struct MeshAccess {
    [[nodiscard]] static std::size_t materials_needed(const Mesh& mesh)
    {
        return mesh.data_ ? mesh.data_->materials_needed : 0;
    }
    /// Mesh::bounds() without the call, across which no value would stay in a SIMD register.
    [[nodiscard]] static const Box& bounds(const Mesh& mesh)
    {
        return mesh.data_ ? mesh.data_->bounds : mesh.bounds();
    }
};

} // namespace atrium
