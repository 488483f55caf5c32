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
constexpr double fair_crest = 0.78;
constexpr double fair_opening = 0.45;
/// Less air than this is a nook of some room: cubic metres, and square metres in a plan.
constexpr double nook_volume = 2;
constexpr double nook_area = 0.8;

/// Joins basins by clearance, the widest neck first. Returns each one's chamber, numbered in order.
std::vector<std::uint32_t> find_chambers(const BasinGraph& graph, const ClearanceScale& scale)
{
    std::vector<std::uint8_t> peaks(graph.basin_count);
    for (const auto& [basin, piece] : graph.shares) {
        const bool open_space = piece->basin.cell >= brick_cells;
        peaks[basin] = std::max(peaks[basin], open_space ? full_clearance : piece->peak);
    }
    // A quarter of a cell allows for a ridge that runs between centres.
    const double allowance = full_clearance / scale.cap() / 4;
    const auto is_wide = [&](const BasinGraph::Way& way, std::uint32_t a, std::uint32_t b) {
        return !way.contact->forced &&
               way.contact->neck + allowance >= wide_neck * std::min(peaks[a], peaks[b]);
    };
    // Peaks only rise, so a neck that is narrow now stays so.
    std::vector<BasinGraph::Way> wide;
    std::ranges::copy_if(graph.ways, std::back_inserter(wide),
                         [&](const auto& way) { return is_wide(way, way.from, way.to); });
    std::array<std::uint32_t, 257> starts{};
    for (const auto& way : wide) {
        ++starts[256 - way.contact->neck];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<const BasinGraph::Way*> widest_first(wide.size());
    for (const auto& way : wide) {
        widest_first[starts[255 - way.contact->neck]++] = &way;
    }

    toolkit::DisjointSets sets(graph.basin_count);
    for (const auto* way : widest_first) {
        const std::uint32_t a = sets.find(way->from);
        const std::uint32_t b = sets.find(way->to);
        if (a != b && is_wide(*way, a, b)) {
            peaks[a] = peaks[b] = std::max(peaks[a], peaks[b]);
            sets.join(a, b);
        }
    }
    return sets.numbered();
}

/// Joins chambers by the area that they share, the most open first.
class AreaMerger {
public:
    AreaMerger(const BasinGraph& graph, std::span<const std::uint32_t> chamber_of, double nook)
        : nook_(nook), groups_(std::ranges::max(chamber_of) + 1), sets_(groups_.size())
    {
        for (const auto& [basin, piece] : graph.shares) {
            Group& group = groups_[chamber_of[basin]];
            group.first = chamber_of[basin];
            group.body.summary += piece->summary;
            group.peak = std::max(group.peak, piece->peak);
            group.body.outside = group.body.outside || piece->basin.cell == BasinName::outside;
            group.in_air_object = group.body.summary.borders.air_object && !group.body.outside;
        }
        for (const auto& [from, to, contact] : graph.ways) {
            if (chamber_of[from] != chamber_of[to]) {
                const int counts = contact->forced ? 0 : 1;
                add_border({chamber_of[from], chamber_of[to],
                            contact->opening.cast<double>() * (0.5 * counts),
                            contact->links * counts, contact->crest * counts, contact->forced});
            }
        }
    }

    /// Returns the bodies, and the body of each chamber.
    Merger run()
    {
        for (std::uint32_t group = 0; group < groups_.size(); ++group) {
            choose(group);
        }
        while (!wishes_.empty()) {
            const auto [wish, group] = wishes_.top();
            wishes_.pop();
            if (wish != groups_[group].wish) {
                continue;
            }
            // A neighbour whose peak has risen may have spoilt it.
            choose(group);
            if (wish == groups_[group].wish) {
                join(wish);
            }
        }
        Merger result{{}, sets_.numbered()};
        result.bodies.resize(std::ranges::max(result.body_of_basin) + 1);
        for (const Group& group : groups_) {
            if (group.first != gone) {
                result.bodies[result.body_of_basin[group.first]] = group.body;
            }
        }
        return result;
    }

private:
    static constexpr std::uint32_t gone = std::numeric_limits<std::uint32_t>::max();

    /// Why a group would join another, from the weakest reason to the strongest.
    enum class Reason : std::uint8_t { none, air_object, nook, open, both_outside };

    struct Wish {
        Reason reason = Reason::none;
        double strength = 0;
        /// Settles ties.
        std::uint32_t border = 0;

        friend std::partial_ordering operator<=>(const Wish&, const Wish&) = default;
    };
    /// Its sums are of whole and half numbers, so their order makes no difference.
    struct Border {
        std::uint32_t from;
        std::uint32_t to;
        /// From `from` to `to`, of the links that are not cut.
        Point opening;
        std::int64_t links;
        int crest;
        bool forced;
        /// The length of `opening`.
        double area = opening.norm();

        [[nodiscard]] std::uint32_t other(std::uint32_t group) const { return from ^ to ^ group; }

        void absorb(const Border& twin)
        {
            opening += twin.from == from ? twin.opening : Point(-twin.opening);
            links += twin.links;
            crest = std::max(crest, twin.crest);
            forced = forced || twin.forced;
            area = opening.norm();
        }
    };
    struct Group {
        /// The lowest of its chambers.
        std::uint32_t first = gone;
        Body body;
        std::uint8_t peak = 0;
        bool in_air_object = false;
        /// Some may have gone.
        std::vector<std::uint32_t> borders;
        Wish wish;
    };

    [[nodiscard]] std::uint32_t find_border(std::uint32_t a, std::uint32_t b) const
    {
        if (groups_[a].borders.size() > groups_[b].borders.size()) {
            std::swap(a, b);
        }
        for (const std::uint32_t index : groups_[a].borders) {
            if (borders_[index].from != gone && borders_[index].other(a) == b) {
                return index;
            }
        }
        return gone;
    }

    void add_border(const Border& border)
    {
        if (const std::uint32_t known = find_border(border.from, border.to); known != gone) {
            borders_[known].absorb(border);
            return;
        }
        groups_[border.from].borders.push_back(borders_.size());
        groups_[border.to].borders.push_back(borders_.size());
        borders_.push_back(border);
    }

    /// `least_area` is a cheap bound, below which no opening is wide.
    [[nodiscard]] Wish wish_across(std::uint32_t from, std::uint32_t index, double least_area) const
    {
        const Border& border = borders_[index];
        const Group& own = groups_[from];
        const Group& other = groups_[border.other(from)];
        if (own.body.outside) {
            return other.body.outside ? Wish{Reason::both_outside, 0, index} : Wish{};
        }
        const Summary& summary = own.body.summary;
        const bool is_fair = border.crest >= fair_crest * std::max(own.peak, other.peak);
        if (border.area > least_area) {
            const double share =
                border.area * summary.extent_along(border.opening / border.area) / summary.size();
            if (share >= (is_fair ? fair_opening : wide_opening)) {
                return {Reason::open, share, index};
            }
        }
        // Openings on opposite sides cancel, as around the middle bays of a pillared hall.
        if (const double links = static_cast<double>(border.links) / 2;
            is_fair && links > 3 * border.area && links > 3 * least_area) {
            return {Reason::open, fair_opening, index};
        }
        if (border.links > 0 && summary.size() < nook_) {
            return {Reason::nook, static_cast<double>(border.links), index};
        }
        if (border.forced && own.in_air_object && !other.in_air_object) {
            return {Reason::air_object, other.body.outside ? 0 : other.body.summary.size(), index};
        }
        return {};
    }

    void choose(std::uint32_t from)
    {
        Group& group = groups_[from];
        const Summary& summary = group.body.summary;
        const double least_area = 0.99 * fair_opening * summary.size() /
                                  std::sqrt(12 * summary.scatter.trace() / summary.cells);
        std::erase_if(group.borders, [&](auto border) { return borders_[border].from == gone; });
        Wish best;
        for (const std::uint32_t index : group.borders) {
            best = std::max(best, wish_across(from, index, least_area));
        }
        if (std::exchange(group.wish, best) != best && best.reason != Reason::none) {
            wishes_.emplace(best, from);
        }
    }

    /// The group with more borders stays in place, so a join costs what the other has.
    void join(const Wish& wish)
    {
        std::uint32_t kept = std::exchange(borders_[wish.border].from, gone);
        std::uint32_t lost = borders_[wish.border].to;
        if (groups_[kept].borders.size() < groups_[lost].borders.size()) {
            std::swap(kept, lost);
        }
        sets_.join(kept, lost);
        Group& group = groups_[kept];
        Group other = std::exchange(groups_[lost], {});
        if (other.first < group.first) {
            group.first = other.first;
            std::swap(group.body, other.body);
        }
        group.body.summary += other.body.summary;
        group.peak = std::max(group.peak, other.peak);
        group.body.outside = group.body.outside || other.body.outside;
        group.in_air_object = wish.reason != Reason::air_object && !group.body.outside &&
                              (group.in_air_object || other.in_air_object);
        group.wish = {};
        for (const std::uint32_t index : other.borders) {
            if (borders_[index].from != gone) {
                move_border(index, lost, kept);
            }
        }
        choose(kept);
        for (const std::uint32_t index : group.borders) {
            if (borders_[index].forced) {
                unsettled_.push_back(borders_[index].other(kept));
            }
        }
        for (const std::uint32_t neighbour : unsettled_) {
            choose(neighbour);
        }
        unsettled_.clear();
    }

    /// Where two borders become one, the lower number lives on.
    void move_border(std::uint32_t index, std::uint32_t lost, std::uint32_t kept)
    {
        Border& border = borders_[index];
        const std::uint32_t neighbour = border.other(lost);
        const std::uint32_t twin = find_border(neighbour, kept);
        (border.from == lost ? border.from : border.to) = kept;
        if (index < twin) {
            groups_[kept].borders.push_back(index);
        }
        if (twin != gone) {
            borders_[std::min(index, twin)].absorb(borders_[std::max(index, twin)]);
            borders_[std::max(index, twin)].from = gone;
            unsettled_.push_back(neighbour);
        }
    }

    double nook_;
    std::vector<Group> groups_;
    std::vector<Border> borders_;
    toolkit::DisjointSets sets_;
    /// The groups whose wishes a join may have changed.
    std::vector<std::uint32_t> unsettled_;
    std::priority_queue<std::pair<Wish, std::uint32_t>> wishes_;
};

/// Air that only terrain encloses is no room. Nor is the space behind the walls of an open mesh,
/// which that mesh's matter can cut off from the outside without any face.
bool is_enclosed(const Borders& borders)
{
    return borders.front || (borders.back && !borders.bare_matter);
}

} // namespace

Merger merge_basins(const BasinGraph& graph, const Lattice& lattice, const ClearanceScale& scale)
{
    if (graph.basin_count == 0) {
        return {};
    }
    std::vector<std::uint32_t> chambers = find_chambers(graph, scale);
    const double nook = (lattice.flat() ? nook_area : nook_volume) / lattice.cell_measure();
    Merger result = AreaMerger(graph, chambers, nook).run();
    for (std::uint32_t& chamber : chambers) {
        chamber = result.body_of_basin[chamber];
    }
    result.body_of_basin = std::move(chambers);
    for (Body& body : result.bodies) {
        body.outside = body.outside || !is_enclosed(body.summary.borders);
    }
    return result;
}

} // namespace atrium::rooms
