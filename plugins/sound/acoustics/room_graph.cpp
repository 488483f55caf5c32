#include "room_graph.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include <atrium/acoustics.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/internal/changed_materials.hpp>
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
// The work of reading one aperture, of a ray, and of finding the walls on a short segment.
constexpr std::uint64_t aperture_work = 3;
constexpr std::uint64_t graph_ray_work = 5;
constexpr std::uint64_t wall_stack_work = 10;

std::size_t signature_of(const Region& region, std::span<const PooledAperture> apertures)
{
    // FNV-1a, on words.
    std::uint64_t hash = 0xcbf29ce484222325;
    const auto add = [&](auto... words) {
        ((hash = (hash ^ std::bit_cast<std::uint32_t>(words)) * 0x100000001b3), ...);
    };
    const auto add_point = [&](const Vec3& point) { add(point.x(), point.y(), point.z()); };
    add(region.volume, region.area);
    add_point(region.point);
    for (const Aperture& aperture : apertures) {
        add(aperture.to, std::uint32_t{aperture.open}, aperture.area);
        add_point(aperture.center);
        add_point(aperture.normal);
        std::ranges::for_each(aperture.outline, add_point);
        for (const ApertureLayer& layer : aperture.layers) {
            add(std::uint32_t{layer.material}, layer.thickness);
        }
    }
    return hash;
}

/// A portal of `room`, as it is seen from its far side.
Portal reversed(Portal portal, RegionId room)
{
    const Vec3 across = portal.normal * portal.depth;
    portal.to = room;
    portal.center += across;
    portal.normal = -portal.normal;
    std::ranges::reverse(portal.outline);
    for (Vec3& corner : portal.outline) {
        corner += across;
    }
    return portal;
}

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

float Portal::reach() const
{
    float reach = doorway_depth;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Vec3 edge = (outline[(i + 1) % outline.size()] - outline[i]).normalized();
        reach = std::min(reach, edge.cross(outline[i] - center).norm());
    }
    return reach;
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
    ++version_;
    bool keeps_portals = !barriers_.pin(snapshot) && handles_ && has_rooms;
    if (!has_rooms) {
        handles_.reset();
    } else if (!handles_) {
        handles_.emplace(Handles{snapshot.query<RegionLookup>(), snapshot.query<ApertureSearch>(),
                                 snapshot.query<RegionLookup>(), snapshot.query<RegionLookup>()});
    } else {
        const Frame& earlier = handles_->lookup.frame();
        edits_.note(earlier, snapshot.frame());
        keeps_portals = keeps_portals && toolkit::have_same_materials(earlier, snapshot.frame());
        handles_->lookup.pin(snapshot);
        handles_->apertures.pin(snapshot);
    }
    std::span<const Region> all;
    if (handles_) {
        std::swap(handles_->lister, handles_->last_lister);
        handles_->lister.pin(snapshot);
        all = handles_->lister.known();
        // The list is the same span for as long as no room or aperture has changed.
        const bool has_same_rooms = std::exchange(handles_->last_list, all.data()) == all.data();
        handles_->last_lister.pin(snapshot);
        if (keeps_portals && has_same_rooms) {
            return;
        }
    }
    ++rooms_version_;
    has_guessed_ = false;
    const bool was_a_plan = std::exchange(plan_, handles_ && handles_->lookup.plan_height());
    outside_ = all.empty() ? no_region : all.front().id;
    room_count_ = all.size();
    if (!keeps_portals || plan_ != was_a_plan) {
        rooms_.clear();
    } else if (rooms_.size() > 2 * room_count_) {
        std::erase_if(rooms_, [&](const auto& entry) { return !find(entry.first); });
    }
    release_spare_capacity(rooms_);
    buildings_ = {};
    flooded_ = {};
    frontier_.clear();
}

void RoomGraph::wait_for_rooms(bool waits)
{
    waits_ = waits;
    if (waits && std::exchange(has_guessed_, false)) {
        ++rooms_version_;
    }
}

bool RoomGraph::has_rooms_near(const Vec3& point, float radius)
{
    const bool has_them = handles_ && (waits_ ? handles_->lookup.prepare(point, radius)
                                              : handles_->lookup.request(point, radius));
    has_guessed_ = has_guessed_ || (!has_them && !waits_);
    return has_them;
}

std::vector<RegionId> RoomGraph::rooms_within(float reach, const Vec3& point)
{
    static_cast<void>(has_rooms_near(point, reach));
    std::vector<RegionId> rooms;
    for (const Region& room : handles_ ? handles_->lookup.known() : std::span<Region>()) {
        if (!room.outside && room.bounds.squaredExteriorDistance(point) <= reach * reach) {
            rooms.push_back(room.id);
        }
    }
    return rooms;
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

RegionId RoomGraph::room_at(const Vec3& point)
{
    RegionId room = no_region;
    if (has_rooms_near(point, 0)) {
        handles_->lookup.at({&point, 1}, {&room, 1});
    }
    return room;
}

RegionId RoomGraph::room_near(const Vec3& point)
{
    RegionId room = room_at(point);
    if (room != no_region || !has_rooms_near(point, 0)) {
        return room;
    }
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

const std::shared_ptr<RoomPortals>& RoomGraph::read(RegionId room)
{
    std::shared_ptr<RoomPortals>& known = rooms_[room];
    if (known && known->checked == rooms_version_) {
        return known;
    }
    const std::optional<Region> region = find(room);
    const std::span<const Aperture> all = handles_ && region && !region->outside
                                              ? handles_->apertures.of(room)
                                              : std::span<Aperture>();
    const std::vector<PooledAperture> apertures = pool_slivers(all);
    const std::size_t signature = signature_of(region.value_or(Region()), apertures);
    work_ += 2 + all.size();
    // Barriers are measured against the walls round them, which may have changed unseen.
    if (!known || known->signature != signature ||
        (region && barriers_.any_touches(toolkit::grown(region->bounds, Vec3::Ones())))) {
        known = std::make_shared<RoomPortals>();
        known->signature = signature;
        known->portals.reserve(apertures.size());
        for (const PooledAperture& aperture : apertures) {
            known->portals.push_back(portal_of(aperture));
        }
        barriers_.open_up(known->portals);
        for (const Portal& portal : known->portals) {
            if (portal.to == outside_) {
                known->facade.push_back(reversed(portal, room));
            }
        }
        work_ += aperture_work * apertures.size();
    }
    known->checked = rooms_version_;
    return known;
}

std::shared_ptr<const Building> RoomGraph::building_of(RegionId room)
{
    while (!explore_toward(room)) {
    }
    return buildings_.at(room);
}

// A flood fill. If one is under way in another building, that is finished first.
bool RoomGraph::explore_toward(RegionId room)
{
    ATRIUM_ASSERT(!is_outside(room));
    if (buildings_.contains(room)) {
        return true;
    }
    if (frontier_.empty()) {
        frontier_.push_back(room);
        flooded_.rooms[room] = nullptr;
    }
    const RegionId id = frontier_.back();
    frontier_.pop_back();
    RoomPortals& next = *(flooded_.rooms[id] = read(id));
    for (const Portal& portal : next.portals) {
        if (portal.to != outside_ && flooded_.rooms.try_emplace(portal.to).second) {
            frontier_.push_back(portal.to);
        }
    }
    for (Portal& portal : next.facade) {
        flooded_.facade.push_back(&portal);
    }
    const Box bounds = find(id).value_or(Region()).bounds;
    flooded_.bounds.extend(bounds);
    flooded_.has_barriers =
        flooded_.has_barriers || barriers_.any_touches(toolkit::grown(bounds, Vec3::Ones()));
    work_ += 3 + next.portals.size() / 4;
    if (frontier_.empty()) {
        // The order must not depend on which room the flood began in.
        std::ranges::stable_sort(flooded_.facade, {}, &Portal::to);
        const auto building = std::make_shared<const Building>(std::exchange(flooded_, {}));
        for (const auto& [each, portals] : building->rooms) {
            buildings_.try_emplace(each, building);
        }
    }
    return false;
}

Portal RoomGraph::portal_of(const PooledAperture& aperture) const
{
    Portal portal{aperture.to,
                  aperture.open,
                  aperture.area,
                  aperture.center,
                  aperture.normal,
                  0,
                  {aperture.outline.begin(), aperture.outline.end()},
                  Spectrum::Zero(),
                  aperture.is_a_pool};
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
    if (!portal.open) {
        if (std::exchange(portal.measured, 1) == 0) {
            portal.transmittance = from_loss_db(portal.wall_db * transmission_scale);
        }
        return portal.transmittance;
    }
    const Vec3 step = portal.normal * portal.reach();
    Box around(portal.center);
    for (const Vec3& corner : portal.outline) {
        around.extend(corner - step).extend(corner + step);
    }
    if (!edits_.touches_since(portal.measured, around)) {
        return portal.transmittance;
    }
    work_ += sample_count * wall_stack_work;
    Spectrum sum = Spectrum::Zero();
    for (const Vec3& sample : samples_of(portal)) {
        walls_.find(geometry_, {sample - step}, {sample + step});
        sum += from_loss_db(walls_.loss_db(geometry_.occlusion.frame()) * transmission_scale);
    }
    return portal.transmittance = sum / sample_count;
}

float RoomGraph::visible_share(const Portal& portal, const Endpoint& eye)
{
    work_ += sample_count * graph_ray_work;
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
    // The mean absorption is sampled by rays from a point in the room. A ray that leaves the room
    // has gone through a portal, and does not count. But a plan or a barrier may hide the opening,
    // and then a ray that goes well beyond the room is absorbed.
    constexpr std::size_t ray_count = 16;
    // The surface is estimated from the volume. A cube of unit volume has 6, and most rooms are
    // flatter.
    constexpr float surface_of_unit_volume = 6.5F;
    // Cubic metres. The energy balance needs every room to absorb something.
    constexpr float least_volume = 0.1F;
    // Metres by which a room's walls may lie outside its bounds.
    constexpr float bounds_slack = 0.5F;
    if (is_outside(room)) {
        return Spectrum::Constant(infinity);
    }
    RoomPortals& known = *read(room);
    if (!edits_.touches_since(known.measured, known.sampled)) {
        return known.absorption;
    }
    const std::optional<Region> region = find(room);
    if (!region) {
        return known.absorption = Spectrum::Constant(infinity);
    }
    work_ += ray_count * graph_ray_work;
    known.sampled = Box(region->point);
    const float reach = region->bounds.diagonal().norm() + storey_height;
    const Box within = toolkit::grown(region->bounds, Vec3::Constant(bounds_slack));
    const bool knows_openings = !plan_ && !barriers_.any_touches(within);
    Spectrum share = Spectrum::Zero();
    float counted = 0;
    for (std::size_t i = 0; i < ray_count; ++i) {
        const Vec3 way = fibonacci_direction(i, ray_count);
        const auto hit = geometry_.rays.closest({region->point, way, reach});
        known.sampled.extend(region->point + way * (hit ? hit->distance + 0.01F : reach));
        if (knows_openings && !(hit && within.contains(hit->point))) {
            continue;
        }
        share +=
            hit ? to_spectrum(geometry_.rays.frame().resource<Material>(hit->material).absorption)
                : Spectrum(Spectrum::Ones());
        ++counted;
    }
    share = (share / std::max(counted, 1.0F)).max(0.01F).min(0.99F);
    // Sabine's term for the air is 4 m V, where m is the share of the energy that a metre takes.
    const Spectrum per_metre = to_spectrum(air_db_per_metre) * std::numbers::ln10_v<float> / 10;
    const float volume = std::max(region->volume, least_volume);
    return known.absorption =
               surface_of_unit_volume * std::pow(volume, 2.0F / 3) * share / (1 - share) +
               4 * per_metre * volume;
}

} // namespace atrium::sound::acoustics
