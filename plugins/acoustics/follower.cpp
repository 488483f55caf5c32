#include "follower.hpp"

#include <algorithm>
#include <cmath>

namespace atrium::acoustics {
namespace {

/// Seconds. A world that never stops changing would otherwise be searched afresh at every call.
constexpr double least_between_restarts = 0.08;
constexpr double least_between_searches = 0.05;
/// Unspent searches are saved for this long, for when a door opens.
constexpr float saving_time = 0.15F;

/// The fainter a source, the longer its routes may lag.
double seconds_between_updates(const Trail& trail, float distance)
{
    const float faintness_db =
        std::ranges::min(trail.loss_db) + 20 * std::log10(std::max(distance, 1.0F));
    return 0.0199 * std::exp2(std::clamp((faintness_db - 30) / 8, 0.0F, 5.0F));
}

} // namespace

void Follower::follow(std::span<const FollowedSource> sources, const Endpoint& listener, float dt,
                      std::span<Propagation> heard)
{
    time_ += dt;
    ++calls_;
    credit_ = std::min(credit_ + dt * searches_per_second_,
                       std::max(1.0F, saving_time * searches_per_second_));
    if (!sources.empty()) {
        restart_search(listener);
    }
    const auto situation = [&](std::size_t i) {
        return Situation{sources[i].place, listener, geometry_.rays.frame().number()};
    };
    const auto distance = [&](std::size_t i) {
        return (sources[i].place.position - listener.position).norm();
    };

    listed_.clear();
    waiting_.clear();
    for (std::size_t i = 0; i < sources.size(); ++i) {
        Track& track = *listed_.emplace_back(&tracks_[sources[i].id]);
        track.call = calls_;
        const double age = time_ - track.searched_at;
        if (!track.followed) {
            update(track, situation(i), RouteEffort::glance);
        } else if (track.searched != situation(i) && age >= least_between_searches) {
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
            time_ - track.followed_at >= seconds_between_updates(track.trail, distance(i))) {
            update(track, situation(i), RouteEffort::follow);
        }
    }
    std::ranges::transform(listed_, heard.begin(),
                           [](const Track* track) { return track->trail.heard(); });
}

void Follower::restart_search(const Endpoint& listener)
{
    if (time_ - restarted_at_ >= least_between_restarts &&
        geometry_.air.restart(hearing_.listener_in_air(listener))) {
        restarted_at_ = time_;
        for (auto& [id, track] : tracks_) {
            track.searched.reset();
        }
    }
}

void Follower::update(Track& track, const Situation& now, RouteEffort effort)
{
    const bool knows = hearing_.update(track.trail, now.source, now.listener, effort);
    track.followed = now;
    track.followed_at = time_;
    if (effort == RouteEffort::glance) {
        track.searched = knows ? track.followed : std::nullopt;
        track.searched_at = time_;
    }
}

} // namespace atrium::acoustics
