// The broad phase of collision detection, as a persistent pair cache.
//
// The first search asks the structure for all overlapping pairs. After that, a diff of the frames
// tells which objects have changed. Their pairs are marked stale, the structure is searched around
// each of them, and what is found is merged into the sorted list in place. If many objects have
// changed, it starts again from nothing. It runs on the thread that holds the handle.
//
// Invariants, after each merge:
// - The pairs are strictly ascending by their objects' orders, so none is listed twice.
// - Each pair has one state in the pool, and every other state is on the free list.
// - `is_changed_` has an entry for the slot of every object in the list.

#include "broad_phase.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/search.hpp>

#include "narrow_phase.hpp"

namespace atrium::generic {
namespace {

/// Once more than one object in this many has changed, one search for all pairs is faster than a
/// search around each of them.
constexpr std::size_t objects_per_change = 6;

/// How many pairs are queued between the prefetch of their objects and their use. It only has to
/// be enough work to hide a cache miss.
constexpr std::size_t prefetch_distance = 8;

/// An eighth more, so that a few new pairs do not make a large array reallocate and double.
std::size_t with_headroom(std::size_t count)
{
    return count + count / 8;
}

/// Computes `a.orders < b.orders` without a branch that the sort would mispredict.
bool is_older(const BroadPhase::PairState& a, const BroadPhase::PairState& b)
{
    return a.orders[0] < b.orders[0] + static_cast<std::uint64_t>(a.orders[1] < b.orders[1]);
}

} // namespace

void BroadPhase::follow(const Snapshot& snapshot)
{
    const std::optional<Snapshot> earlier = std::exchange(followed_, snapshot);
    if (!std::exchange(is_usable_, false)) {
        return;
    }
    const Frame& frame = snapshot.frame();
    const std::size_t most = frame.object_count() / objects_per_change;
    frame.for_each_change(earlier->frame(), [&](const Object* before, const Object* after) {
        if (changed_.size() <= most) {
            changed_.push_back((after != nullptr ? after : before)->id);
        }
    });
    is_usable_ = changed_.size() <= most;
}

BroadPhase::PairList& BroadPhase::current(const Traversal& geometry)
{
    ATRIUM_ASSERT(followed_.has_value());
    found_.clear();
    stale_.clear();
    if (!std::exchange(is_usable_, false)) {
        found_.reserve(with_headroom(list_.ids.size()));
        list_.ids.clear();
        list_.state_indices.clear();
        list_.states.clear();
        free_states_.clear();
        find_all(geometry);
        if (found_.size() > list_.states.capacity()) {
            list_.states.reserve(with_headroom(found_.size()));
        }
        merge();
        // A full search's candidates take more memory than the list itself, so free them.
        found_ = std::vector<Candidate>();
    } else if (!changed_.empty()) {
        find_changed(geometry);
        merge();
    }
    changed_.clear();
    is_usable_ = true;
    return list_;
}

void BroadPhase::find_all(const Traversal& geometry)
{
    std::array<std::pair<const Object*, const Object*>, prefetch_distance> queue{};
    std::size_t count = 0;
    const auto consider_queued = [&](const auto& pair) {
        if (pair.first != nullptr) {
            consider(*pair.first, *pair.second);
        }
    };
    const auto each = [&](const Object& a, const Object& b) {
        // Each pair waits in the queue while its objects are fetched into the cache.
        for (const Object* object : {&a, &b}) {
            platform::prefetch(object);
            platform::prefetch(&object->mesh);
        }
        consider_queued(std::exchange(queue[count++ % queue.size()], {&a, &b}));
        return Visit::more;
    };
    if (geometry.visit_object_pairs(each)) {
        std::ranges::for_each(queue, consider_queued);
    } else {
        geometry.frame().for_each_object([&](const Object& object) {
            find_neighbours(geometry, object,
                            [&](const Object& other) { return other.order > object.order; });
        });
    }
}

void BroadPhase::find_changed(const Traversal& geometry)
{
    for (const ObjectId id : changed_) {
        if (const Object* object = geometry.frame().find(id)) {
            find_neighbours(geometry, *object,
                            [&](const Object& other) { return &other != object; });
        }
    }
    const auto mark = [&](std::uint8_t changed) {
        for (const ObjectId id : changed_) {
            if (id.slot < is_changed_.size()) {
                is_changed_[id.slot] = changed;
            }
        }
    };
    stale_.reserve(list_.ids.size());
    mark(1);
    const std::uint8_t* const marks = is_changed_.data();
    const std::span<const ObjectPair> ids = list_.ids;
    ATRIUM_UNROLL(4)
    for (const ObjectPair& pair : ids) {
        if ((marks[pair.a.slot] | marks[pair.b.slot]) != 0) [[unlikely]] {
            stale_.push_back(&pair - ids.data());
        }
    }
    mark(0);
}

void BroadPhase::merge()
{
    boost::sort::pdqsort_branchless(
        found_.begin(), found_.end(),
        [](const Candidate& a, const Candidate& b) { return is_older(a.state, b.state); });
    found_.erase(std::ranges::unique(found_, {}, &Candidate::ids).begin(), found_.end());
    // The merge is in place, since a copy of the list would push the trees out of the cache. Most
    // pairs that were found are in the list already, and only need a fresh state. This pass leaves
    // the pairs that have separated in `stale_`, and the new ones in `found_`.
    auto stale = stale_.begin();
    auto parted = stale_.begin();
    auto arrived = found_.begin();
    for (const Candidate& each : found_) {
        while (stale != stale_.end() && is_older(list_.state_of(*stale), each.state)) {
            *parted++ = *stale++;
        }
        if (stale != stale_.end() && list_.ids[*stale] == each.ids) {
            list_.state_of(*stale++) = each.state;
        } else {
            *arrived++ = each;
        }
    }
    stale_.erase(parted, stale);
    found_.erase(arrived, found_.end());
    drop_stale();
    insert_found();
    ATRIUM_ASSERT(is_consistent());
}

bool BroadPhase::is_consistent() const
{
    const auto in_order = [&](std::uint32_t a, std::uint32_t b) {
        return is_older(list_.states[a], list_.states[b]);
    };
    const auto is_covered = [&](const ObjectPair& pair) {
        return std::max(pair.a.slot, pair.b.slot) < is_changed_.size();
    };
    return list_.state_indices.size() == list_.ids.size() &&
           list_.states.size() == list_.ids.size() + free_states_.size() &&
           std::ranges::adjacent_find(list_.state_indices, std::not_fn(in_order)) ==
               list_.state_indices.end() &&
           std::ranges::all_of(list_.ids, is_covered);
}

void BroadPhase::drop_stale()
{
    const auto drop_from = [&](auto& column) {
        for (std::size_t i = 0; i < stale_.size(); ++i) {
            const std::size_t end = i + 1 < stale_.size() ? stale_[i + 1] : column.size();
            std::copy(column.data() + stale_[i] + 1, column.data() + end,
                      column.data() + stale_[i] - i);
        }
        column.resize(column.size() - stale_.size());
    };
    for (const std::uint32_t pair : stale_) {
        free_states_.push_back(list_.state_indices[pair]);
    }
    drop_from(list_.ids);
    drop_from(list_.state_indices);
}

std::uint32_t BroadPhase::store_state(const PairState& state)
{
    if (free_states_.empty()) {
        list_.states.push_back(state);
        return list_.states.size() - 1;
    }
    const std::uint32_t index = free_states_.back();
    free_states_.pop_back();
    list_.states[index] = state;
    return index;
}

void BroadPhase::insert_found()
{
    std::vector<ObjectPair>& ids = list_.ids;
    std::vector<std::uint32_t>& state_indices = list_.state_indices;
    std::size_t end = ids.size();
    ids.resize(end + found_.size());
    state_indices.resize(ids.size());
    // Going from the back, each run of old pairs moves only once.
    for (std::size_t earlier = found_.size(); earlier-- > 0;) {
        const Candidate& each = found_[earlier];
        const auto goes_before = [&](std::uint32_t index) {
            return is_older(list_.states[index], each.state);
        };
        const std::size_t at =
            std::partition_point(state_indices.data(), state_indices.data() + end, goes_before) -
            state_indices.data();
        std::copy_backward(ids.data() + at, ids.data() + end, ids.data() + end + earlier + 1);
        std::copy_backward(state_indices.data() + at, state_indices.data() + end,
                           state_indices.data() + end + earlier + 1);
        ids[at + earlier] = each.ids;
        state_indices[at + earlier] = store_state(each.state);
        end = at;
        if (const std::size_t slot = std::max(each.ids.a.slot, each.ids.b.slot);
            slot >= is_changed_.size()) {
            is_changed_.resize(slot + 1);
        }
    }
}

ATRIUM_FLATTEN void BroadPhase::find_neighbours(const Traversal& geometry, const Object& object,
                                                FunctionRef<bool(const Object&)> accepts)
{
    if (object.bounds.isEmpty()) {
        return;
    }
    geometry.visit_objects(Probe::around(toolkit::padded_bounds(object)), [&](const Object& other) {
        if (accepts(other)) {
            consider(object, other);
        }
        return Visit::more;
    });
}

void BroadPhase::consider(const Object& a, const Object& b)
{
    const Object& older = a.order < b.order ? a : b;
    const Object& newer = a.order < b.order ? b : a;
    if (bounds_touch(older, newer) && a.layers != 0 && b.layers != 0 && !toolkit::is_air(a) &&
        !toolkit::is_air(b)) {
        found_.push_back(
            {{{older.order, newer.order}, {older.layers, newer.layers}, {}}, {older.id, newer.id}});
    }
}

} // namespace atrium::generic
