// A fixed pool of reverbs, shared among the rooms that are heard. It runs on the mixer's thread.
//
// A unit goes from free to active when a room needs it, to ringing when that room goes unheard
// or has changed too much to glide, and back to free once its tail has died away. A room has at
// most one active unit, but may have several that are still ringing.

#include "reverb_bank.hpp"

#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <sound/spectrum.hpp>

namespace atrium::sound::audio {
namespace {

/// Extra units for tails that are ringing out. With fewer, tails are cut short more often.
constexpr std::size_t spare_units = 4;
/// When no unit is free, the tail that is nearest its end is faded out, and its unit is taken after
/// this long. That is many time constants of the fade, so stopping it does not click.
constexpr float forced_fade_s = 0.9F;
/// The same for a tail that is cut to save time, which ends at -87 dB.
constexpr float brief_fade_s = 0.4F;
// A unit rings for this many of its longest decay times, which is a fall of 78 dB, and for a margin
// that covers the fading of its sends and the reverb's own delays.
constexpr float ring_out_decays = 1.3F;
constexpr float ring_out_margin_s = 0.5F;

} // namespace

std::size_t ReverbBank::slots_for(std::size_t rooms)
{
    return rooms + spare_units;
}

ReverbBank::ReverbBank(std::size_t rooms, bool hrtf, float gain_db)
{
    units_.reserve(slots_for(rooms));
    while (units_.size() < slots_for(rooms)) {
        units_.push_back({ReverbEffect(hrtf, gain_db)});
    }
}

void ReverbBank::Unit::ring_out()
{
    state = State::ringing;
    ringing_s =
        ring_out_margin_s + ring_out_decays * std::min(std::ranges::max(target.reverb.decay_s),
                                                       AL_EAXREVERB_MAX_DECAY_TIME);
}

void ReverbBank::update(std::span<const RoomReverb> heard, const Eigen::Matrix3f& to_listener,
                        float dt)
{
    for (Unit& unit : units_) {
        const auto room = std::ranges::find(heard, unit.target.room, &RoomReverb::room);
        if (unit.state == Unit::State::active && (room == heard.end() || is_dry(room->reverb))) {
            unit.ring_out();
        }
        // A ringing tail keeps its decay, but its level and direction still follow the room, since
        // a door may shut on it.
        if (unit.state == Unit::State::ringing && room != heard.end() &&
            !is_dry(unit.target.reverb)) {
            unit.target.reverb.wet_db = room->reverb.wet_db;
            unit.target.reverb.pan = room->reverb.pan;
            unit.target.tilt_db = room->tilt_db;
        }
    }
    for (const RoomReverb& room : heard) {
        if (!is_dry(room.reverb)) {
            assign(room);
        }
    }
    if (is_bounded_) {
        keep_loudest_tail();
    }
    if (free_count() == 0) {
        Unit& oldest = *std::ranges::min_element(units_, {}, [](const Unit& unit) {
            return unit.state == Unit::State::ringing ? unit.ringing_s : infinity;
        });
        oldest.target.reverb.wet_db = -silence_db;
        oldest.ringing_s = std::min(oldest.ringing_s, forced_fade_s);
    }

    for (Unit& unit : units_) {
        unit.ringing_s -= dt;
        if (unit.state == Unit::State::ringing && unit.ringing_s <= 0) {
            unit.state = Unit::State::free;
            unit.effect.stop();
        } else if (unit.state != Unit::State::free) {
            unit.effect.update(unit.target.reverb, unit.target.tilt_db, to_listener, dt);
        }
    }
}

void ReverbBank::keep_loudest_tail()
{
    // A tail falls by 60 dB in each decay time, so the time that it has left tells its level.
    const auto level_db = [](const Unit& unit) {
        const Reverb& reverb = unit.target.reverb;
        return unit.state != Unit::State::ringing || unit.ringing_s <= brief_fade_s
                   ? -infinity
                   : reverb.wet_db + 60 * (unit.ringing_s - ring_out_margin_s) /
                                         std::max(std::ranges::max(reverb.decay_s), 0.1F);
    };
    const Unit& loudest = *std::ranges::max_element(units_, {}, level_db);
    for (Unit& unit : units_) {
        if (unit.state == Unit::State::ringing && &unit != &loudest) {
            unit.target.reverb.wet_db = -silence_db;
            unit.ringing_s = std::min(unit.ringing_s, brief_fade_s);
        }
    }
}

/// Finds a unit for a room that is heard. It prefers one that the room already has, if that can
/// glide to the new reverb. Otherwise it takes a free one, and lets the old one ring out.
void ReverbBank::assign(const RoomReverb& room)
{
    const auto find_own = [&](Unit::State state, bool must_glide) {
        return std::ranges::find_if(units_, [&](const Unit& unit) {
            return unit.state == state && unit.target.room == room.room &&
                   (!must_glide || unit.effect.can_glide_to(room.reverb));
        });
    };
    const auto active = find_own(Unit::State::active, false);
    auto unit = find_own(Unit::State::active, true);
    if (unit == units_.end()) {
        unit = find_own(Unit::State::ringing, true);
    }
    // The last free unit is kept for a room that has none.
    if (unit == units_.end() && free_count() > (active != units_.end() ? 1 : 0)) {
        unit = std::ranges::find(units_, Unit::State::free, &Unit::state);
        unit->effect.reset();
    }
    if (unit == units_.end()) {
        unit = active;
    } else if (active != units_.end() && active != unit) {
        active->ring_out();
    }
    if (unit != units_.end()) {
        unit->state = Unit::State::active;
        unit->target = room;
    }
    ATRIUM_ASSERT(std::ranges::count_if(units_, [&](const Unit& each) {
                      return each.state == Unit::State::active && each.target.room == room.room;
                  }) <= 1);
}

std::ptrdiff_t ReverbBank::free_count() const
{
    return std::ranges::count(units_, Unit::State::free, &Unit::state);
}

ReverbBank::Input ReverbBank::input_of(RegionId room) const
{
    const auto unit = std::ranges::find_if(units_, [&](const Unit& each) {
        return each.state == Unit::State::active && each.target.room == room;
    });
    return unit != units_.end()
               ? Input{unit->effect.slot(), sound::amplitude_from_db(unit->target.reverb.wet_db),
                       std::max(0.0F, -unit->target.tilt_db[sound::low_band])}
               : Input{};
}

} // namespace atrium::sound::audio
