#include "inheritance.hpp"

#include <map>

namespace atrium::rooms {
namespace {

/// Counts the cells that each old room has in each new body.
class Overlaps {
public:
    using Shares = std::map<std::uint32_t, double>;

    Overlaps(const Rooms& before, const BrickMap& map, const Partition& after)
        : before_(before), after_(after)
    {
        for (const auto& entry : before.map.entries()) {
            compare({&entry, no_piece}, map.place(entry.key));
            if (before.region_of(entry.gap_piece()) > outside_id) {
                for (std::int64_t x = 1; x <= entry.gap; ++x) {
                    compare({nullptr, entry.gap_piece()}, map.place(entry.key + Cell(x, 0, 0)));
                }
            }
        }
    }

    [[nodiscard]] const std::map<RegionId, Shares>& by_room() const { return shares_; }

private:
    void add(Piece old_piece, Piece new_piece, double cells)
    {
        const RegionId room = before_.region_of(old_piece);
        const std::uint32_t body = after_.body_of(new_piece);
        if (room > outside_id && body != Partition::matter) {
            shares_[room][body] += cells;
        }
    }

    void compare(const BrickMap::Place& was, const BrickMap::Place& is)
    {
        if (was.entry == nullptr && is.entry == nullptr) {
            add(was.piece, is.piece, brick_cells);
        } else if (was.entry != nullptr && is.entry != nullptr &&
                   was.entry->brick == is.entry->brick) {
            const auto& components = is.entry->brick->components;
            for (Piece i = 0; i < components.size(); ++i) {
                add(was.entry->first_piece + i, is.entry->first_piece + i,
                    components[i].summary.cells);
            }
        } else {
            for (int cell = 0; cell < brick_cells; ++cell) {
                add(was.piece_at(cell), is.piece_at(cell), 1);
            }
        }
    }

    const Rooms& before_;
    const Partition& after_;
    std::map<RegionId, Shares> shares_;
};

} // namespace

std::vector<RegionId> inherit_ids(const Rooms& before, const BrickMap& map, const Partition& after)
{
    std::vector<RegionId> ids(after.bodies.size(), no_region);
    const Overlaps overlaps(before, map, after);
    for (const auto& [room, shares] : overlaps.by_room()) {
        const auto most =
            std::ranges::max_element(shares, {}, &Overlaps::Shares::value_type::second);
        RegionId& heir = ids[most->first];
        if (heir == no_region || before.find(room)->volume > before.find(heir)->volume) {
            heir = room;
        }
    }
    ids[Partition::outside] = outside_id;
    return ids;
}

} // namespace atrium::rooms
