// Intersects triangles with the links of a brick. For each axis, every triangle is rasterized onto
// the 16 x 16 lines of cells that run along that axis, and its depth on a line tells which link it
// cuts. Each end of a cut link keeps the nearest face.

#include "links.hpp"

#include <algorithm>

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

void Links::cut(const Cell& brick, std::span<const LatticeFace> faces)
{
    cuts_.clear();
    for (int axis = 0; axis < lattice_.axes(); ++axis) {
        hits_.clear();
        for (std::uint32_t index = 0; index < faces.size(); ++index) {
            intersect(brick * brick_side, faces[index], index, axis);
        }
        std::ranges::sort(hits_, [](const LinkHit& a, const LinkHit& b) {
            return std::tie(a.link, a.along, a.face) < std::tie(b.link, b.along, b.face);
        });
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

    const std::array inward{face.inward(0, axis), face.inward(1, axis), face.inward(2, axis)};
    Point point = Point::Zero();
    const auto within = [&](int i) {
        return inward[i].dot(point - face.corners[i]) >= -face.slack;
    };

    for (std::int64_t row = first[v]; row <= last[v]; ++row) {
        for (std::int64_t column = first[u]; column <= last[u]; ++column) {
            point[u] = static_cast<double>(column);
            point[v] = static_cast<double>(row);
            if (!within(0) || !within(1) || !within(2)) {
                continue;
            }
            const double depth = std::clamp(-face.height_of(point) / facing,
                                            face.bounds.min()[axis], face.bounds.max()[axis]);
            const double before = std::floor(depth);
            const std::int64_t end = static_cast<std::int64_t>(before) + 1 - origin[axis];
            if (end >= 0 && end < links_per_line) {
                const auto line = (row - origin[v]) * brick_side + column - origin[u];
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
        cuts_.push_back(
            {cell_on_line(axis, line, end - 1), 2 * axis + 1, near.along, &faces[near.face]});
    }
    if (end < brick_side) {
        cuts_.push_back({cell_on_line(axis, line, end), 2 * axis, 1 - far.along, &faces[far.face]});
    }
}

Label Links::label(PerCell<Label>& labels) const
{
    RowBits all;
    all.fill(0xFFFF);
    return label_components(all, inner_, lattice_.rows(), 1, labels).size();
}

} // namespace atrium::rooms
