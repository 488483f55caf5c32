#include "near_pairs.hpp"

#include <algorithm>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/search.hpp>

#include "touching.hpp"

namespace atrium::generic {
namespace {

/// Once there is a change for this many objects, finding all pairs at once is faster.
constexpr std::size_t objects_a_change = 6;

void sort_by_age(std::vector<NearPair>& pairs)
{
    boost::sort::pdqsort_branchless(
        pairs.begin(), pairs.end(), [](const NearPair& a, const NearPair& b) {
            // As a.ages < b.ages, with no branch to mispredict.
            return a.ages.first <
                   b.ages.first + static_cast<std::uint64_t>(a.ages.second < b.ages.second);
        });
    pairs.erase(std::ranges::unique(pairs, {}, &NearPair::ages).begin(), pairs.end());
}

} // namespace

void NearPairs::follow(const Snapshot& snapshot)
{
    const std::optional<Snapshot> earlier = std::exchange(followed_, snapshot);
    if (!std::exchange(is_usable_, false)) {
        return;
    }
    const Frame& frame = snapshot.frame();
    const std::size_t most = frame.object_count() / objects_a_change;
    frame.for_each_change(earlier->frame(), [&](const Object* before, const Object* after) {
        if (changed_.size() <= most) {
            changed_.push_back((after != nullptr ? after : before)->id);
        }
    });
    is_usable_ = changed_.size() <= most;
}

std::span<NearPair> NearPairs::current(const Traversal& geometry)
{
    found_.clear();
    if (!std::exchange(is_usable_, false)) {
        find_all(geometry);
    } else if (!changed_.empty()) {
        find_changed(geometry);
    }
    changed_.clear();
    is_usable_ = true;
    return pairs_;
}

void NearPairs::find_all(const Traversal& geometry)
{
    std::array<std::pair<const Object*, const Object*>, 8> waiting{};
    std::size_t count = 0;
    const auto consider_waiting = [&](const auto& pair) {
        if (pair.first != nullptr) {
            consider(*pair.first, *pair.second);
        }
    };
    const auto each = [&](const Object& a, const Object& b) {
        // Each waits for a few more, while the cache fetches it.
        for (const Object* object : {&a, &b}) {
            __builtin_prefetch(object);
            __builtin_prefetch(&object->mesh);
        }
        consider_waiting(std::exchange(waiting[count++ % waiting.size()], {&a, &b}));
        return Visit::more;
    };
    if (geometry.visit_object_pairs(each)) {
        std::ranges::for_each(waiting, consider_waiting);
    } else {
        geometry.frame().for_each_object([&](const Object& object) {
            find_round(geometry, object,
                       [&](const Object& other) { return other.order > object.order; });
        });
    }
    sort_by_age(found_);
    pairs_.swap(found_);
}

void NearPairs::find_changed(const Traversal& geometry)
{
    is_changed_.assign(std::ranges::max(changed_).slot / 64 + 1, 0);
    for (const ObjectId id : changed_) {
        is_changed_[id.slot / 64] |= std::uint64_t{1} << id.slot % 64;
        if (const Object* object = geometry.frame().find(id)) {
            find_round(geometry, *object, [&](const Object& other) { return &other != object; });
        }
    }
    sort_by_age(found_);

    const auto has_changed = [&](ObjectId id) {
        return id.slot / 64 < is_changed_.size() &&
               (is_changed_[id.slot / 64] >> id.slot % 64 & 1U) != 0;
    };
    std::erase_if(pairs_, [&](const NearPair& pair) {
        return has_changed(pair.ids.a) || has_changed(pair.ids.b);
    });
    const auto added = pairs_.insert(pairs_.end(), found_.begin(), found_.end());
    std::ranges::inplace_merge(pairs_, added, {}, &NearPair::ages);
}

void NearPairs::find_round(const Traversal& geometry, const Object& object,
                           FunctionRef<bool(const Object&)> counts)
{
    if (object.bounds.isEmpty()) {
        return;
    }
    geometry.visit_objects(Probe::around(toolkit::padded_bounds(object)), [&](const Object& other) {
        if (counts(other)) {
            consider(object, other);
        }
        return Visit::more;
    });
}

void NearPairs::consider(const Object& a, const Object& b)
{
    const Object& older = a.order < b.order ? a : b;
    const Object& newer = a.order < b.order ? b : a;
    if (bounds_touch(older, newer) && !toolkit::is_air(a) && !toolkit::is_air(b)) {
        found_.push_back(
            {{older.order, newer.order}, {older.id, newer.id}, {older.layers, newer.layers}});
    }
}

} // namespace atrium::generic
