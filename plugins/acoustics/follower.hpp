#pragma once

#include <map>

#include "hearing.hpp"

namespace atrium::acoustics {

/// Keeps many sources' trails current for a bounded cost each second. Its budget is a count and not
/// a time, so the same calls give the same answers.
class Follower {
public:
    Follower(Geometry& geometry, Hearing& hearing, float searches_per_second)
        : geometry_(geometry), hearing_(hearing), searches_per_second_(searches_per_second)
    {
    }

    /// See Acoustics::follow.
    void follow(std::span<const FollowedSource> sources, const Endpoint& listener, float dt,
                std::span<Propagation> heard);

private:
    /// Whatever a trail depends on.
    struct Situation {
        Endpoint source;
        Endpoint listener;
        std::uint64_t frame = 0;

        friend bool operator==(const Situation&, const Situation&) = default;
    };
    struct Track {
        Trail trail;
        /// What it was last updated for; and searched for, unless that has to be done again.
        std::optional<Situation> followed;
        std::optional<Situation> searched;
        double followed_at = 0;
        double searched_at = 0;
        std::uint64_t call = 0;
    };

    void restart_search(const Endpoint& listener);
    void update(Track& track, const Situation& now, RouteEffort effort);

    Geometry& geometry_;
    Hearing& hearing_;
    float searches_per_second_;
    std::map<std::uint64_t, Track> tracks_;
    std::uint64_t calls_ = 0;
    double time_ = 0;
    double restarted_at_ = -infinity;
    /// How many searches may be made now.
    float credit_ = 0;
    std::vector<Track*> listed_;
    std::vector<std::pair<double, std::size_t>> waiting_;
};

} // namespace atrium::acoustics
