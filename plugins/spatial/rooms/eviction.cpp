// Holds the store to its stated size.
//
// An evicted site loses its cells, and keeps its rooms, their apertures, and which room owns each
// of its basins. The cells come out the same whenever they are made from the same geometry, so
// making them again brings the site back with the ids that it had.

#include "eviction.hpp"

#include <algorithm>
#include <set>

namespace atrium::rooms {
namespace {

/// Eviction goes down to this share of the limit, so that it is seldom repeated.
constexpr double share_to_keep = 0.8;

} // namespace

void evict_far_sites(Rooms& rooms, const Cell& focus, std::size_t max_bytes,
                     const Influence& influence, const RecentUse& in_use)
{
    const BrickKeys resident = rooms.map.keys_of(Residence::resident);
    rooms.estimated_bytes = bytes_of_records(rooms.map, resident);
    if (rooms.estimated_bytes <= max_bytes) {
        return;
    }
    std::vector<Cell> bricks(resident.begin(), resident.end());
    std::ranges::stable_sort(
        bricks, {}, [&](const Cell& key) { return centre(column_of(key) - focus).squaredNorm(); });
    std::set<Cell, ColumnOrder> seen;
    std::size_t kept = 0;
    for (const Cell& nearest : bricks) {
        if (seen.contains(nearest)) {
            continue;
        }
        const BrickKeys site =
            sites_in(rooms.map, std::array{BrickRange{nearest, nearest}}, influence,
                     [](const BrickEntry& entry) { return !entry.is_evicted(); });
        const bool is_nearest = seen.empty();
        seen.insert(site.begin(), site.end());
        const std::size_t bytes = bytes_of_records(rooms.map, site);
        kept += bytes;
        const auto is_in_use = [&](const Cell& key) { return in_use.has(column_of(key)); };
        if (is_nearest || std::ranges::any_of(site, is_in_use) ||
            static_cast<double>(kept) <= share_to_keep * static_cast<double>(max_bytes)) {
            continue;
        }
        rooms.has_evicted = true;
        rooms.estimated_bytes -= bytes;
        for (const Cell& key : site) {
            BrickEntry& entry = rooms.map.edit(key);
            entry = {.key = key, .gap = entry.gap, .owners = std::move(entry.owners)};
        }
    }
}

} // namespace atrium::rooms
