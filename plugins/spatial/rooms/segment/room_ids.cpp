// Keeps room ids stable across edits: step 7 in room_store.cpp.
//
// Regions are matched by greatest overlap, which overlaps.cpp counts. An old room's id passes to
// the new segment that has most of its air. A segment that inherits several ids takes the largest
// room's, and one that inherits none gets an id that has never been used. The same counts tell
// which rooms appeared, split off, merged or vanished.

#include "room_ids.hpp"

#include <algorithm>

#include "overlaps.hpp"

namespace atrium::rooms {
namespace {

/// Anything smaller is a pocket. These are just under 1 cubic metre, and half a square metre for a
/// plan, so that rounding does not decide about a hollow of exactly that size.
constexpr float smallest_volume = 0.99F;
constexpr float smallest_area = 0.49F;
/// In choosing a room's point, this many steps of clearance are worth being one cell farther from
/// its centroid. A higher value favours the middle of the room, and a lower one open space.
constexpr double clearance_per_cell_off_centre = 4;

/// Returns the segment that has the most of an old room's cells.
std::uint32_t successor_among(const std::map<std::uint32_t, double>& shares)
{
    return std::ranges::max_element(shares, {}, [](const auto& share) { return share.second; })
        ->first;
}

class IdAssigner {
public:
    IdAssigner(const Rooms& before, const BrickKeys& touched, const LocalMerge& merge,
               IdSource new_id, Rooms& after)
        : before_(before), merge_(merge), new_id_(new_id), after_(after),
          overlaps_(find_overlaps(before, after.map, touched, merge))
    {
    }

    IdAssignment run()
    {
        choose_ids();
        assign_owners();
        std::erase_if(after_.parts, [&](const RegionPart& part) {
            return std::ranges::binary_search(merge_.replaced, part.id);
        });
        const auto first_new =
            after_.parts.insert(after_.parts.end(), parts_.begin(), parts_.end());
        std::ranges::sort(first_new, after_.parts.end(), {}, &RegionPart::id);
        std::ranges::inplace_merge(after_.parts, first_new, {}, &RegionPart::id);
        after_.list_regions();
        IdAssignment result{.changes = {}, .reassigned = reassigned()};
        list_new_rooms(result.changes);
        list_lost_rooms(result.changes);
        return result;
    }

private:
    void choose_ids()
    {
        const auto size_of = [&](RegionId room) {
            return before_.find(room)->volume + before_.find(room)->area;
        };
        std::vector<RegionId> ids(merge_.segments.size(), no_region);
        for (const auto& [room, shares] : overlaps_.cells) {
            const std::uint32_t successor = successor_among(shares);
            if (successor != Overlaps::outside &&
                (ids[successor] == no_region || size_of(room) > size_of(ids[successor]))) {
                ids[successor] = room;
            }
        }
        const std::vector<Vec3> points = choose_points();
        for (std::size_t i = 0; i < ids.size(); ++i) {
            const Segment& segment = merge_.segments[i];
            if (segment.outside) {
                parts_.push_back({++after_.last_outside_part | outside_bit, after_.outside});
            } else {
                parts_.push_back(
                    room_of(ids[i] != no_region ? ids[i] : new_id_(points[i]), segment.moments));
                parts_.back().region.point = points[i];
            }
        }
    }

    /// Picks each segment's representative point: a peak with much clearance near its centroid.
    [[nodiscard]] std::vector<Vec3> choose_points() const
    {
        std::vector<Vec3> points(merge_.segments.size(), Vec3::Zero());
        std::vector<double> scores(points.size(), -infinity);
        for (std::size_t index = 0; index < merge_.bricks.size(); ++index) {
            const auto& fragments = after_.map.find(merge_.bricks[index])->summary->fragments;
            for (std::size_t i = 0; i < fragments.size(); ++i) {
                const std::uint32_t segment = merge_.segment_of(index, i);
                if (segment == LocalMerge::untouched || fragments[i].moments.cells <= 0) {
                    continue;
                }
                const Point& middle = merge_.segments[segment].moments.middle;
                const double score = fragments[i].peak / clearance_per_cell_off_centre -
                                     (fragments[i].peak_cell - middle).norm();
                if (score > scores[segment]) {
                    scores[segment] = score;
                    points[segment] = after_.lattice.reported(fragments[i].peak_cell);
                }
            }
        }
        return points;
    }

    [[nodiscard]] RegionPart room_of(RegionId id, const AirMoments& moments) const
    {
        const Lattice& lattice = after_.lattice;
        const auto size = static_cast<float>(moments.size() * lattice.cell_measure());
        const Extent extent = grown(moments.bounds, Point::Constant(0.5));
        RegionPart part{id, {.id = id, .bounds = lattice.to_world(extent)}};
        if (const auto height = lattice.plan_height()) {
            part.region.bounds.min().y() = part.region.bounds.max().y() = *height;
        }
        (lattice.flat() ? part.region.area : part.region.volume) = size;
        part.pocket = size < (lattice.flat() ? smallest_area : smallest_volume);
        if (const RegionPart* was = before_.part(id)) {
            part.apertures = was->apertures;
        }
        return part;
    }

    /// Records each part's bricks and each fragment's owner.
    void assign_owners()
    {
        std::vector<std::vector<Cell>> bricks(parts_.size());
        std::vector<PartId> owners;
        for (std::size_t index = 0; index < merge_.bricks.size(); ++index) {
            const Cell& key = merge_.bricks[index];
            const BrickEntry& entry = *after_.map.find(key);
            owners = entry.owners;
            owners.resize(entry.summary->fragments.size());
            for (std::size_t i = 0; i < owners.size(); ++i) {
                const std::uint32_t segment = merge_.segment_of(index, i);
                if (segment == LocalMerge::untouched) {
                    continue;
                }
                owners[i] = parts_[segment].id;
                if (bricks[segment].empty() || !same_cell(bricks[segment].back(), key)) {
                    bricks[segment].push_back(key);
                }
            }
            if (owners != entry.owners) {
                after_.map.edit(key).owners = owners;
            }
        }
        for (std::size_t segment = 0; segment < parts_.size(); ++segment) {
            parts_[segment].bricks = std::make_shared<const BrickKeys>(std::move(bricks[segment]));
        }
    }

    [[nodiscard]] RegionId region_of_segment(std::uint32_t segment) const
    {
        if (segment == Overlaps::matter) {
            return no_region;
        }
        return segment == Overlaps::outside ? outside_id : parts_[segment].id;
    }

    [[nodiscard]] BrickKeys reassigned() const
    {
        std::vector<Cell> keys;
        for (const auto& [brick, was, is] : overlaps_.moves) {
            if (was != region_of_segment(is) || before_.is_pocket(was) != after_.is_pocket(was)) {
                keys.push_back(brick);
            }
        }
        return BrickKeys(std::move(keys));
    }

    void list_new_rooms(std::vector<RoomChange>& changes) const
    {
        struct Origin {
            RegionId room = no_region;
            double cells = 0;
            double from_all_rooms = 0;
        };
        std::vector<Origin> origins(parts_.size());
        for (const auto& [room, shares] : overlaps_.cells) {
            for (const auto& [segment, cells] : shares) {
                if (segment != Overlaps::outside && before_.is_listed_room(room)) {
                    const Origin& known = origins[segment];
                    origins[segment] = {cells > known.cells ? room : known.room,
                                        std::max(cells, known.cells), known.from_all_rooms + cells};
                }
            }
        }
        for (std::size_t segment = 0; segment < parts_.size(); ++segment) {
            const RegionPart& part = parts_[segment];
            if (part.region.outside || part.pocket || before_.is_listed_room(part.id)) {
                continue;
            }
            const bool split =
                2 * origins[segment].from_all_rooms > merge_.segments[segment].moments.cells;
            changes.push_back(
                split ? RoomChange{RoomChange::Kind::split, part.id, origins[segment].room}
                      : RoomChange{RoomChange::Kind::appeared, part.id});
        }
    }

    void list_lost_rooms(std::vector<RoomChange>& changes) const
    {
        for (const PartId part : merge_.replaced) {
            const RegionId room = region_of(part);
            if (!before_.is_listed_room(room) || after_.is_listed_room(room)) {
                continue;
            }
            const auto shares = overlaps_.cells.find(room);
            const RegionId successor = shares != overlaps_.cells.end()
                                           ? region_of_segment(successor_among(shares->second))
                                           : no_region;
            changes.push_back(after_.is_listed_room(successor)
                                  ? RoomChange{RoomChange::Kind::merged, room, successor}
                                  : RoomChange{RoomChange::Kind::vanished, room});
        }
    }

    const Rooms& before_;
    const LocalMerge& merge_;
    IdSource new_id_;
    Rooms& after_;
    Overlaps overlaps_;
    /// The new part of each segment.
    std::vector<RegionPart> parts_;
};

} // namespace

IdAssignment assign_ids(const Rooms& before, const BrickKeys& touched, const LocalMerge& merge,
                        IdSource new_id, Rooms& after)
{
    return IdAssigner(before, touched, merge, new_id, after).run();
}

} // namespace atrium::rooms
