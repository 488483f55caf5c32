#include "source_scheduler.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/toolkit/bounds.hpp>

namespace atrium::acoustics {
namespace {

/// Seconds. A world that never stops changing would otherwise be searched afresh at every call.
constexpr double least_between_restarts = 0.08;
constexpr double least_between_searches = 0.05;
constexpr double least_between_centrings = 0.05;
/// Seconds' worth of searches that may be saved, for those in turn and for those out of turn.
constexpr float saving_time = 0.05F;
constexpr float reserve_time = 0.6F;
/// Out of turn: in one call, for a new source, and for one that an edit may have let in.
constexpr int most_urgent_searches = 10;
constexpr int searches_when_new = 2;
constexpr int searches_when_let_in = 4;
/// A source has no searches out of turn for a gain of less, or if it would still be this faint.
constexpr float least_hope_db = 3;
constexpr float faintest_hope_db = 55;
/// An end that cannot see an opening has some way farther to go.
constexpr float out_of_sight_db = 6;
/// After so many seconds a source waits for its turn, so that the reserve fills again.
constexpr double longest_hope = 0.09;

/// The fainter a source, the longer its routes may lag.
double seconds_between_updates(float faintness_db)
{
    return 0.0199 * std::exp2(std::clamp((faintness_db - 30) / 8, 0.0F, 5.0F));
}

/// About that of the shortest way from one point to another that touches a box.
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

void Follower::follow(std::span<const FollowedSource> sources, const Endpoint& listener, float dt,
                      std::span<Propagation> heard)
{
    time_ += dt;
    ++calls_;
    earn(dt);
    const Endpoint ear = hearing_.listener_in_air(listener);
    centre_on(ear, sources);
    edits_.catch_up(time_, ear.position);
    list(sources, listener);
    if (!sources.empty()) {
        restart_search(ear);
    }
    search_out_of_turn();
    search_in_turn();
    for (Track* track : listed_) {
        const float level_db = track->faintness_db + std::ranges::min(track->trail.heard.loss_db);
        if (!track->followed || (track->followed != track->now &&
                                 time_ - track->followed_at >= seconds_between_updates(level_db))) {
            update(*track, RouteEffort::follow);
        }
    }
    std::ranges::transform(listed_, heard.begin(),
                           [](const Track* track) { return track->trail.heard; });
}

void Follower::Hope::raise(const Hope& other)
{
    if (searches == 0 || other.pressing || !pressing) {
        *this = other;
    }
}

// Half is always left for those in turn.
void Follower::earn(float dt)
{
    const float earned = dt * budget_.searches_per_second;
    const float repaid = std::min(debt_, earned / 2);
    debt_ -= repaid;
    credit_ = std::min(credit_ + earned - repaid, 1 + std::max(saving_time, std::min(dt, 0.15F)) *
                                                          budget_.searches_per_second);
}

void Follower::centre_on(const Endpoint& ear, std::span<const FollowedSource> sources)
{
    Box bounds;
    for (const FollowedSource& source : sources) {
        bounds.extend(source.place.position);
    }
    // Another call of the same handle may have centred them elsewhere.
    const bool is_elsewhere =
        surroundings_.version() != centred_version_ ||
        (!sources.empty() && !toolkit::grown(centred_sources_, Vec3::Ones()).contains(bounds)) ||
        surroundings_.graph().room_near(ear.position) != surroundings_.listeners_room();
    if (is_elsewhere || time_ - centred_at_ >= least_between_centrings) {
        surroundings_.centre_on(ear, bounds);
        centred_sources_ = bounds;
        centred_at_ = surroundings_.version() != centred_version_ ? time_ : centred_at_;
        centred_version_ = surroundings_.version();
    }
}

void Follower::list(std::span<const FollowedSource> sources, const Endpoint& listener)
{
    listed_.clear();
    for (const FollowedSource& source : sources) {
        Track& track = *listed_.emplace_back(&tracks_[source.id]);
        track.call = calls_;
        track.now = {source.place, listener, geometry_.rays.frame().number(),
                     surroundings_.version()};
        track.distance = (source.place.position - listener.position).norm();
        track.faintness_db = 20 * std::log10(std::max(track.distance, 1.0F)) - source.gain_db;
        track.culled = is_culled(track);
        // Rooms may yet learn of the edit, so the hope of a source that is culled keeps.
        if (track.culled) {
            track.hope.since = time_;
        } else if (time_ - track.hope.since > longest_hope) {
            track.hope.searches = 0;
        }
        if (!track.followed) {
            track.hope.raise({searches_when_new, 0, true, time_});
        }
    }
    std::erase_if(tracks_, [&](const auto& entry) { return entry.second.call != calls_; });
}

bool Follower::is_culled(Track& track)
{
    const std::pair as_of(track.now.source.position, surroundings_.graph().edition());
    if (std::exchange(track.room_as_of, as_of) != as_of) {
        track.room = surroundings_.graph().room_near(as_of.first);
    }
    if (track.room == no_region || surroundings_.listeners_room() == no_region ||
        surroundings_.graph().is_a_plan()) {
        return false;
    }
    const float wall_db = surroundings_.ways().least_db(track.room);
    return wall_db > 0 && wall_db + track.faintness_db > budget_.audible_db;
}

void Follower::restart_search(const Endpoint& ear)
{
    const bool has_strayed = (ear.position - restarted_from_).norm() > 1;
    if (!edits_.are_due(time_) && (time_ - restarted_at_ < least_between_restarts ||
                                   (edits_.can_wait(time_) && !has_strayed))) {
        return;
    }
    if (geometry_.air.restart(ear)) {
        restarted_at_ = time_;
        restarted_from_ = ear.position;
        for (Track* track : listed_) {
            track->searched.reset();
        }
    } else if (!edits_.are_due(time_)) {
        return;
    }
    for (const Edits::Opening& opening : edits_.take(time_)) {
        hope_through(opening, ear);
    }
}

// No way through an opening is shorter than the straight lines to it and on from it.
void Follower::hope_through(const Edits::Opening& opening, const Endpoint& ear)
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
    for (Track* track : listed_) {
        const Endpoint& source = track->now.source;
        const float length = length_through(opening.bounds, ear.position, source.position);
        const float least_db =
            sound::to_loss_db(sound::diffracted_energy(length, track->distance))[sound::mid_band];
        // What only moves on seldom lets much in.
        const float least_gain_db = opening.sudden ? least_hope_db : 4 * least_hope_db;
        const auto is_loud = [&](float extra_db) {
            return least_db + extra_db + track->faintness_db < faintest_hope_db;
        };
        if (least_db + least_gain_db > track->trail.heard.loss_db[sound::mid_band] ||
            !is_loud(listeners_db)) {
            continue;
        }
        const float extra_db = listeners_db + hidden_db(source);
        if (!is_loud(extra_db)) {
            continue;
        }
        // Even if that route is blocked, a straight line that has come free is noticed.
        const bool is_led = opening.sudden && lead_through(*track, opening.bounds.center(), ear);
        if (opening.sudden && (!is_led || extra_db != 0)) {
            track->hope.raise({searches_when_let_in, least_db + extra_db, true, time_});
        } else if (least_db + least_hope_db < track->trail.heard.loss_db[sound::mid_band]) {
            // After those that are not heard at all yet.
            track->hope.raise({1, least_db + 2 * out_of_sight_db, false, time_});
        }
    }
}

bool Follower::lead_through(Track& track, const Vec3& point, const Endpoint& ear)
{
    const float before_db = track.trail.heard.loss_db[sound::mid_band];
    track.searched_at = track.searched_at.value_or(-1);
    track.trail.through_air.push_back({ear.position, {{point}}, track.now.source.position});
    update(track, RouteEffort::follow);
    return track.trail.heard.loss_db[sound::mid_band] + least_hope_db < before_db &&
           !track.trail.through_air.empty();
}

void Follower::search_out_of_turn()
{
    waiting_.clear();
    for (std::size_t i = 0; i < listed_.size(); ++i) {
        if (const Track& track = *listed_[i]; track.hope.searches > 0 && !track.culled) {
            waiting_.emplace_back(track.hope.loss_db + track.faintness_db, i);
        }
    }
    std::ranges::sort(waiting_);
    const float reserve = std::max(1.0F, reserve_time * budget_.searches_per_second);
    int turns = most_urgent_searches;
    for (const auto& [rank, i] : waiting_) {
        Track& track = *listed_[i];
        const float most_debt = track.hope.pressing ? reserve : reserve / 2;
        for (; track.hope.searches > 0 && turns > 0 && debt_ + 1 <= most_debt; --turns) {
            --track.hope.searches;
            ++debt_;
            update(track, RouteEffort::glance);
        }
    }
}

void Follower::search_in_turn()
{
    waiting_.clear();
    for (std::size_t i = 0; i < listed_.size(); ++i) {
        const Track& track = *listed_[i];
        const double age = time_ - track.searched_at.value_or(-1);
        if (!track.culled && track.searched != track.now && age >= least_between_searches) {
            // Nearness counts, and not loudness, since a way may have opened.
            waiting_.emplace_back(std::pow(track.distance + 3, 2) / age, i);
        }
    }
    const auto turns = std::min(waiting_.size(), static_cast<std::size_t>(credit_));
    std::ranges::partial_sort(waiting_, waiting_.begin() + static_cast<std::ptrdiff_t>(turns));
    credit_ -= static_cast<float>(turns);
    for (const auto& [rank, i] : std::span(waiting_).first(turns)) {
        update(*listed_[i], RouteEffort::glance);
    }
}

void Follower::update(Track& track, RouteEffort effort)
{
    if (effort == RouteEffort::glance) {
        track.searched_at = time_;
    }
    const float before_db = track.trail.heard.loss_db[sound::mid_band];
    const bool has_routes = !track.culled && track.searched_at;
    const bool knows = hearing_.update(track.trail, track.now.source, track.now.listener,
                                       has_routes ? std::optional(effort) : std::nullopt);
    track.followed = track.now;
    track.followed_at = time_;
    if (effort == RouteEffort::glance) {
        track.searched = knows ? track.followed : std::nullopt;
        track.hope.searches = knows ? 0 : track.hope.searches;
    } else if (track.culled) {
        track.searched.reset();
    } else if (has_routes &&
               track.trail.heard.loss_db[sound::mid_band] > before_db + 3 * least_hope_db &&
               before_db + track.faintness_db < faintest_hope_db) {
        // Its way has been blocked, and there may be another.
        track.hope.raise({1, before_db + least_hope_db, false, time_});
    }
}

} // namespace atrium::acoustics
