#include "follower.hpp"

#include <algorithm>
#include <cmath>

namespace atrium::acoustics {
namespace {

/// Seconds. A world that never stops changing would otherwise be searched afresh at every call.
constexpr double least_between_restarts = 0.08;
constexpr double least_between_searches = 0.05;
constexpr double least_between_centrings = 0.05;
/// Unspent searches are saved for this long, for when a door opens.
constexpr float saving_time = 0.15F;

/// The fainter a source, the longer its routes may lag.
double seconds_between_updates(float faintness_db)
{
    return 0.0199 * std::exp2(std::clamp((faintness_db - 30) / 8, 0.0F, 5.0F));
}

} // namespace

void Follower::follow(std::span<const FollowedSource> sources, const Endpoint& listener, float dt,
                      std::span<Propagation> heard)
{
    time_ += dt;
    ++calls_;
    credit_ = std::min(credit_ + dt * budget_.searches_per_second,
                       std::max(1.0F, saving_time * budget_.searches_per_second));
    follow_listener(listener, !sources.empty());
    const auto situation = [&](std::size_t i) {
        return Situation{sources[i].place, listener, geometry_.rays.frame().number(),
                         surroundings_.version()};
    };
    const auto distance = [&](std::size_t i) {
        return (sources[i].place.position - listener.position).norm();
    };
    // In free field, against a source of 0 dB at 1 m.
    const auto faintness_db = [&](std::size_t i) {
        return 20 * std::log10(std::max(distance(i), 1.0F)) - sources[i].gain_db;
    };

    listed_.clear();
    waiting_.clear();
    for (std::size_t i = 0; i < sources.size(); ++i) {
        Track& track = *listed_.emplace_back(&tracks_[sources[i].id]);
        track.call = calls_;
        const double age = time_ - track.searched_at;
        const RegionId room = track.followed
                                  ? track.trail.heard.room
                                  : surroundings_.graph().room_near(sources[i].place.position);
        track.culled = is_culled(room, faintness_db(i));
        if (!track.followed) {
            update(track, situation(i), RouteEffort::glance);
        } else if (!track.culled && track.searched != situation(i) &&
                   age >= least_between_searches) {
            // Nearness counts, and not loudness, since a door may have opened.
            waiting_.emplace_back(std::pow(distance(i) + 3, 2) / age, i);
        }
    }
    std::erase_if(tracks_, [&](const auto& entry) { return entry.second.call != calls_; });

    const auto turns = std::min(waiting_.size(), static_cast<std::size_t>(credit_));
    std::ranges::partial_sort(waiting_, waiting_.begin() + static_cast<std::ptrdiff_t>(turns));
    credit_ -= static_cast<float>(turns);
    for (const auto& [rank, i] : std::span(waiting_).first(turns)) {
        update(*listed_[i], situation(i), RouteEffort::glance);
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        Track& track = *listed_[i];
        if (track.followed != situation(i) &&
            time_ - track.followed_at >=
                seconds_between_updates(faintness_db(i) +
                                        std::ranges::min(track.trail.heard.loss_db))) {
            update(track, situation(i), RouteEffort::follow);
        }
    }
    std::ranges::transform(listed_, heard.begin(),
                           [](const Track* track) { return track->trail.heard; });
}

void Follower::follow_listener(const Endpoint& listener, bool has_sources)
{
    const Endpoint ear = hearing_.listener_in_air(listener);
    if (time_ - centred_at_ >= least_between_centrings ||
        surroundings_.graph().room_near(ear.position) != surroundings_.listeners_room()) {
        const std::uint64_t before = surroundings_.version();
        surroundings_.centre_on(ear);
        centred_at_ = surroundings_.version() != before ? time_ : centred_at_;
    }
    if (has_sources && time_ - restarted_at_ >= least_between_restarts &&
        geometry_.air.restart(ear)) {
        restarted_at_ = time_;
        for (auto& [id, track] : tracks_) {
            track.searched.reset();
        }
    }
}

bool Follower::is_culled(RegionId room, float faintness_db) const
{
    if (room == no_region || surroundings_.listeners_room() == no_region ||
        surroundings_.graph().is_a_plan()) {
        return false;
    }
    const float wall_db = surroundings_.ways().least_db(room);
    return wall_db > 0 && wall_db + faintness_db > budget_.audible_db;
}

void Follower::update(Track& track, const Situation& now, RouteEffort effort)
{
    const bool knows = hearing_.update(track.trail, now.source, now.listener,
                                       track.culled ? std::nullopt : std::optional(effort));
    track.followed = now;
    track.followed_at = time_;
    if (effort == RouteEffort::glance) {
        track.searched = knows && !track.culled ? track.followed : std::nullopt;
        track.searched_at = time_;
    }
}

} // namespace atrium::acoustics
