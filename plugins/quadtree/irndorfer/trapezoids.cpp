#include "trapezoids.hpp"

#include <map>
#include <set>

namespace atrium::irndorfer {
namespace {

/// Distances below this are put down to rounding.
constexpr double hair = 1e-3;

double start_of(const Edge& edge)
{
    return std::min(edge.from.y(), edge.to.y());
}

double end_of(const Edge& edge)
{
    return std::max(edge.from.y(), edge.to.y());
}

bool is_front(const Edge& edge)
{
    return edge.to.y() < edge.from.y();
}

Point point_at(const Edge& edge, double y)
{
    const Point way = edge.to - edge.from;
    return {edge.from.x() + way.x() * ((y - edge.from.y()) / way.y()), y};
}

/// Of faces in one place, fronts come first, so a sheet with two sides is entered and then left.
double rank_at(const Edge& edge, double y)
{
    return point_at(edge, y).x() - (is_front(edge) ? hair : 0);
}

/// Sorts the edges that span a band along x. Returns the band's end, lowered until none cross.
double order_band(std::vector<const Edge*>& edges, double start, double end)
{
    std::ranges::stable_sort(edges, {},
                             [&](const Edge* edge) { return rank_at(*edge, (start + end) / 2); });
    for (std::size_t i = 1; i < edges.size(); ++i) {
        const double first_gap = rank_at(*edges[i], start) - rank_at(*edges[i - 1], start);
        const double last_gap = rank_at(*edges[i], end) - rank_at(*edges[i - 1], end);
        if (first_gap * last_gap < 0) {
            const double crossing = start + (end - start) * first_gap / (first_gap - last_gap);
            if (crossing > start + hair && crossing < end - hair) {
                return order_band(edges, start, crossing);
            }
        }
    }
    return end;
}

/// Gathers bands in rising order. A trapezoid goes on for as long as its two edges stay partners.
class Trapezoids {
public:
    void add_band(const std::vector<const Edge*>& edges, double start, double end)
    {
        std::map<Partners, std::size_t> going_on;
        std::vector<const Edge*> fronts;
        for (const Edge* edge : edges) {
            if (is_front(*edge)) {
                fronts.push_back(edge);
            } else if (!fronts.empty()) {
                const Partners partners(fronts.back(), edge);
                fronts.pop_back();
                if ((partners.first->material == air_material) ==
                    (edge->material == air_material)) {
                    going_on[partners] = stretch(partners, start, end);
                }
            }
        }
        unfinished_ = std::move(going_on);
    }

    [[nodiscard]] std::vector<Wall> take() { return std::move(walls_); }

private:
    using Partners = std::pair<const Edge*, const Edge*>;

    std::size_t stretch(const Partners& partners, double start, double end)
    {
        const auto [front, back] = partners;
        const auto [entry, is_new] = unfinished_.try_emplace(partners, walls_.size());
        if (is_new) {
            walls_.push_back({{}, {front->side(), back->side()}, front->material});
        }
        for (const double y : {start, end}) {
            walls_[entry->second].bounds.extend(point_at(*front, y)).extend(point_at(*back, y));
        }
        return entry->second;
    }

    std::vector<Wall> walls_;
    std::map<Partners, std::size_t> unfinished_;
};

} // namespace

std::vector<Wall> trapezoids_between(std::vector<Edge> edges)
{
    std::ranges::stable_sort(edges, {}, start_of);
    std::set<double> stops;
    for (const Edge& edge : edges) {
        stops.insert({start_of(edge), end_of(edge)});
    }
    Trapezoids trapezoids;
    std::vector<const Edge*> spanning;
    auto next = edges.begin();
    while (stops.size() > 1) {
        const double start = stops.extract(stops.begin()).value();
        for (; next != edges.end() && start_of(*next) <= start; ++next) {
            spanning.push_back(&*next);
        }
        std::erase_if(spanning, [&](const Edge* edge) { return end_of(*edge) <= start; });
        const double end = order_band(spanning, start, *stops.begin());
        stops.insert(end);
        trapezoids.add_band(spanning, start, end);
    }
    return trapezoids.take();
}

} // namespace atrium::irndorfer
