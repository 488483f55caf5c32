#include "reverb_bank.hpp"

#include <algorithm>

namespace atrium::audio {
namespace {

/// For tails that ring out.
constexpr std::size_t spare_units = 4;
/// A tail whose unit is wanted is faded for this many seconds.
constexpr float cut_short = 0.9F;

bool is_dry(const RoomReverb& room)
{
    return room.reverb.wet_db <= -silence_db;
}

} // namespace

ReverbBank::ReverbBank(std::size_t rooms, bool hrtf, float gain_db)
{
    units_.reserve(rooms + spare_units);
    while (units_.size() < rooms + spare_units) {
        units_.push_back({ReverbEffect(hrtf, gain_db)});
    }
}

void ReverbBank::Unit::ring_out()
{
    state = State::ringing;
    rings_for = 0.5F + 1.3F * std::min(std::ranges::max(target.reverb.decay_s),
                                       AL_EAXREVERB_MAX_DECAY_TIME);
}

void ReverbBank::follow(std::span<const RoomReverb> heard, const Eigen::Matrix3f& to_listener,
                        float dt)
{
    for (Unit& unit : units_) {
        const auto room = std::ranges::find(heard, unit.target.room, &RoomReverb::room);
        if (unit.state == Unit::State::fed && (room == heard.end() || is_dry(*room))) {
            unit.ring_out();
        }
        // A tail keeps its decay, but a door may still shut on it.
        if (unit.state == Unit::State::ringing && room != heard.end() && !is_dry(unit.target)) {
            unit.target.reverb.wet_db = room->reverb.wet_db;
            unit.target.reverb.pan = room->reverb.pan;
            unit.target.tilt_db = room->tilt_db;
        }
    }
    for (const RoomReverb& room : heard) {
        if (!is_dry(room)) {
            seat(room);
        }
    }
    if (free_count() == 0) {
        Unit& oldest = *std::ranges::min_element(units_, {}, [](const Unit& unit) {
            return unit.state == Unit::State::ringing ? unit.rings_for : infinity;
        });
        oldest.target.reverb.wet_db = -silence_db;
        oldest.rings_for = std::min(oldest.rings_for, cut_short);
    }

    for (Unit& unit : units_) {
        unit.rings_for -= dt;
        if (unit.state == Unit::State::ringing && unit.rings_for <= 0) {
            unit.state = Unit::State::free;
            unit.effect.rest();
        } else if (unit.state != Unit::State::free) {
            unit.effect.follow(unit.target.reverb, unit.target.tilt_db, to_listener, dt);
        }
    }
}

void ReverbBank::seat(const RoomReverb& room)
{
    const auto find_own = [&](Unit::State state, bool must_suit) {
        return std::ranges::find_if(units_, [&](const Unit& unit) {
            return unit.state == state && unit.target.room == room.room &&
                   (!must_suit || unit.effect.suits(room.reverb));
        });
    };
    const auto fed = find_own(Unit::State::fed, false);
    auto unit = find_own(Unit::State::fed, true);
    if (unit == units_.end()) {
        unit = find_own(Unit::State::ringing, true);
    }
    // The last free unit is kept for a room that has none.
    if (unit == units_.end() && free_count() > (fed != units_.end() ? 1 : 0)) {
        unit = std::ranges::find(units_, Unit::State::free, &Unit::state);
        unit->effect.reset();
    }
    if (unit == units_.end()) {
        unit = fed;
    } else if (fed != units_.end() && fed != unit) {
        fed->ring_out();
    }
    if (unit != units_.end()) {
        unit->state = Unit::State::fed;
        unit->target = room;
    }
}

std::ptrdiff_t ReverbBank::free_count() const
{
    return std::ranges::count(units_, Unit::State::free, &Unit::state);
}

ReverbBank::Input ReverbBank::input_of(RegionId room) const
{
    const auto unit = std::ranges::find_if(units_, [&](const Unit& each) {
        return each.state == Unit::State::fed && each.target.room == room;
    });
    return unit != units_.end() ? Input{unit->effect.slot(), amplitude(unit->target.reverb.wet_db),
                                        std::max(0.0F, -unit->target.tilt_db[0])}
                                : Input{};
}

} // namespace atrium::audio
