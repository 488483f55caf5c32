#pragma once

#include <map>

#include "hearing.hpp"

namespace atrium::acoustics {

/// Keeps many sources' trails current for a bounded cost each second. Its budget is a count and not
/// a time, so the same calls give the same answers.
class Follower {
public:
    struct Budget {
        float searches_per_second;
        /// A source that walls leave this far below one at 1 m is not searched for.
        float audible_db;
    };

    Follower(Geometry& geometry, Surroundings& surroundings, Hearing& hearing, const Budget& budget)
        : geometry_(geometry), surroundings_(surroundings), hearing_(hearing), budget_(budget)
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
        std::uint64_t surroundings = 0;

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
        /// Whether its room cannot be heard, so that only the straight line is followed.
        bool culled = false;
    };

    void follow_listener(const Endpoint& listener, bool has_sources);
    [[nodiscard]] bool is_culled(RegionId room, float faintness_db) const;
    void update(Track& track, const Situation& now, RouteEffort effort);

    Geometry& geometry_;
    Surroundings& surroundings_;
    Hearing& hearing_;
    Budget budget_;
    std::map<std::uint64_t, Track> tracks_;
    std::uint64_t calls_ = 0;
    double time_ = 0;
    double restarted_at_ = -infinity;
    double centred_at_ = -infinity;
    /// How many searches may be made now.
    float credit_ = 0;
    std::vector<Track*> listed_;
    std::vector<std::pair<double, std::size_t>> waiting_;
};

} // namespace atrium::acoustics
