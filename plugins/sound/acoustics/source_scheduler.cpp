#include "source_scheduler.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <sound/diffraction.hpp>

#include "spare_capacity.hpp"

// Shares a fixed budget of path searches among many sources. Moving a known route takes
// microseconds, but searching for a new one takes milliseconds. So each call of `follow` does this:
//
// 1. It culls the sources whose rooms are inaudible. They get only the straight line.
// 2. If the world has changed or the listener has moved, it restarts the search that all sources
//    share.
// 3. It runs priority searches: for new sources, for those that an edit may have uncovered, and for
//    those whose route has just been blocked.
// 4. It runs regular searches, for the sources that are nearest and have waited longest.
// 5. It moves the routes of the other sources, the loud ones more often than the faint.
//
// The budget is a token bucket that fills at `searches_per_second`. Priority searches borrow from a
// reserve, which is repaid from at most half of the income, so regular searches never starve. The
// budget counts searches and never reads a clock, so the same calls give the same answers.

namespace atrium::sound::acoustics {
namespace {

/// The least seconds between restarts of the search. A world that never stops changing would
/// otherwise restart it at every call, and no long search would finish.
constexpr double restart_interval = 0.08;
/// The least seconds between regular searches for one source, so that a few sources do not use up a
/// budget that is meant for many.
constexpr double search_interval = 0.05;
/// The least seconds between walks of the room graph while the listener stays in one room.
constexpr double recentre_interval = 0.05;
/// How many seconds of income may be saved for regular searches, and borrowed for priority ones.
/// More would answer a burst of edits sooner, and make the slowest frame slower.
constexpr float max_saved_seconds = 0.05F;
constexpr float reserve_seconds = 0.6F;
/// Seconds. A long frame may spend its whole income, up to this much.
constexpr float max_frame_seconds = 0.15F;
/// The most priority searches in one call, which bounds the slowest frame.
constexpr int max_priority_searches = 10;
/// How many a new source gets, and one that an edit may have uncovered. A search pauses after about
/// 2 ms, so a hard one needs several turns.
constexpr int searches_when_new = 2;
constexpr int searches_after_opening = 4;
/// A source gets no priority for a possible gain of fewer decibels than the first, or if it would
/// still be more decibels than the second below a source at 1 m. Such unlikely sources would use up
/// the reserve that is meant for doors.
constexpr float min_gain_db = 3;
constexpr float max_priority_loss_db = 55;
/// The extra loss that is assumed for an end that cannot see an opening, since its route is longer.
constexpr float out_of_sight_db = 6;
/// After this many seconds a request lapses and the source waits for its turn, so that the reserve
/// can fill again.
constexpr double priority_lifetime = 0.09;

/// The fainter a source, the longer its routes may lag. Down to 30 dB below a source at 1 m they
/// are moved every 20 ms. The interval then doubles with each 8 dB, up to 0.64 s.
double seconds_between_updates(float total_loss_db)
{
    return 0.0199 * std::exp2(std::clamp((total_loss_db - 30) / 8, 0.0F, 5.0F));
}

/// Estimates the length of the shortest line from one point to another that touches a box.
float length_through(const Box& box, const Vec3& from, const Vec3& to)
{
    Vec3 point = box.center();
    for (int step = 0; step < 3; ++step) {
        const float before = (point - from).norm();
        const float share = before / std::max(before + (to - point).norm(), 1e-9F);
        point = (from + (to - from) * share).cwiseMax(box.min()).cwiseMin(box.max());
    }
    return (point - from).norm() + (to - point).norm();
}

} // namespace

void SourceScheduler::follow(std::span<const FollowedSource> sources, const Endpoint& listener,
                             float dt, std::span<Propagation> heard)
{
    time_ += dt;
    ++calls_;
    add_budget(dt);
    const Endpoint ear = solver_.listener_in_air(listener);
    listener_ = ear.position;
    centre_on(ear, sources);
    edits_.catch_up(time_, ear.position);
    list_sources(sources, listener);
    if (!sources.empty()) {
        restart_search(ear);
    }
    run_priority_searches();
    run_regular_searches();
    for (SourceState* state : listed_) {
        const float total_loss_db =
            state->free_field_loss_db + std::ranges::min(state->paths.heard.loss_db);
        if (!state->followed ||
            (state->followed != state->now &&
             time_ - state->followed_at >= seconds_between_updates(total_loss_db))) {
            update(*state, RouteEffort::follow);
        }
    }
    std::ranges::transform(listed_, heard.begin(),
                           [](const SourceState* state) { return state->paths.heard; });
}

void SourceScheduler::PrioritySearch::merge(const PrioritySearch& other)
{
    if (searches == 0 || other.urgent || !urgent) {
        *this = other;
    }
}

// At most half of the income repays the reserve, so that regular searches go on.
void SourceScheduler::add_budget(float dt)
{
    const float earned = dt * budget_.searches_per_second;
    const float repaid = std::min(debt_, earned / 2);
    debt_ -= repaid;
    credit_ = std::min(credit_ + earned - repaid,
                       1 + std::max(max_saved_seconds, std::min(dt, max_frame_seconds)) *
                               budget_.searches_per_second);
}

void SourceScheduler::centre_on(const Endpoint& ear, std::span<const FollowedSource> sources)
{
    Box bounds;
    for (const FollowedSource& source : sources) {
        bounds.extend(source.place.position);
    }
    // A call of `propagate` or `reverb` on the same handle may have centred the rooms elsewhere.
    const bool is_elsewhere =
        listener_rooms_.version() != centred_version_ ||
        (!sources.empty() && !toolkit::grown(centred_sources_, Vec3::Ones()).contains(bounds)) ||
        listener_rooms_.graph().room_near(ear.position) != listener_rooms_.listeners_room();
    if (is_elsewhere || time_ - centred_at_ >= recentre_interval) {
        listener_rooms_.centre_on(ear, bounds);
        centred_sources_ = bounds;
        centred_at_ = listener_rooms_.version() != centred_version_ ? time_ : centred_at_;
        centred_version_ = listener_rooms_.version();
    }
}

void SourceScheduler::list_sources(std::span<const FollowedSource> sources,
                                   const Endpoint& listener)
{
    listed_.clear();
    for (const FollowedSource& source : sources) {
        SourceState& state = *listed_.emplace_back(&states_[source.id]);
        state.call = calls_;
        state.now = {source.place, listener, geometry_.rays.frame().number(),
                     listener_rooms_.version()};
        state.distance = (source.place.position - listener.position).norm();
        state.free_field_loss_db =
            db_from_amplitude(std::max(state.distance, 1.0F)) - source.gain_db;
        state.culled = is_culled(state);
        // The rooms lag behind an edit and may yet show a way in, so a culled source's request does
        // not lapse.
        if (state.culled) {
            state.priority.since = time_;
        } else if (time_ - state.priority.since > priority_lifetime) {
            state.priority.searches = 0;
        }
        if (!state.followed) {
            state.priority.merge({searches_when_new, 0, true, time_});
        }
    }
    std::erase_if(states_, [&](const auto& entry) { return entry.second.call != calls_; });
    ATRIUM_ASSERT(states_.size() <= listed_.size());
    release_spare_capacity(listed_);
}

bool SourceScheduler::is_culled(SourceState& state)
{
    const std::pair as_of(state.now.source.position, listener_rooms_.graph().version());
    if (std::exchange(state.room_as_of, as_of) != as_of) {
        state.room = listener_rooms_.graph().room_near(as_of.first);
    }
    // The rooms of a plan say nothing about paths over and under their walls.
    if (state.room == no_region || listener_rooms_.listeners_room() == no_region ||
        listener_rooms_.graph().is_a_plan() || listener_rooms_.graph().has_barriers()) {
        return false;
    }
    const float wall_db = listener_rooms_.routes().least_db(state.room);
    return wall_db > 0 && wall_db + state.free_field_loss_db > budget_.audible_db;
}

void SourceScheduler::restart_search(const Endpoint& ear)
{
    const bool has_moved_away = (ear.position - restarted_from_).norm() > 1;
    if (!edits_.are_due(time_) &&
        (time_ - restarted_at_ < restart_interval || (edits_.can_wait(time_) && !has_moved_away))) {
        return;
    }
    if (geometry_.air.restart(ear)) {
        restarted_at_ = time_;
        restarted_from_ = ear.position;
        for (SourceState* state : listed_) {
            state->searched.reset();
        }
    } else if (!edits_.are_due(time_)) {
        return;
    }
    for (const EditTracker::Opening& opening : edits_.take(time_)) {
        prioritize_through(opening, ear);
    }
}

// No route through an opening is shorter than the straight lines to it and on from it. That gives
// the least loss that a search could find, and so rules out most sources without one.
void SourceScheduler::prioritize_through(const EditTracker::Opening& opening, const Endpoint& ear)
{
    const auto hidden_db = [&](const Endpoint& end) {
        const Vec3 way = opening.bounds.center() - end.position;
        const auto hit = geometry_.rays.closest({.origin = end.position,
                                                 .direction = way,
                                                 .max_distance = way.norm(),
                                                 .ignore = end.object});
        if (!hit || hit->object == opening.object || opening.bounds.contains(hit->point)) {
            return 0.0F;
        }
        return opening.sudden ? out_of_sight_db : silence_db;
    };
    const float listeners_db = hidden_db(ear);
    for (SourceState* state : listed_) {
        const Endpoint& source = state->now.source;
        const float length = length_through(opening.bounds, ear.position, source.position);
        const float least_db = to_loss_db(diffracted_energy(length, state->distance))[mid_band];
        // An object in steady motion rarely opens a new path, so require 12 dB of gain, not 3.
        const float required_gain_db = opening.sudden ? min_gain_db : 4 * min_gain_db;
        const auto is_loud = [&](float extra_db) {
            return least_db + extra_db + state->free_field_loss_db < max_priority_loss_db;
        };
        if (least_db + required_gain_db > state->paths.heard.loss_db[mid_band] ||
            !is_loud(listeners_db)) {
            continue;
        }
        const float extra_db = listeners_db + hidden_db(source);
        if (!is_loud(extra_db)) {
            continue;
        }
        // Even if that route is blocked, the update notices a straight line that has become free.
        const bool was_routed =
            opening.sudden && route_through(*state, opening.bounds.center(), ear);
        if (opening.sudden && (!was_routed || extra_db != 0)) {
            state->priority.merge({searches_after_opening, least_db + extra_db, true, time_});
        } else if (least_db + min_gain_db < state->paths.heard.loss_db[mid_band]) {
            // The added loss ranks it after the sources that have no route yet.
            state->priority.merge({1, least_db + 2 * out_of_sight_db, false, time_});
        }
    }
}

bool SourceScheduler::route_through(SourceState& state, const Vec3& point, const Endpoint& ear)
{
    const float before_db = state.paths.heard.loss_db[mid_band];
    state.searched_at = state.searched_at.value_or(-1);
    state.paths.through_air.push_back({ear.position, {{point}}, state.now.source.position});
    update(state, RouteEffort::follow);
    return state.paths.heard.loss_db[mid_band] + min_gain_db < before_db &&
           !state.paths.through_air.empty();
}

void SourceScheduler::run_priority_searches()
{
    waiting_.clear();
    for (std::size_t i = 0; i < listed_.size(); ++i) {
        if (const SourceState& state = *listed_[i]; state.priority.searches > 0 && !state.culled) {
            waiting_.emplace_back(state.priority.loss_db + state.free_field_loss_db, i);
        }
    }
    std::ranges::sort(waiting_);
    const float reserve = std::max(1.0F, reserve_seconds * budget_.searches_per_second);
    int turns = max_priority_searches;
    for (const auto& [rank, i] : waiting_) {
        SourceState& state = *listed_[i];
        const float max_debt = state.priority.urgent ? reserve : reserve / 2;
        for (; state.priority.searches > 0 && turns > 0 && debt_ + 1 <= max_debt; --turns) {
            --state.priority.searches;
            ++debt_;
            update(state, RouteEffort::budgeted);
        }
    }
}

void SourceScheduler::run_regular_searches()
{
    waiting_.clear();
    for (std::size_t i = 0; i < listed_.size(); ++i) {
        const SourceState& state = *listed_[i];
        const double age = time_ - state.searched_at.value_or(-1);
        if (!state.culled && state.searched != state.now && age >= search_interval) {
            // Rank by distance and not by loudness, since a silent source may have gained a path.
            // The 3 m keep the very nearest from taking every turn.
            waiting_.emplace_back(std::pow(state.distance + 3, 2) / age, i);
        }
    }
    const auto turns = std::min(waiting_.size(), static_cast<std::size_t>(credit_));
    std::ranges::partial_sort(waiting_, waiting_.begin() + static_cast<std::ptrdiff_t>(turns));
    credit_ -= static_cast<float>(turns);
    ATRIUM_ASSERT(credit_ >= 0 && debt_ >= 0);
    release_spare_capacity(waiting_);
    for (const auto& [rank, i] : std::span(waiting_).first(turns)) {
        update(*listed_[i], RouteEffort::budgeted);
    }
}

void SourceScheduler::update(SourceState& state, RouteEffort effort)
{
    if (effort == RouteEffort::budgeted) {
        state.searched_at = time_;
    }
    const float before_db = state.paths.heard.loss_db[mid_band];
    const bool has_routes = !state.culled && state.searched_at;
    const bool knows = solver_.update(state.paths, state.now.source, state.now.listener,
                                      has_routes ? std::optional(effort) : std::nullopt);
    state.followed = state.now;
    state.followed_at = time_;
    if (effort == RouteEffort::budgeted) {
        state.searched = knows ? state.followed : std::nullopt;
        state.priority.searches = knows ? 0 : state.priority.searches;
    } else if (state.culled) {
        state.searched.reset();
    } else if (has_routes && state.paths.heard.loss_db[mid_band] > before_db + 3 * min_gain_db &&
               before_db + state.free_field_loss_db < max_priority_loss_db) {
        // It has become much fainter, so its route was blocked, and there may be another.
        state.priority.merge({1, before_db + min_gain_db, false, time_});
    }
}

} // namespace atrium::sound::acoustics
