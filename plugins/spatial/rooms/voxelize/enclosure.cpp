// Tests with rays whether a column holds enclosed air, as part of step 1 in room_store.cpp. Only
// such columns and their neighbours get bricks, so trees, lakes and sky boxes get none.
//
// Vertical lines through the column find the spans of air between a floor and a ceiling. From a
// span, level rays set out in twelve directions, in steps that double in length. A ray ends at a
// wall, or escapes where it has the sky above it. The span is enclosed if two thirds of the rays
// end at walls.
//
// The test is generous, because a wrong yes only costs bricks: the merging of basins decides what
// is a room. Its result depends on the geometry alone, and not on the structure or on what has been
// tested before.

#include "enclosure.hpp"

#include <algorithm>
#include <numbers>
#include <tuple>

#include "components.hpp"
#include "plan_view.hpp"

namespace atrium::rooms {
namespace {

constexpr int ray_count = 12;
constexpr int walls_needed = 8;
/// The rays take turns at these shares of a span's height, so that a band of windows does not let
/// them all out.
constexpr std::array ray_heights{0.5, 0.2, 0.9};
/// In metres: the first step, and the distance at which a ray has escaped even under a roof. That
/// makes a hall of 300 m a room, and the space under a wide lake none.
constexpr double first_step = 3;
constexpr double last_step = 192;
/// In metres. The space between the bottom of a sky box and the back of the ground is no hall. But
/// a hut with a one-sided roof may stand on that bottom, so a few lines test it for near walls.
constexpr double range_under_the_ground = 24;
/// In a corner of the sky box, nine rays end at walls.
constexpr int walls_under_the_ground = 10;
constexpr std::ptrdiff_t lines_under_the_ground = 2;
/// In metres. A span that is taller than `sky_height` is a shaft if it has walls all round within
/// this distance.
constexpr double shaft_radius = 48;
/// In cells. A lower span holds no room.
constexpr double min_span = 0.2;
/// A booth may stand between the lines, so this many more pass through the largest small faces.
constexpr std::size_t small_face_lines = 6;

/// Five twelfths of a turn apart, and off the axes and the diagonals.
const std::array<Point, ray_count>& ray_directions()
{
    static const auto directions = [] {
        std::array<Point, ray_count> ways;
        for (int ray = 0; ray < ray_count; ++ray) {
            const double angle = 0.1 + 2 * std::numbers::pi * 5 * ray / ray_count;
            ways[ray] = {std::cos(angle), 0, std::sin(angle)};
        }
        return ways;
    }();
    return directions;
}

/// The lines form a slightly turned square grid, with one in each row of cells along x and z.
Point place_of_line(const Cell& column, int line)
{
    return centre(column * brick_side +
                  Cell(line % 4 * 4 + line / 4, 0, line / 4 * 4 + 3 - line % 4));
}

/// The heights between which the objects in these columns have their faces.
Heights extremes_in(const Traversal& geometry, const Lattice& lattice, const Extent& reach)
{
    Heights extremes;
    geometry.visit_objects(Probe::around(lattice.to_world(reach)), [&](const Object& object) {
        if (const Extent bounds = lattice.from_world(object.bounds);
            shapes_rooms(object) && bounds.intersects(reach)) {
            extremes.extend(heights_of(grown(bounds, Point::Ones())));
        }
        return Visit::more;
    });
    return extremes;
}

/// Where a vertical line passes through a face.
struct LineCrossing {
    double y;
    bool faces_up;
    const Object* object;
    bool air;

    [[nodiscard]] auto order() const { return std::tuple(y, !faces_up, object->id, air); }
};

/// Whether it is plain from the two faces alone that what lies between them is matter, or buried.
bool is_filled(const LineCrossing& floor, const LineCrossing& ceiling)
{
    const bool is_a_slab = floor.object == ceiling.object && floor.object->solid &&
                           !floor.faces_up && !floor.air && !ceiling.air;
    return ceiling.faces_up && (is_a_slab || ceiling.object->role == Role::terrain);
}

} // namespace

// Seen from above, the rays from a line all lie on twelve half-lines, even those that look up.
bool SampledSpace::meets(const Cell& column, const Extent& edit) const
{
    if (!edit.intersects(bounds)) {
        return false;
    }
    // The cell allows for rounding.
    const Point half = edit.sizes() / 2 + Point::Ones();
    bool met = (lines >> elsewhere) != 0;
    for_each_bit(met ? 0 : lines, [&](int line) {
        const Point middle = edit.center() - place_of_line(column, line);
        met = met || std::ranges::any_of(ray_directions(), [&](const Point& way) {
                  const Point aside(-way.z(), 0, way.x());
                  return std::abs(aside.dot(middle)) <= aside.cwiseAbs().dot(half) &&
                         -way.dot(middle) <= way.cwiseAbs().dot(half);
              });
    });
    return met;
}

std::shared_ptr<const TileEnclosure> EnclosureFinder::find(const Cell& tile,
                                                           const TileEnclosure* before,
                                                           std::span<const Extent> changed)
{
    const BrickRange columns = columns_of_tiles({tile, tile});
    if (cover_.find(reach_of_columns(lattice_, columns)) == Cover::none) {
        return nullptr;
    }
    before_ = before;
    changed_ = changed;
    result_ = {std::vector<ColumnEnclosure>(std::size_t{tile_side} * tile_side), {}};
    single_columns_.clear();
    test_block(columns, {});
    update_.share(single_columns_.size(), [&](std::size_t i) {
        ColumnEnclosure& column = result_.columns[TileEnclosure::index_of(single_columns_[i])];
        column.heights =
            EnclosureFinder(update_, lattice_).test_column(single_columns_[i], column.sampled);
    });
    for (const ColumnEnclosure& column : result_.columns) {
        result_.sampled.extend(column.sampled.bounds);
    }
    return std::make_shared<const TileEnclosure>(result_);
}

/// Tests a square block of columns whole if it can, and otherwise in quarters. `sampled` is where
/// the tests of the larger blocks around it have looked.
void EnclosureFinder::test_block(const BrickRange& block, SampledSpace sampled)
{
    if (is_unchanged(block)) {
        block.for_each_column([&](const Cell& column) {
            const std::size_t index = TileEnclosure::index_of(column);
            result_.columns[index] = before_->at(column);
            result_.columns[index].sampled.extend(sampled);
        });
        return;
    }
    const std::int64_t half = (block.last.x() - block.first.x() + 1) / 2;
    if (half == 0) {
        result_.columns[TileEnclosure::index_of(block.first)].sampled = sampled;
        single_columns_.push_back(block.first);
        return;
    }
    const Extent reach = reach_of_columns(lattice_, block);
    const Cover cover = cover_.find(reach);
    std::optional<Heights> heights;
    if (cover == Cover::none) {
        heights = Heights();
    } else if (cover == Cover::plain) {
        heights = test_plain_block(reach, sampled);
    }
    if (heights && 2 * half == tile_side) {
        result_.columns = {{*heights, sampled}};
        return;
    }
    if (heights) {
        block.for_each_column([&](const Cell& column) {
            result_.columns[TileEnclosure::index_of(column)] = {*heights, sampled};
        });
        return;
    }
    for (int quarter = 0; quarter < 4; ++quarter) {
        const Cell first = block.first + half * Cell(quarter % 2, 0, quarter / 2);
        test_block({first, first + Cell(half - 1, 0, half - 1)}, sampled);
    }
}

bool EnclosureFinder::is_unchanged(const BrickRange& block) const
{
    if (before_ == nullptr) {
        return false;
    }
    const Extent reach = reach_of_columns(lattice_, block);
    return std::ranges::none_of(changed_, [&](const Extent& edit) {
        bool meets = edit.intersects(reach);
        block.for_each_column([&](const Cell& column) {
            meets = meets || before_->at(column).sampled.meets(column, edit);
        });
        return meets;
    });
}

std::optional<Heights> EnclosureFinder::test_plain_block(const Extent& reach, SampledSpace& sampled)
{
    sampled.extend({reach, 1U << SampledSpace::elsewhere});
    const Heights extremes = extremes_in(geometry_, lattice_, reach);
    const auto corners = plan_corners(reach);
    Heights all;
    std::optional<bool> is_open;
    for (const Point& place :
         {corners[0], corners[1], corners[2], corners[3], reach.center().eval()}) {
        add_spans(place, extremes);
        const Heights heights = enclosed_heights(sampled);
        if (std::exchange(is_open, heights.isEmpty()).value_or(heights.isEmpty()) != *is_open) {
            return std::nullopt;
        }
        all.extend(heights);
    }
    return all;
}

Heights EnclosureFinder::test_column(const Cell& column, SampledSpace& sampled)
{
    const Extent reach = reach_of_columns(lattice_, {column, column});
    if (cover_.find(reach) == Cover::none) {
        return {};
    }
    const Heights extremes = extremes_in(geometry_, lattice_, reach);
    for (int line = 0; line < brick_side; ++line) {
        add_spans(place_of_line(column, line), extremes, line);
    }
    if (const Heights heights = enclosed_heights(sampled); !heights.isEmpty()) {
        return heights;
    }
    add_spans_under_small_faces(reach, extremes);
    return enclosed_heights(sampled);
}

void EnclosureFinder::add_spans_under_small_faces(const Extent& reach, const Heights& extremes)
{
    // Each has its area as seen from above, negated so that the largest comes first, then x and z.
    std::vector<std::array<double, 3>> faces;
    visit_faces_in_columns(geometry_, lattice_, reach, shapes_rooms, [&](const LatticeFace& face) {
        const auto& [a, b, c] = face.corners;
        if (const Point middle = (a + b + c) / 3;
            may_be_a_ceiling(face) && reach.contains(middle)) {
            faces.push_back({-std::abs((b - a).cross(c - a).y()), middle.x(), middle.z()});
        }
        return Visit::more;
    });
    std::ranges::sort(faces);
    faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
    for (const auto& face : std::span(faces).first(std::min(faces.size(), small_face_lines))) {
        add_spans({face[1], 0, face[2]}, extremes);
    }
}

void EnclosureFinder::add_spans(const Point& place, const Heights& extremes, int line)
{
    const auto at = [&](double y) { return Point(place.x(), y, place.z()); };
    std::vector<LineCrossing> crossings;
    visit_faces_across(geometry_, lattice_, at(extremes.min()[0]), at(extremes.max()[0]),
                       [&](const LatticeFace& face) {
                           if (!is_upright(face)) {
                               crossings.push_back({-face.height_of(at(0)) / face.normal.y(),
                                                    face.normal.y() > 0, face.object, face.air});
                           }
                           return Visit::more;
                       });
    std::ranges::sort(crossings, {}, &LineCrossing::order);
    const auto bottom = std::ranges::find(crossings, true, &LineCrossing::faces_up);
    for (auto floor = crossings.begin(); crossings.end() - floor > 1; ++floor) {
        const auto ceiling = floor + 1;
        if (ceiling->y - floor->y <= min_span || is_filled(*floor, *ceiling)) {
            continue;
        }
        const bool is_under_the_ground =
            floor == bottom && ceiling->faces_up && !ceiling->air &&
            (crossings.back().y - ceiling->y) * lattice_.cell_size() > sky_height;
        if (!is_under_the_ground) {
            spans_.push_back({at(floor->y), ceiling->y, last_step, walls_needed, line});
        } else if (std::ranges::count(spans_, range_under_the_ground, &Span::range) <
                   lines_under_the_ground) {
            spans_.push_back(
                {at(floor->y), ceiling->y, range_under_the_ground, walls_under_the_ground, line});
        }
    }
}

/// Only the lowest and the highest enclosed span matter, so the storeys between are not tested.
Heights EnclosureFinder::enclosed_heights(SampledSpace& sampled)
{
    using Height = Heights::VectorType;
    Heights heights;
    const auto passes = [&](Span& span) {
        if (std::exchange(span.tested, true) || !is_enclosed(span, sampled)) {
            return false;
        }
        heights.extend(Heights(Height(span.floor.y()), Height(span.ceiling)));
        return true;
    };
    std::ranges::stable_sort(spans_, {}, [](const Span& span) { return span.floor.y(); });
    if (std::ranges::any_of(spans_, passes)) {
        std::ranges::stable_sort(spans_, std::greater(), &Span::ceiling);
        for (Span& span : spans_) {
            if (span.ceiling <= heights.max()[0] + 1 || passes(span)) {
                break;
            }
        }
    }
    spans_.clear();
    return heights;
}

bool EnclosureFinder::is_enclosed(const Span& span, SampledSpace& sampled)
{
    const double metre = 1 / lattice_.cell_size();
    const double height = span.ceiling - span.floor.y();
    const double sky = span.floor.y() + sky_height * metre;
    const bool is_a_shaft = span.ceiling > sky;
    const auto escapes_at = [&](const Point& point, double distance) {
        const Point above(point.x(), sky, point.z());
        if (is_a_shaft) {
            return distance >= shaft_radius;
        }
        sampled.bounds.extend(above);
        return distance >= span.range || !is_blocked(point, above);
    };
    const Point middle = span.floor + Point::UnitY() * (height / 2);
    // One ray rules out most of a sky box.
    const Point aside = middle + Point(0.8, 0, 0.6) * (is_a_shaft ? shaft_radius * metre : 0);
    sampled.extend(
        {Extent(middle).extend(aside), 1U << (is_a_shaft ? SampledSpace::elsewhere : span.line)});
    if (is_a_shaft && !is_blocked(middle, aside)) {
        return false;
    }
    const int needed = is_a_shaft ? ray_count : span.needed;
    std::array<bool, ray_count> has_ended{};
    int walls = 0;
    int escapes = 0;
    // All the rays take a step in turn, so that the nearest walls decide and `sampled` stays small.
    for (int turn = 0; walls < needed && escapes <= ray_count - needed; ++turn) {
        const int ray = turn % ray_count;
        if (has_ended[ray]) {
            continue;
        }
        const double distance = std::ldexp(first_step, turn / ray_count);
        const Point way = ray_directions()[ray] * metre;
        const Point start =
            span.floor + Point::UnitY() * (height * ray_heights[ray % ray_heights.size()]);
        const Point end = start + way * distance;
        sampled.bounds.extend(start).extend(end);
        if (is_blocked(start + way * (turn < ray_count ? 0 : distance / 2), end)) {
            ++walls;
            has_ended[ray] = true;
        } else if (escapes_at(end, distance)) {
            ++escapes;
            has_ended[ray] = true;
        }
    }
    return walls == needed && !matter_.in_matter(geometry_, lattice_.to_world(middle), fills_rooms);
}

bool EnclosureFinder::is_blocked(const Point& from, const Point& to) const
{
    bool blocked = false;
    visit_faces_across(geometry_, lattice_, from, to, [&](const LatticeFace& /*face*/) {
        blocked = true;
        return Visit::stop;
    });
    return blocked;
}

} // namespace atrium::rooms
