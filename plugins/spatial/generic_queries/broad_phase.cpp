#include "broad_phase.hpp"

#include <algorithm>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/search.hpp>

#include "narrow_phase.hpp"

namespace atrium::generic {
namespace {

/// Once there is a change for this many objects, finding all pairs at once is faster.
constexpr std::size_t objects_a_change = 6;

/// As `a.ages < b.ages`, with no branch to mispredict.
bool is_older(const NearPairs::Facts& a, const NearPairs::Facts& b)
{
    return a.ages[0] < b.ages[0] + static_cast<std::uint64_t>(a.ages[1] < b.ages[1]);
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

NearPairs::List& NearPairs::current(const Traversal& geometry)
{
    found_.clear();
    stale_.clear();
    if (!std::exchange(is_usable_, false)) {
        found_.reserve(list_.ids.size() + list_.ids.size() / 8);
        list_.ids.clear();
        list_.records.clear();
        list_.facts.clear();
        free_records_.clear();
        find_all(geometry);
        if (found_.size() > list_.facts.capacity()) {
            list_.facts.reserve(found_.size() + found_.size() / 8);
        }
        merge();
        // It is larger than the list itself.
        found_ = std::vector<Found>();
    } else if (!changed_.empty()) {
        find_changed(geometry);
        merge();
    }
    changed_.clear();
    is_usable_ = true;
    return list_;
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
            platform::prefetch(object);
            platform::prefetch(&object->mesh);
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
}

void NearPairs::find_changed(const Traversal& geometry)
{
    for (const ObjectId id : changed_) {
        if (const Object* object = geometry.frame().find(id)) {
            find_round(geometry, *object, [&](const Object& other) { return &other != object; });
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

void NearPairs::merge()
{
    boost::sort::pdqsort_branchless(
        found_.begin(), found_.end(),
        [](const Found& a, const Found& b) { return is_older(a.facts, b.facts); });
    found_.erase(std::ranges::unique(found_, {}, &Found::ids).begin(), found_.end());
    // In place, since a copy of the list would push the trees out of the cache. Most that were
    // found are there already, and of the stale ones only those are left that have parted.
    auto stale = stale_.begin();
    auto parted = stale_.begin();
    auto arrived = found_.begin();
    for (const Found& each : found_) {
        while (stale != stale_.end() && is_older(list_.facts_of(*stale), each.facts)) {
            *parted++ = *stale++;
        }
        if (stale != stale_.end() && list_.ids[*stale] == each.ids) {
            list_.facts_of(*stale++) = each.facts;
        } else {
            *arrived++ = each;
        }
    }
    stale_.erase(parted, stale);
    found_.erase(arrived, found_.end());
    drop_stale();
    insert_found();
}

void NearPairs::drop_stale()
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
        free_records_.push_back(list_.records[pair]);
    }
    drop_from(list_.ids);
    drop_from(list_.records);
}

std::uint32_t NearPairs::record(const Facts& facts)
{
    if (free_records_.empty()) {
        list_.facts.push_back(facts);
        return list_.facts.size() - 1;
    }
    const std::uint32_t index = free_records_.back();
    free_records_.pop_back();
    list_.facts[index] = facts;
    return index;
}

void NearPairs::insert_found()
{
    std::vector<ObjectPair>& ids = list_.ids;
    std::vector<std::uint32_t>& records = list_.records;
    std::size_t end = ids.size();
    ids.resize(end + found_.size());
    records.resize(ids.size());
    for (std::size_t earlier = found_.size(); earlier-- > 0;) {
        const Found& each = found_[earlier];
        const auto goes_before = [&](std::uint32_t index) {
            return is_older(list_.facts[index], each.facts);
        };
        const std::size_t at =
            std::partition_point(records.data(), records.data() + end, goes_before) -
            records.data();
        std::copy_backward(ids.data() + at, ids.data() + end, ids.data() + end + earlier + 1);
        std::copy_backward(records.data() + at, records.data() + end,
                           records.data() + end + earlier + 1);
        ids[at + earlier] = each.ids;
        records[at + earlier] = record(each.facts);
        end = at;
        if (const std::size_t slot = std::max(each.ids.a.slot, each.ids.b.slot);
            slot >= is_changed_.size()) {
            is_changed_.resize(slot + 1);
        }
    }
}

ATRIUM_FLATTEN void NearPairs::find_round(const Traversal& geometry, const Object& object,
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
    if (bounds_touch(older, newer) && a.layers != 0 && b.layers != 0 && !toolkit::is_air(a) &&
        !toolkit::is_air(b)) {
        found_.push_back(
            {{{older.order, newer.order}, {older.layers, newer.layers}, {}}, {older.id, newer.id}});
    }
}

} // namespace atrium::generic
