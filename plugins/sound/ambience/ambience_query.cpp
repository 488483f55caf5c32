#include "ambience_query.hpp"

#include <atrium/detail/require.hpp>
#include <sound/nearest_air.hpp>

#include "buildings.hpp"

namespace atrium::sound::ambience {
namespace {

/// The least metres from the ground to an anchor, so that it is not inside a floor or a step.
constexpr float anchor_height = 1;

/// The angle, in degrees, of a uniform arc whose mean unit vector has this length. It approximates
/// the inverse of sin(x) / x.
float spread_of(float mean_length)
{
    const float lost = std::clamp(1 - mean_length, 0.0F, 1.0F);
    return 360 * std::sqrt(lost) * (0.78F + 0.22F * lost * lost);
}

MapPoint within_the_world(const MapPoint& place)
{
    return place.cwiseMax(-max_coordinate).cwiseMin(max_coordinate);
}

} // namespace

void AmbienceQuery::attach(const QueryInputs& inputs)
{
    if (!parts_) {
        parts_.emplace(inputs.snapshot);
    }
    parts_->rays.pin(inputs.snapshot);
    parts_->foliage.pin(inputs.snapshot);
    if (parts_->ground.pin(inputs.snapshot)) {
        checked_terrain_.reset();
    }
}

std::span<const Emitter> AmbienceQuery::emitters(const Endpoint& listener, std::string_view only)
{
    require_in_range(listener.position, "the listener's position");
    std::optional<Endpoint> ear;
    emitters_.clear();
    for_each_field(parts_->rays.frame(), [&](const std::string& name, const FieldResource& field) {
        if (!only.empty() && !same_name(name, only)) {
            return;
        }
        if (!ear) {
            ear = listener;
            ear->position = lift_onto_terrain(parts_->ground.paths(), parts_->rays, ear->position)
                                .value_or(ear->position);
        }
        const bool baked = read_from_bake(field, ear->position);
        const std::span<const Bin> bins =
            baked ? baked_ : parts_->bin_builder.bins_of(field, ear->position);
        for (std::size_t i = 0; i < bins.size(); ++i) {
            if (!bins[i].empty()) {
                Emitter& emitter = emitters_.emplace_back(emitter_of(field, bins[i], *ear));
                emitter.field = name;
                emitter.bin = static_cast<int>(i);
                emitter.baked = baked;
                add_foliage(emitter, ear->position);
            }
        }
    });
    return emitters_;
}

bool AmbienceQuery::read_from_bake(const FieldResource& field, const Vec3& listener)
{
    if (!field.bake) {
        return false;
    }
    if (checked_terrain_ != field.bake->terrain) {
        checked_terrain_ = field.bake->terrain;
        terrain_matches_ = *checked_terrain_ == TerrainState(parts_->rays.frame());
    }
    return terrain_matches_ &&
           field.bake->blend(to_map(listener),
                             listener.y() - parts_->ground.height(to_map(listener)), baked_);
}

Emitter AmbienceQuery::emitter_of(const FieldResource& field, const Bin& bin,
                                  const Endpoint& listener)
{
    const Vec3& ear = listener.position;
    const float strength = bin.of(PixelSums::strength);
    const float rise = bin.of(PixelSums::rise) / strength;
    // The horizontal distance at which all of the bin's strength would be as loud as it really is.
    const float away = std::sqrt(
        std::max(strength / bin.of(PixelSums::energy) - std::max(rise * rise, 1.0F), 0.0F));
    const Vec3 direction = bin.sums.segment<3>(int{Bin::pixels} + int{PixelSums::direction});

    Emitter emitter;
    emitter.position = parts_->ground.above(
        within_the_world(to_map(ear) + away * bearing_toward(to_map(direction))),
        field.settings.height);
    emitter.share = strength / (field.paint.total() * field.pixel_size().prod());
    emitter.length = parts_->ground.taut(ear, emitter.position).length;
    emitter.level_db = db_from_energy(bin.of(PixelSums::loudness) / SoundFields::area_of_a_source);
    emitter.loss_db =
        to_loss_db(bin.sums.segment<band_count>(Bin::heard) / bin.of(PixelSums::loudness));
    emitter.spread =
        spread_of((bin.sums.segment<3>(Bin::arrival) / bin.heard_at_1_khz()).matrix().norm());
    emitter.anchor = anchor_of(field, bin, ear);
    if (!has_buildings()) {
        return emitter;
    }
    // An anchor is raised to clear the terrain. That of an indoor field, such as a fire in a hut,
    // would then leave its hut or miss its door. So it stays indoors, and Acoustics counts the
    // terrain's loss.
    const Vec3 indoor_anchor = lifted(field, to_map(emitter.position));
    const bool is_kept_indoors = (is_shut_off(parts_->rays, indoor_anchor, ear) ||
                                  is_shut_off(parts_->rays, indoor_anchor, emitter.anchor)) &&
                                 is_indoors(field);
    if (is_kept_indoors) {
        emitter.anchor = indoor_anchor;
        emitter.loss_db = {};
    }
    emitter.in_sight = share_in_sight(parts_->rays, listener, emitter, is_kept_indoors);
    return emitter;
}

void AmbienceQuery::add_foliage(Emitter& emitter, const Vec3& listener)
{
    emitter.foliage_db =
        to_loss_db(parts_->foliage.energy_left({.listener = listener, .source = emitter.anchor}));
    emitter.loss_db =
        to_bands((to_spectrum(emitter.loss_db) + to_spectrum(emitter.foliage_db)).min(silence_db));
}

Vec3 AmbienceQuery::lifted(const FieldResource& field, const MapPoint& place)
{
    return parts_->ground.above(within_the_world(place),
                                std::max(field.settings.height, anchor_height));
}

bool AmbienceQuery::is_indoors(const FieldResource& field)
{
    return is_mostly_covered(parts_->rays, field,
                             [&](const MapPoint& place) { return lifted(field, place); });
}

Vec3 AmbienceQuery::anchor_of(const FieldResource& field, const Bin& bin, const Vec3& listener)
{
    Ground& ground = parts_->ground;
    const Vec3 arrival = bin.sums.segment<3>(Bin::arrival) / bin.heard_at_1_khz();
    const float distance = std::exp2(bin.sums[Bin::weighted_log_distance] / bin.heard_at_1_khz());
    const float sine = std::clamp(arrival.y(), -1.0F, 1.0F);
    const auto at = [&](float away) {
        Vec3 anchor = lifted(field, to_map(listener) + away * bearing_toward(to_map(arrival)));
        anchor.y() = std::max(anchor.y(), listener.y() + sine * distance);
        if (const auto path = ground.taut(listener, anchor); path.points.size() > 2) {
            // Raise it a little above the line over the first crest, with a limit on that line's
            // slope.
            const Vec3 leg = path.points[1] - listener;
            const float slope = leg.y() / std::max(to_map(leg).norm(), 1e-3F);
            anchor.y() =
                std::max(anchor.y(), listener.y() + away * (std::min(slope, 3.0F) + 0.002F));
        }
        return anchor;
    };
    const float nearest = std::max(distance * std::sqrt(1 - sine * sine), 0.1F);
    Vec3 anchor = at(nearest);
    if (!has_buildings() || !is_covered(parts_->rays, anchor) || is_indoors(field)) {
        return anchor;
    }
    // An outdoor field may be painted right over a hut, so move the anchor outward until it is
    // under the sky. Each two steps double its distance.
    for (int step = 1; step <= 20; ++step) {
        const float away = nearest * std::exp2(static_cast<float>(step) / 2);
        if (Vec3 farther = at(away); !is_covered(parts_->rays, farther)) {
            return farther;
        }
    }
    return anchor;
}

bool AmbienceQuery::has_buildings() const
{
    return parts_->rays.frame().object_count() > parts_->ground.object_count();
}

std::span<const Ambience::Field> AmbienceQuery::fields()
{
    fields_.clear();
    for_each_field(parts_->rays.frame(), [&](const std::string& name, const FieldResource& field) {
        fields_.push_back({name, field.settings});
    });
    return fields_;
}

float AmbienceQuery::painted(std::string_view name, const MapArea& area)
{
    double sum = 0;
    for_each_field(parts_->rays.frame(), [&](const std::string& each, const FieldResource& field) {
        sum += same_name(each, name) ? field.painted_in(area) : 0;
    });
    return static_cast<float>(sum);
}

} // namespace atrium::sound::ambience
