#pragma once

#include "bounds_table.hpp"
#include "frustum.hpp"

namespace atrium::generic {

/// Searches a BoundsTable for the objects in a view.
class FrustumCuller {
public:
    /// Returns the objects that pass the search's `layers`, `ignore` and `bounds_only`, the oldest
    /// first. The span lasts until the next call.
    [[nodiscard]] std::span<const ObjectId> find(const Traversal& geometry,
                                                 const BoundsTable& table, const Frustum& frustum,
                                                 const VisibilitySearch& search);

private:
    /// Longer than any answer so far, by the room that one block may write in.
    std::vector<ObjectId> found_;
};

} // namespace atrium::generic
