#include "barriers.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/toolkit/bounds.hpp>
#include <sound/transmission.hpp>

#include "room_graph.hpp"

// A barrier in a doorway makes a closed portal of it, or even one portal of the doorway and the
// wall round it. To find what sound meets there, a grid of short segments is cast through the part
// of the portal that barriers cover. The cells in which they cross only barriers are open.

namespace atrium::sound::acoustics {
namespace {

/// Metres between the segments, which is the size of the rooms' own cells, and the most that are
/// cast along one side of a portal, which bounds the cost.
constexpr float barrier_grid_step = 0.25F;
constexpr float max_barrier_grid_side = 12;
/// Metres by which a segment reaches beyond both faces of the portal.
constexpr float beyond_the_faces = 0.05F;

Box bounds_with_depth(const Portal& portal)
{
    Box bounds(portal.center);
    for (const Vec3& corner : portal.outline) {
        bounds.extend(corner).extend(corner + portal.normal * portal.depth);
    }
    return toolkit::grown(bounds, Vec3::Constant(beyond_the_faces));
}

/// Coordinates in a portal's plane, from its centre. In an upright portal, the first is level.
struct PortalPlane {
    explicit PortalPlane(const Portal& portal)
        : origin(portal.center), across(std::abs(portal.normal.y()) < 0.9F
                                            ? Vec3::UnitY().cross(portal.normal).normalized()
                                            : portal.normal.unitOrthogonal()),
          up(portal.normal.cross(across))
    {
    }

    [[nodiscard]] Eigen::Vector2f flat(const Vec3& point) const
    {
        return {across.dot(point - origin), up.dot(point - origin)};
    }
    [[nodiscard]] Vec3 point(const Eigen::Vector2f& flat) const
    {
        return origin + across * flat.x() + up * flat.y();
    }

    Vec3 origin;
    Vec3 across;
    Vec3 up;
};

/// The rectangle round the part of a portal that a box covers.
Eigen::AlignedBox2f covered_by(const Box& box, const Portal& portal, const PortalPlane& plane)
{
    Eigen::AlignedBox2f outline;
    for (const Vec3& corner : portal.outline) {
        outline.extend(plane.flat(corner));
    }
    Eigen::AlignedBox2f covered;
    for (int corner = 0; corner < 8; ++corner) {
        covered.extend(plane.flat(box.corner(static_cast<Box::CornerType>(corner))));
    }
    return covered.intersection(outline);
}

Portal opening_in(const Portal& portal, const PortalPlane& plane, const Eigen::AlignedBox2f& open,
                  float area)
{
    using Rectangle = Eigen::AlignedBox2f;
    Portal opening = portal;
    opening.open = true;
    opening.area = area;
    opening.center = plane.point(open.center());
    opening.depth = 0;
    opening.wall_db = Spectrum::Zero();
    opening.outline.clear();
    for (const auto corner :
         {Rectangle::BottomLeft, Rectangle::BottomRight, Rectangle::TopRight, Rectangle::TopLeft}) {
        opening.outline.push_back(plane.point(open.corner(corner)));
    }
    return opening;
}

} // namespace

bool Barriers::pin(const Snapshot& snapshot)
{
    const Frame& frame = snapshot.frame();
    bool has_changed = false;
    const auto note = [&](const Object* before, const Object* after) {
        if (before != nullptr && bounds_.erase(before->id) > 0) {
            has_changed = true;
        }
        if (after != nullptr && is_barrier(*after)) {
            bounds_.emplace(after->id, after->bounds);
            has_changed = true;
        }
    };
    if (heeded_.read(frame) || !seen_) {
        has_changed = true;
        bounds_.clear();
        frame.for_each_object([&](const Object& object) { note(nullptr, &object); });
    } else {
        frame.for_each_change(seen_->frame(), note);
    }
    seen_ = snapshot;
    if (!occlusion_) {
        occlusion_.emplace(snapshot.query<OcclusionRay>());
    }
    occlusion_->pin(snapshot);
    return has_changed;
}

bool Barriers::is_barrier(const Object& object) const
{
    return object.role != Role::prop && !heeded_.includes(object);
}

bool Barriers::any_touches(const Box& box) const
{
    return std::ranges::any_of(bounds_,
                               [&](const auto& barrier) { return barrier.second.intersects(box); });
}

void Barriers::open_up(std::vector<Portal>& portals)
{
    for (std::size_t i = 0, count = portals.size(); !bounds_.empty() && i < count; ++i) {
        if (portals[i].open) {
            continue;
        }
        const Box bounds = bounds_with_depth(portals[i]);
        Box covered;
        for (const auto& [id, barrier] : bounds_) {
            if (barrier.intersects(bounds)) {
                covered.extend(barrier.intersection(bounds));
            }
        }
        if (auto opening = covered.isEmpty() ? std::nullopt : measure(portals[i], covered)) {
            portals.push_back(std::move(*opening));
        }
    }
    std::erase_if(portals, [](const Portal& portal) { return portal.area <= 0; });
}

std::optional<Portal> Barriers::measure(Portal& portal, const Box& within)
{
    const PortalPlane plane(portal);
    const Eigen::AlignedBox2f covered = covered_by(within, portal, plane);
    if (covered.isEmpty()) {
        return std::nullopt;
    }
    const Eigen::Array2f counts =
        (covered.sizes().array() / barrier_grid_step).ceil().max(1).min(max_barrier_grid_side);
    const Eigen::Vector2f cell = covered.sizes().array() / counts;
    const Frame& frame = seen_->frame();
    Eigen::AlignedBox2f open;
    float open_area = 0;
    for (int i = 0, columns = static_cast<int>(counts.x()); i < static_cast<int>(counts.prod());
         ++i) {
        const Eigen::Vector2f corner =
            covered.min() +
            Eigen::Vector2i(i % columns, i / columns).cast<float>().cwiseProduct(cell);
        const Vec3 point = plane.point(corner + cell / 2);
        if (!portal.clamped(point, 0).isApprox(point)) {
            continue;
        }
        bool meets_barrier = false;
        Spectrum wall_db = Spectrum::Zero();
        for (const Layer& layer :
             occlusion_->layers(point - portal.normal * beyond_the_faces,
                                point + portal.normal * (portal.depth + beyond_the_faces))) {
            if (bounds_.contains(layer.object)) {
                meets_barrier = true;
            } else if (frame.find(layer.object)->role != Role::prop) {
                for (int band = 0; band < band_count; ++band) {
                    wall_db[band] += wall_loss_db(frame.resource<Material>(layer.material), band,
                                                  layer.thickness);
                }
            }
        }
        if (meets_barrier && wall_db.isZero(0)) {
            open.extend(corner).extend(corner + cell);
            open_area += cell.prod();
        } else if (meets_barrier) {
            portal.wall_db = portal.wall_db.min(wall_db);
        }
    }
    if (open_area == 0) {
        return std::nullopt;
    }
    open_area = std::min(open_area, portal.area);
    portal.area -= open_area;
    return opening_in(portal, plane, open, open_area);
}

} // namespace atrium::sound::acoustics
