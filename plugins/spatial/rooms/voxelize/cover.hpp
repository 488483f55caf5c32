#pragma once

#include <vector>

#include "faces.hpp"

namespace atrium::rooms {

/// In metres. A ceiling that is higher than this above the floor is the sky, unless walls stand
/// close around it. The tallest roofed stadiums are about 90 m high.
inline constexpr double sky_height = 96;

/// What hangs over some columns.
enum class Cover : std::uint8_t {
    none,     ///< Nothing, so none of their air can be enclosed.
    plain,    ///< Only faces that are wider than the columns are, with no wall among them.
    detailed, ///< Anything else.
};

/// Whether a face can be a ceiling. Terrain can only where it overhangs.
[[nodiscard]] bool may_be_a_ceiling(const LatticeFace& face);

/// Finds the Cover of columns. It owns scratch space, so it belongs to one thread.
class CoverFinder {
public:
    CoverFinder(const Traversal& geometry, const Lattice& lattice)
        : geometry_(geometry), lattice_(lattice)
    {
    }

    /// Counts only the faces that come within the heights of `reach`. If the answer is `none`, so
    /// is that for any part of `reach`.
    [[nodiscard]] Cover find(const Extent& reach) { return find(reach, true); }

    /// Whether there may be enclosed air that architecture bounds. It is quicker than find() over
    /// much terrain, since it does not look at the terrain's faces.
    [[nodiscard]] bool may_hold_a_room(const Extent& reach)
    {
        return find(reach, false) != Cover::none;
    }

private:
    [[nodiscard]] Cover find(const Extent& reach, bool reads_terrain);

    const Traversal& geometry_;
    const Lattice& lattice_;
    std::vector<LatticeFace> ceilings_;
    std::vector<Extent> terrain_;
};

} // namespace atrium::rooms
