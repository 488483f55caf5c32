#include "room_graph.hpp"

#include <atrium/toolkit/bounds.hpp>
#include <sound/transmission.hpp>

#include "spare_capacity.hpp"
#include "sphere_sampling.hpp"

namespace atrium::sound::acoustics {
namespace {

/// Metres. A plan has no heights, so its rooms and portals are taken to be one ordinary storey
/// high.
constexpr float storey_height = 2.5F;
/// The rays that measure how much of a portal is blocked. More would make it change in finer steps.
constexpr std::size_t sample_count = 8;
/// Metres. The focus snaps to a grid of this size, so that it seldom changes as the ends move.
constexpr float focus_step = 4;
/// Metres from the focus within which a wall counts, and an opening. Sound through a wall is faint
/// already, so a long detour to reach one is not heard.
constexpr float walls_reach = 4;
constexpr float openings_reach = 32;

/// Returns points that are spread evenly over a portal, and 10 cm clear of its rim.
std::array<Vec3, sample_count> samples_of(const Portal& portal)
{
    const Vec3 across = portal.normal.unitOrthogonal();
    const Vec3 along = portal.normal.cross(across);
    std::array<Vec3, sample_count> samples;
    for (std::size_t i = 0; i < sample_count; ++i) {
        const Vec3 turn = fibonacci_direction(i, sample_count);
        const Vec3 way = (turn.x() * across + turn.z() * along).normalized();
        const Vec3 rim = portal.clamped(portal.center + way * 10 * portal.radius(), 0.1F);
        samples[i] = portal.center + (rim - portal.center) * std::sqrt((1 - turn.y()) / 2);
    }
    return samples;
}

} // namespace

float Portal::radius() const
{
    return std::sqrt(area / pi);
}

Vec3 Portal::clamped(const Vec3& point, float margin) const
{
    const Vec3 offset = point - center;
    float share = 1;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Vec3 outward =
            (outline[(i + 1) % outline.size()] - outline[i]).cross(normal).normalized();
        const float room = std::max(0.0F, outward.dot(outline[i] - center) - margin);
        if (const float wanted = outward.dot(offset); wanted * share > room) {
            share = room / wanted;
        }
    }
    return center + offset * share;
}

void RoomGraph::pin(const Snapshot& snapshot, bool has_rooms)
{
    release_spare_capacity(rooms_);
    rooms_.clear();
    ++version_;
    if (!has_rooms) {
        handles_.reset();
    } else if (!handles_) {
        handles_.emplace(Handles{snapshot.query<RegionLookup>(), snapshot.query<ApertureSearch>()});
    } else {
        handles_->lookup.pin(snapshot);
        handles_->apertures.pin(snapshot);
    }
    plan_ = handles_ && handles_->lookup.plan_height();
    barriers_.pin(snapshot);
    has_barriers_.reset();
}

bool RoomGraph::has_barriers()
{
    if (!has_barriers_) {
        has_barriers_ =
            barriers_.any_touches(toolkit::grown(focus_, Vec3::Constant(openings_reach)));
    }
    return *has_barriers_;
}

bool RoomGraph::is_outdoors(RegionId room)
{
    const std::optional<Region> region = find(room);
    if (!region || region->outside) {
        return true;
    }
    const auto is_a_roof = [&](const Hit& hit) {
        return geometry_.rays.frame().find(hit.object)->role != Role::prop;
    };
    return barriers_.any_touches(toolkit::grown(region->bounds, Vec3::Ones())) &&
           std::ranges::none_of(geometry_.rays.all({region->point, Vec3::UnitY()}), is_a_roof);
}

bool RoomGraph::focus_on(const Box& ends)
{
    const Box focus((ends.min() / focus_step).array().floor() * focus_step,
                    (ends.max() / focus_step).array().ceil() * focus_step);
    if (focus.min() == focus_.min() && focus.max() == focus_.max()) {
        return false;
    }
    focus_ = focus;
    has_barriers_.reset();
    for (auto& [id, room] : rooms_) {
        room.in_focus.reset();
    }
    return true;
}

RegionId RoomGraph::room_at(const Vec3& point)
{
    RegionId room = no_region;
    if (handles_) {
        handles_->lookup.at({&point, 1}, {&room, 1});
    }
    return room;
}

RegionId RoomGraph::room_near(const Vec3& point)
{
    RegionId room = room_at(point);
    for (const float reach : {0.05F, 0.4F, 1.2F}) {
        for (int side = 0; side < 6 && room == no_region; ++side) {
            room = room_at(point + Vec3::Unit(side / 2) * (side % 2 == 0 ? reach : -reach));
        }
    }
    return room;
}

std::optional<Region> RoomGraph::find(RegionId room)
{
    std::optional<Region> region = handles_ ? handles_->lookup.find(room) : std::nullopt;
    if (region && plan_) {
        region->volume = region->area * storey_height;
    }
    return region;
}

std::span<Portal* const> RoomGraph::portals_of(RegionId room)
{
    auto& near = rooms_[room].in_focus;
    if (!near) {
        near.emplace();
        for (Portal& portal : all_portals_of(room)) {
            Box bounds(portal.center);
            for (const Vec3& corner : portal.outline) {
                bounds.extend(corner);
            }
            if (focus_.exteriorDistance(bounds) <= (portal.open ? openings_reach : walls_reach)) {
                near->push_back(&portal);
            }
        }
    }
    return *near;
}

std::span<Portal> RoomGraph::all_portals_of(RegionId room)
{
    if (!handles_) {
        return {};
    }
    auto& portals = rooms_[room].portals;
    if (!portals) {
        portals.emplace();
        for (const Aperture& aperture : handles_->apertures.of(room)) {
            portals->push_back(portal_of(aperture));
        }
        barriers_.open_up(*portals);
    }
    return *portals;
}

Portal RoomGraph::portal_of(const Aperture& aperture) const
{
    Portal portal{aperture.to,
                  aperture.open,
                  aperture.area,
                  aperture.center,
                  aperture.normal,
                  0,
                  {aperture.outline.begin(), aperture.outline.end()},
                  Spectrum::Zero()};
    for (const ApertureLayer& layer : aperture.layers) {
        const auto& material = handles_->apertures.frame().resource<Material>(layer.material);
        portal.depth += layer.thickness;
        for (int band = 0; band < band_count; ++band) {
            portal.wall_db[band] += wall_loss_db(material, band, layer.thickness);
        }
    }
    if (plan_) {
        const Vec3 up = Vec3::UnitY() * storey_height / 2;
        const Vec3 side = Vec3::UnitY().cross(portal.normal) * aperture.area / 2;
        portal.outline = {portal.center - side - up, portal.center + side - up,
                          portal.center + side + up, portal.center - side + up};
        portal.area *= storey_height;
    }
    return portal;
}

const Spectrum& RoomGraph::transmittance_of(Portal& portal, float transmission_scale)
{
    if (portal.transmittance) {
        return *portal.transmittance;
    }
    if (!portal.open) {
        return portal.transmittance.emplace(from_loss_db(portal.wall_db * transmission_scale));
    }
    Spectrum sum = Spectrum::Zero();
    const Vec3 step = portal.normal * doorway_depth;
    for (const Vec3& sample : samples_of(portal)) {
        walls_.find(geometry_, {sample - step}, {sample + step});
        sum += from_loss_db(walls_.loss_db(geometry_.occlusion.frame()) * transmission_scale);
    }
    return portal.transmittance.emplace(sum / sample_count);
}

float RoomGraph::visible_share(const Portal& portal, const Endpoint& eye)
{
    float seen = 0;
    for (const Vec3& sample : samples_of(portal)) {
        const Vec3 way = sample - eye.position;
        const float clear = way.norm() - doorway_depth;
        if (clear <= 0 || !geometry_.rays.any({.origin = eye.position,
                                               .direction = way.normalized(),
                                               .max_distance = clear,
                                               .ignore = eye.object})) {
            seen += 1;
        }
    }
    return seen / sample_count;
}

Spectrum RoomGraph::absorption_of(RegionId room)
{
    // The mean absorption is sampled by rays from a point in the room. A ray that escapes is
    // absorbed.
    constexpr std::size_t ray_count = 16;
    // The surface is estimated from the volume. A cube of unit volume has 6, and most rooms are
    // flatter.
    constexpr float surface_of_unit_volume = 6.5F;
    auto& absorption = rooms_[room].absorption;
    if (absorption) {
        return *absorption;
    }
    const std::optional<Region> region = find(room);
    if (!region || region->outside) {
        return absorption.emplace(Spectrum::Constant(infinity));
    }
    Spectrum share = Spectrum::Zero();
    for (std::size_t i = 0; i < ray_count; ++i) {
        const auto hit = geometry_.rays.closest(region->point, fibonacci_direction(i, ray_count));
        share +=
            hit ? to_spectrum(geometry_.rays.frame().resource<Material>(hit->material).absorption)
                : Spectrum(Spectrum::Ones());
    }
    share = (share / ray_count).max(0.01F).min(0.99F);
    Spectrum area =
        surface_of_unit_volume * std::pow(region->volume, 2.0F / 3) * share / (1 - share);
    for (const Portal& portal : all_portals_of(room)) {
        area += portal.open ? portal.area : 0;
    }
    return absorption.emplace(area);
}

} // namespace atrium::sound::acoustics
