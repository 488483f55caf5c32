#include "local_merge.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace atrium::rooms {
namespace {

using PartSet = std::set<PartId>;
constexpr std::uint32_t no_basin = std::numeric_limits<std::uint32_t>::max();
constexpr PartId no_part = 0;

/// Numbers basins as they are met.
class BasinNumbers {
public:
    explicit BasinNumbers(std::size_t most) : slots_(std::bit_ceil(2 * most + 1), no_basin) {}

    [[nodiscard]] std::uint32_t operator()(const BasinName& name)
    {
        auto hash = static_cast<std::uint64_t>(name.cell);
        for (const std::int64_t coordinate : name.brick) {
            hash = (std::rotl(hash, 21) ^ static_cast<std::uint64_t>(coordinate)) *
                   0x9E3779B97F4A7C15U;
        }
        for (std::size_t slot = hash >> 32U;; ++slot) {
            std::uint32_t& number = slots_[slot & (slots_.size() - 1)];
            if (number == no_basin) {
                number = names_.size();
                names_.push_back(&name);
            }
            if (*names_[number] == name) {
                return number;
            }
        }
    }
    [[nodiscard]] std::uint32_t count() const { return names_.size(); }

private:
    std::vector<std::uint32_t> slots_;
    std::vector<const BasinName*> names_;
};

class Regrouper {
public:
    Regrouper(const Rooms& before, const BrickMap& map, const Keys& touched)
        : before_(before), map_(map), touched_(touched)
    {
    }

    Regrouping run(const ClearanceScale& scale)
    {
        for (PartSet unsettled = touched_parts();;) {
            take_in(unsettled);
            gather();
            Merger merger = merge_basins(graph_, before_.lattice, scale);
            unsettled = changed_neighbours(merger);
            if (unsettled.empty()) {
                return finish(merger);
            }
        }
    }

private:
    [[nodiscard]] PartSet touched_parts() const
    {
        PartSet parts;
        for (const Cell& key : touched_) {
            if (const Entry* was = before_.map.find(key)) {
                parts.insert(was->owners.begin(), was->owners.end());
            }
            // Any other basin that a brick meets now, it met before, for their link is the same.
            const Entry* is = map_.find(key);
            for (const Piece& piece :
                 is != nullptr ? is->survey->pieces : std::span<const Piece>()) {
                if (piece.basin.cell == BasinName::gap && !touched_.contains(piece.basin.brick)) {
                    const Entry& floor = *map_.find(piece.basin.brick);
                    parts.insert(floor.owners[floor.survey->gap_piece]);
                }
            }
        }
        return parts;
    }

    void take_in(const PartSet& parts)
    {
        for (const PartId part : parts) {
            replaced_.insert(part);
            neighbours_.erase(part);
        }
        for (const PartId part : parts) {
            for (const Cell& key : *before_.part(part)->bricks) {
                add_neighbours(part, *before_.map.find(key));
            }
        }
    }

    void add_neighbours(PartId part, const Entry& entry)
    {
        if (std::ranges::count(entry.owners, part) == std::ssize(entry.owners)) {
            return;
        }
        for (const Contact& contact : entry.survey->contacts) {
            const PartId from = entry.owners[contact.from];
            const PartId to = entry.owners[contact.to];
            if ((from == part) != (to == part) && !replaced_.contains(from ^ to ^ part)) {
                neighbours_.insert(from ^ to ^ part);
            }
        }
    }

    void gather()
    {
        std::vector<Cell> keys;
        for (const PartSet* parts : {&replaced_, &neighbours_}) {
            for (const PartId part : *parts) {
                const Keys& bricks = *before_.part(part)->bricks;
                keys.insert(keys.end(), bricks.begin(), bricks.end());
            }
        }
        std::vector<Cell> existing;
        std::vector<const Entry*> entries;
        std::size_t pieces = 0;
        for (const Cell& key : Keys(std::move(keys)).with(touched_)) {
            if (const Entry* entry = map_.find(key)) {
                existing.push_back(key);
                entries.push_back(entry);
                pieces += entry->survey->pieces.size();
            }
        }
        result_ = {};
        result_.bricks = Keys(std::move(existing));
        graph_ = {};
        neighbour_of_basin_.clear();
        BasinNumbers numbers(pieces);
        for (const Entry* entry : entries) {
            add_brick(*entry, numbers);
        }
        graph_.basin_count = numbers.count();
    }

    /// Until the end, body_of_piece holds basins.
    void add_brick(const Entry& entry, BasinNumbers& numbers)
    {
        const bool is_touched = touched_.contains(entry.key);
        const std::size_t first = result_.body_of_piece.size();
        result_.first_piece.push_back(first);
        for (std::size_t i = 0; i < entry.survey->pieces.size(); ++i) {
            const bool replaced = is_touched || replaced_.contains(entry.owners[i]);
            std::uint32_t basin = no_basin;
            if (replaced || neighbours_.contains(entry.owners[i])) {
                basin = numbers(entry.survey->pieces[i].basin);
                graph_.shares.push_back({basin, &entry.survey->pieces[i]});
                neighbour_of_basin_.resize(numbers.count(), replaced ? no_part : entry.owners[i]);
            }
            result_.body_of_piece.push_back(basin);
        }
        for (const Contact& contact : entry.survey->contacts) {
            const std::uint32_t from = result_.body_of_piece[first + contact.from];
            const std::uint32_t to = result_.body_of_piece[first + contact.to];
            if (from != no_basin && to != no_basin) {
                graph_.ways.push_back({from, to, &contact});
            }
        }
    }

    /// Those that share a body with anything else. The others merge as they did before.
    [[nodiscard]] PartSet changed_neighbours(const Merger& merger) const
    {
        std::vector<std::optional<PartId>> firsts(merger.bodies.size());
        PartSet changed;
        for (std::uint32_t basin = 0; basin < graph_.basin_count; ++basin) {
            const PartId part = neighbour_of_basin_[basin];
            auto& first = firsts[merger.body_of_basin[basin]];
            first = first.value_or(part);
            if (*first != part) {
                changed.insert({*first, part});
            }
        }
        changed.erase(no_part);
        return changed;
    }

    Regrouping finish(const Merger& merger)
    {
        std::vector<std::uint32_t> numbers(merger.bodies.size(), Regrouping::untouched);
        for (std::uint32_t& piece : result_.body_of_piece) {
            if (piece == no_basin || neighbour_of_basin_[piece] != no_part) {
                piece = Regrouping::untouched;
                continue;
            }
            const std::uint32_t body = merger.body_of_basin[piece];
            if (numbers[body] == Regrouping::untouched) {
                numbers[body] = result_.bodies.size();
                result_.bodies.push_back(merger.bodies[body]);
            }
            piece = numbers[body];
        }
        result_.replaced.assign(replaced_.begin(), replaced_.end());
        return std::move(result_);
    }

    const Rooms& before_;
    const BrickMap& map_;
    const Keys& touched_;
    PartSet replaced_;
    PartSet neighbours_;
    BasinGraph graph_;
    /// no_part for a basin that is in none of them.
    std::vector<PartId> neighbour_of_basin_;
    Regrouping result_;
};

} // namespace

Regrouping regroup(const Rooms& before, const BrickMap& map, const Keys& touched,
                   const ClearanceScale& scale)
{
    return Regrouper(before, map, touched).run(scale);
}

} // namespace atrium::rooms
