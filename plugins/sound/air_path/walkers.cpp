#include "walkers.hpp"

#include <algorithm>

namespace atrium::sound::air {
namespace {

/// Metres. A larger prop, or one that is far wider than it is deep, may be a door. The graph has to
/// measure the gap beside that as it moves.
constexpr float widest_walker = 1.2F;
constexpr float flattest_walker = 2.5F;
/// Metres from one snapshot to the next. An object that moves farther has been put somewhere else.
constexpr float longest_step = 0.5F;
constexpr double longest_pause_s = 0.5;

bool is_a_step(const Object& before, const Object& after)
{
    const Vec3 size = after.mesh.bounds().sizes().cwiseProduct(after.scale).cwiseAbs();
    const auto [depth, width] = std::minmax({size.x(), size.z()});
    return before.id == after.id && after.role == Role::prop && width <= widest_walker &&
           width <= flattest_walker * depth && width <= flattest_walker * size.y() &&
           before.mesh.identity() == after.mesh.identity() &&
           (after.position - before.position).norm() <= longest_step;
}

} // namespace

bool Walkers::note_change(const Object* before, const Object* after, Stale stale)
{
    if (before == nullptr) {
        return false;
    }
    if (after == nullptr || !is_a_step(*before, *after)) {
        walkers_.erase(before->id);
        return false;
    }
    if (walkers_.insert_or_assign(after->id, Walker{after->bounds, infinity}).second) {
        stale(before->bounds);
    }
    return true;
}

void Walkers::release_resting(double time, Stale stale)
{
    for (auto each = walkers_.begin(); each != walkers_.end();) {
        Walker& walker = each->second;
        walker.moved_at = std::min(walker.moved_at, time);
        if (time - walker.moved_at > longest_pause_s) {
            stale(walker.bounds);
            each = walkers_.erase(each);
        } else {
            ++each;
        }
    }
}

void Walkers::release_all(Stale stale)
{
    for (const auto& [id, walker] : walkers_) {
        stale(walker.bounds);
    }
    walkers_.clear();
}

} // namespace atrium::sound::air
