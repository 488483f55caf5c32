// Intersects triangles with the links of a brick. For each axis, every triangle is rasterized onto
// the 16 x 16 lines of cells that run along that axis, and its depth on a line tells which link it
// cuts. Each end of a cut link keeps the nearest face.

#include "links.hpp"

#include <algorithm>
#include <numeric>

namespace atrium::rooms {
namespace {

constexpr int links_per_line = brick_side + 1;

constexpr RowLinks all_inner_links = [] {
    RowLinks links{};
    for (int cell = 0; cell < brick_cells; ++cell) {
        for (int axis = 0; axis < 3; ++axis) {
            links[axis][cell / brick_side] |=
                leaves_brick(cell, 2 * axis + 1) ? 0 : 1 << cell % brick_side;
        }
    }
    return links;
}();

} // namespace

ATRIUM_FLATTEN void Links::cut(const Cell& brick, std::span<const LatticeFace> faces)
{
    cuts_.clear();
    for (int axis = 0; axis < lattice_.axes(); ++axis) {
        hits_.clear();
        for (std::uint32_t index = 0; index < faces.size(); ++index) {
            intersect(brick * brick_side, faces[index], index, axis);
        }
        sort_hits();
        for (auto first = hits_.begin(); first != hits_.end();) {
            const auto end = std::find_if(first, hits_.end(),
                                          [&](const LinkHit& p) { return p.link != first->link; });
            cut_link({first, end}, faces, axis);
            first = end;
        }
    }

    std::fill_n(distance_to_cut_.begin(), lattice_.cells(), 1.0F);
    inner_ = all_inner_links;
    if (lattice_.flat()) {
        inner_[2] = {};
    }
    for (const LinkCut& cut : cuts_) {
        if (cut.direction % 2 == 1) {
            inner_[cut.direction / 2][cut.cell / brick_side] &= ~(1 << cut.cell % brick_side);
        }
        distance_to_cut_[cut.cell] =
            std::min(distance_to_cut_[cut.cell], static_cast<float>(cut.distance));
    }
}

// A counting sort by line. The few hits on each line are then sorted by insertion, which is stable,
// so faces at the same place stay in their order.
void Links::sort_hits()
{
    std::array<std::uint32_t, brick_side * brick_side + 1> starts{};
    for (const LinkHit& hit : hits_) {
        ++starts[hit.link / links_per_line + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    unsorted_.swap(hits_);
    hits_.resize(unsorted_.size());
    auto ends = starts;
    for (const LinkHit& hit : unsorted_) {
        const int line = hit.link / links_per_line;
        std::uint32_t place = ends[line]++;
        for (; place > starts[line] && std::tie(hit.link, hit.along) <
                                           std::tie(hits_[place - 1].link, hits_[place - 1].along);
             --place) {
            hits_[place] = hits_[place - 1];
        }
        hits_[place] = hit;
    }
}

// The arithmetic does not involve the brick's origin, so two bricks round alike and agree on the
// link between them.
void Links::intersect(const Cell& origin, const LatticeFace& face, std::uint32_t index, int axis)
{
    const double facing = face.normal[axis];
    if (std::abs(facing) < 1e-9) {
        return;
    }
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const Cell first = (-round_down(face.slack - face.bounds.min().array())).max(origin);
    const Cell last =
        round_down(face.bounds.max().array() + face.slack).min(origin + lattice_.brick_size() - 1);

    if (first[u] > last[u] || first[v] > last[v]) {
        return;
    }

    // The edge functions and the plane, as the factors of a column and a row, and a constant.
    std::array<Point, 3> edges;
    for (int i = 0; i < 3; ++i) {
        const Point inward = face.inward(i, axis);
        edges[i] = {inward[u], inward[v], face.slack - inward.dot(face.corners[i])};
    }
    const Point plane =
        Point(face.normal[u], face.normal[v], -face.normal.dot(face.corners[0])) / -facing;
    const double low = face.bounds.min()[axis];
    const double high = face.bounds.max()[axis];
    const std::array<std::int64_t, 3> corner{origin[axis], origin[u], origin[v]};
    const std::int64_t last_column = last[u];

    for (std::int64_t row = first[v]; row <= last[v]; ++row) {
        for (std::int64_t column = first[u]; column <= last_column; ++column) {
            const auto at = [&](const Point& function) {
                return function.x() * static_cast<double>(column) +
                       (function.y() * static_cast<double>(row) + function.z());
            };
            if (std::min({at(edges[0]), at(edges[1]), at(edges[2])}) < 0) {
                continue;
            }
            const double depth = std::min(std::max(at(plane), low), high);
            const double before = std::floor(depth);
            const std::int64_t end = static_cast<std::int64_t>(before) + 1 - corner[0];
            if (end >= 0 && end < links_per_line) {
                const auto line = (row - corner[2]) * brick_side + column - corner[1];
                hits_.push_back(
                    {static_cast<int>(line * links_per_line + end), index, depth - before});
            }
        }
    }
}

void Links::cut_link(std::span<const LinkHit> hits, std::span<const LatticeFace> faces, int axis)
{
    const auto blocks = [&](const LinkHit& hit) { return !faces[hit.face].air; };
    LinkHit near = hits.front();
    LinkHit far = hits.back();
    if (std::ranges::any_of(hits, blocks)) {
        near = *std::ranges::find_if(hits, blocks);
        far = *std::find_if(hits.rbegin(), hits.rend(), blocks);
    } else {
        // Only faces of `air` cut this link. The cut goes midway between them, so that no volume is
        // lost.
        near.along = far.along = (near.along + far.along) / 2;
    }
    const int line = near.link / links_per_line;
    const int end = near.link % links_per_line;
    if (end > 0) {
        cuts_.emplace_back() = {cell_on_line(axis, line, end - 1), 2 * axis + 1, near.along,
                                &faces[near.face]};
    }
    if (end < brick_side) {
        cuts_.emplace_back() = {cell_on_line(axis, line, end), 2 * axis, 1 - far.along,
                                &faces[far.face]};
    }
}

Label Links::label(PerCell<Label>& labels) const
{
    RowBits all;
    all.fill(0xFFFF);
    return label_components(all, inner_, lattice_.rows(), 1, labels).size();
}

} // namespace atrium::rooms
