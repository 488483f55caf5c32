// Voxelizes a brick that holds only plain walls and large air, as part of step 2 in room_store.cpp.
//
// Most bricks of a large hall hold a piece of its floor, roof or wall and nothing else. No doorway
// can lie there, so their air needs neither a distance field nor a watershed. Each layer of air is
// one basin, as a gap is, and a few crossings stand for all the others.
//
// The brick is looked at along one axis, through a window that is a little wider than itself:
//
// 1. The faces in that tube are grouped into walls. Two faces are in one wall unless there is room
//    for large air between them, so whatever lies between two walls is large.
// 2. Each wall near the brick is rasterized into two depth buffers, one for each of its sides.
// 3. The wall is plain if it covers the whole window, has no hollow, and is alike throughout. It
//    may slope, curve, or have low steps like a stand. Anything else gets an ordinary brick.
//
// The cells of air are exactly those of an ordinary brick, so the two kinds fit together. The
// result depends only on the geometry within Brick::examined. Bricks are built in parallel on the
// world's threads.

#include "coarse_brick.hpp"

#include <algorithm>

namespace atrium::rooms {
namespace {

/// In cells: the highest step in a plain wall. A wall that is thicker than this has no aperture by
/// default, so it need not be alike throughout.
constexpr double max_step = 4;
/// More faces than this are taken to be detail. It bounds the cost of an attempt that fails.
constexpr std::size_t max_faces = 1024;
/// How many faces are tested for being bare, before the whole tube is looked at.
constexpr int max_side_tests = 6;
/// How many cells before and behind the brick a wall is searched for hollows.
constexpr int hollow_range = brick_side / 2;

int cell_behind(double depth)
{
    const int whole = static_cast<int>(depth);
    return depth < whole ? whole : whole + 1;
}

bool is_open(const Object* object)
{
    return object->solid && !object->mesh.closed();
}

/// Whether all the borders of an object's matter are faces.
bool ends_at_faces(const Object* object)
{
    return !object->solid || (object->mesh.closed() && !object->mesh.faces_inward());
}

/// Returns the index in Line::entries of a face at `depth`.
int bin_of(double depth)
{
    return std::clamp(static_cast<int>(depth + 1 + hollow_range), 0, 2 * brick_side);
}

/// For each axis, roughly how much of `extent` the faces hide.
Point cover_of(std::span<const LatticeFace> faces, const Extent& extent)
{
    Point cover = Point::Zero();
    for (const LatticeFace& face : faces) {
        const Point size = face.bounds.intersection(extent).sizes();
        cover += Point(size.y() * size.z(), size.z() * size.x(), size.x() * size.y())
                     .cwiseProduct(face.normal.cwiseAbs());
    }
    return cover;
}

} // namespace

Point CoarseBrickBuilder::range(const LargeAir& large)
{
    // A wall that slopes by 45 degrees leaves the brick by the width of the window.
    return large.size().array() + static_cast<double>(brick_side + 2 * large.margin().x());
}

bool CoarseBrickBuilder::build(const Cell& key, std::span<const LatticeFace> faces, Brick& brick)
{
    if (lattice_.flat() || faces.size() > max_faces) {
        return false;
    }
    key_ = key;
    Extent around = lattice_.reach_of({key, key});
    const bool has_faces = !faces.empty();
    if (!has_faces) {
        brick.examined = around = large_.window(key);
        faces = faces_.find(geometry_, lattice_, around);
    }
    // The vertical is always tried, because the hidden sides of a stand's steps can outweigh it.
    const Point cover = cover_of(faces, around);
    const int level = cover.x() > cover.z() ? 0 : 2;
    const auto attempt = [&](int axis) {
        return !(has_faces && has_bare_side(faces, axis)) && build_along(axis, brick);
    };
    return ((cover.y() > 0 || cover[level] <= 0) && attempt(1)) ||
           (cover[level] > cover.y() && attempt(level));
}

bool CoarseBrickBuilder::has_bare_side(std::span<const LatticeFace> faces, int axis)
{
    const Extent reach = lattice_.reach_of({key_, key_});
    const Point half = Point::Unit(axis) * (max_step + 1) / 2;
    const auto in_air = [&](const Point& point) {
        return reach.contains(point) &&
               !matter_.in_matter(geometry_, lattice_.to_world(point), shapes_rooms);
    };
    int tries = 0;
    for (const LatticeFace& face : faces) {
        const Extent part = face.bounds.intersection(reach);
        if (std::abs(face.normal[axis]) > 0.1 || part.sizes()[axis] <= max_step + 1) {
            continue;
        }
        const Point in_front = part.center() + face.normal * (0.1 - face.height_of(part.center()));
        if (in_air(in_front - half) && in_air(in_front + half)) {
            return true;
        }
        if (++tries == max_side_tests) {
            break;
        }
    }
    return false;
}

bool CoarseBrickBuilder::build_along(int axis, Brick& brick)
{
    axis_ = axis;
    for (const int i : {0, 1}) {
        margin_[i] = static_cast<int>(large_.margin()[(axis + 1 + i) % 3]);
        width_[i] = brick_side + 2 * margin_[i];
    }
    const double depth = range(large_)[axis];
    const auto origin = static_cast<double>(key_[axis] * brick_side);
    Extent tube = large_.window(key_);
    tube.min()[axis] = origin - depth;
    tube.max()[axis] = origin + brick_side + depth;
    brick.examined.extend(tube);
    if (!find_spans(tube)) {
        return false;
    }

    walls_.clear();
    cuts_.clear();
    const double free = large_.size()[axis];
    const double margin = static_cast<double>(large_.margin()[axis]) + 0.5;
    std::bitset<brick_side> touched;
    for (auto next = spans_.begin(); next != spans_.end();) {
        const auto first = next;
        const double low = first->low;
        double high = low;
        for (; next != spans_.end() && next->low < high + free; ++next) {
            high = std::max(high, next->high);
        }
        if (high < -margin || low > brick_side - 1 + margin) {
            continue;
        }
        lines_.assign(width_[0] * width_[1], {});
        bool closed = true;
        for (const FaceSpan& span : std::span(first, next)) {
            rasterize(*span.face);
            closed = closed && span.face->object->mesh.closed();
        }
        // A side that lies beyond the brick is another brick's business.
        if (!is_plain(closed) ||
            (std::ranges::any_of(lines_, [](const Line& line) { return line.first.depth >= 0; }) &&
             (low - free < -depth || !is_even(&Line::first, low))) ||
            (std::ranges::any_of(lines_,
                                 [](const Line& line) { return line.last.depth < brick_side; }) &&
             (high + free > brick_side + depth || !is_even(&Line::last, high)))) {
            return false;
        }
        keep_wall();
        for (int i = 0; i < brick_side; ++i) {
            touched[i] = touched[i] || (i > low - 0.6 && i < high + 0.6);
        }
    }
    if (!fill(brick)) {
        return false;
    }
    // An open mesh's matter can end anywhere, so there every lookup tests for it.
    if (std::ranges::none_of(faces_.objects(), is_open)) {
        brick.homogeneous =
            cells_where([&](int cell) { return !touched[cell >> (4 * axis) & 15]; });
    }
    return true;
}

bool CoarseBrickBuilder::find_spans(const Extent& tube)
{
    const auto faces = faces_.find(geometry_, lattice_, tube);
    if (faces.size() > max_faces || std::ranges::any_of(faces, &LatticeFace::air)) {
        return false;
    }
    const auto origin = static_cast<double>(key_[axis_] * brick_side);
    spans_.clear();
    for (const LatticeFace& face : faces) {
        const auto [low, high] = face.range_within(tube, axis_);
        spans_.push_back({low - origin, high - origin, &face});
    }
    std::ranges::sort(spans_, [](const FaceSpan& a, const FaceSpan& b) {
        return std::tie(a.low, a.face) < std::tie(b.low, b.face);
    });
    return true;
}

// A scanline conversion. It has no slack, so that a line meets one of two triangles that share an
// edge, and not both.
void CoarseBrickBuilder::rasterize(const LatticeFace& face)
{
    const double facing = face.normal[axis_];
    if (std::abs(facing) < 1e-9) {
        return;
    }
    const int u = (axis_ + 1) % 3;
    const int v = (axis_ + 2) % 3;
    const Point origin = centre(key_ * brick_side);
    const Extent bounds = face.bounds.translated(-origin);
    const double start = -face.height_of(origin) / facing;
    const double per_column = -face.normal[u] / facing;
    const double per_row = -face.normal[v] / facing;
    const double tube = range(large_)[axis_];
    const double low = bounds.min()[axis_];
    const double high = bounds.max()[axis_];
    const int entered = face.object->solid ? (facing < 0 ? 1 : -1) : 0;
    const std::uint32_t material = (face.material + 1U) * (face.material + 1U) * 0x9E3779B1U;

    // The corners as (row, column), from the first row to the last.
    std::array<std::pair<double, double>, 3> corners;
    std::ranges::transform(face.corners, corners.begin(), [&](const Point& corner) {
        return std::pair(corner[v] - origin[v], corner[u] - origin[u]);
    });
    std::ranges::sort(corners);
    const auto edge_at = [&](int from, int to, int row) {
        const auto& [a, b] = std::tie(corners[from], corners[to]);
        return a.second + (b.second - a.second) * (row - a.first) / (b.first - a.first);
    };
    // Rounds up to one of the window's lines.
    const auto line_from = [&](double place, int side) {
        const double end = brick_side + margin_[side];
        return static_cast<int>(end) -
               static_cast<int>(end - std::clamp<double>(place, -margin_[side], end));
    };
    const int end_row = line_from(corners[2].first, 1);
    for (int row = line_from(corners[0].first, 1); row < end_row; ++row) {
        const int one = line_from(edge_at(0, 2, row), 0);
        const int other =
            line_from(row < corners[1].first ? edge_at(0, 1, row) : edge_at(1, 2, row), 0);
        Line* const lines = &lines_[line_at(0, row)];
        for (int column = std::min(one, other); column < std::max(one, other); ++column) {
            const double depth =
                std::min(std::max(start + per_row * row + per_column * column, low), high);
            if (std::abs(depth - brick_side / 2.0) > tube + brick_side / 2.0) {
                continue;
            }
            Line& line = lines[column];
            if (depth < line.first.depth) {
                line.first = {depth, &face};
            }
            if (depth > line.last.depth) {
                line.last = {depth, &face};
            }
            line.materials += material;
            std::int8_t& entries = line.entries[bin_of(depth)];
            entries = static_cast<std::int8_t>(entries + entered);
        }
    }
}

bool CoarseBrickBuilder::is_plain(bool closed) const
{
    double thinnest = infinity;
    double thickest = 0;
    bool alike = true;
    for (const Line& line : lines_) {
        if (line.first.face == nullptr) {
            return false;
        }
        thinnest = std::min(thinnest, line.last.depth - line.first.depth);
        thickest = std::max(thickest, line.last.depth - line.first.depth);
        alike = alike && line.materials == lines_.front().materials;

        // A cell is in matter if the line is inside more solids there than at one of its ends. In
        // an open mesh that holds only if every face has its match.
        const int first = bin_of(line.first.depth);
        const int last = bin_of(line.last.depth);
        int inside = 0;
        int least = std::numeric_limits<int>::max();
        for (int bin = first; bin < last; ++bin) {
            inside += line.entries[bin];
            least = std::min(least, inside);
        }
        inside += line.entries[last];
        if (first < last && (least <= std::min(inside, 0) || (!closed && inside != 0))) {
            return false;
        }
    }
    return thinnest > max_step || (alike && thickest <= 1.05 * thinnest + 0.02);
}

bool CoarseBrickBuilder::is_even(Hit Line::*side, double limit) const
{
    double nearest = infinity;
    for (int row = 0, i = 0; row < width_[1]; ++row) {
        for (int column = 0; column < width_[0]; ++column, ++i) {
            const double depth = (lines_[i].*side).depth;
            const auto steps_to = [&](int other) {
                return std::abs(depth - (lines_[other].*side).depth) > max_step;
            };
            if ((column > 0 && steps_to(i - 1)) || (row > 0 && steps_to(i - width_[0]))) {
                return false;
            }
            nearest = std::min(nearest, std::abs(depth - limit));
        }
    }
    // The lines miss a sheet that stands edge on to them.
    return nearest <= max_step;
}

void CoarseBrickBuilder::keep_wall()
{
    for (const Line& line : lines_) {
        walls_.push_back({cell_behind(line.first.depth), cell_behind(line.last.depth)});
    }
    for (int row = coarse_side / 2; row < brick_side; row += coarse_side) {
        for (int column = coarse_side / 2; column < brick_side; column += coarse_side) {
            const auto add = [&](const Hit& hit, int depth, int direction) {
                if (depth >= 0 && depth < brick_side) {
                    cuts_.push_back({cell_on_line(axis_, row * brick_side + column, depth),
                                     direction, std::abs(hit.depth - depth), hit.face});
                }
            };
            const Line& line = lines_[line_at(column, row)];
            add(line.first, cell_behind(line.first.depth) - 1, 2 * axis_ + 1);
            add(line.last, cell_behind(line.last.depth), 2 * axis_);
        }
    }
}

int CoarseBrickBuilder::layer_at(int line, int depth) const
{
    int layer = 0;
    for (std::size_t i = line; i < walls_.size() && depth >= walls_[i][0];
         i += width_[0] * width_[1]) {
        if (depth < walls_[i][1]) {
            return -1;
        }
        ++layer;
    }
    return layer;
}

std::pair<int, int> CoarseBrickBuilder::depths_of(int layer, int line) const
{
    const int count = width_[0] * width_[1];
    const int wall = layer * count + line_at(line % brick_side, line / brick_side);
    return {layer > 0 ? std::max(walls_[wall - count][1], 0) : 0,
            wall < std::ssize(walls_) ? std::min(walls_[wall][0], brick_side) : brick_side};
}

// One cell tells, unless matter can end at no face. Then both ends of the lines at the brick's
// corners must agree with it.
std::optional<bool> CoarseBrickBuilder::holds_air(int layer)
{
    const auto in_air = [&](int line, int depth) {
        const Cell cell = cell_of(key_, cell_on_line(axis_, line, depth));
        return !matter_.in_matter(geometry_, lattice_.to_world(centre(cell)), shapes_rooms);
    };
    std::optional<bool> air;
    for (int line = 0; !air && line < brick_side * brick_side; ++line) {
        if (const auto [begin, end] = depths_of(layer, line); begin < end) {
            air = in_air(line, (begin + end) / 2);
        }
    }
    if (!std::ranges::all_of(faces_.objects(), ends_at_faces)) {
        for (const int line : {0x00, 0x0F, 0xF0, 0xFF}) {
            if (const auto [begin, end] = depths_of(layer, line);
                begin < end && (in_air(line, begin) != air || in_air(line, end - 1) != air)) {
                return std::nullopt;
            }
        }
    }
    return air.value_or(false);
}

bool CoarseBrickBuilder::fill(Brick& brick)
{
    const int walls = static_cast<int>(walls_.size()) / (width_[0] * width_[1]);
    const int stride = index_step[2 * axis_ + 1];
    CoarseCells coarse;
    labels_.fill(no_air);
    for (int layer = 0; layer <= walls; ++layer) {
        const std::optional<bool> air = holds_air(layer);
        if (!air) {
            return false;
        }
        if (!*air) {
            continue;
        }
        const Label label = ++coarse.layers;
        for (int line = 0; line < brick_side * brick_side; ++line) {
            const auto [begin, end] = depths_of(layer, line);
            Label* cells = &labels_[cell_on_line(axis_, line, 0)];
            for (int depth = begin; depth < end; ++depth) {
                cells[depth * stride] = label;
            }
        }
    }
    coarse.labels = PackedLabels(labels_);
    find_cut_exits(coarse);
    brick.air = cells_where([&](int cell) { return labels_[cell] != no_air; });
    brick.coarse = std::make_unique<const CoarseCells>(std::move(coarse));
    return true;
}

bool CoarseBrickBuilder::differ(int one, int other) const
{
    for (int first = 0; first < std::ssize(walls_); first += width_[0] * width_[1]) {
        if (walls_[first + one] != walls_[first + other]) {
            return true;
        }
    }
    return false;
}

void CoarseBrickBuilder::find_cut_exits(CoarseCells& coarse) const
{
    const auto test = [&](int column, int row, int depth, int direction, int layer_beyond) {
        if (const int cell = cell_on_line(axis_, row * brick_side + column, depth);
            labels_[cell] != no_air && layer_at(line_at(column, row), depth) != layer_beyond) {
            coarse.cut_exits.push_back(cell * 8 + direction);
        }
    };
    // A link along the axis can be cut only if a wall begins or ends at that side of the brick.
    for (const int end : {0, 1}) {
        const auto is_at_end = [&](const auto& wall) { return wall[1 - end] == end * brick_side; };
        const int lines = std::ranges::any_of(walls_, is_at_end) ? brick_side * brick_side : 0;
        for (int line = 0; line < lines; ++line) {
            const int column = line % brick_side;
            const int row = line / brick_side;
            test(column, row, end * (brick_side - 1), 2 * axis_ + end,
                 layer_at(line_at(column, row), end == 0 ? -1 : brick_side));
        }
    }
    // A link across it can be cut only if its two lines differ.
    for (int side = 0; side < 4; ++side) {
        for (int i = 0; i < brick_side; ++i) {
            const int edge = side % 2 * (brick_side - 1);
            const auto [column, row] = side < 2 ? std::pair(edge, i) : std::pair(i, edge);
            const int own = line_at(column, row);
            const int beyond = own + std::array{-1, 1, -width_[0], width_[0]}[side];
            for (int depth = differ(own, beyond) ? 0 : brick_side; depth < brick_side; ++depth) {
                test(column, row, depth, 2 * ((axis_ + 1 + side / 2) % 3) + side % 2,
                     layer_at(beyond, depth));
            }
        }
    }
    coarse.cut_exits.shrink_to_fit();
}

} // namespace atrium::rooms
