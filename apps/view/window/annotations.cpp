#include "annotations.hpp"

#include <fmt/format.h>

#include "theme.hpp"

namespace atrium::view {
namespace {

using Point = Eigen::Vector2f;
using Area = Eigen::AlignedBox2f;

constexpr std::size_t most_labels = 60;
constexpr std::size_t most_markers = 400;

ImVec2 at(const Point& point)
{
    return {std::round(point.x()), std::round(point.y())};
}

Point tag_size(const std::string& text)
{
    const ImVec2 size = ImGui::CalcTextSize(text.c_str());
    return {size.x + 10, size.y + 4};
}

void draw_tag(ImDrawList& canvas, const Point& corner, const std::string& text, Rgb colour,
              Rgb paper = 0x12151B)
{
    canvas.AddRectFilled(at(corner), at(corner + tag_size(text)), ink(paper, 215), 4);
    canvas.AddText(at(corner + Point(5, 2)), ink(colour), text.c_str());
}

/// Returns its radius.
float draw_marker(ImDrawList& canvas, const Point& place, const DebugDraw::Label& label)
{
    // The listener is an arrow in the picture, which labels must keep clear of.
    if (label.marker == DebugDraw::Marker::listener) {
        return 14;
    }
    constexpr std::array radii{0.0F, 3.5F, 3.5F, 5.5F, 7.0F};
    const float radius = radii.at(static_cast<std::size_t>(label.marker));
    if (label.marker == DebugDraw::Marker::chosen_source) {
        canvas.AddCircle(at(place), radius + 5, ink(label.colour), 0, 2);
    }
    if (radius > 0) {
        canvas.AddCircleFilled(at(place), radius + 1.5F, ink(0xFFFFFF));
        canvas.AddCircleFilled(at(place), radius, ink(label.colour));
    }
    return label.marker == DebugDraw::Marker::chosen_source ? radius + 5 : radius;
}

void draw_labels(ImDrawList& canvas, std::span<const DebugDraw::Label> labels, const Lens& lens,
                 const Area& view)
{
    struct Placed {
        const DebugDraw::Label* label;
        Point place;
        float radius;
    };
    std::vector<Placed> placed;
    std::vector<Area> taken;
    for (const DebugDraw::Label& label : labels) {
        if (const Point place = view.min() + lens.pixel_of(label.point);
            view.contains(place) && placed.size() < most_markers) {
            const float radius = draw_marker(canvas, place, label);
            placed.push_back({&label, place, radius});
            taken.emplace_back(place.array() - radius, place.array() + radius);
        }
    }
    std::erase_if(placed, [](const Placed& each) { return each.label->text.empty(); });
    // The chosen source and its paths have the first pick of places.
    std::ranges::stable_partition(placed, [](const Placed& each) {
        return each.label->marker == DebugDraw::Marker::chosen_source ||
               each.label->marker == DebugDraw::Marker::bend;
    });
    placed.resize(std::min(placed.size(), most_labels));
    for (const auto& [label, place, radius] : placed) {
        const Point size = tag_size(label->text);
        const Point away = size / 2 + Point::Constant(radius + 4);
        for (const Point& side : {Point(0, -1), Point(0, 1), Point(1, 0), Point(-1, 0),
                                  Point(1, -1), Point(-1, -1), Point(1, 1), Point(-1, 1)}) {
            const Point corner = place + side.cwiseProduct(away) - size / 2;
            const Area area(corner, corner + size);
            if (view.contains(area) &&
                std::ranges::none_of(taken, std::bind_front(&Area::intersects, area))) {
                draw_tag(canvas, corner, label->text, label->colour);
                taken.push_back(area);
                break;
            }
        }
    }
}

/// Of a round length, for a plan.
void draw_scale(ImDrawList& canvas, const Lens& lens, const Point& corner)
{
    const float most = 160 * lens.pixel_metres(0);
    const float decade = std::pow(10.0F, std::floor(std::log10(most)));
    const float metres =
        most >= 5 * decade ? 5 * decade : decade * std::min(2.0F, std::floor(most / decade));
    const Point size(metres / lens.pixel_metres(0), 3);
    canvas.AddRectFilled(at(corner.array() - 1), at((corner + size).array() + 1), ink(0x12151B));
    canvas.AddRectFilled(at(corner), at(corner + size), ink(theme::text));
    draw_tag(canvas, corner - Point(1, 24), fmt::format("{:g} m", metres), theme::text);
}

void draw_heat_legend(ImDrawList& canvas, const RayTracer& tracer, Point corner)
{
    const std::string title = "Nodes a ray tests";
    draw_tag(canvas, corner, title, theme::text);
    corner.x() += tag_size(title).x() + 2;
    for (std::uint32_t nodes = 1; nodes <= RayTracer::most_nodes; nodes *= 2) {
        const std::string text = std::to_string(nodes);
        draw_tag(canvas, corner, text, nodes < 32 ? theme::text : 0,
                 tracer.key_colour(Colouring::nodes, nodes));
        corner.x() += tag_size(text).x() + 2;
    }
}

} // namespace

void annotate(Session& session, const SDL_Rect& view, bool has_crosshair)
{
    ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
    const Area area(Point(view.x, view.y), Point(view.x + view.w, view.y + view.h));
    const Lens lens(session.camera(), view.w, view.h);
    canvas.PushClipRect(at(area.min()), at(area.max()));
    draw_labels(canvas, session.labels(), lens, area);
    if (lens.is_plan()) {
        draw_scale(canvas, lens, Point(area.min().x() + 16, area.max().y() - 18));
    }
    if (session.preferences.colouring == Colouring::nodes) {
        draw_heat_legend(canvas, session.editor.world().service<RayTracer>(),
                         area.min().array() + 12);
    }
    if (!session.preferences.acoustics) {
        const std::string notice =
            "Acoustics are off: sound ignores the world. B switches them on.";
        draw_tag(canvas, Point(area.center().x() - tag_size(notice).x() / 2, area.min().y() + 40),
                 notice, 0, theme::warning);
    }
    if (has_crosshair) {
        canvas.AddCircleFilled(at(area.center()), 3.5F, ink(0, 160));
        canvas.AddCircleFilled(at(area.center()), 2, ink(0xFFFFFF));
    }
    canvas.PopClipRect();
}

} // namespace atrium::view
