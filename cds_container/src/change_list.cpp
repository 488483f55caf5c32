#include "change_list.hpp"

#include <algorithm>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::cds {
namespace {

/// In changes: how far ahead find() prefetches. It does little with each, so it takes this many to
/// hide a cache miss.
constexpr std::size_t change_lookahead = 12;
/// In changes. Room for so few is always kept.
constexpr std::size_t few_changes = 256;

} // namespace

void ChangeList::find(const Frame& from, const Frame& to, bool only_updates)
{
    // The pairs are all listed before any object is read, so that objects can be prefetched.
    from_ = &from;
    changes_.clear();
    to.for_each_change(from, [&](const Object* before, const Object* after) {
        changes_.emplace_back() = {Change::Kind::update, before, after};
    });
    if (only_updates) {
        return;
    }
    std::vector<Change> removals;
    for (std::size_t i = 0; i < changes_.size(); ++i) {
        const Change& soon = changes_[std::min(i + change_lookahead, changes_.size() - 1)];
        for (const Object* object : {soon.before, soon.after}) {
            if (object != nullptr) {
                platform::prefetch(&object->id);
            }
        }
        auto& [kind, before, after] = changes_[i];
        if (before != nullptr && (after == nullptr || after->id != before->id)) {
            removals.push_back({Change::Kind::remove, std::exchange(before, nullptr), nullptr});
        }
        if (before == nullptr) {
            kind = Change::Kind::add;
        } else if (before->mesh.identity() != after->mesh.identity()) {
            kind = Change::Kind::rebuild;
        }
    }
    if (!removals.empty()) {
        std::erase_if(changes_, [](const Change& change) { return change.after == nullptr; });
        changes_.insert(changes_.begin(), removals.begin(), removals.end());
    }
}

void ChangeList::trim(std::size_t object_count)
{
    const std::size_t count_before = from_->object_count();
    const bool loads_or_unloads =
        object_count > 2 * count_before || count_before > 2 * object_count;
    if (changes_.capacity() > few_changes &&
        (loads_or_unloads || changes_.capacity() > 8 * changes_.size())) {
        changes_ = std::vector<Change>();
    }
    from_ = nullptr;
}

std::size_t ChangeList::new_triangles() const
{
    std::size_t triangles = 0;
    for (const Change& change : changes_) {
        if (change.kind == Change::Kind::add || change.kind == Change::Kind::rebuild) {
            triangles += change.after->mesh.triangle_count();
        }
    }
    return triangles;
}

} // namespace atrium::cds
