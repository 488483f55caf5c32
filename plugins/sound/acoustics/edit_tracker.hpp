#pragma once

#include <optional>
#include <vector>

#include <atrium/query.hpp>

namespace atrium::acoustics {

/// The edits that the search for routes has yet to take in. Beginning it again is costly, so what
/// is far away, or has been moving for a while, waits longer than a door that opens nearby.
class Edits {
public:
    /// Where an object was, so that sound may pass there now.
    struct Opening {
        Box bounds;
        ObjectId object;
        /// Whether it went, jumped or set off, and did not just move on.
        bool sudden;
        float distance;
    };

    void note(const Snapshot& snapshot) { latest_ = snapshot; }
    /// Looks at what has changed up to the last snapshot. `time` is in seconds, and never falls.
    void catch_up(double time, const Vec3& listener);

    /// Whether there are some, and all can wait.
    [[nodiscard]] bool can_wait(double time) const { return due_at_ && time < *due_at_; }
    [[nodiscard]] bool are_due(double time) const { return due_at_ && time >= *due_at_; }
    /// Notes that the search has begun again. Returns the few openings that matter most.
    [[nodiscard]] std::vector<Opening> take(double time);

private:
    void note_change(double time, const Vec3& listener, const Object* before, const Object* after);
    void add(const Opening& opening);

    std::optional<Snapshot> latest_;
    std::optional<Snapshot> seen_;
    /// By slot.
    std::vector<double> edited_at_;
    std::vector<Opening> openings_;
    std::optional<double> due_at_;
    bool any_sudden_ = false;
    double taken_at_ = -infinity;
    double sudden_taken_at_ = -infinity;
};

} // namespace atrium::acoustics
