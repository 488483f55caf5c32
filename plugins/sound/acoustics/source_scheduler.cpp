#include "source_scheduler.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/detail/platform.hpp>
#include <sound/diffraction.hpp>

#include "spare_capacity.hpp"

// Shares a fixed budget of work among many sources. Moving a known route takes microseconds, but
// searching for a new one takes milliseconds. So each call of `follow` does this:
//
// 1. It culls the sources whose rooms are inaudible. They get only the straight line.
// 2. If the world has changed or the listener has moved, it restarts the search that all sources
//    share.
// 3. It gives each new source an estimate, or a neighbour's routes; see route_borrowing.cpp. It
//    moves the routes of the others, the loud ones more often than the faint.
// 4. It goes on with one source's search, and then with the next's. Priority goes to new sources,
//    to those that an edit may have uncovered, and to those whose route has just been blocked. Then
//    come those that are nearest and have waited longest.
//
// A call stops when it has done its share of work, and the next goes on from there. The budget
// counts work, so the same calls give the same answers, unless a time limit stops them sooner.

namespace atrium::sound::acoustics {
namespace {

/// The least seconds between restarts of the search. A world that never stops changing would
/// otherwise restart it at every call, and no long search would finish.
constexpr double restart_interval = 0.08;
/// The least seconds between regular searches for one source, so that a few sources do not use up a
/// budget that is meant for many.
constexpr double search_interval = 0.05;
/// The least seconds between estimates for one source. The work is better spent on its search.
constexpr double estimate_interval = 0.3;
/// The work of a source's turn. A search that needs more gives way to the other sources, and gets
/// twice as much in its next turn, up to this many times.
constexpr std::uint64_t work_per_turn = 6 * work_per_search;
constexpr int max_doublings = 5;
/// A search goes on in slices of between these amounts of work. The clock is read after each.
constexpr std::uint64_t least_slice = 500;
constexpr std::uint64_t longest_slice = 600;
/// After so many calls in a row whose time was up before they could search, one slice is given.
constexpr std::uint64_t most_starved_calls = 3;
/// A source gets no priority for a possible gain of fewer decibels than the first, or if it would
/// still be more decibels than the second below a source at 1 m. Such unlikely sources would use up
/// the reserve that is meant for doors.
constexpr float min_gain_db = 3;
constexpr float max_priority_loss_db = 55;
/// The extra loss that is assumed for an end that cannot see an opening, since its route is longer.
constexpr float out_of_sight_db = 6;
/// After this many seconds a request lapses and the source waits for its turn, so that the reserve
/// can fill again.
constexpr double priority_lifetime = 0.3;
/// Seconds. A change that is found later than this after the source's last update is faded in.
constexpr double longest_unfaded_wait = 0.05;
/// So is a change that exceeds both of these, as when an ear brushes past an edge.
constexpr float largest_unfaded_db = 2;
constexpr float largest_unfaded_db_per_metre = 30;
/// Seconds for which nothing is faded in after a source has begun, or after a sudden edit, since
/// such changes really are sudden.
constexpr double sudden_seconds = 0.15;

/// The fainter a source, the longer its routes may lag. Down to 30 dB below a source at 1 m they
/// are moved every 20 ms. The interval then doubles with each 8 dB, up to 0.64 s.
double seconds_between_updates(float total_loss_db)
{
    return 0.0199 * std::exp2(std::clamp((total_loss_db - 30) / 8, 0.0F, 5.0F));
}

/// The sum of the best route's bends. It jumps if that route is replaced, or gains or loses a bend.
Vec3 signature_of(const SourcePaths& paths)
{
    Vec3 sum = Vec3::Zero();
    if (!paths.through_air.empty()) {
        for (const Bend& bend : paths.through_air.front().bends) {
            sum += bend.point;
        }
    }
    return sum;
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
    const double began = seconds_now();
    time_ += dt;
    ++calls_;
    budget_.earn(dt);
    const std::uint64_t start = solver_.work();
    const std::uint64_t limit = budget_.limit_of_a_call(dt);
    geometry_.air.allow(limit * 2 / 3);
    const Endpoint ear = solver_.listener_in_air(listener);
    listener_ = ear.position;
    listener_rooms_.follow(ear, dt);
    edits_.catch_up(time_, ear.position);
    list_sources(sources, listener);
    cull();
    // Only a sudden edit is worth abandoning a search for. Others wait for the end of its turn.
    if (!sources.empty() && (!turn_ || (edits_.any_are_sudden() && edits_.are_due(time_)))) {
        restart_search(ear);
    }
    // However long it takes to list the sources, a part of the time is left for the work on them.
    const double seconds = std::max<double>(time_limit_ - (seconds_now() - began), time_limit_ / 3);
    // Searches get the last part of the call, and whatever the updates leave.
    const CallLimit whole(start + limit, seconds);
    update_overdue_sources({start + limit * 2 / 3, seconds * 2 / 3});
    // On a machine so slow that the updates always overrun, searches must still end.
    starved_calls_ = whole.is_time_up() ? starved_calls_ + 1 : 0;
    const bool is_starved = starved_calls_ > 0 && starved_calls_ % most_starved_calls == 0;
    search(ear, is_starved ? CallLimit(solver_.work() + longest_slice, infinity) : whole);
    geometry_.air.allow(unlimited_work);
    for (SourceState* state : by_id_) {
        state->fade.advance(dt, state->moved);
    }
    std::ranges::transform(listed_, heard.begin(), [](const SourceState* state) {
        Propagation faded = state->paths.heard;
        state->fade.apply_to(faded.loss_db);
        return faded;
    });
}

void SourceScheduler::SourceState::request(const Priority& wanted)
{
    if (!priority || wanted.is_urgent || !priority->is_urgent) {
        priority = wanted;
    }
}

void SourceScheduler::SourceState::end_estimate()
{
    if (std::exchange(is_estimated, false) && priority) {
        priority->is_urgent = false;
    }
}

void SourceScheduler::list_sources(std::span<const FollowedSource> sources,
                                   const Endpoint& listener)
{
    listed_.clear();
    for (const FollowedSource& source : sources) {
        SourceState& state = *listed_.emplace_back(&states_[source.id]);
        if (std::exchange(state.call, calls_) == 0) {
            state.audible_since = time_;
            state.paths.heard.loss_db.fill(silence_db);
            state.paths.heard.send_loss_db.fill(silence_db);
        }
        state.moved = (source.place.position - state.now.source.position).norm() +
                      (listener.position - state.now.listener.position).norm();
        state.now = {source.place, listener, geometry_.rays.frame().number(),
                     listener_rooms_.version()};
        state.distance = (source.place.position - listener.position).norm();
        state.free_field_loss_db =
            db_from_amplitude(std::max(state.distance, 1.0F)) - source.gain_db;
        find_room(state);
    }
    if (turn_ && turn_->state->call != calls_) {
        turn_.reset();
    }
    std::erase_if(states_, [&](const auto& entry) { return entry.second.call != calls_; });
    ATRIUM_ASSERT(states_.size() <= listed_.size());
    by_id_.clear();
    for (auto& [id, state] : states_) {
        by_id_.push_back(&state);
    }
    release_spare_capacity(listed_);
    release_spare_capacity(by_id_);
}

void SourceScheduler::find_room(SourceState& state)
{
    const std::pair as_of(state.now.source.position, listener_rooms_.graph().rooms_version());
    if (std::exchange(state.room_as_of, as_of) != as_of) {
        state.room = listener_rooms_.graph().room_near(as_of.first);
    }
    listener_rooms_.want(state.room);
}

void SourceScheduler::cull()
{
    listener_rooms_.catch_up();
    for (SourceState* each : by_id_) {
        SourceState& state = *each;
        state.now.rooms_version = listener_rooms_.version();
        const float wall_db = listener_rooms_.least_db(state.room);
        const float margin_db = audible_db_ - wall_db - state.free_field_loss_db;
        const bool was_culled = std::exchange(state.culled, wall_db > 0 && margin_db < 0);
        // A source that leaps into hearing begins at once. One that drifts in is faded in.
        if (was_culled && (wall_db == 0 || margin_db > largest_unfaded_db)) {
            state.audible_since = time_;
            state.followed.reset();
        }
        // The rooms lag behind an edit and may yet show a way in, so a culled source's request does
        // not lapse.
        if (state.priority && state.culled) {
            state.priority->until = std::max(state.priority->until, time_ + priority_lifetime);
        } else if (state.priority && time_ > state.priority->until) {
            state.priority.reset();
        }
    }
}

void SourceScheduler::restart_search(const Endpoint& ear)
{
    const bool has_moved_away = (ear.position - restarted_from_).norm() > 1;
    if (!edits_.are_due(time_) &&
        (time_ - restarted_at_ < restart_interval || (edits_.can_wait(time_) && !has_moved_away))) {
        return;
    }
    if (geometry_.air.restart(ear, time_)) {
        turn_.reset();
        restarted_at_ = time_;
        restarted_from_ = ear.position;
        for (SourceState* state : by_id_) {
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
    for (SourceState* state : by_id_) {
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
        if (opening.sudden) {
            state->request({least_db + extra_db, true, time_ + priority_lifetime});
            state->opening = opening.bounds.center();
        } else {
            // The added loss ranks it after the sources that have no route yet.
            state->request({least_db + 2 * out_of_sight_db, false, time_ + priority_lifetime});
        }
    }
}

void SourceScheduler::update_overdue_sources(const CallLimit& limit)
{
    waiting_.clear();
    for (std::size_t i = 0; i < by_id_.size(); ++i) {
        const SourceState& state = *by_id_[i];
        const float total_loss_db =
            state.free_field_loss_db + std::ranges::min(state.paths.heard.loss_db);
        const double lateness =
            (time_ - state.followed_at) /
            std::max(seconds_between_updates(total_loss_db),
                     state.is_estimated && !state.culled ? estimate_interval : 0);
        const bool is_stale = state.followed != state.now ||
                              (state.may_borrow && state.is_estimated && !state.culled);
        if (!state.followed || state.opening) {
            // These come before all others: the new ones first, and then the nearest.
            waiting_.emplace_back(state.free_field_loss_db - (state.followed ? 1e9 : 2e9), i);
        } else if (is_stale && lateness >= 1) {
            waiting_.emplace_back(-lateness, i);
        }
    }
    std::ranges::sort(waiting_);
    for (const auto& [rank, i] : waiting_) {
        SourceState& state = *by_id_[i];
        // Sounds that are played together must start together, whatever the clock says.
        if (i != waiting_.front().second &&
            (limit.work_left(solver_.work()) == 0 || (state.followed && limit.is_time_up()))) {
            break;
        }
        update(state, time_ - state.followed_at > longest_unfaded_wait);
    }
    release_spare_capacity(waiting_);
}

void SourceScheduler::give_way_to_urgent_search()
{
    if (turn_ && !(turn_->priority && turn_->priority->is_urgent)) {
        if (const SourceState* next = next_to_search();
            next != nullptr && next->priority && next->priority->is_urgent) {
            turn_.reset();
        }
    }
}

void SourceScheduler::search(const Endpoint& ear, const CallLimit& limit)
{
    give_way_to_urgent_search();
    while (true) {
        const std::uint64_t start = solver_.work();
        const std::uint64_t left = limit.work_left(start);
        if (left < least_slice || limit.is_time_up()) {
            return;
        }
        if (!turn_) {
            restart_search(ear);
            SourceState* next = next_to_search();
            if (next == nullptr) {
                return;
            }
            begin_turn(*next);
        }
        const double reserve = turn_->priority ? budget_.reserve(turn_->priority->is_urgent) : 0;
        const bool borrows = reserve >= least_slice;
        const double funds = borrows ? reserve : budget_.credit();
        if (funds < least_slice) {
            return;
        }
        geometry_.air.allow(
            std::min({longest_slice, left, turn_->work_left, static_cast<std::uint64_t>(funds)}));
        const SearchState outcome = turn_->search.resume();
        charge_turn(std::max(solver_.work() - start, least_slice));
        const bool is_over = outcome != SearchState::paused || turn_->work_left == 0;
        if (is_over) {
            end_turn(outcome);
        }
        const auto work = static_cast<double>(solver_.work() - start);
        borrows ? budget_.borrow(work) : budget_.spend(work);
        // A search that pauses with work to spare cannot go on in this call.
        if (!is_over && work < longest_slice) {
            return;
        }
    }
}

SourceScheduler::SourceState* SourceScheduler::next_to_search() const
{
    SourceState* best = nullptr;
    std::pair<int, double> best_rank(2, 0);
    const bool has_credit = budget_.credit() >= least_slice;
    for (SourceState* state : by_id_) {
        if (state->culled || !state->followed) {
            continue;
        }
        // A search that needs long turns gets them less often.
        const double age = time_ - state->searched_at;
        std::pair<int, double> rank = best_rank;
        if (state->priority && budget_.reserve(state->priority->is_urgent) >= least_slice) {
            rank = {0, state->priority->loss_db + state->free_field_loss_db +
                           out_of_sight_db * static_cast<float>(state->unfinished_turns)};
        } else if (has_credit && state->searched != state->now && age >= search_interval) {
            // Rank by distance and not by loudness, since a silent source may have gained a path.
            // The 3 m keep the very nearest from taking every turn, and the limit keeps the
            // farthest from getting none.
            const double reach = std::min(state->distance, 60.0F) + 3;
            // A route that has been dragged into a shadow has probably been overtaken by another.
            const double rise_db =
                std::max(0.0F, state->paths.heard.loss_db[mid_band] - state->least_loss_db);
            rank = {1, reach * reach * (1 + state->unfinished_turns) /
                           (age * (1 + rise_db * rise_db))};
        }
        if (rank < best_rank) {
            best = state;
            best_rank = rank;
        }
    }
    return best;
}

void SourceScheduler::begin_turn(SourceState& state)
{
    Endpoint source = state.now.source;
    Endpoint listener = state.now.listener;
    solver_.move_into_the_air(source, listener);
    turn_.emplace(Turn{&state, state.now, state.priority, work_per_turn << state.unfinished_turns,
                       SourceSearch(geometry_.air, listener, source, state.paths), time_});
}

// If each of a hundred far sources gave way before it had found anything, and began again later,
// none would have a route for many seconds. The first route that is found can be lent to the rest.
bool SourceScheduler::deserves_extension() const
{
    const auto is_more_pressing = [&](const SourceState* state) {
        return !state->culled && state->priority && state->priority->is_urgent &&
               (!state->is_estimated || state->audible_since > turn_->began_at);
    };
    return turn_->state->is_estimated && !turn_->search.has_open_route() &&
           turn_->extensions < (1 << max_doublings) &&
           std::ranges::none_of(by_id_, is_more_pressing);
}

void SourceScheduler::charge_turn(std::uint64_t work)
{
    turn_->work_left -= std::min(turn_->work_left, work);
    if (turn_->work_left == 0 && deserves_extension()) {
        turn_->work_left = work_per_turn;
        ++turn_->extensions;
    }
}

void SourceScheduler::end_turn(SearchState outcome)
{
    SourceState& state = *turn_->state;
    const bool has_ended = outcome == SearchState::ended;
    const bool is_sudden = turn_->priority && turn_->priority->is_urgent && !state.is_estimated;
    state.searched_at = time_;
    state.searched = has_ended ? std::optional(turn_->inputs) : std::nullopt;
    if (outcome != SearchState::paused || state.unfinished_turns == max_doublings) {
        state.priority.reset();
    }
    if (outcome != SearchState::abandoned) {
        state.unfinished_turns =
            has_ended ? 0 : std::min(state.unfinished_turns + 1, max_doublings);
        // A search often finds a crack first, which would silence a sound that is on its way.
        const bool has_found = turn_->search.hand_over(state.paths);
        if (has_ended || (state.is_estimated ? turn_->search.has_open_route() : has_found)) {
            state.end_estimate();
            update(state, !is_sudden);
            offer_routes(state);
        }
        state.least_loss_db = state.paths.heard.loss_db[mid_band];
    }
    turn_.reset();
}

void SourceScheduler::update(SourceState& state, bool is_late)
{
    const Bands before_db = state.paths.heard.loss_db;
    const Vec3 signature = signature_of(state.paths);
    const Endpoint& source = state.now.source;
    const Endpoint& listener = state.now.listener;
    // A route by way of an opening costs far less than a search, so it is tried first.
    if (const auto opening = std::exchange(state.opening, std::nullopt)) {
        state.paths.through_air.push_back({listener_, {{*opening}}, source.position});
    }
    if (state.culled) {
        solver_.update(state.paths, source, listener, std::nullopt);
        state.searched.reset();
        state.is_estimated = state.may_borrow = true;
    } else if (state.is_estimated) {
        solver_.estimate(state.paths, source, listener);
        state.request({state.paths.heard.loss_db[mid_band], true, infinity});
        if (std::exchange(state.may_borrow, false)) {
            borrow_routes(state);
        }
    } else {
        solver_.update(state.paths, source, listener, RouteEffort::follow);
    }
    const float before = before_db[mid_band];
    const bool was_blocked = state.paths.heard.loss_db[mid_band] > before + 3 * min_gain_db;
    if (was_blocked && before + state.free_field_loss_db < max_priority_loss_db) {
        // There may be another route.
        state.request({before + min_gain_db, false, time_ + priority_lifetime});
    }
    // A new route that is louder at once has been the better one for a while.
    const bool was_overtaken =
        (signature_of(state.paths) - signature).norm() > 0.1F + state.moved &&
        state.paths.heard.loss_db[high_band] < before_db[high_band];
    const bool is_a_jump =
        (to_spectrum(state.paths.heard.loss_db) - to_spectrum(before_db)).abs().maxCoeff() >
        std::max(largest_unfaded_db, largest_unfaded_db_per_metre * state.moved);
    // A sound that has just begun must get its level at once, unless it was estimated too loud.
    const bool has_just_begun = time_ - state.audible_since < sudden_seconds &&
                                state.paths.heard.loss_db[mid_band] < before;
    if (!state.followed || has_just_begun ||
        state.followed_at - edits_.last_sudden_at() < sudden_seconds) {
        state.fade.finish();
    } else if (is_late || was_overtaken || is_a_jump) {
        state.fade.hide(before_db, state.paths.heard.loss_db);
    }
    state.least_loss_db = std::min(state.least_loss_db, state.paths.heard.loss_db[mid_band]);
    state.followed = state.now;
    state.followed_at = time_;
}

} // namespace atrium::sound::acoustics
