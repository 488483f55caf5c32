#pragma once

#include <map>

#include <atrium/query.hpp>

namespace atrium::sound::air {

/// The props of about a person's shape that are on the move. The waypoint graph is built as if they
/// were not there, since it would otherwise be built anew wherever they go. They still block every
/// route, which is led round them.
class Walkers {
public:
    /// Takes the box in which the graph has become stale.
    using Stale = FunctionRef<void(const Box&)>;

    [[nodiscard]] bool empty() const { return walkers_.empty(); }
    [[nodiscard]] bool contains(ObjectId object) const { return walkers_.contains(object); }

    /// Notes a change to an object's slot. Returns whether it was a walker's step, which the caller
    /// then need not treat as an edit.
    [[nodiscard]] bool note_change(const Object* before, const Object* after, Stale stale);
    /// Gives back to the graph those that have stood still for a while. `time` is in seconds.
    void release_resting(double time, Stale stale);
    void release_all(Stale stale);

private:
    struct Walker {
        Box bounds;
        /// When it was last known to have moved. It is infinite if it has moved since.
        double moved_at;
    };

    std::map<ObjectId, Walker> walkers_;
};

} // namespace atrium::sound::air
