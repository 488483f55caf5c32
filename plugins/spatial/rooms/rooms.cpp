#include "rooms.hpp"

#include <algorithm>

#include "portals/border_patches.hpp"
#include "segment/basin_summary.hpp"

namespace atrium::rooms {

namespace {

template <class Items>
std::size_t bytes_of(const Items& items)
{
    return items.size() * sizeof items.front();
}

std::size_t bytes_of_records(const BrickEntry& entry)
{
    if (entry.is_evicted()) {
        return 0;
    }
    const auto& coarse = entry.brick->coarse;
    const auto& runs = entry.runs->of_axis;
    return (coarse ? sizeof *coarse + coarse->labels.bytes() + bytes_of(coarse->cut_exits) : 0) +
           sizeof(Brick) + bytes_of(entry.brick->crossings) + bytes_of(runs[0]) +
           bytes_of(runs[1]) + bytes_of(runs[2]) + bytes_of(entry.distances->cells) +
           entry.ascent->steps.bytes() + entry.basins->labels.bytes() +
           bytes_of(entry.basins->ids) + bytes_of(entry.summary->fragments) +
           bytes_of(entry.summary->contacts) + bytes_of(entry.summary->chambers.of_basin) +
           bytes_of(entry.summary->chambers.gates) + sizeof(WallSamples) +
           bytes_of(entry.walls->samples) + bytes_of(entry.walls->layers) +
           bytes_of(*entry.patches);
}

} // namespace

bool ApertureList::has_read_faces_in(std::span<const Extent> edits) const
{
    return std::ranges::any_of(edits, [&](const Extent& edit) {
        const auto meets = [&](const Extent& read) { return edit.intersects(read); };
        return meets(fitted_to) || std::ranges::any_of(faces_read, meets);
    });
}

void Rooms::list_regions()
{
    std::vector<Region> regions{outside};
    for (const RegionPart& each : parts) {
        if (!each.region.outside && !each.pocket) {
            regions.push_back(each.region);
        }
    }
    listed = std::make_shared<const std::vector<Region>>(std::move(regions));
}

Readiness Rooms::readiness(const Cell& column) const
{
    if (const BrickEntry* entry = map.lowest_in(column)) {
        return entry->is_evicted() ? Readiness::missing : Readiness::ready;
    }
    // If a neighbour holds enclosed air, making its site settles whether this column has bricks.
    Readiness result = Readiness::ready;
    if (!is_complete) {
        BrickRange{column, column}.widened(1).for_each_column([&](const Cell& each) {
            const std::optional<Heights> heights = survey.find(each);
            if (!heights || (!heights->isEmpty() && map.lowest_in(each) == nullptr)) {
                result = std::max(result, refused->contains(each) ? Readiness::refused
                                                                  : Readiness::missing);
            }
        });
    }
    return result;
}

const RegionPart* Rooms::part(PartId id) const
{
    const auto found = std::ranges::lower_bound(parts, id, {}, &RegionPart::id);
    return found != parts.end() && found->id == id ? &*found : nullptr;
}

const Region* Rooms::find(RegionId id) const
{
    if (id == outside_id) {
        return &outside;
    }
    const RegionPart* found = region_of(id) == id ? part(id) : nullptr;
    return found != nullptr ? &found->region : nullptr;
}

bool Rooms::is_pocket(RegionId id) const
{
    const RegionPart* found = part(id);
    return found != nullptr && found->pocket;
}

bool Rooms::is_listed_room(RegionId id) const
{
    const RegionPart* found = part(id);
    return found != nullptr && !found->pocket;
}

Value Rooms::statistics() const
{
    std::size_t bytes = bytes_of(parts) + bytes_of(*listed) + survey.bytes();
    map.for_each([&](const BrickEntry& entry) {
        bytes += sizeof(BrickEntry) + bytes_of(entry.owners) + bytes_of_records(entry);
    });
    return Value::map({{"room_cells", map.size() * lattice.cells()}, {"room_bytes", bytes}});
}

void Rooms::check_invariants(const BrickKeys& bricks) const
{
    ATRIUM_ASSERT(std::ranges::adjacent_find(parts, std::greater_equal(), &RegionPart::id) ==
                  parts.end());
    ATRIUM_ASSERT(listed->front().outside && std::ranges::is_sorted(*listed, {}, &Region::id));
    for (const Cell& key : bricks) {
        const BrickEntry* entry = map.find(key);
        if (entry == nullptr) {
            continue;
        }
        ATRIUM_ASSERT(entry->brick && entry->runs && entry->distances && entry->ascent &&
                      entry->basins && entry->summary && entry->walls && entry->patches);
        ATRIUM_ASSERT(entry->owners.size() == entry->summary->fragments.size());
        for (const PartId id : entry->owners) {
            const RegionPart* owner = part(id);
            ATRIUM_ASSERT(owner != nullptr && owner->bricks->contains(key));
            ATRIUM_ASSERT(owner->region.outside == (owner->apertures == nullptr));
        }
    }
}

std::size_t bytes_of_records(const BrickMap& map, const BrickKeys& bricks)
{
    std::size_t bytes = 0;
    for (const Cell& key : bricks) {
        bytes += bytes_of_records(*map.find(key));
    }
    return bytes;
}

RegionId region_at(const BrickOrGap& place, int cell)
{
    if (place.entry != nullptr) {
        const Label label = place.entry->basins->labels[cell];
        ATRIUM_ASSERT(label <= place.entry->owners.size());
        return label == no_air ? no_region : region_of(place.entry->owners[label - 1]);
    }
    return place.floor != nullptr
               ? region_of(place.floor->owners[place.floor->summary->gap_fragment])
               : outside_id;
}

} // namespace atrium::rooms
