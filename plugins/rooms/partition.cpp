#include "partition.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "disjoint_sets.hpp"

namespace atrium::rooms {
namespace {

Summary gap_summary(const BrickMap::Entry& entry)
{
    const Cell first = (entry.key + Cell(1, 0, 0)) * brick_side;
    const Extent bounds(centre(first), centre(first + Cell(entry.gap, 1, 1) * brick_side - 1));
    const double cells = static_cast<double>(entry.gap) * brick_cells;
    return {cells, cells, bounds.center() * cells, bounds, {}};
}

/// Air that only terrain encloses is no room. Nor is the space behind the walls of an open mesh,
/// which that mesh's matter can cut off from the outside without any face.
bool is_enclosed(const Borders& borders)
{
    return borders.front || (borders.back && !borders.bare_matter);
}

class Joiner {
public:
    explicit Joiner(const BrickMap& map)
        : map_(map), sets_(map.piece_count()), summaries_(map.piece_count()),
          is_air_(map.piece_count())
    {
    }

    Partition run()
    {
        is_air_[outside_piece] = true;
        for (const auto& entry : map_.entries()) {
            Piece piece = entry.first_piece;
            for (const Component& component : entry.brick->components) {
                is_air_[piece] = true;
                summaries_[piece++] = component.summary;
            }
            if (entry.gap > 0) {
                summaries_[piece] = gap_summary(entry);
            }
        }
        for (const auto& entry : map_.entries()) {
            for (int direction = 0; direction < direction_count; ++direction) {
                join_side(entry, direction);
            }
        }
        join_open_gaps();
        gather_summaries();
        dissolve_air_objects();
        gather_summaries();
        Partition result = number_bodies();
        choose_hearts(result);
        return result;
    }

private:
    /// A link that is cut has no piece at either end. One with a piece at just one end leads into
    /// matter.
    void link(Piece a, Piece b)
    {
        if (a != no_piece && b != no_piece) {
            is_air_[b] = true;
            sets_.join(a, b);
        } else if (a != b) {
            summaries_[std::min(a, b)].borders.bare_matter = true;
        }
    }

    // Gaps that touch each other need no link: both touch the cells at the edge of a brick.
    void join_side(const BrickMap::Entry& entry, int direction)
    {
        const auto& runs = entry.brick->sides[direction];
        const auto [neighbour, piece] = map_.place(entry.key + step(direction));
        if (neighbour == nullptr) {
            for (const SideRun& run : runs) {
                link(entry.piece(run.label), piece);
            }
        } else if (direction % 2 == 1) {
            auto facing = neighbour->brick->sides[direction - 1].begin();
            for (auto run = runs.begin(); run != runs.end();) {
                link(entry.piece(run->label), neighbour->piece(facing->label));
                const auto end = std::min(run->end, facing->end);
                run += run->end == end ? 1 : 0;
                facing += facing->end == end ? 1 : 0;
            }
        }
    }

    /// A column without bricks is open to the sky, and so is a gap that passes through one.
    void join_open_gaps()
    {
        using Column = std::pair<std::int64_t, std::int64_t>;
        std::vector<Column> columns;
        for (const auto& entry : map_.entries()) {
            columns.emplace_back(entry.key.z(), entry.key.x());
        }
        std::ranges::sort(columns);
        columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
        for (const auto& entry : map_.entries()) {
            const auto rank = [&](std::int64_t x) {
                return std::ranges::lower_bound(columns, Column(entry.key.z(), x));
            };
            const std::int64_t first = entry.key.x() + 1;
            if (entry.gap > 0 && rank(first + entry.gap) - rank(first) < entry.gap) {
                link(outside_piece, entry.gap_piece());
            }
        }
    }

    /// Moves each piece's summary to its set's.
    void gather_summaries()
    {
        for (Piece piece = 0; piece < summaries_.size(); ++piece) {
            if (const Piece root = sets_.find(piece); root != piece) {
                summaries_[root] += std::exchange(summaries_[piece], {});
            }
        }
    }

    /// The sets inside `air` objects, each with the sets that lie across their faces.
    std::map<Piece, std::set<Piece>> find_air_object_neighbours()
    {
        std::map<Piece, std::set<Piece>> neighbours;
        CellReader cells(map_);
        for (const auto& entry : map_.entries()) {
            for (const Crossing& opening : entry.brick->openings) {
                const Piece here = sets_.find(entry.piece(entry.brick->labels[opening.cell()]));
                const Piece there =
                    cells.piece_at(cell_of(entry.key, opening.cell()) + step(opening.direction()));
                if (here != outside_piece && summaries_[here].borders.air_object &&
                    there != no_piece && is_air_[there]) {
                    neighbours[here].insert(sets_.find(there));
                }
            }
        }
        return neighbours;
    }

    /// The inside of an `air` object joins the largest room around it, or failing one the outside.
    /// Where such objects overlap, that takes a round for each level of depth.
    void dissolve_air_objects()
    {
        auto waiting = find_air_object_neighbours();
        const auto merit = [&](Piece set) {
            return set == outside_piece ? -1 : std::max(summaries_[set].volume, 0.0);
        };
        std::vector<std::pair<Piece, Piece>> hosts;
        do {
            hosts.clear();
            for (const auto& [inside, around] : waiting) {
                Piece host = no_piece;
                for (const Piece set : around) {
                    if (!waiting.contains(set) && (host == no_piece || merit(set) > merit(host))) {
                        host = set;
                    }
                }
                if (host != no_piece) {
                    hosts.emplace_back(inside, host);
                }
            }
            for (const auto& [inside, host] : hosts) {
                sets_.join(inside, host);
                waiting.erase(inside);
            }
        } while (!hosts.empty());
    }

    Partition number_bodies()
    {
        Partition result{{{}}, std::vector(summaries_.size(), Partition::matter)};
        for (Piece piece = 0; piece < summaries_.size(); ++piece) {
            if (!is_air_[piece]) {
                continue;
            }
            if (const Piece root = sets_.find(piece); root != piece) {
                result.piece_bodies[piece] = result.piece_bodies[root];
            } else if (piece == outside_piece || !is_enclosed(summaries_[piece].borders)) {
                result.piece_bodies[piece] = Partition::outside;
            } else {
                result.piece_bodies[piece] = result.bodies.size();
                result.bodies.push_back({.summary = summaries_[piece]});
            }
        }
        return result;
    }

    void choose_hearts(Partition& result) const
    {
        std::vector<std::pair<int, double>> best(result.bodies.size(), {-1, 0});
        const auto offer = [&](Piece piece, const Point& heart, bool roomy) {
            const std::uint32_t index = result.piece_bodies[piece];
            if (index == Partition::outside || index == Partition::matter) {
                return;
            }
            Partition::Body& body = result.bodies[index];
            const std::pair merit(roomy ? 1 : 0, -(heart - body.summary.middle()).squaredNorm());
            if (merit > best[index]) {
                best[index] = merit;
                body.heart = heart;
            }
        };
        for (const auto& entry : map_.entries()) {
            Piece piece = entry.first_piece;
            for (const Component& component : entry.brick->components) {
                offer(piece++, centre(cell_of(entry.key, component.heart)), component.roomy);
            }
            if (entry.gap > 0) {
                offer(piece, centre(round_down(gap_summary(entry).middle())), true);
            }
        }
    }

    const BrickMap& map_;
    DisjointSets sets_;
    std::vector<Summary> summaries_;
    /// A gap is air only if a link leads into it from air.
    std::vector<bool> is_air_;
};

} // namespace

Partition partition(const BrickMap& map)
{
    return Joiner(map).run();
}

} // namespace atrium::rooms
