#include "brick_map.hpp"

#include <algorithm>

namespace atrium::rooms {
namespace {

bool share_a_row(const Cell& a, const Cell& b)
{
    return a.y() == b.y() && a.z() == b.z();
}

} // namespace

BrickMap::BrickMap(std::vector<Entry> entries) : entries_(std::move(entries))
{
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        Entry& entry = entries_[i];
        entry.first_piece = piece_count_;
        piece_count_ = entry.gap_piece() + 1;
        const bool row_goes_on =
            i + 1 < entries_.size() && share_a_row(entry.key, entries_[i + 1].key);
        entry.gap = row_goes_on ? entries_[i + 1].key.x() - entry.key.x() - 1 : 0;
    }
}

BrickMap::Place BrickMap::place(const Cell& key) const
{
    const auto after = std::ranges::upper_bound(
        entries_, key, [](const Cell& a, const Cell& b) { return in_row_order(a, b); },
        &Entry::key);
    if (after != entries_.begin()) {
        const Entry& entry = *std::prev(after);
        if ((entry.key == key).all()) {
            return {&entry, no_piece};
        }
        if (entry.gap > 0 && share_a_row(entry.key, key)) {
            return {nullptr, entry.gap_piece()};
        }
    }
    return {nullptr, outside_piece};
}

} // namespace atrium::rooms
