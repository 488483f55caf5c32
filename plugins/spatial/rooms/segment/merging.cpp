#include "merging.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

#include <atrium/toolkit/internal/disjoint_sets.hpp>

namespace atrium::rooms {
namespace {

/// A neck that has this share of the lower peak's clearance narrows nothing.
constexpr double wide_neck = 0.95;
/// Nor does an opening that is this share of either side's cross-section.
constexpr double wide_opening = 0.65;
/// Less will do where the clearance keeps this share of the higher peak, as at a corridor's bends.
constexpr double bend_ridge = 0.78;
constexpr double bend_opening = 0.45;
/// Less air than this is a nook of some room: cubic metres, and square metres in a plan.
constexpr double nook_volume = 2;
constexpr double nook_area = 0.8;

/// Joins basins by clearance, the widest neck first. Returns each one's chamber, numbered in order.
std::vector<std::uint32_t> merge_by_clearance(const BasinGraph& graph, const DistanceMetric& metric)
{
    std::vector<std::uint8_t> peaks(graph.basin_count);
    for (const auto& [basin, fragment] : graph.members) {
        const bool open_space = fragment->basin.cell >= brick_cells;
        peaks[basin] = std::max(peaks[basin], open_space ? max_clearance : fragment->peak);
    }
    // A quarter of a cell allows for a ridge that runs between centres.
    const double allowance = max_clearance / metric.cap() / 4;
    const auto is_wide = [&](const BasinGraph::Link& link, std::uint32_t a, std::uint32_t b) {
        return !link.contact->forced &&
               link.contact->neck + allowance >= wide_neck * std::min(peaks[a], peaks[b]);
    };
    // Peaks only rise, so a neck that is narrow now stays so.
    std::vector<BasinGraph::Link> wide;
    std::ranges::copy_if(graph.links, std::back_inserter(wide),
                         [&](const auto& link) { return is_wide(link, link.from, link.to); });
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

/// Joins chambers by the area that they share, the most open first.
class AreaMerger {
public:
    AreaMerger(const BasinGraph& graph, std::span<const std::uint32_t> cluster_of, double nook)
        : nook_(nook), clusters_(std::ranges::max(cluster_of) + 1), sets_(clusters_.size())
    {
        for (const auto& [basin, fragment] : graph.members) {
            Cluster& cluster = clusters_[cluster_of[basin]];
            cluster.first = cluster_of[basin];
            cluster.segment.moments += fragment->moments;
            cluster.peak = std::max(cluster.peak, fragment->peak);
            cluster.segment.outside =
                cluster.segment.outside || fragment->basin.cell == BasinId::outside;
            cluster.in_air_object =
                cluster.segment.moments.borders.air_object && !cluster.segment.outside;
        }
        for (const auto& [from, to, contact] : graph.links) {
            if (cluster_of[from] != cluster_of[to]) {
                const int counts = contact->forced ? 0 : 1;
                add_border({cluster_of[from], cluster_of[to],
                            contact->opening.cast<double>() * (0.5 * counts),
                            contact->links * counts, contact->ridge * counts, contact->forced});
            }
        }
    }

    /// Returns the bodies, and the body of each chamber.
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
            // A neighbour whose peak has risen may have spoilt it.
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
    static constexpr std::uint32_t gone = std::numeric_limits<std::uint32_t>::max();

    /// Why a group would join another, from the weakest reason to the strongest.
    enum class Reason : std::uint8_t { none, air_object, nook, open, both_outside };

    struct MergeCandidate {
        Reason reason = Reason::none;
        double strength = 0;
        /// Settles ties.
        std::uint32_t border = 0;

        friend std::partial_ordering operator<=>(const MergeCandidate&,
                                                 const MergeCandidate&) = default;
    };
    /// Its sums are of whole and half numbers, so their order makes no difference.
    struct Adjacency {
        std::uint32_t from;
        std::uint32_t to;
        /// From `from` to `to`, of the links that are not cut.
        Point opening;
        std::int64_t links;
        int ridge;
        bool forced;
        /// The length of `opening`.
        double area = opening.norm();

        [[nodiscard]] std::uint32_t other(std::uint32_t cluster) const
        {
            return from ^ to ^ cluster;
        }

        void absorb(const Adjacency& twin)
        {
            opening += twin.from == from ? twin.opening : Point(-twin.opening);
            links += twin.links;
            ridge = std::max(ridge, twin.ridge);
            forced = forced || twin.forced;
            area = opening.norm();
        }
    };
    struct Cluster {
        /// The lowest of its chambers.
        std::uint32_t first = gone;
        Segment segment;
        std::uint8_t peak = 0;
        bool in_air_object = false;
        /// Some may have gone.
        std::vector<std::uint32_t> borders;
        MergeCandidate candidate;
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

    /// `least_area` is a cheap bound, below which no opening is wide.
    [[nodiscard]] MergeCandidate candidate_across(std::uint32_t from, std::uint32_t index,
                                                  double least_area) const
    {
        const Adjacency& border = borders_[index];
        const Cluster& own = clusters_[from];
        const Cluster& other = clusters_[border.other(from)];
        if (own.segment.outside) {
            return other.segment.outside ? MergeCandidate{Reason::both_outside, 0, index}
                                         : MergeCandidate{};
        }
        const AirMoments& moments = own.segment.moments;
        const bool is_bend = border.ridge >= bend_ridge * std::max(own.peak, other.peak);
        if (border.area > least_area) {
            const double share =
                border.area * moments.extent_along(border.opening / border.area) / moments.size();
            if (share >= (is_bend ? bend_opening : wide_opening)) {
                return {Reason::open, share, index};
            }
        }
        // Openings on opposite sides cancel, as around the middle bays of a pillared hall.
        if (const double links = static_cast<double>(border.links) / 2;
            is_bend && links > 3 * border.area && links > 3 * least_area) {
            return {Reason::open, bend_opening, index};
        }
        if (border.links > 0 && moments.size() < nook_) {
            return {Reason::nook, static_cast<double>(border.links), index};
        }
        if (border.forced && own.in_air_object && !other.in_air_object) {
            return {Reason::air_object, other.segment.outside ? 0 : other.segment.moments.size(),
                    index};
        }
        return {};
    }

    void update_candidate(std::uint32_t from)
    {
        Cluster& cluster = clusters_[from];
        const AirMoments& moments = cluster.segment.moments;
        const double least_area = 0.99 * bend_opening * moments.size() /
                                  std::sqrt(12 * moments.scatter.trace() / moments.cells);
        std::erase_if(cluster.borders, [&](auto border) { return borders_[border].from == gone; });
        MergeCandidate best;
        for (const std::uint32_t index : cluster.borders) {
            best = std::max(best, candidate_across(from, index, least_area));
        }
        if (std::exchange(cluster.candidate, best) != best && best.reason != Reason::none) {
            queue_.emplace(best, from);
        }
    }

    /// The group with more borders stays in place, so a join costs what the other has.
    void join(const MergeCandidate& candidate)
    {
        std::uint32_t kept = std::exchange(borders_[candidate.border].from, gone);
        std::uint32_t lost = borders_[candidate.border].to;
        if (clusters_[kept].borders.size() < clusters_[lost].borders.size()) {
            std::swap(kept, lost);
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

    /// Where two borders become one, the lower number lives on.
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

    double nook_;
    std::vector<Cluster> clusters_;
    std::vector<Adjacency> borders_;
    toolkit::DisjointSets sets_;
    /// The groups whose wishes a join may have changed.
    std::vector<std::uint32_t> stale_;
    std::priority_queue<std::pair<MergeCandidate, std::uint32_t>> queue_;
};

/// Air that only terrain encloses is no room. Nor is the space behind the walls of an open mesh,
/// which that mesh's matter can cut off from the outside without any face.
bool is_enclosed(const BoundaryFlags& borders)
{
    return borders.front || (borders.back && !borders.faceless_matter);
}

} // namespace

Segmentation merge_basins(const BasinGraph& graph, const Lattice& lattice,
                          const DistanceMetric& metric)
{
    if (graph.basin_count == 0) {
        return {};
    }
    std::vector<std::uint32_t> clusters = merge_by_clearance(graph, metric);
    const double nook = (lattice.flat() ? nook_area : nook_volume) / lattice.cell_measure();
    Segmentation result = AreaMerger(graph, clusters, nook).run();
    for (std::uint32_t& cluster : clusters) {
        cluster = result.segment_of_basin[cluster];
    }
    result.segment_of_basin = std::move(clusters);
    for (Segment& segment : result.segments) {
        segment.outside = segment.outside || !is_enclosed(segment.moments.borders);
    }
    return result;
}

} // namespace atrium::rooms
