#pragma once

#include <array>
#include <optional>
#include <vector>

#include "visible_cell_search.hpp"

namespace atrium::rooms {

/// Finds rough ways through the air of the bricks. See way_search.cpp. It keeps the graph that it
/// has read, so it belongs to one thread.
class WaySearch {
public:
    /// Answers RegionLookup::way. The columns of both ends must be ready.
    [[nodiscard]] std::span<const Vec3> find(const std::shared_ptr<const Rooms>& rooms,
                                             RegionId region, const Vec3& from, const Vec3& to);

private:
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    /// A chamber. A brick's worth of a gap is one chamber, with number 0.
    struct Name {
        Cell brick;
        int chamber;

        friend bool operator==(const Name& a, const Name& b)
        {
            return a.chamber == b.chamber && same_cell(a.brick, b.brick);
        }
    };
    struct Link {
        Vec3 gate;
        std::uint32_t to;
    };
    struct Node {
        Name name;
        /// Its brick, or the one below its gap.
        const BrickEntry* entry;
        /// The last region that its brick was found to have air of.
        RegionId region = outside_id;
        /// Its range of `links_`, once it has been read.
        std::uint32_t first_link = none;
        std::uint32_t end_link = 0;
    };
    /// The best way to a node: where it enters, and its length up to there.
    struct Arrival {
        Vec3 entrance = Vec3::Zero();
        float length = infinity;
        std::uint32_t parent = none;
        bool is_expanded = false;
    };
    struct Search {
        RegionId region = no_region;
        std::uint32_t start = none;
        /// The search is steered toward this point. Without it, it is Dijkstra's algorithm.
        std::optional<Vec3> target{};
        int expansions_left = 0;
        /// One for each node, and the nodes that have been reached.
        std::vector<Arrival> arrivals{};
        std::vector<std::uint32_t> reached{};
        /// A heap of estimates and nodes, the least first.
        std::vector<std::pair<float, std::uint32_t>> open{};

        void begin(RegionId within, std::uint32_t node, const Vec3& from, int expansions);
        void offer(std::uint32_t node, const Arrival& arrival);
    };

    /// Returns `none` for a point that has no cell of air nearby.
    [[nodiscard]] std::uint32_t node_at(const Rooms& rooms, const Vec3& point);
    /// Returns `none` for a cell in matter, in an evicted brick, or beyond the bricks and gaps.
    /// `side` is the side of its brick by which a link enters it.
    [[nodiscard]] std::uint32_t node_of(const BrickOrGap& place, const Cell& cell, int side);
    [[nodiscard]] std::uint32_t& slot_of(const Name& name);
    /// Whether a search within a region may go on from a node.
    [[nodiscard]] static bool touches(Node& node, RegionId region);
    void read_links(const Rooms& rooms, std::uint32_t node);
    /// Continues a search. Returns whether it has reached `goal`.
    [[nodiscard]] bool advance(const Rooms& rooms, Search& search, std::uint32_t goal);
    /// The search without a target that starts at this node.
    [[nodiscard]] Search& tree_from(const Rooms& rooms, RegionId region, std::uint32_t start);

    /// The rooms that the graph was read from.
    std::weak_ptr<const Rooms> rooms_;
    /// A hash table of indices into `nodes_`, with linear probing. It is at most half full.
    std::vector<std::uint32_t> slots_;
    std::vector<Node> nodes_;
    std::vector<Link> links_;
    Search steered_;
    /// The one that was used last comes first.
    std::array<Search, 4> trees_;
    std::vector<Vec3> way_;
    VisibleCellSearch cell_search_;
};

} // namespace atrium::rooms
