#include "reverb_scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "painted_reverb.hpp"

// A trace takes milliseconds, which no frame can spare. So results are cached, and are renewed only
// when the world or the place has changed, by one job at a time that is spread over many calls. The
// listener and the other rooms take turns at it.
//
// A place that has no reverb yet cannot wait for that, or a short sound would be dry. It gets a
// rough trace, which fits in one call.
//
// All work is counted in rays, and is paid for from a credit that grows with `dt`. What a call
// of `followed` does not spend is lost. No clock is read, so the same calls give the same answers.

namespace atrium::sound::acoustics {
namespace {

/// Rays a second. That is about 1% of a core in a forest, where rays are slowest, and 0.4 ms
/// of a frame at 60 Hz.
constexpr double reverb_work_per_second = 54'000;
/// A caller who has not asked for reverbs for this many seconds earns no more credit, and loses
/// the trace in progress, which would keep its snapshot alive.
constexpr double longest_pause_s = 1;
/// A rough trace follows few particles for about a dozen bounces.
constexpr ReverbTracer::Effort rough_effort{.particles = 32, .work_per_particle = 20};
constexpr auto rough_work =
    static_cast<double>(rough_effort.particles * rough_effort.work_per_particle);
/// One rough trace in each call may overdraw the credit, until this much is owed.
constexpr double max_overdraft = 8 * rough_work;
/// The rays that look for an echo. They are about 6 degrees apart, or 18 in a rough trace. More
/// would find smaller walls, at a higher cost.
constexpr std::size_t full_echo_rays = 1024;
constexpr std::size_t rough_echo_rays = 128;

// The least seconds between traces: at the listener, and in any one other room. The listener moves,
// so theirs goes stale soonest. Shorter times cost more traces.
constexpr double listener_trace_interval = 0.25;
constexpr double room_trace_interval = 2;
/// Each trace has an error of its own, so the listener's decay times glide to a new trace's over
/// this many seconds. A change by more than this factor is no error, and is made at once.
constexpr double decay_glide_s = 0.4;
constexpr float largest_glide = 1.5F;
/// A listener who moves farther in one call than a metre, and this many metres a second, has been
/// put somewhere else.
constexpr float fastest_listener = 50;

/// Beyond this many rooms, the traces of those that are not heard are forgotten.
constexpr std::size_t max_cached_rooms = 256;
/// A room is taken to ring for at least this many seconds, to -60 dB, whether or not it has been
/// traced.
constexpr float assumed_decay = 2;
/// A room is dropped when it is this faint, -80 dB, relative to a source at 1 m.
constexpr float min_power = 1e-8F;
/// A room stays listed until another has this many times its power, so that two do not keep
/// swapping.
constexpr float hysteresis = 2;
/// A source whose tail another room carries counts for this much less in its own. That room's
/// reverb is then ready for a mixer that sends to it, but gives way to those that are needed.
constexpr float standby_db = 20;

void apply_override(const ReverbOverride& wanted, Reverb& reverb)
{
    if (reverb.wet_db <= -silence_db && wanted.wet_db) {
        // The trace found no reverb, so start from that of a middle-sized hall.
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

Reverb ReverbScheduler::trace(const Endpoint& place, RegionId room, std::vector<ReverbRay>* rays)
{
    immediate_job_.start({.listener = place, .effort = {particles_}, .log = rays}, full_echo_rays);
    immediate_job_.run(geometry_.rays);
    Reverb reverb = immediate_job_.result();
    if (reverb.wet_db > -silence_db) {
        reverb.decay_s = lattice_.decay_at(geometry_.rays, place).value_or(reverb.decay_s);
    }
    return adjusted(reverb, room);
}

Reverb ReverbScheduler::adjusted(Reverb reverb, RegionId room)
{
    for (float& seconds : reverb.decay_s) {
        seconds *= decay_scale_;
    }
    const Frame& frame = geometry_.rays.frame();
    for (std::size_t id = 0; id < frame.resource_names(ReverbOverride::resource_type).size();
         ++id) {
        const auto& wanted = frame.resource<ReverbOverride>(id);
        if (room != no_region && listener_rooms_.graph().room_near(wanted.point) == room) {
            apply_override(wanted, reverb);
        }
    }
    return reverb;
}

void ReverbScheduler::note(const Endpoint& listener, std::span<const FollowedSource> sources,
                           std::span<const Propagation> heard, float dt)
{
    if (time_ - followed_at_ > longest_pause_s) {
        renewal_.reset();
    }
    time_ += dt;
    credit_ =
        std::min(credit_, reverb_work_per_second * longest_pause_s) + reverb_work_per_second * dt;
    teleported_ |= (listener.position - listener_.position).norm() > 1 + fastest_listener * dt;
    listener_ = listener;
    for (auto& [room, power] : excited_) {
        const auto traced = rooms_.find(room);
        const float decay =
            traced != rooms_.end() ? std::ranges::max(traced->second.reverb.decay_s) : 0;
        power *= std::pow(1e-6F, dt / std::max(decay, assumed_decay));
    }
    std::erase_if(excited_, [](const auto& entry) { return entry.second < min_power; });
    forget_vanished_rooms();
    const auto excite = [&](RegionId room, float level_db) {
        if (room != no_region) {
            float& power = excited_[room];
            power = std::max(power, energy_from_db(level_db));
        }
    };
    for (std::size_t i = 0; i < sources.size(); ++i) {
        excite(heard[i].room,
               sources[i].gain_db - (heard[i].next_room != no_region ? standby_db : 0));
        excite(heard[i].next_room, sources[i].gain_db - heard[i].next_room_loss_db);
    }
}

// Edits give rooms new ids, and while `dt` is 0 the old ones would never decay.
void ReverbScheduler::forget_vanished_rooms()
{
    RoomGraph& graph = listener_rooms_.graph();
    if (excited_.size() > max_cached_rooms &&
        std::exchange(checked_version_, graph.version()) != graph.version()) {
        std::erase_if(excited_, [&](const auto& entry) { return !graph.find(entry.first); });
    }
}

void ReverbScheduler::limit_sends(std::span<const FollowedSource> sources,
                                  std::span<Propagation> heard) const
{
    if (!listeners_ || !listener_rooms_.graph().is_outdoors(listener_rooms_.listeners_room())) {
        return;
    }
    const Reverb reverb = listeners_reverb();
    const float size = std::max(2 * reverb.mean_free_path, 1.0F);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const float distance =
            std::max((sources[i].place.position - listener_.position).norm(), 1.0F);
        // The first term leaves the reverb 3 dB under the direct sound. The second fades that limit
        // in as the source goes beyond the size of the space.
        const float least_db = std::min(reverb.wet_db + db_from_amplitude(distance) + 3,
                                        60 * std::log10(distance / size));
        for (float& loss_db : heard[i].send_loss_db) {
            loss_db = std::max(loss_db, std::min(least_db, silence_db));
        }
    }
}

std::span<const RoomReverb> ReverbScheduler::followed(std::size_t most)
{
    heard_.clear();
    followed_at_ = time_;
    if (most == 0) {
        renewal_.reset();
        credit_ = std::min(credit_, 0.0);
        return heard_;
    }
    const RegionId listeners_room = listener_rooms_.listeners_room();
    plays_other_rooms_ = most > 1;
    may_overdraw_ = credit_ > -max_overdraft;
    if (!listeners_ || (teleported_ && may_overdraw_)) {
        listeners_ =
            trace_roughly(listeners_request(rough_effort), listeners_room, rough_echo_rays);
        teleported_ = false;
        glide_start_ = -infinity;
        renewal_.reset();
        renews_listeners_ = false;
    }
    list_other_rooms(most - 1);
    while (credit_ > 0 && (renewal_ || start_renewal())) {
        advance_renewal(credit_);
    }
    credit_ = std::min(credit_, 0.0);

    heard_.push_back({listeners_room, listeners_reverb()});
    for (const RegionId room : listed_) {
        const Leak leak = listener_rooms_.flow_from(room).leak_of(room);
        const Bands loss_db = to_loss_db(leak.energy);
        RoomReverb& heard = heard_.emplace_back(RoomReverb{room, rooms_.at(room).reverb});
        heard.reverb.wet_db = std::max(-silence_db, heard.reverb.wet_db - loss_db[mid_band]);
        heard.reverb.pan = leak.weighted_direction / std::max(leak.energy[mid_band], 1e-30F);
        std::ranges::transform(loss_db, heard.tilt_db.begin(),
                               [&](float loss) { return loss - loss_db[mid_band]; });
    }
    if (rooms_.size() > max_cached_rooms) {
        std::erase_if(rooms_, [&](const auto& entry) {
            return std::ranges::find(listed_, entry.first) == listed_.end();
        });
    }
    return heard_;
}

void ReverbScheduler::list_other_rooms(std::size_t most)
{
    std::vector<std::pair<float, RegionId>> others;
    for (const auto& [room, excited] : excited_) {
        const float power = excited * listener_rooms_.flow_from(room).level_of(room);
        const float advantage = std::ranges::find(listed_, room) != listed_.end() ? hysteresis : 1;
        if (room != listener_rooms_.listeners_room() && power >= min_power) {
            others.emplace_back(power * advantage, room);
        }
    }
    std::ranges::sort(others, std::greater<>());
    listed_.clear();
    for (auto other = others.begin(); other != others.end() && listed_.size() < most; ++other) {
        const std::optional<Region> room = listener_rooms_.graph().find(other->second);
        if (room && !room->outside && ensure_traced(*room)) {
            listed_.push_back(room->id);
        }
    }
}

bool ReverbScheduler::ensure_traced(const Region& room)
{
    if (!rooms_.contains(room.id) && (may_overdraw_ || credit_ >= rough_work)) {
        rooms_[room.id] =
            trace_roughly({{geometry_.air.nearest_air({room.point})}, rough_effort}, room.id, 0);
    }
    return rooms_.contains(room.id);
}

// What is heard of another room through its doorway is played by that room's reverb. The listener's
// leaves it out, or that tail would be heard twice.
ReverbTracer::Request ReverbScheduler::listeners_request(ReverbTracer::Effort effort) const
{
    ReverbTracer::Request request{listener_, effort};
    for (const Portal* portal : listener_rooms_.wide_portals()) {
        if (plays_other_rooms_ && portal->open &&
            !listener_rooms_.graph().is_outdoors(portal->to)) {
            float radius = 0;
            for (const Vec3& corner : portal->outline) {
                radius = std::max(radius, (corner - portal->center).norm());
            }
            request.doorways.push_back({portal->center, portal->normal, radius});
        }
    }
    return request;
}

ReverbScheduler::Traced ReverbScheduler::trace_roughly(const ReverbTracer::Request& request,
                                                       RegionId room, std::size_t echo_rays)
{
    immediate_job_.start(request, echo_rays);
    credit_ -= immediate_job_.run(geometry_.rays);
    may_overdraw_ = false;
    return {.place = request.listener,
            .room = room,
            .time = time_,
            .rough = true,
            .reverb = adjusted(immediate_job_.result(), room),
            .echo_points = immediate_job_.echo_points()};
}

bool ReverbScheduler::is_due(const Traced& traced, const Endpoint& place, double seconds) const
{
    return traced.rough ||
           (time_ - traced.time >= seconds &&
            (traced.place != place || traced.frame != geometry_.rays.frame().number()));
}

bool ReverbScheduler::start_renewal()
{
    const Traced* oldest = nullptr;
    for (const RegionId room : listed_) {
        const Traced& traced = rooms_.at(room);
        if (is_due(traced, traced.place, room_trace_interval) &&
            (oldest == nullptr || traced.time < oldest->time)) {
            oldest = &traced;
        }
    }
    RegionId room = listener_rooms_.listeners_room();
    const bool listener_is_due =
        listeners_->room != room || is_due(*listeners_, listener_, listener_trace_interval);
    if (!listener_is_due && oldest == nullptr) {
        return false;
    }
    renews_listeners_ = listener_is_due && (oldest == nullptr || !renews_listeners_);
    Endpoint place = listener_;
    if (renews_listeners_) {
        renewal_job_.start(listeners_request({particles_}), full_echo_rays);
    } else {
        room = oldest->room;
        place = {geometry_.air.nearest_air(oldest->place)};
        renewal_job_.start({place, {particles_}}, 0);
    }
    renewal_.emplace(Traced{place, room, geometry_.rays.frame().number(), time_},
                     snapshot_->query<SoundRays>());
    return true;
}

void ReverbScheduler::advance_renewal(double work)
{
    credit_ -= renewal_job_.run(renewal_->rays, work);
    if (!renewal_job_.finished()) {
        return;
    }
    Traced traced = renewal_->traced;
    renewal_.reset();
    traced.reverb = adjusted(renewal_job_.result(), traced.room);
    traced.echo_points = renewal_job_.echo_points();
    if (renews_listeners_) {
        glide_from_ = glided_reverb().decay_s;
        const float change = traced.reverb.decay_s[mid_band] / glide_from_[mid_band];
        const bool glides =
            !listeners_->rough && change < largest_glide && change > 1 / largest_glide;
        glide_start_ = glides ? time_ : -infinity;
        listeners_ = traced;
    } else {
        rooms_[traced.room] = traced;
    }
}

void ReverbScheduler::release_old_snapshot()
{
    if (renewal_ && renewal_->traced.frame != geometry_.rays.frame().number()) {
        const double credit = credit_;
        advance_renewal(infinity);
        credit_ = credit;
    }
}

Reverb ReverbScheduler::listeners_reverb() const
{
    return listener_rooms_.graph().is_outdoors(listener_rooms_.listeners_room())
               ? with_painted_reverbs(glided_reverb(), listener_.position, geometry_.terrain)
               : glided_reverb();
}

Reverb ReverbScheduler::glided_reverb() const
{
    Reverb reverb = listeners_->reverb;
    const auto left = static_cast<float>(1 - (time_ - glide_start_) / decay_glide_s);
    for (std::size_t band = 0; band < glide_from_.size(); ++band) {
        if (float& seconds = reverb.decay_s[band];
            left > 0 && seconds > 0 && glide_from_[band] > 0) {
            seconds *= std::pow(glide_from_[band] / seconds, left);
        }
    }
    return reverb;
}

} // namespace atrium::sound::acoustics
