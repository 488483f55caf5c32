#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include <atrium/query.hpp>
#include <sound/heeded.hpp>

namespace atrium::sound::acoustics {

/// Collects the edits that the path search has not yet seen, and says when it should restart. A
/// restart is costly, so an edit that is far away, or is part of a steady motion, may wait longer
/// than a door that opens nearby.
class EditTracker {
public:
    /// The place that an object has left, through which sound may now pass.
    struct Opening {
        Box bounds;
        ObjectId object;
        /// Whether the object was removed, jumped or began to move, as opposed to moving steadily.
        bool sudden;
        /// Metres from the listener.
        float distance;
    };

    void note(const Snapshot& snapshot) { latest_ = snapshot; }
    /// Looks at what has changed up to the last snapshot that was noted, and lets go of older ones.
    /// `time` is in seconds, and never decreases.
    void catch_up(double time, const Vec3& listener);

    /// Whether there are edits, and none of them is due yet.
    [[nodiscard]] bool can_wait(double time) const { return due_at_ && time < *due_at_; }
    [[nodiscard]] bool are_due(double time) const { return due_at_ && time >= *due_at_; }
    /// Whether one of them was an object that appeared, vanished, jumped or began to move.
    [[nodiscard]] bool any_are_sudden() const { return any_sudden_; }
    /// When the last such edit was seen.
    [[nodiscard]] double last_sudden_at() const { return last_sudden_at_; }
    /// Notes that the search has restarted. Returns the few openings that matter most.
    [[nodiscard]] std::vector<Opening> take(double time);

private:
    void note_change(double time, const Vec3& listener, const Object* before, const Object* after);
    void add(const Opening& opening);

    Heeded heeded_;
    /// The snapshot that `catch_up` will look at next, and the one that it looked at last.
    std::optional<Snapshot> latest_;
    std::optional<Snapshot> seen_;
    /// When each recently edited object was last edited, by its slot.
    std::unordered_map<std::uint32_t, double> edited_at_;
    /// Sudden ones first, and then the nearest.
    std::vector<Opening> openings_;
    std::optional<double> due_at_;
    bool any_sudden_ = false;
    double last_sudden_at_ = -infinity;
    double taken_at_ = -infinity;
    double sudden_taken_at_ = -infinity;
};

} // namespace atrium::sound::acoustics
