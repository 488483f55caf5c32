#include "grating.hpp"

#include <algorithm>
#include <vector>

// Adds up the gaps of a fence. Openings that are closer together than a doorway is wide act as one,
// and pass sound by their open share.
//
// 1. The facets are sliced across the gap, and the cuts are merged into the outlines of bars.
// 2. The row's axis is laid through the middles of the two bars beside the gap. The gap's own
//    direction will not do, since from a round bar it may point almost anywhere.
// 3. The row is followed both ways, for as long as its openings are alike, and shallow bars part
//    them. So a crack does not join the doorway beside it, nor the room behind a sliding door.
// 4. The same is done along the bars, which finds the cross-bars of a grid.

namespace atrium::sound::air {
namespace {

using Outline = Eigen::AlignedBox2d;

/// Metres, on either side of a row. Whatever reaches farther is a wall, and not a bar: sound that
/// passes on its two sides may never meet again.
constexpr double max_bar_depth = 0.3;
/// Metres. A row is followed this far, which is right across a cell of the default size.
constexpr double row_reach = 2.5;
/// Openings are alike if neither is wider than the other by more than this factor.
constexpr double like_openings = 3;

/// Openings along the x axis of a plane, one of which holds its origin.
struct Row {
    /// From the start of the first opening to the end of the last.
    double begin;
    double end;
    int count;
    /// The sum of their widths, and the widest.
    double open;
    double widest;
    /// The opening at the origin in x, and the depth of the bars beside it in y.
    Outline own;

    /// The mean opening over the mean pitch. There must be two openings or more.
    [[nodiscard]] double open_share() const
    {
        const double opening = open / count;
        return opening / (opening + (end - begin - open) / (count - 1));
    }
};

/// Returns a box round each group of touching cuts, within the band that a row may take up.
/// `reach` is in metres along the row.
std::vector<Outline> outlines_in(FacetIndex& facets, const SectionPlane& plane, double reach)
{
    const double touching = toolkit::clearance(plane.origin.cast<float>()) / 2;
    std::vector<Cut> cuts;
    facets.slice(plane, {reach, max_bar_depth}, cuts);
    std::vector<Outline> outlines;
    for (const auto& [a, b] : cuts) {
        const double rise = std::copysign(std::max(std::abs(b.y() - a.y()), 1e-30), b.y() - a.y());
        const auto [low, high] =
            std::minmax({(-max_bar_depth - a.y()) / rise, (max_bar_depth - a.y()) / rise});
        if (low > 1 || high < 0) {
            continue;
        }
        Outline outline(Flat(a + (b - a) * std::max(low, 0.0)));
        outline.extend(a + (b - a) * std::min(high, 1.0));
        // Cuts come in the mesh's order, so the latest outline is the likeliest to touch.
        for (std::size_t i = outlines.size(); i-- > 0;) {
            if (outlines[i].squaredExteriorDistance(outline) <= touching * touching) {
                outline.extend(outlines[i]);
                outlines.erase(outlines.begin() + static_cast<std::ptrdiff_t>(i));
            }
        }
        outlines.push_back(outline);
    }
    return outlines;
}

bool is_shallow(const Outline& outline)
{
    return std::max(-outline.min().y(), outline.max().y()) < 0.99 * max_bar_depth;
}

/// Returns the row among the outlines that come within `depth` of the x axis.
std::optional<Row> row_among(std::vector<Outline> outlines, double depth)
{
    std::erase_if(outlines, [&](const Outline& each) {
        return each.min().y() > depth || each.max().y() < -depth;
    });
    std::ranges::sort(outlines, {}, [](const Outline& each) { return each.min().x(); });
    std::vector<Outline> bars;
    for (const Outline& outline : outlines) {
        if (!bars.empty() && outline.min().x() <= bars.back().max().x()) {
            bars.back().extend(outline);
        } else {
            bars.push_back(outline);
        }
    }
    // Opening i lies between bars i - 1 and i.
    const auto own =
        std::ranges::count_if(bars, [](const Outline& bar) { return bar.min().x() < 0; });
    if (own == 0 || own == std::ssize(bars) || bars[own - 1].max().x() > 0) {
        return std::nullopt;
    }
    const auto width = [&](std::ptrdiff_t i) { return bars[i].min().x() - bars[i - 1].max().x(); };
    const auto is_a_bar = [&](std::ptrdiff_t i) {
        return is_shallow(bars[i]) && bars[i].sizes().x() < open_width;
    };
    Row row{bars[own - 1].max().x(), bars[own].min().x(), 1, width(own), width(own), {}};
    row.own = {Flat(row.begin, std::max(bars[own - 1].min().y(), bars[own].min().y())),
               Flat(row.end, std::min(bars[own - 1].max().y(), bars[own].max().y()))};
    for (const std::ptrdiff_t step : {-1, 1}) {
        for (std::ptrdiff_t i = own + step;
             i > 0 && i < std::ssize(bars) && is_a_bar(step > 0 ? i - 1 : i) &&
             width(i) < like_openings * width(own) && width(own) < like_openings * width(i);
             i += step) {
            row.begin = std::min(row.begin, bars[i - 1].max().x());
            row.end = std::max(row.end, bars[i].min().x());
            row.open += width(i);
            row.widest = std::max(row.widest, width(i));
            ++row.count;
        }
    }
    return row.count > 1 ? std::optional(row) : std::nullopt;
}

/// The outline that is nearest to a point.
const Outline& outline_at(const std::vector<Outline>& outlines, const Flat& point)
{
    return *std::ranges::min_element(
        outlines, {}, [&](const Outline& each) { return each.squaredExteriorDistance(point); });
}

/// Returns the grating whose row passes through the gap's two sides in a plane, if there is one.
std::optional<Grating> grating_between(FacetIndex& facets, const Gap& gap,
                                       const SectionPlane& first, const Outline& near,
                                       const Outline& far)
{
    // A bar's middle is on the axis. A wall's may be anywhere, so the gap's direction stays.
    const bool are_bars = is_shallow(near) && is_shallow(far);
    const Flat way = are_bars ? Flat((far.center() - near.center()).normalized()) : Flat(1, 0);
    const Outline& bar = is_shallow(near) ? near : far;
    const Flat centre = bar.center() - way * way.dot(bar.center());
    const SectionPlane plane(first.point_at(centre), first.x * way.x() + first.y * way.y(),
                             first.y * way.x() - first.x * way.y());
    const double touching = 2 * toolkit::clearance(plane.origin.cast<float>());
    const auto row = row_among(outlines_in(facets, plane, row_reach), touching);
    if (!row) {
        return std::nullopt;
    }
    double opening = std::min(row->open, row->open_share() * open_width);
    // Openings that are far apart for their width pass as much each by itself.
    if (opening <= row->widest) {
        return std::nullopt;
    }

    const double half_depth = std::max(-row->own.min().y(), row->own.max().y()) + touching;
    const Point middle = plane.point_at({row->own.center().x(), 0});
    const Point along = gap.along.normalized();
    double begin = along.dot(gap.start - middle);
    double end = begin + gap.along.norm();
    if (const auto column =
            row_among(outlines_in(facets, {middle, along, plane.y}, row_reach), half_depth)) {
        opening = std::max(opening * column->open_share(), std::min(row->widest, column->widest));
        begin = column->begin - touching;
        end = column->end + touching;
    }
    return Grating{
        {middle + plane.x * (row->begin - row->own.center().x() - touching) + along * begin,
         along * (end - begin), plane.x * (row->end - row->begin + 2 * touching), opening,
         half_depth},
        {middle - plane.y * half_depth, middle + plane.y * half_depth}};
}

} // namespace

bool Grating::contains(const Point& point) const
{
    const Point offset = point - gap.start;
    const auto spans = [&](const Point& side) {
        return offset.dot(side) >= 0 && offset.dot(side) <= side.squaredNorm();
    };
    return spans(gap.along) && spans(gap.across) &&
           std::abs(gap.along.cross(gap.across).normalized().dot(offset)) <= gap.half_depth;
}

std::optional<Grating> find_grating(FacetIndex& facets, const Gap& gap)
{
    const Point x = gap.across.normalized();
    const Point y = gap.along.normalized().cross(x);
    const Flat half_gap(gap.across.norm() / 2, 0);
    // A slice through a rail shows all the bars as one, and then another is tried. Neither is in
    // the middle, where rails tend to be.
    for (const double share : {0.41, 0.73}) {
        const SectionPlane plane(gap.start + gap.along * share + gap.across / 2, x, y);
        const std::vector<Outline> outlines = outlines_in(facets, plane, open_width);
        if (outlines.empty()) {
            break;
        }
        const Outline& near = outline_at(outlines, -half_gap);
        const Outline& far = outline_at(outlines, half_gap);
        if (!is_shallow(near) && !is_shallow(far)) {
            break;
        }
        if (&near != &far) {
            return outlines.size() > 2 ? grating_between(facets, gap, plane, near, far)
                                       : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace atrium::sound::air
