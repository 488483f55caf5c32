// Merges the watershed's basins into rooms: step 6 in room_store.cpp, and the main file of this
// folder.
//
// The files before it have measured clearance (distance_field.cpp), divided the air into one basin
// for each peak (ascent_field.cpp, basins.cpp) and reduced the basins to a graph
// (basin_summary.cpp). A watershed over-segments, since every bump in the field is a peak. Two
// passes of greedy region merging correct that:
//
// 1. By clearance. Contacts are taken widest first, as in Kruskal's algorithm. Two sides merge if
//    their neck, which is the greatest clearance on their boundary, is nearly as wide as the lower
//    of their peaks. The groups of basins that this leaves are called clusters.
// 2. By area. Clusters merge, the most open first, unless the opening between them is a doorway,
//    which opening.cpp judges. This keeps corridors and furnished halls whole. Small nooks, and the
//    insides of `air` objects, join a neighbour last. The clusters that remain are the segments.
//
// Only the second pass merges anything with the outside. Clearance is capped, so it cannot tell a
// hangar's door from a missing wall.
//
// Whether and when two clusters merge depends on those two alone. The basins of some segments
// therefore give the same segments without the rest of the world, and local_merge.cpp relies on
// that to keep an edit local.
//
// It runs on the store's worker.

#include "merging.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

#include <atrium/toolkit/internal/disjoint_sets.hpp>

#include "opening.hpp"

namespace atrium::rooms {
namespace {

/// Less air than this is a nook, and joins the neighbour that it is most open to. The values are in
/// cubic metres, and square metres for a plan. Larger ones would swallow closets, and smaller ones
/// would make rooms of recesses.
constexpr double nook_volume = 2;
constexpr double nook_area = 0.8;
/// In metres. Air that lies under the ground is a cellar if it is this high on average, or if one
/// can stand up in it somewhere. It is otherwise a place where the ground has come up through a
/// floor.
constexpr double cellar_headroom = 1.75;
constexpr double standing_height = 2;
/// Ground that has no role cannot be told from a roof of one side, so this much is enough there.
constexpr double attic_height = 1.25;

/// Large air has no cells that could climb to the outside, so it is outside if it touches it.
bool is_outside(const BasinFragment& fragment)
{
    return fragment.basin.cell == BasinId::outside ||
           (fragment.basin.cell >= brick_cells && fragment.moments.borders.open_air);
}

/// The first pass. Returns the cluster of each basin. Clusters are numbered in the order of their
/// first basins.
std::vector<std::uint32_t> merge_by_clearance(const BasinGraph& graph, const DistanceMetric& metric)
{
    std::vector<std::uint8_t> peaks(graph.basin_count);
    std::vector<std::uint8_t> outdoors(graph.basin_count);
    for (const auto& [basin, fragment] : graph.members) {
        if (fragment->basin.cell == BasinId::outside || fragment->moments.borders.open_air) {
            outdoors[basin] = 1;
        }
        const bool open_space = fragment->basin.cell >= brick_cells;
        peaks[basin] = std::max(peaks[basin], open_space ? max_clearance : fragment->peak);
    }
    // A quarter of a cell allows for a ridge that runs between centres.
    const double allowance = max_clearance / metric.cap() / 4;
    const auto is_wide = [&](const BasinGraph::Link& link, std::uint32_t a, std::uint32_t b) {
        return !link.contact->forced && outdoors[a] == 0 && outdoors[b] == 0 &&
               link.contact->neck + allowance >= wide_neck * std::min(peaks[a], peaks[b]);
    };
    // Peaks only rise, so a neck that is narrow now stays so.
    std::vector<BasinGraph::Link> wide;
    std::ranges::copy_if(graph.links, std::back_inserter(wide),
                         [&](const auto& link) { return is_wide(link, link.from, link.to); });
    // A counting sort by falling neck. It is stable, so ties keep the graph's order.
    std::array<std::uint32_t, 257> starts{};
    for (const auto& link : wide) {
        ++starts[256 - link.contact->neck];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<const BasinGraph::Link*> widest_first(wide.size());
    for (const auto& link : wide) {
        widest_first[starts[255 - link.contact->neck]++] = &link;
    }

    toolkit::DisjointSets sets(graph.basin_count);
    for (const auto* link : widest_first) {
        const std::uint32_t a = sets.find(link->from);
        const std::uint32_t b = sets.find(link->to);
        if (a != b && is_wide(*link, a, b)) {
            peaks[a] = peaks[b] = std::max(peaks[a], peaks[b]);
            sets.join(a, b);
        }
    }
    return sets.numbered();
}

/// The second pass. Each cluster keeps its best MergeCandidate in a priority queue, and entries
/// that have gone stale are skipped when they come up.
class AreaMerger {
public:
    AreaMerger(const BasinGraph& graph, std::span<const std::uint32_t> cluster_of,
               const Lattice& lattice, const DistanceMetric& metric)
        : lattice_(lattice), metric_(metric),
          nook_((lattice.flat() ? nook_area : nook_volume) / lattice.cell_measure()),
          clusters_(std::ranges::max(cluster_of) + 1), sets_(clusters_.size())
    {
        for (const auto& [basin, fragment] : graph.members) {
            Cluster& cluster = clusters_[cluster_of[basin]];
            cluster.first = cluster_of[basin];
            cluster.segment.moments += fragment->moments;
            cluster.peak = std::max(cluster.peak, fragment->peak);
            cluster.segment.outside = cluster.segment.outside || is_outside(*fragment);
            cluster.in_air_object =
                cluster.segment.moments.borders.air_object && !cluster.segment.outside;
        }
        for (const auto& [from, to, contact] : graph.links) {
            if (cluster_of[from] != cluster_of[to]) {
                add_border(
                    {cluster_of[from], cluster_of[to], Opening::of(*contact), contact->forced});
            }
        }
    }

    /// In the result, `segment_of_basin` is indexed by the first pass's clusters.
    Segmentation run()
    {
        for (std::uint32_t cluster = 0; cluster < clusters_.size(); ++cluster) {
            update_candidate(cluster);
        }
        while (!queue_.empty()) {
            const auto [candidate, cluster] = queue_.top();
            queue_.pop();
            if (candidate != clusters_[cluster].candidate) {
                continue;
            }
            // A neighbour may have grown since, so the candidate is checked once more.
            update_candidate(cluster);
            if (candidate == clusters_[cluster].candidate) {
                join(candidate);
            }
        }
        Segmentation result{{}, sets_.numbered()};
        result.segments.resize(std::ranges::max(result.segment_of_basin) + 1);
        for (const Cluster& cluster : clusters_) {
            if (cluster.first != gone) {
                result.segments[result.segment_of_basin[cluster.first]] = cluster.segment;
            }
        }
        return result;
    }

private:
    /// Marks a cluster or an adjacency that has been merged away.
    static constexpr std::uint32_t gone = std::numeric_limits<std::uint32_t>::max();

    /// Why a cluster would join another, from the weakest reason to the strongest. Air
    /// joins the outside only when it has joined what it can indoors, so that a room is judged
    /// whole, and does not lose the part of it that is beside a wide window.
    enum class Reason : std::uint8_t {
        none,
        air_object,
        nook,
        open_to_outside,
        open,
        both_outside
    };

    /// A merge that one cluster proposes. The greatest is carried out first.
    struct MergeCandidate {
        Reason reason = Reason::none;
        double strength = 0;
        /// The index of the adjacency to merge across. It also breaks ties.
        std::uint32_t border = 0;

        friend std::partial_ordering operator<=>(const MergeCandidate&,
                                                 const MergeCandidate&) = default;
    };
    /// All the contacts between two clusters.
    struct Adjacency {
        std::uint32_t from;
        std::uint32_t to;
        /// Its links lead from `from` to `to`.
        Opening opening;
        bool forced;

        [[nodiscard]] std::uint32_t other(std::uint32_t cluster) const
        {
            return from ^ to ^ cluster;
        }

        void absorb(const Adjacency& twin)
        {
            opening.add(twin.opening, twin.from == from ? 1 : -1);
            forced = forced || twin.forced;
        }
    };
    struct Cluster {
        /// The lowest-numbered of the first pass's clusters in it.
        std::uint32_t first = gone;
        Segment segment;
        std::uint8_t peak = 0;
        bool in_air_object = false;
        /// Indices into `borders_`. Some may be marked as gone.
        std::vector<std::uint32_t> borders;
        MergeCandidate candidate;

        [[nodiscard]] OpeningSide side() const { return {segment.moments, peak, segment.outside}; }
    };

    [[nodiscard]] std::uint32_t find_border(std::uint32_t a, std::uint32_t b) const
    {
        if (clusters_[a].borders.size() > clusters_[b].borders.size()) {
            std::swap(a, b);
        }
        for (const std::uint32_t index : clusters_[a].borders) {
            if (borders_[index].from != gone && borders_[index].other(a) == b) {
                return index;
            }
        }
        return gone;
    }

    void add_border(const Adjacency& border)
    {
        if (const std::uint32_t known = find_border(border.from, border.to); known != gone) {
            borders_[known].absorb(border);
            return;
        }
        clusters_[border.from].borders.push_back(borders_.size());
        clusters_[border.to].borders.push_back(borders_.size());
        borders_.push_back(border);
    }

    /// Returns why cluster `from` would merge across one adjacency, if it would.
    [[nodiscard]] MergeCandidate candidate_across(std::uint32_t from, std::uint32_t index) const
    {
        const Adjacency& border = borders_[index];
        const Cluster& own = clusters_[from];
        const Cluster& other = clusters_[border.other(from)];
        if (own.segment.outside) {
            return other.segment.outside ? MergeCandidate{Reason::both_outside, 0, index}
                                         : MergeCandidate{};
        }
        const AirMoments& moments = own.segment.moments;
        if (const double open = openness(border.opening, clusters_[border.from].side(),
                                         clusters_[border.to].side(), lattice_, metric_);
            open >= 1) {
            const bool waits = other.segment.outside && !moments.borders.open_air;
            return {waits ? Reason::open_to_outside : Reason::open, open, index};
        }
        if (border.opening.links > 0 && moments.size() < nook_) {
            return {Reason::nook, border.opening.links, index};
        }
        if (border.forced && own.in_air_object && !other.in_air_object) {
            return {Reason::air_object, other.segment.outside ? 0 : other.segment.moments.size(),
                    index};
        }
        return {};
    }

    /// Finds a cluster's best candidate, and queues it if it is new.
    ATRIUM_FLATTEN void update_candidate(std::uint32_t from)
    {
        Cluster& cluster = clusters_[from];
        std::erase_if(cluster.borders, [&](auto border) { return borders_[border].from == gone; });
        MergeCandidate best;
        for (const std::uint32_t index : cluster.borders) {
            if (const MergeCandidate each = candidate_across(from, index);
                each.reason != Reason::none) {
                best = std::max(best, each);
            }
        }
        if (std::exchange(cluster.candidate, best) != best && best.reason != Reason::none) {
            queue_.emplace(best, from);
        }
    }

    /// Merges two clusters. The one with more adjacencies stays in place, so the cost follows the
    /// smaller.
    void join(const MergeCandidate& candidate)
    {
        std::uint32_t kept = std::exchange(borders_[candidate.border].from, gone);
        std::uint32_t lost = borders_[candidate.border].to;
        ATRIUM_ASSERT(kept != gone && kept != lost);
        ATRIUM_ASSERT(clusters_[kept].first != gone && clusters_[lost].first != gone);
        if (clusters_[kept].borders.size() < clusters_[lost].borders.size()) {
            std::swap(kept, lost);
        }
        if (clusters_[kept].segment.outside != clusters_[lost].segment.outside) {
            // The outside proposes no merges, so its new neighbours must.
            const std::uint32_t inner = clusters_[kept].segment.outside ? lost : kept;
            for (const std::uint32_t index : clusters_[inner].borders) {
                if (borders_[index].from != gone) {
                    stale_.push_back(borders_[index].other(inner));
                }
            }
        }
        sets_.join(kept, lost);
        Cluster& cluster = clusters_[kept];
        Cluster other = std::exchange(clusters_[lost], {});
        if (other.first < cluster.first) {
            cluster.first = other.first;
            std::swap(cluster.segment, other.segment);
        }
        cluster.segment.moments += other.segment.moments;
        cluster.peak = std::max(cluster.peak, other.peak);
        cluster.segment.outside = cluster.segment.outside || other.segment.outside;
        cluster.in_air_object = candidate.reason != Reason::air_object &&
                                !cluster.segment.outside &&
                                (cluster.in_air_object || other.in_air_object);
        cluster.candidate = {};
        for (const std::uint32_t index : other.borders) {
            if (borders_[index].from != gone) {
                move_border(index, lost, kept);
            }
        }
        update_candidate(kept);
        for (const std::uint32_t index : cluster.borders) {
            if (borders_[index].forced) {
                stale_.push_back(borders_[index].other(kept));
            }
        }
        for (const std::uint32_t neighbour : stale_) {
            update_candidate(neighbour);
        }
        stale_.clear();
    }

    /// Moves an adjacency from `lost` to `kept`. If `kept` has one with the same neighbour already,
    /// they are combined under the lower index.
    void move_border(std::uint32_t index, std::uint32_t lost, std::uint32_t kept)
    {
        Adjacency& border = borders_[index];
        const std::uint32_t neighbour = border.other(lost);
        const std::uint32_t twin = find_border(neighbour, kept);
        (border.from == lost ? border.from : border.to) = kept;
        if (index < twin) {
            clusters_[kept].borders.push_back(index);
        }
        if (twin != gone) {
            borders_[std::min(index, twin)].absorb(borders_[std::max(index, twin)]);
            borders_[std::max(index, twin)].from = gone;
            stale_.push_back(neighbour);
        }
    }

    const Lattice& lattice_;
    const DistanceMetric& metric_;
    double nook_;
    std::vector<Cluster> clusters_;
    std::vector<Adjacency> borders_;
    toolkit::DisjointSets sets_;
    /// The clusters whose candidates the current merge may have changed.
    std::vector<std::uint32_t> stale_;
    std::priority_queue<std::pair<MergeCandidate, std::uint32_t>> queue_;
};

/// Whether a segment that is not open to the outside is a room. Air that only terrain encloses is
/// not. Nor is the space behind the walls of an open mesh, which that mesh's matter can cut off
/// from the outside without any face, or the space between a floor and the ground that covers it.
bool is_room(const AirMoments& air, const Lattice& lattice)
{
    return (air.borders.front || (air.borders.back && !air.borders.faceless_matter)) &&
           (air.size() * lattice.cell_size() >= cellar_headroom * air.ground_above ||
            air.bounds.sizes().y() * lattice.cell_size() >=
                (air.borders.back ? attic_height : standing_height));
}

} // namespace

Segmentation merge_basins(const BasinGraph& graph, const Lattice& lattice,
                          const DistanceMetric& metric)
{
    if (graph.basin_count == 0) {
        return {};
    }
    std::vector<std::uint32_t> clusters = merge_by_clearance(graph, metric);
    Segmentation result = AreaMerger(graph, clusters, lattice, metric).run();
    for (std::uint32_t& cluster : clusters) {
        cluster = result.segment_of_basin[cluster];
    }
    result.segment_of_basin = std::move(clusters);
    for (Segment& segment : result.segments) {
        segment.outside = segment.outside || !is_room(segment.moments, lattice);
    }
    return result;
}

} // namespace atrium::rooms
