#include "labels.hpp"

#include <algorithm>

namespace atrium::plan {
namespace {

float shared_area(const Area& one, const Area& other)
{
    return one.intersects(other) ? one.intersection(other).volume() : 0;
}

} // namespace

Labels::Labels(const FloorPlan& floor_plan)
    : floor_plan_(&floor_plan),
      page_(Point::Zero(),
            Eigen::Vector2i(floor_plan.grid.columns, floor_plan.grid.rows).cast<float>())
{
}

void Labels::keep_clear(const Point& center, float radius)
{
    if (page_.contains(center)) {
        taken_.emplace_back(center - Point::Constant(radius), center + Point::Constant(radius));
    }
}

void Labels::keep_clear(const Line& path)
{
    for (std::size_t i = 1; i < path.size(); ++i) {
        const int marks = static_cast<int>(std::min((path[i] - path[i - 1]).norm() / 12, 200.0F));
        for (int mark = 1; mark < marks; ++mark) {
            const float share = static_cast<float>(mark) / static_cast<float>(marks);
            keep_clear(path[i - 1] + share * (path[i] - path[i - 1]), 1.5F);
        }
    }
}

void Labels::add(const Point& at, float gap, std::string text, Font font)
{
    if (page_.contains(at)) {
        font.anchor = "middle";
        font.halo = true;
        labels_.push_back({at, gap, std::move(text), std::move(font)});
    }
}

void Labels::draw(Canvas& canvas)
{
    for (const Label& label : labels_) {
        const Area place = best_place(label);
        taken_.push_back(place);
        if (label.gap > 0 && place.exteriorDistance(label.at) > label.gap + label.font.size) {
            const Point nearest = label.at.cwiseMax(place.min()).cwiseMin(place.max());
            canvas.line({label.at, nearest}, {.stroke = label.font.colour, .width = 0.7F});
        }
        canvas.text(place.center() + Point(0, 0.35F * label.font.size), label.text, label.font);
    }
}

float Labels::wall_under(const Area& place) const
{
    const Eigen::AlignedBox2i cells = place.cast<int>();
    float area = 0;
    for (int row = cells.min().y(); row <= cells.max().y(); ++row) {
        for (int column = cells.min().x(); column <= cells.max().x(); ++column) {
            const int cell = floor_plan_->grid.index(column, row);
            area += cell >= 0 && floor_plan_->cells[cell].fill == Fill::wall ? 1.0F : 0.0F;
        }
    }
    return area;
}

Area Labels::best_place(const Label& label) const
{
    static const std::array<Point, 8> ways{
        {{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {1, 1}, {-1, -1}, {-1, 1}}};
    const Point half(text_width(label.text, label.font.size) / 2, 0.6F * label.font.size);
    std::vector<Point> centers;
    if (label.gap == 0) {
        centers.push_back(label.at);
    }
    for (const float further : {0.0F, 16.0F, 32.0F}) {
        for (const Point& way : ways) {
            centers.emplace_back(label.at + way.cwiseProduct(half) +
                                 (label.gap + further) * way.normalized());
        }
    }
    Area best;
    float least_hidden = infinity;
    for (const Point& center : centers) {
        const Area place(center - half, center + half);
        float hidden = 4 * (place.volume() - shared_area(place, page_)) +
                       wall_under(place.intersection(page_)) / 2 +
                       place.exteriorDistance(label.at) / 4;
        for (const Area& other : taken_) {
            hidden += shared_area(place, other);
        }
        if (hidden < least_hidden - 0.5F) {
            least_hidden = hidden;
            best = place;
        }
    }
    return best;
}

} // namespace atrium::plan
