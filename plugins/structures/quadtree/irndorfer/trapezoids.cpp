// Trapezoidal decomposition of an object's cross-section, by a sweep line.
//
// The plan is cut into bands at every end of an edge and at every crossing of two, so that within a
// band the edges have one order along x. A line along x is inside matter from a front face until
// the matching back face, unless only one of the two is `air`. This also works for open and
// self-intersecting meshes.

#include <map>
#include <set>
#include <tuple>

#include <atrium/detail/platform.hpp>

#include "section.hpp"

namespace atrium::irndorfer {
namespace {

/// In cells. Smaller distances are put down to rounding.
constexpr double epsilon_distance = 1e-3;

double start_of(const SectionEdge& edge)
{
    return std::min(edge.from.y(), edge.to.y());
}

double end_of(const SectionEdge& edge)
{
    return std::max(edge.from.y(), edge.to.y());
}

bool is_front(const SectionEdge& edge)
{
    return edge.to.y() < edge.from.y();
}

Point point_at(const SectionEdge& edge, double y)
{
    const Point way = edge.to - edge.from;
    return {edge.from.x() + way.x() * ((y - edge.from.y()) / way.y()), y};
}

/// The sort key of an edge along x. Where faces coincide the front comes first, so a two-sided
/// sheet is entered and then left.
double rank_at(const SectionEdge& edge, double y)
{
    return point_at(edge, y).x() - (is_front(edge) ? epsilon_distance : 0);
}

/// Sorts the edges that span a band along x. Returns the band's end, lowered until none cross.
double order_band(std::vector<const SectionEdge*>& edges, double start, double end)
{
    std::ranges::stable_sort(
        edges, {}, [&](const SectionEdge* edge) { return rank_at(*edge, (start + end) / 2); });
    for (std::size_t i = 1; i < edges.size(); ++i) {
        const double first_gap = rank_at(*edges[i], start) - rank_at(*edges[i - 1], start);
        const double last_gap = rank_at(*edges[i], end) - rank_at(*edges[i - 1], end);
        if (first_gap * last_gap < 0) {
            const double crossing = start + (end - start) * first_gap / (first_gap - last_gap);
            if (crossing > start + epsilon_distance && crossing < end - epsilon_distance) {
                return order_band(edges, start, crossing);
            }
        }
    }
    return end;
}

/// Returns those of a band's edges that bound matter, in their order.
std::vector<const SectionEdge*> paired_edges(const std::vector<const SectionEdge*>& edges)
{
    std::vector<const SectionEdge*> paired(edges.size());
    std::vector<std::size_t> fronts;
    for (std::size_t i = 0; i < edges.size(); ++i) {
        if (is_front(*edges[i])) {
            fronts.push_back(i);
        } else if (!fronts.empty()) {
            const std::size_t front = fronts.back();
            fronts.pop_back();
            if ((edges[front]->material == air_material) == (edges[i]->material == air_material)) {
                paired[front] = edges[front];
                paired[i] = edges[i];
            }
        }
    }
    std::erase(paired, nullptr);
    return paired;
}

/// Collects bands in rising order. A trapezoid continues into the next band for as long as its two
/// edges stay neighbours.
class Trapezoids {
public:
    /// Where solids overlap, the material is that of the last one entered.
    void add_band(const std::vector<const SectionEdge*>& edges, double start, double end)
    {
        std::map<Span, std::size_t> continued;
        std::vector<MaterialId> entered;
        const SectionEdge* previous = nullptr;
        for (const SectionEdge* edge : paired_edges(edges)) {
            if (!entered.empty()) {
                const Span span(previous, edge, entered.back());
                continued[span] = stretch(span, start, end);
            }
            if (is_front(*edge)) {
                entered.push_back(edge->material);
            } else {
                ATRIUM_ASSERT(!entered.empty());
                const auto same = std::ranges::find(entered, edge->material);
                entered.erase(same != entered.end() ? same : entered.end() - 1);
            }
            previous = edge;
        }
        unfinished_ = std::move(continued);
    }

    [[nodiscard]] std::vector<ConvexWall> take() { return std::move(walls_); }

private:
    /// The matter from one edge to the next.
    using Span = std::tuple<const SectionEdge*, const SectionEdge*, MaterialId>;

    std::size_t stretch(const Span& span, double start, double end)
    {
        const auto [low, high, material] = span;
        const auto [entry, is_new] = unfinished_.try_emplace(span, walls_.size());
        if (is_new) {
            const auto side_of = [](const SectionEdge& edge, bool as_front) {
                const SectionEdge reversed{edge.to, edge.from, edge.material};
                return (is_front(edge) == as_front ? edge : reversed).side();
            };
            walls_.push_back({{}, {side_of(*low, true), side_of(*high, false)}, material});
        }
        for (const double y : {start, end}) {
            walls_[entry->second].bounds.extend(point_at(*low, y)).extend(point_at(*high, y));
        }
        return entry->second;
    }

    std::vector<ConvexWall> walls_;
    std::map<Span, std::size_t> unfinished_;
};

} // namespace

std::vector<ConvexWall> trapezoids_between(std::vector<SectionEdge> edges)
{
    std::ranges::stable_sort(edges, {}, start_of);
    std::set<double> stops;
    for (const SectionEdge& edge : edges) {
        stops.insert({start_of(edge), end_of(edge)});
    }
    Trapezoids trapezoids;
    std::vector<const SectionEdge*> spanning;
    auto next = edges.begin();
    while (stops.size() > 1) {
        const double start = stops.extract(stops.begin()).value();
        for (; next != edges.end() && start_of(*next) <= start; ++next) {
            spanning.push_back(&*next);
        }
        std::erase_if(spanning, [&](const SectionEdge* edge) { return end_of(*edge) <= start; });
        const double end = order_band(spanning, start, *stops.begin());
        stops.insert(end);
        trapezoids.add_band(spanning, start, end);
    }
    return trapezoids.take();
}

} // namespace atrium::irndorfer
