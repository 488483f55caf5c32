#include "wall_stack.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/internal/matter.hpp>
#include <sound/transmission.hpp>

// Finds what a line or a route pays for the matter that it crosses.
//
// 1. Touching or overlapping layers of one material are joined into one wall. Under the mass law
//    that loses far less than two thin ones, so a wall must not get quieter for being built of two
//    boxes.
// 2. A route that clips a corner crosses next to nothing, but a wave is wider than a line. So the
//    corner counts at the thickness of the solid that it belongs to. If there is air beside the
//    corner, sound goes round it as well, which is the business of the routes through the air.
// 3. If another solid touches that corner, the loss blends into the mean of the two as the route
//    nears the seam. A route that slips through the seam itself pays that mean.
//
// Invariant: a route is always followed from the same end, so the answer is reciprocal.

namespace atrium::sound::acoustics {
namespace {

using toolkit::clearance;

/// Metres. A clipped corner counts as no thicker than this, which keeps the probes short.
constexpr float thickest_corner = 1;
/// Two faces are the sides of a slab, and not of a corner, if the cosine between their normals is
/// less than this. That is within 18 degrees of parallel.
constexpr float slab_cosine = -0.95F;
/// In multiples of toolkit::clearance, how far rounding may move a face along a glancing line.
constexpr float face_tolerance = 8;
/// In the same unit, how near matter must come on both sides to make a seam. It covers all lines
/// that clip too little for their faces to be found. A real crack so narrow has an air route too.
constexpr float seam_reach = 1.5F;

/// Returns how far matter continues without a break from a point, up to `reach` metres.
float matter_ahead(OcclusionRay& occlusion, const Vec3& point, const Vec3& direction, float reach)
{
    float depth = 0;
    for (const Layer& layer : occlusion.layers(point, point + direction * reach)) {
        if (layer.enter > depth + 2 * clearance(point)) {
            break;
        }
        depth = layer.exit > layer.enter ? std::max(depth, layer.exit) : depth;
    }
    return depth;
}

/// Returns the thickness of the solid that a route enters by one face and leaves by another. It is
/// the lesser of the chords along their normals, well inside the corner. It is 0 for a sheet.
float solid_thickness(OcclusionRay& occlusion, const Hit& entry, const Hit& exit)
{
    if (entry.normal.dot(exit.normal) < slab_cosine) {
        return std::abs(entry.normal.dot(exit.point - entry.point));
    }
    const Vec3 inward = -(entry.normal + exit.normal).normalized();
    const Vec3 start = entry.point + (exit.point - entry.point) / 2;
    const float depth = matter_ahead(occlusion, start, inward, thickest_corner);
    if (depth < 2 * clearance(start)) {
        return 0;
    }
    const Vec3 inside = start + inward * depth / 2;
    float thickness = thickest_corner;
    for (const Vec3& normal : {entry.normal, exit.normal}) {
        thickness = std::min(thickness, matter_ahead(occlusion, inside, normal, thickness) +
                                            matter_ahead(occlusion, inside, -normal, thickness));
    }
    return thickness;
}

/// Returns the point of the line where two faces' planes meet that is nearest to the hits on them.
std::optional<Vec3> edge_between(const Hit& one, const Hit& other)
{
    const Vec3 along = one.normal.cross(other.normal);
    // Planes that are within two degrees of each other meet too far away.
    if (along.squaredNorm() < 1e-3F) {
        return std::nullopt;
    }
    const Vec3 way = other.point - one.point;
    return one.point +
           (along.cross(one.normal) * other.normal.dot(way) + along * along.dot(way) / 2) /
               along.squaredNorm();
}

} // namespace

void WallStack::find(GeometryQueries& geometry, const Endpoint& a, const Endpoint& b)
{
    find_along(geometry, {.listener = a.position, .source = b.position}, {a.object, b.object});
}

void WallStack::find_along(GeometryQueries& geometry, const Route& route,
                           const std::array<ObjectId, 2>& ignored)
{
    walls_.clear();
    ignored_ = ignored;
    const bool forward = std::lexicographical_compare(route.listener.begin(), route.listener.end(),
                                                      route.source.begin(), route.source.end());
    const std::size_t last = route.bends.size() + 1;
    points_.assign(1, forward ? route.listener : route.source);
    distances_.assign(1, 0);
    for (std::size_t i = 1; i <= last; ++i) {
        const Vec3& point = route.point(forward ? i : last - i);
        if (point != points_.back()) {
            distances_.push_back(distances_.back() + (point - points_.back()).norm());
            points_.push_back(point);
        }
    }
    if (distances_.back() <= std::max(clearance(route.listener), clearance(route.source))) {
        return;
    }
    add_layers(geometry.occlusion);
    // Sealing only adds to the loss, and silence needs no more.
    if (loss_db(geometry.occlusion.frame()).minCoeff() < silence_db) {
        seal(geometry);
    }
}

void WallStack::add_layers(OcclusionRay& occlusion)
{
    const float touching = std::max(clearance(points_.front()), clearance(points_.back()));
    for (std::size_t i = 0; i + 1 < points_.size(); ++i) {
        for (Layer layer : occlusion.layers(points_[i], points_[i + 1])) {
            layer.thickness = toolkit::wall_thickness(occlusion.frame(), layer, points_[i],
                                                      (points_[i + 1] - points_[i]).normalized());
            layer.enter += distances_[i];
            layer.exit += distances_[i];
            // An end that stands on a sheet is heard on both sides of it.
            const bool underfoot =
                layer.exit < touching || layer.enter > distances_.back() - touching;
            if (!underfoot && counts(layer.object)) {
                add(layer, touching);
            }
        }
    }
}

void WallStack::add(const Layer& layer, float touching)
{
    const std::array faces{std::min(layer.material, layer.exit_material),
                           std::max(layer.material, layer.exit_material)};
    const auto wall = std::find_if(walls_.rbegin(), walls_.rend(),
                                   [&](const Wall& other) { return other.faces == faces; });
    if (wall == walls_.rend() || layer.enter > wall->exit + touching) {
        walls_.push_back({faces, layer.enter, layer.exit, layer.thickness});
        return;
    }
    wall->exit = std::max(wall->exit, layer.exit);
    wall->thickness = std::max({wall->thickness, layer.thickness, wall->exit - wall->enter});
}

void WallStack::seal(GeometryQueries& geometry)
{
    const float touching = std::max(clearance(points_.front()), clearance(points_.back()));
    const std::size_t count = walls_.size();
    float air_from = 0;
    for (std::size_t first = 0, end = 0; first < count; first = end) {
        const float enter = walls_[first].enter;
        float exit = enter;
        for (; end < count && walls_[end].enter <= exit + touching; ++end) {
            exit = std::max(exit, walls_[end].exit);
        }
        if (fill_corner(geometry, first, end, enter, exit)) {
            add_seams(geometry, std::exchange(air_from, exit), enter);
        }
    }
    add_seams(geometry, air_from, distances_.back());
}

bool WallStack::fill_corner(GeometryQueries& geometry, std::size_t first, std::size_t end,
                            float enter, float exit)
{
    const float chord = exit - enter;
    const bool is_a_sheet = walls_[first].thickness > chord + clearance(points_.front());
    if (is_a_sheet || chord >= thickest_corner || enter == 0 || exit >= distances_.back()) {
        return true;
    }
    const Place in = place_at(enter);
    if (chord < clearance(in.point)) {
        return false;
    }
    const Place out = place_at(exit);
    const float margin = face_tolerance * clearance(in.point);
    const auto front =
        geometry.rays.closest(in.point - in.direction * margin, in.direction, 2 * margin);
    const auto back =
        geometry.rays.closest(out.point + out.direction * margin, -out.direction, 2 * margin);
    // A ray that runs right into an edge may report either of its faces.
    if (!front || !back || front->normal.dot(in.direction) >= 0 ||
        back->normal.dot(out.direction) <= 0) {
        return chord > margin;
    }
    const float thickness = solid_thickness(geometry.occlusion, *front, *back);
    if (thickness <= chord || front->normal.dot(back->normal) < slab_cosine) {
        return thickness > 0 || chord > margin;
    }
    std::optional<Seam> seam;
    if (const auto edge = edge_between(*front, *back)) {
        seam =
            find_seam(geometry.rays, {*edge - in.direction * 4 * margin, in.direction, 8 * margin},
                      seam_reach, [&](const Hit& hit) { return counts(hit.object); });
    }
    for (std::size_t i = first; i < end; ++i) {
        Wall& wall = walls_[i];
        wall.thickness = std::max(wall.thickness, (wall.exit - wall.enter) / chord * thickness);
        wall.share = seam ? chord / thickness : 1;
    }
    if (seam) {
        add_seam(geometry.occlusion, *seam, 1 - chord / thickness);
    }
    return true;
}

void WallStack::add_seams(GeometryQueries& geometry, float from, float to)
{
    for (std::size_t i = 0; i + 1 < points_.size(); ++i) {
        const Vec3 direction = (points_[i + 1] - points_[i]).normalized();
        const float end = std::min(to, distances_[i + 1]);
        for (float start = std::max(from, distances_[i]); start < end;) {
            const Ray ray{points_[i] + direction * (start - distances_[i]), direction, end - start};
            const auto seam = find_seam(geometry.rays, ray, seam_reach,
                                        [&](const Hit& hit) { return counts(hit.object); });
            if (!seam) {
                break;
            }
            // The seam stands for what the route has grazed there.
            for (Wall& wall : walls_) {
                const float apart = wall.enter - start - seam->sides[0][0].distance;
                if (wall.enter > from && wall.exit < to &&
                    std::abs(apart) < 4 * face_tolerance * clearance(ray.origin)) {
                    wall.share = 0;
                }
            }
            // A hairline through a wall shows at both faces, and must count once.
            start += std::max(seam->sides[0][1].distance, seam->sides[1][1].distance) +
                     add_seam(geometry.occlusion, *seam, 1) +
                     face_tolerance * clearance(ray.origin);
        }
    }
}

float WallStack::add_seam(OcclusionRay& occlusion, const Seam& seam, float share)
{
    float thicker = 0;
    for (const auto& [entry, exit] : seam.sides) {
        const float solid = solid_thickness(occlusion, entry, exit);
        const float thickness =
            solid > 0 ? solid : occlusion.frame().resource<Material>(entry.material).thickness;
        walls_.push_back({{entry.material, exit.material}, 0, 0, thickness, share / 2});
        thicker = std::max(thicker, solid);
    }
    return thicker;
}

WallStack::Place WallStack::place_at(float distance) const
{
    const auto next = std::upper_bound(distances_.begin() + 1, distances_.end() - 1, distance);
    const auto leg = static_cast<std::size_t>(next - distances_.begin() - 1);
    const Vec3 direction = (points_[leg + 1] - points_[leg]).normalized();
    return {points_[leg] + direction * (distance - distances_[leg]), direction};
}

Spectrum WallStack::loss_db(const Frame& frame) const
{
    Spectrum total = Spectrum::Zero();
    for (const Wall& wall : walls_) {
        // Nothing says what lies between faces of two materials, so the wall takes the mean of
        // their losses.
        for (const MaterialId face : wall.faces) {
            const auto& material = frame.resource<Material>(face);
            for (int band = 0; band < band_count; ++band) {
                total[band] += wall.share * wall_loss_db(material, band, wall.thickness) / 2;
            }
        }
    }
    return total;
}

} // namespace atrium::sound::acoustics
