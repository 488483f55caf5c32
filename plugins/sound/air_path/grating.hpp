#pragma once

#include <array>
#include <optional>

#include "diffraction_edges.hpp"
#include "facet_index.hpp"

namespace atrium::sound::air {

/// A row or a grid of like openings between bars, as in a fence.
struct Grating {
    /// One rectangle that spans all the openings, whose `opening` is what they add up to.
    Gap gap;
    /// The middle of one opening, level with the front of the bars and with their back.
    std::array<Point, 2> mouths;

    /// Whether a point lies among its bars.
    [[nodiscard]] bool contains(const Point& point) const;
};

/// Returns the grating that a gap beside an edge is part of, if any. See grating.cpp.
[[nodiscard]] std::optional<Grating> find_grating(FacetIndex& facets, const Gap& gap);

} // namespace atrium::sound::air
