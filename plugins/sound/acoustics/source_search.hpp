#pragma once

#include <cstdint>
#include <vector>

#include "propagation_solver.hpp"

namespace atrium::sound::acoustics {

/// One source's search, through the air and then through light matter, done a slice at a time.
class SourceSearch {
public:
    /// Both ends must be in the air. It abandons any other search on `air`.
    SourceSearch(AirRoutes& air, const Endpoint& listener, const Endpoint& source,
                 const SourcePaths& paths);

    /// Works until the allowance of `air` is spent.
    [[nodiscard]] SearchState resume();
    /// Gives a source the routes that have been found. Those of a search that has not ended are
    /// added to its own. Returns whether there were any.
    bool hand_over(SourcePaths& paths) const;
    /// Whether it has found a route through the air whose gaps pass at least half of the energy.
    [[nodiscard]] bool has_open_route() const;

private:
    AirRoutes& air_;
    Endpoint listener_;
    Endpoint source_;
    /// How many of the two passages have been searched to the end.
    int ended_ = 0;
    std::vector<Route> through_air_;
    std::vector<Route> through_light_;
};

} // namespace atrium::sound::acoustics
