#pragma once

#include <cstddef>
#include <optional>

#include <atrium/query.hpp>
#include <sound/heeded.hpp>

namespace atrium::sound::geometry {

/// Counts the mesh parts that have faces of foliage, at the cost of what has changed, so that a
/// world without any pays nothing for it.
class FoliageCount {
public:
    /// Moves to a snapshot, and moves `heeded` there too.
    void catch_up(const Snapshot& snapshot, Heeded& heeded);
    [[nodiscard]] bool any() const { return parts_ > 0; }

private:
    std::optional<Snapshot> seen_;
    std::ptrdiff_t parts_ = 0;
};

} // namespace atrium::sound::geometry
