#include "reverb_scheduler.hpp"

#include "echo.hpp"

namespace atrium::acoustics {
namespace {

// In seconds, the least between traces: at the listener, in one other room, and in any of those.
constexpr double listeners_period = 0.25;
constexpr double rooms_period = 2;
constexpr double others_period = 0.3;
/// So much of the budget may be saved, since a new sound needs its room at once.
constexpr double most_saved = 4 * others_period;

constexpr std::size_t most_remembered = 256;
/// How quickly a room is taken to fall silent, in seconds for 60 dB, until it has been traced.
constexpr float assumed_decay = 2;
/// At the listener, against a source at 1 m.
constexpr float least_power = 1e-8F;
/// A room stays listed until another is this much louder, so that two do not keep swapping.
constexpr float listed_advantage = 2;

void apply_override(const ReverbOverride& wanted, Reverb& reverb)
{
    if (reverb.wet_db <= -silence_db && wanted.wet_db) {
        // Nothing was traced, so this is a hall of middling size.
        reverb = {.decay_s = {1, 1, 1},
                  .reflections_delay_s = 0.02F,
                  .late_delay_s = 0.04F,
                  .reflections_share = 0.2F,
                  .mean_free_path = 7,
                  .echo = reverb.echo};
    }
    reverb.decay_s = wanted.decay_s.value_or(reverb.decay_s);
    reverb.wet_db = wanted.wet_db.value_or(reverb.wet_db);
}

} // namespace

Reverb Reverbs::trace(const Endpoint& place, RegionId room, std::vector<ReverbRay>* rays)
{
    Reverb reverb = tracer_.trace(geometry_.rays, place, rays);
    reverb.echo = find_echo(geometry_.rays, place);
    for (float& seconds : reverb.decay_s) {
        seconds *= decay_scale_;
    }
    const Frame& frame = geometry_.rays.frame();
    for (std::size_t id = 0; id < frame.resource_names(ReverbOverride::resource_type).size();
         ++id) {
        const auto& wanted = frame.resource<ReverbOverride>(id);
        if (room != no_region && surroundings_.graph().room_near(wanted.point) == room) {
            apply_override(wanted, reverb);
        }
    }
    return reverb;
}

void Reverbs::note(const Endpoint& listener, std::span<const FollowedSource> sources,
                   std::span<const Propagation> heard, float dt)
{
    time_ += dt;
    listener_ = listener;
    for (auto& [room, excited] : excited_) {
        const auto traced = rooms_.find(room);
        const float decay =
            traced != rooms_.end() ? std::ranges::max(traced->second.reverb.decay_s) : 0;
        excited.power *= std::pow(1e-6F, dt / std::max(decay, assumed_decay));
    }
    std::erase_if(excited_, [](const auto& entry) { return entry.second.power < least_power; });
    const auto excite = [&](RegionId room, float level_db) {
        if (room != no_region) {
            float& power = excited_[room].power;
            power = std::max(power, std::pow(10.0F, level_db / 10));
        }
    };
    for (std::size_t i = 0; i < sources.size(); ++i) {
        excite(heard[i].room, sources[i].gain_db);
        excite(heard[i].next_room, sources[i].gain_db - heard[i].next_room_loss_db);
    }
}

void Reverbs::limit_sends(std::span<const FollowedSource> sources,
                          std::span<Propagation> heard) const
{
    const std::optional<Region> room = surroundings_.graph().find(listeners_room_);
    if (!listeners_ || (room && !room->outside)) {
        return;
    }
    const Reverb& reverb = listeners_->reverb;
    const float size = std::max(2 * reverb.mean_free_path, 1.0F);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const float distance =
            std::max((sources[i].place.position - listener_.position).norm(), 1.0F);
        const float least_db = std::min(reverb.wet_db + 20 * std::log10(distance) + 3,
                                        60 * std::log10(distance / size));
        for (float& loss_db : heard[i].send_loss_db) {
            loss_db = std::max(loss_db, std::min(least_db, silence_db));
        }
    }
}

std::span<const RoomReverb> Reverbs::followed(std::size_t most)
{
    heard_.clear();
    if (most == 0) {
        return heard_;
    }
    renew_listeners();
    heard_.push_back({listeners_room_, listeners_->reverb});

    std::vector<std::pair<float, RegionId>> others;
    for (auto& [room, excited] : excited_) {
        const float power = excited.power * surroundings_.flow().leak_of(room).energy.maxCoeff();
        const float advantage = std::exchange(excited.listed, false) ? listed_advantage : 1;
        if (room != listeners_room_ && power >= least_power) {
            others.emplace_back(power * advantage, room);
        }
    }
    std::ranges::sort(others, std::greater<>());
    for (auto other = others.begin(); other != others.end() && heard_.size() < most; ++other) {
        const std::optional<Region> room = surroundings_.graph().find(other->second);
        const Reverb* within = room && !room->outside ? reverb_within(*room) : nullptr;
        if (within == nullptr) {
            continue;
        }
        const RoomFlow::Leak leak = surroundings_.flow().leak_of(room->id);
        const Bands loss_db = sound::to_loss_db(leak.energy);
        RoomReverb& heard = heard_.emplace_back(RoomReverb{room->id, *within});
        heard.reverb.wet_db = std::max(-silence_db, within->wet_db - loss_db[sound::mid_band]);
        heard.reverb.pan = leak.pull / std::max(leak.energy[sound::mid_band], 1e-30F);
        heard.reverb.echo = {};
        std::ranges::transform(loss_db, heard.tilt_db.begin(),
                               [&](float loss) { return loss - loss_db[sound::mid_band]; });
        excited_[room->id].listed = true;
    }
    return heard_;
}

bool Reverbs::is_due(const Traced& traced, const Endpoint& place, double seconds) const
{
    return time_ - traced.time >= seconds &&
           (traced.place != place || traced.frame != geometry_.rays.frame().number());
}

Reverbs::Traced Reverbs::trace_now(const Endpoint& place, RegionId room)
{
    return {trace(place, room), place, geometry_.rays.frame().number(), time_};
}

void Reverbs::renew_listeners()
{
    const RegionId room = surroundings_.listeners_room();
    if (!listeners_ || is_due(*listeners_, listener_, listeners_period) ||
        (room != listeners_room_ && time_ - listeners_->time >= listeners_period / 4)) {
        listeners_ = trace_now(listener_, room);
        listeners_room_ = room;
    }
}

const Reverb* Reverbs::reverb_within(const Region& room)
{
    auto known = rooms_.find(room.id);
    spent_until_ = std::max(spent_until_, time_ - most_saved);
    // Renewals leave most of what is saved to rooms that are new.
    const bool wanted = known == rooms_.end()
                            ? spent_until_ <= time_
                            : spent_until_ <= time_ - most_saved + others_period &&
                                  is_due(known->second, {room.point}, rooms_period);
    if (wanted) {
        spent_until_ += others_period;
        if (rooms_.size() >= most_remembered) {
            rooms_.erase(std::ranges::min_element(
                rooms_, {}, [](const auto& entry) { return entry.second.time; }));
        }
        Traced traced = trace_now({geometry_.air.nearest_air({room.point})}, room.id);
        traced.place = {room.point};
        known = rooms_.insert_or_assign(room.id, traced).first;
    }
    return known != rooms_.end() ? &known->second.reverb : nullptr;
}

} // namespace atrium::acoustics
