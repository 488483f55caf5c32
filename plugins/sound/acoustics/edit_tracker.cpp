#include "edit_tracker.hpp"

#include <algorithm>
#include <utility>

#include "spare_capacity.hpp"

namespace atrium::sound::acoustics {
namespace {

/// Each opening costs a ray and perhaps a route for every source, so only this many are kept.
constexpr std::size_t max_openings = 4;
/// An object is in steady motion if it was last edited within this many seconds, and has moved less
/// than this many metres since.
constexpr double max_steady_pause = 0.5;
constexpr float max_steady_step = 0.3F;

/// How many seconds after the last restart an edit at `distance` metres needs the next. A sudden
/// edit nearby, such as a door, is heard within 80 ms, and nothing waits longer than 0.8 s.
float restart_delay(float distance, bool is_steady)
{
    return is_steady ? std::clamp(distance / 20, 0.25F, 0.8F)
                     : std::clamp(distance / 150, 0.08F, 0.8F);
}

} // namespace

void EditTracker::catch_up(double time, const Vec3& listener)
{
    std::erase_if(edited_at_,
                  [&](const auto& entry) { return time - entry.second >= max_steady_pause; });
    release_spare_capacity(edited_at_);
    if (!latest_) {
        return;
    }
    heeded_.read(latest_->frame());
    if (seen_) {
        heeded_.for_each_change(latest_->frame(), &seen_->frame(),
                                [&](const Object* before, const Object* after) {
                                    note_change(time, listener, before, after);
                                });
    }
    seen_ = std::exchange(latest_, std::nullopt);
}

void EditTracker::note_change(double time, const Vec3& listener, const Object* before,
                              const Object* after)
{
    const Object& object = before != nullptr ? *before : *after;
    const Box bounds = after != nullptr ? object.bounds.merged(after->bounds) : object.bounds;
    if (after == nullptr) {
        edited_at_.erase(object.id.slot);
    }
    if (bounds.isEmpty()) {
        return;
    }
    const bool was_just_edited =
        after != nullptr && !edited_at_.insert_or_assign(object.id.slot, time).second;
    const bool is_steady = was_just_edited && before != nullptr && before->id == after->id &&
                           before->mesh.identity() == after->mesh.identity() &&
                           (before->bounds.min() - after->bounds.min()).norm() < max_steady_step &&
                           (before->bounds.max() - after->bounds.max()).norm() < max_steady_step;
    const float distance = bounds.exteriorDistance(listener);
    const double due_at =
        (is_steady ? taken_at_ : sudden_taken_at_) + restart_delay(distance, is_steady);
    due_at_ = std::min(due_at_.value_or(due_at), due_at);
    any_sudden_ = any_sudden_ || !is_steady;
    last_sudden_at_ = is_steady ? last_sudden_at_ : time;
    if (before != nullptr && !before->bounds.isEmpty()) {
        add({before->bounds, before->id, !is_steady, distance});
    }
}

void EditTracker::add(const Opening& opening)
{
    if (const auto known = std::ranges::find(openings_, opening.object, &Opening::object);
        known != openings_.end()) {
        if (known->sudden || !opening.sudden) {
            return;
        }
        openings_.erase(known);
    }
    const auto rank = [](const Opening& each) { return std::pair(!each.sudden, each.distance); };
    openings_.insert(std::ranges::upper_bound(openings_, rank(opening), {}, rank), opening);
    if (openings_.size() > max_openings) {
        openings_.pop_back();
    }
}

std::vector<EditTracker::Opening> EditTracker::take(double time)
{
    taken_at_ = time;
    sudden_taken_at_ = std::exchange(any_sudden_, false) ? time : sudden_taken_at_;
    due_at_.reset();
    return std::exchange(openings_, {});
}

} // namespace atrium::sound::acoustics
