#include "edit_tracker.hpp"

#include <algorithm>
#include <utility>

namespace atrium::acoustics {
namespace {

constexpr std::size_t most_openings = 4;
/// An object moves on if it was edited within so many seconds, and goes less than so many metres.
constexpr double longest_halt = 0.5;
constexpr float longest_step = 0.3F;

} // namespace

void Edits::catch_up(double time, const Vec3& listener)
{
    if (!latest_) {
        return;
    }
    if (seen_) {
        latest_->frame().for_each_change(seen_->frame(),
                                         [&](const Object* before, const Object* after) {
                                             note_change(time, listener, before, after);
                                         });
    }
    seen_ = std::exchange(latest_, std::nullopt);
}

void Edits::note_change(double time, const Vec3& listener, const Object* before,
                        const Object* after)
{
    const Object& object = before != nullptr ? *before : *after;
    const Box bounds = after != nullptr ? object.bounds.merged(after->bounds) : object.bounds;
    if (bounds.isEmpty()) {
        return;
    }
    if (edited_at_.size() <= object.id.slot) {
        edited_at_.resize(object.id.slot + 1, -infinity);
    }
    const bool moves_on = time - std::exchange(edited_at_[object.id.slot], time) < longest_halt &&
                          before != nullptr && after != nullptr && before->id == after->id &&
                          before->mesh.identity() == after->mesh.identity() &&
                          (before->bounds.min() - after->bounds.min()).norm() < longest_step &&
                          (before->bounds.max() - after->bounds.max()).norm() < longest_step;
    const float distance = bounds.exteriorDistance(listener);
    const double due_at = moves_on ? taken_at_ + std::clamp(distance / 20, 0.25F, 0.8F)
                                   : sudden_taken_at_ + std::clamp(distance / 150, 0.08F, 0.8F);
    due_at_ = std::min(due_at_.value_or(due_at), due_at);
    any_sudden_ = any_sudden_ || !moves_on;
    if (before != nullptr && !before->bounds.isEmpty()) {
        add({before->bounds, before->id, !moves_on, distance});
    }
}

void Edits::add(const Opening& opening)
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
    if (openings_.size() > most_openings) {
        openings_.pop_back();
    }
}

std::vector<Edits::Opening> Edits::take(double time)
{
    taken_at_ = time;
    sudden_taken_at_ = std::exchange(any_sudden_, false) ? time : sudden_taken_at_;
    due_at_.reset();
    return std::exchange(openings_, {});
}

} // namespace atrium::acoustics
