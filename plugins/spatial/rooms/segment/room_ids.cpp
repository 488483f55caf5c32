#include "room_ids.hpp"

#include <algorithm>

#include "overlaps.hpp"

namespace atrium::rooms {
namespace {

/// A shade under a cubic metre, so that rounding does not decide about a hollow of exactly one; and
/// the like for a plan.
constexpr float smallest_volume = 0.99F;
constexpr float smallest_area = 0.49F;

std::uint32_t heir_among(const std::map<std::uint32_t, double>& shares)
{
    return std::ranges::max_element(shares, {}, [](const auto& share) { return share.second; })
        ->first;
}

class Namer {
public:
    Namer(const Rooms& before, const Keys& touched, const Regrouping& regrouping, Rooms& after)
        : before_(before), regrouping_(regrouping), after_(after),
          overlaps_(find_overlaps(before, after.map, touched, regrouping))
    {
    }

    Renaming run()
    {
        choose_ids();
        hand_out_bricks();
        std::erase_if(after_.parts, [&](const Part& part) {
            return std::ranges::binary_search(regrouping_.replaced, part.id);
        });
        const auto first_new =
            after_.parts.insert(after_.parts.end(), parts_.begin(), parts_.end());
        std::ranges::sort(first_new, after_.parts.end(), {}, &Part::id);
        std::ranges::inplace_merge(after_.parts, first_new, {}, &Part::id);
        after_.listed.resize(1);
        for (const Part& part : after_.parts) {
            if (!part.region.outside && !part.pocket) {
                after_.listed.push_back(part.region);
            }
        }
        Renaming result{.changes = {}, .recoloured = recoloured()};
        list_arrivals(result.changes);
        list_departures(result.changes);
        return result;
    }

private:
    void choose_ids()
    {
        const auto size_of = [&](RegionId room) {
            return before_.find(room)->volume + before_.find(room)->area;
        };
        std::vector<RegionId> ids(regrouping_.bodies.size(), no_region);
        for (const auto& [room, shares] : overlaps_.cells) {
            const std::uint32_t heir = heir_among(shares);
            if (heir != Overlaps::outside &&
                (ids[heir] == no_region || size_of(room) > size_of(ids[heir]))) {
                ids[heir] = room;
            }
        }
        for (std::size_t i = 0; i < ids.size(); ++i) {
            const Body& body = regrouping_.bodies[i];
            if (body.outside) {
                parts_.push_back({++after_.last_outside_part | outside_bit, after_.listed.front()});
            } else {
                parts_.push_back(
                    room_of(ids[i] != no_region ? ids[i] : ++after_.last_room, body.summary));
            }
        }
    }

    [[nodiscard]] Part room_of(RegionId id, const Summary& summary) const
    {
        const Lattice& lattice = after_.lattice;
        const auto size = static_cast<float>(summary.size() * lattice.cell_measure());
        const Extent extent = grown(summary.bounds, Point::Constant(0.5));
        Part part{id, {.id = id, .bounds = lattice.to_world(extent)}};
        if (const auto height = lattice.plan_height()) {
            part.region.bounds.min().y() = part.region.bounds.max().y() = *height;
        }
        (lattice.flat() ? part.region.area : part.region.volume) = size;
        part.pocket = size < (lattice.flat() ? smallest_area : smallest_volume);
        if (const Part* was = before_.part(id)) {
            part.apertures = was->apertures;
        }
        return part;
    }

    /// Also finds each room's point: a roomy one, and then one near its middle.
    void hand_out_bricks()
    {
        std::vector<std::vector<Cell>> bricks(parts_.size());
        std::vector<double> merits(parts_.size(), -infinity);
        std::vector<PartId> owners;
        for (std::size_t index = 0; index < regrouping_.bricks.size(); ++index) {
            const Cell& key = regrouping_.bricks[index];
            const Entry& entry = *after_.map.find(key);
            owners = entry.owners;
            owners.resize(entry.survey->pieces.size());
            for (std::size_t i = 0; i < owners.size(); ++i) {
                const std::uint32_t body = regrouping_.body_of(index, i);
                if (body == Regrouping::untouched) {
                    continue;
                }
                owners[i] = parts_[body].id;
                if (bricks[body].empty() || !same_cell(bricks[body].back(), key)) {
                    bricks[body].push_back(key);
                }
                const Piece& piece = entry.survey->pieces[i];
                const Point& middle = regrouping_.bodies[body].summary.middle;
                const double merit = piece.peak / 4.0 - (piece.summit - middle).norm();
                if (piece.summary.cells > 0 && merit > merits[body]) {
                    merits[body] = merit;
                    parts_[body].region.point = after_.lattice.reported(piece.summit);
                }
            }
            if (owners != entry.owners) {
                after_.map.edit(key).owners = owners;
            }
        }
        for (std::size_t body = 0; body < parts_.size(); ++body) {
            parts_[body].bricks = std::make_shared<const Keys>(std::move(bricks[body]));
        }
    }

    [[nodiscard]] RegionId region_of_body(std::uint32_t body) const
    {
        if (body == Overlaps::matter) {
            return no_region;
        }
        return body == Overlaps::outside ? outside_id : parts_[body].id;
    }

    [[nodiscard]] Keys recoloured() const
    {
        std::vector<Cell> keys;
        for (const auto& [brick, was, is] : overlaps_.moves) {
            if (was != region_of_body(is) || before_.is_pocket(was) != after_.is_pocket(was)) {
                keys.push_back(brick);
            }
        }
        return Keys(std::move(keys));
    }

    void list_arrivals(std::vector<RoomChange>& changes) const
    {
        struct Origin {
            RegionId room = no_region;
            double cells = 0;
            double from_all_rooms = 0;
        };
        std::vector<Origin> origins(parts_.size());
        for (const auto& [room, shares] : overlaps_.cells) {
            for (const auto& [body, cells] : shares) {
                if (body != Overlaps::outside && before_.is_listed_room(room)) {
                    const Origin& known = origins[body];
                    origins[body] = {cells > known.cells ? room : known.room,
                                     std::max(cells, known.cells), known.from_all_rooms + cells};
                }
            }
        }
        for (std::size_t body = 0; body < parts_.size(); ++body) {
            const Part& part = parts_[body];
            if (part.region.outside || part.pocket || before_.is_listed_room(part.id)) {
                continue;
            }
            const bool split =
                2 * origins[body].from_all_rooms > regrouping_.bodies[body].summary.cells;
            changes.push_back(split
                                  ? RoomChange{RoomChange::Kind::split, part.id, origins[body].room}
                                  : RoomChange{RoomChange::Kind::appeared, part.id});
        }
    }

    void list_departures(std::vector<RoomChange>& changes) const
    {
        for (const PartId part : regrouping_.replaced) {
            const RegionId room = region_of(part);
            if (!before_.is_listed_room(room) || after_.is_listed_room(room)) {
                continue;
            }
            const auto shares = overlaps_.cells.find(room);
            const RegionId heir = shares != overlaps_.cells.end()
                                      ? region_of_body(heir_among(shares->second))
                                      : no_region;
            changes.push_back(after_.is_listed_room(heir)
                                  ? RoomChange{RoomChange::Kind::merged, room, heir}
                                  : RoomChange{RoomChange::Kind::vanished, room});
        }
    }

    const Rooms& before_;
    const Regrouping& regrouping_;
    Rooms& after_;
    Overlaps overlaps_;
    /// One for each body.
    std::vector<Part> parts_;
};

} // namespace

Renaming name_bodies(const Rooms& before, const Keys& touched, const Regrouping& regrouping,
                     Rooms& after)
{
    return Namer(before, touched, regrouping, after).run();
}

} // namespace atrium::rooms
