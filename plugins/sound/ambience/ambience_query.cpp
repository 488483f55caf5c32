#include "ambience_query.hpp"

#include <sound/path_requests.hpp>

#include <atrium/detail/require.hpp>

#include "buildings.hpp"

namespace atrium::ambience {
namespace {

/// Above the ground, so that no floor or step holds it.
constexpr float anchor_height = 1;

/// Of an even arc whose mean direction is this long, in degrees.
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
    if (parts_->ground.pin(inputs.snapshot)) {
        terrain_.reset();
    }
}

std::span<const Emitter> AmbienceQuery::emitters(const Endpoint& listener, std::string_view only)
{
    require_in_range(listener.position, "the listener's position");
    Endpoint ear = listener;
    if (const auto lifted = sound::surfaced(parts_->ground.paths(), parts_->rays, ear.position)) {
        ear.position = *lifted;
    }
    emitters_.clear();
    for_each_field(parts_->rays.frame(), [&](const std::string& name, const Field& field) {
        if (!only.empty() && !same_name(name, only)) {
            return;
        }
        const bool baked = look_up(field, ear.position);
        const std::span<const Bin> bins =
            baked ? baked_ : parts_->binner.bins_of(field, ear.position);
        for (std::size_t i = 0; i < bins.size(); ++i) {
            if (!bins[i].empty()) {
                Emitter& emitter = emitters_.emplace_back(emitter_of(field, bins[i], ear));
                emitter.field = name;
                emitter.bin = static_cast<int>(i);
                emitter.baked = baked;
            }
        }
    });
    return emitters_;
}

bool AmbienceQuery::look_up(const Field& field, const Vec3& listener)
{
    if (!field.bake) {
        return false;
    }
    if (!terrain_) {
        terrain_.emplace(parts_->rays.frame());
    }
    return *terrain_ == *field.bake->terrain &&
           field.bake->blend(from_above(listener),
                             listener.y() - parts_->ground.height(from_above(listener)), baked_);
}

Emitter AmbienceQuery::emitter_of(const Field& field, const Bin& bin, const Endpoint& listener)
{
    const Vec3& ear = listener.position;
    const float strength = bin.of(Patch::strength);
    const float rise = bin.of(Patch::rise) / strength;
    const float away =
        std::sqrt(std::max(strength / bin.of(Patch::energy) - std::max(rise * rise, 1.0F), 0.0F));
    const Vec3 pull = bin.sums.segment<3>(int{Bin::patch} + int{Patch::pull});

    Emitter emitter;
    emitter.position = parts_->ground.above(
        within_the_world(from_above(ear) + away * bearing_toward(from_above(pull))),
        field.settings.height);
    emitter.share = strength / (field.paint.total() * field.pixel_size().prod());
    emitter.length = parts_->ground.taut(ear, emitter.position).length;
    emitter.level_db = 10 * std::log10(bin.of(Patch::loudness) / SoundFields::area_of_a_source);
    emitter.loss_db = sound::to_loss_db(bin.sums.segment<3>(Bin::heard) / bin.of(Patch::loudness));
    emitter.spread =
        spread_of((bin.sums.segment<3>(Bin::arrival) / bin.heard_at_1_khz()).matrix().norm());
    emitter.anchor = anchor_of(field, bin, ear);
    if (!has_buildings()) {
        return emitter;
    }
    // Raised over a ridge, the anchor of a hearth would leave its hut, or miss its door.
    const Vec3 hearth = lifted(field, from_above(emitter.position));
    const bool is_held = (is_shut_off(parts_->rays, hearth, ear) ||
                          is_shut_off(parts_->rays, hearth, emitter.anchor)) &&
                         is_indoors(field);
    if (is_held) {
        emitter.anchor = hearth;
        emitter.loss_db = {};
    }
    emitter.in_sight = share_in_sight(parts_->rays, listener, emitter, is_held);
    return emitter;
}

Vec3 AmbienceQuery::lifted(const Field& field, const MapPoint& place)
{
    return parts_->ground.above(within_the_world(place),
                                std::max(field.settings.height, anchor_height));
}

bool AmbienceQuery::is_indoors(const Field& field)
{
    return is_mostly_covered(parts_->rays, field,
                             [&](const MapPoint& place) { return lifted(field, place); });
}

Vec3 AmbienceQuery::anchor_of(const Field& field, const Bin& bin, const Vec3& listener)
{
    Ground& ground = parts_->ground;
    const Vec3 arrival = bin.sums.segment<3>(Bin::arrival) / bin.heard_at_1_khz();
    const float distance = std::exp2(bin.sums[Bin::depth] / bin.heard_at_1_khz());
    const float sine = std::clamp(arrival.y(), -1.0F, 1.0F);
    const auto at = [&](float away) {
        Vec3 anchor =
            lifted(field, from_above(listener) + away * bearing_toward(from_above(arrival)));
        anchor.y() = std::max(anchor.y(), listener.y() + sine * distance);
        if (const auto path = ground.taut(listener, anchor); path.points.size() > 2) {
            // A little above the line over the first crest, though not out of all proportion.
            const Vec3 leg = path.points[1] - listener;
            const float slope = leg.y() / std::max(from_above(leg).norm(), 1e-3F);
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
    // A wood is painted right over the hut that stands in it.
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
    for_each_field(parts_->rays.frame(), [&](const std::string& name, const Field& field) {
        fields_.push_back({name, field.settings});
    });
    return fields_;
}

float AmbienceQuery::painted(std::string_view name, const MapArea& area)
{
    double sum = 0;
    for_each_field(parts_->rays.frame(), [&](const std::string& each, const Field& field) {
        if (!same_name(each, name)) {
            return;
        }
        const MapArea pixels(field.to_pixels(area.min()), field.to_pixels(area.max()));
        field.paint.descend([&](const Square& square, const Moments& moments) {
            const float share = square.area().intersection(pixels).sizes().cwiseMax(0).prod() /
                                (square.side * square.side);
            if (share > 0 && share < 1 && square.side > 1) {
                return true;
            }
            sum += share > 0 ? share * moments.sum * field.pixel_size().prod() : 0;
            return false;
        });
    });
    return static_cast<float>(sum);
}

} // namespace atrium::ambience
