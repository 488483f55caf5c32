#include "room_graph.hpp"

#include <sound/transmission.hpp>

namespace atrium::acoustics {
namespace {

/// What the rooms and the borders of a plan are taken to measure upright.
constexpr float storey_height = 2.5F;
/// A prop within this distance of a doorway stands in it.
constexpr float doorway_depth = 0.4F;
constexpr std::size_t sample_count = 8;
/// The focus moves in steps of so many metres. A wall counts within the first of these distances
/// from it, and an opening within the second.
constexpr float focus_step = 4;
constexpr float walls_reach = 4;
constexpr float openings_reach = 32;

/// Spread over a border, and clear of its rim.
std::array<Vec3, sample_count> samples_of(const Border& border)
{
    const Vec3 across = border.normal.unitOrthogonal();
    const Vec3 along = border.normal.cross(across);
    std::array<Vec3, sample_count> samples;
    for (std::size_t i = 0; i < sample_count; ++i) {
        const Vec3 turn = fibonacci_direction(i, sample_count);
        const Vec3 way = (turn.x() * across + turn.z() * along).normalized();
        const Vec3 rim = border.clamped(border.center + way * 10 * border.radius(), 0.1F);
        samples[i] = border.center + (rim - border.center) * std::sqrt((1 - turn.y()) / 2);
    }
    return samples;
}

} // namespace

float Border::radius() const
{
    return std::sqrt(area / pi);
}

Vec3 Border::clamped(const Vec3& point, float margin) const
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
    rooms_.clear();
    ++edition_;
    if (!has_rooms) {
        handles_.reset();
    } else if (!handles_) {
        handles_.emplace(Handles{snapshot.query<RegionLookup>(), snapshot.query<ApertureSearch>()});
    } else {
        handles_->lookup.pin(snapshot);
        handles_->apertures.pin(snapshot);
    }
    plan_ = handles_ && handles_->lookup.plan_height();
}

bool RoomGraph::focus_on(const Box& ends)
{
    const Box focus((ends.min() / focus_step).array().floor() * focus_step,
                    (ends.max() / focus_step).array().ceil() * focus_step);
    if (focus.min() == focus_.min() && focus.max() == focus_.max()) {
        return false;
    }
    focus_ = focus;
    for (auto& [id, room] : rooms_) {
        room.in_focus.reset();
    }
    return true;
}

RegionId RoomGraph::room_near(const Vec3& point)
{
    if (!handles_) {
        return no_region;
    }
    RegionId room = no_region;
    handles_->lookup.at({&point, 1}, {&room, 1});
    for (const float reach : {0.05F, 0.4F, 1.2F}) {
        for (int side = 0; side < 6 && room == no_region; ++side) {
            const Vec3 beside = point + Vec3::Unit(side / 2) * (side % 2 == 0 ? reach : -reach);
            handles_->lookup.at({&beside, 1}, {&room, 1});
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

std::span<Border* const> RoomGraph::borders_of(RegionId room)
{
    auto& near = rooms_[room].in_focus;
    if (!near) {
        near.emplace();
        for (Border& border : all_borders_of(room)) {
            Box bounds(border.center);
            for (const Vec3& corner : border.outline) {
                bounds.extend(corner);
            }
            if (focus_.exteriorDistance(bounds) <= (border.open ? openings_reach : walls_reach)) {
                near->push_back(&border);
            }
        }
    }
    return *near;
}

std::span<Border> RoomGraph::all_borders_of(RegionId room)
{
    if (!handles_) {
        return {};
    }
    auto& borders = rooms_[room].borders;
    if (!borders) {
        borders.emplace();
        for (const Aperture& aperture : handles_->apertures.of(room)) {
            borders->push_back(border_of(aperture));
        }
    }
    return *borders;
}

Border RoomGraph::border_of(const Aperture& aperture) const
{
    Border border{aperture.to,
                  aperture.open,
                  aperture.area,
                  aperture.center,
                  aperture.normal,
                  0,
                  {aperture.outline.begin(), aperture.outline.end()},
                  sound::Spectrum::Zero()};
    for (const ApertureLayer& layer : aperture.layers) {
        const auto& material = handles_->apertures.frame().resource<Material>(layer.material);
        border.depth += layer.thickness;
        for (int band = 0; band < border.wall_db.size(); ++band) {
            border.wall_db[band] += sound::wall_loss_db(material, band, layer.thickness);
        }
    }
    if (plan_) {
        const Vec3 up = Vec3::UnitY() * storey_height / 2;
        const Vec3 side = Vec3::UnitY().cross(border.normal) * aperture.area / 2;
        border.outline = {border.center - side - up, border.center + side - up,
                          border.center + side + up, border.center - side + up};
        border.area *= storey_height;
    }
    return border;
}

const sound::Spectrum& RoomGraph::passed_by(Border& border, float transmission_scale)
{
    if (border.passed) {
        return *border.passed;
    }
    if (!border.open) {
        return border.passed.emplace(sound::from_loss_db(border.wall_db * transmission_scale));
    }
    sound::Spectrum sum = sound::Spectrum::Zero();
    const Vec3 step = border.normal * doorway_depth;
    for (const Vec3& sample : samples_of(border)) {
        walls_.find(geometry_.occlusion, {sample - step}, {sample + step});
        sum +=
            sound::from_loss_db(walls_.loss_db(geometry_.occlusion.frame()) * transmission_scale);
    }
    return border.passed.emplace(sum / sample_count);
}

float RoomGraph::seen_of(const Border& border, const Endpoint& eye)
{
    float seen = 0;
    for (const Vec3& sample : samples_of(border)) {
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

sound::Spectrum RoomGraph::absorption_of(RegionId room)
{
    constexpr std::size_t ray_count = 16;
    // A cube has 6, and most rooms are flatter.
    constexpr float surface_of_unit_volume = 6.5F;
    auto& absorption = rooms_[room].absorption;
    if (absorption) {
        return *absorption;
    }
    const std::optional<Region> region = find(room);
    if (!region || region->outside) {
        return absorption.emplace(sound::Spectrum::Constant(infinity));
    }
    sound::Spectrum share = sound::Spectrum::Zero();
    for (std::size_t i = 0; i < ray_count; ++i) {
        const auto hit = geometry_.rays.closest(region->point, fibonacci_direction(i, ray_count));
        share += hit ? sound::to_spectrum(
                           geometry_.rays.frame().resource<Material>(hit->material).absorption)
                     : sound::Spectrum(sound::Spectrum::Ones());
    }
    share = (share / ray_count).max(0.01F).min(0.99F);
    sound::Spectrum area =
        surface_of_unit_volume * std::pow(region->volume, 2.0F / 3) * share / (1 - share);
    for (const Border& border : all_borders_of(room)) {
        area += border.open ? border.area : 0;
    }
    return absorption.emplace(area);
}

} // namespace atrium::acoustics
