#pragma once

#include <cstddef>
#include <optional>

#include <atrium/detail/platform.hpp>
#include <atrium/query.hpp>
#include <sound/world_bounds.hpp>

namespace atrium::sound {

/// Counts the terrain objects that sound heeds, at the cost of what has changed.
class TerrainTracker {
public:
    /// Returns whether the terrain may differ from that of the previous snapshot.
    bool catch_up(const Snapshot& snapshot)
    {
        const bool starts_over = heeded_.read(snapshot.frame());
        if (starts_over) {
            count_ = 0;
            bounds_ = {};
        }
        bool changed = starts_over;
        const auto note = [&](const Object* before, const Object* after) {
            const int was = before != nullptr && before->role == Role::terrain ? 1 : 0;
            const int is = after != nullptr && after->role == Role::terrain ? 1 : 0;
            count_ += is - was;
            changed = changed || was + is > 0;
            bounds_.note_change(before, after);
        };
        heeded_.for_each_change(snapshot.frame(), starts_over ? nullptr : &seen_->frame(), note);
        ATRIUM_ASSERT(count_ >= 0);
        bounds_.finish(snapshot.frame(), heeded_);
        seen_ = snapshot;
        return changed;
    }

    /// The number of objects whose role is terrain.
    [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(count_); }
    /// A box that holds every heeded object, of any role.
    [[nodiscard]] const Box& world_bounds() const { return bounds_.box(); }
    [[nodiscard]] const Heeded& heeded() const { return heeded_; }

private:
    Heeded heeded_;
    std::optional<Snapshot> seen_;
    std::ptrdiff_t count_ = 0;
    WorldBounds bounds_;
};

} // namespace atrium::sound
