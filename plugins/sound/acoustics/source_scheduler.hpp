#pragma once

#include <map>

#include "edit_tracker.hpp"
#include "propagation_solver.hpp"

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

    /// Notes each snapshot, to tell which sources an edit may have let in.
    void note(const Snapshot& snapshot) { edits_.note(snapshot); }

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
    /// A claim to searches out of turn.
    struct Hope {
        int searches = 0;
        /// The least loss that they might find.
        float loss_db = 0;
        /// If not, it leaves half of the reserve for those that are.
        bool pressing = false;
        double since = 0;

        void raise(const Hope& other);
    };
    struct Track {
        Trail trail;
        /// As of this call.
        Situation now;
        float distance = 0;
        /// In free field, against a source of 0 dB at 1 m.
        float faintness_db = 0;
        /// Whether its room cannot be heard, so that only the straight line is followed.
        bool culled = false;
        RegionId room = no_region;
        /// Where that was looked up, and in which RoomGraph::edition.
        std::pair<Vec3, std::uint64_t> room_as_of{Vec3::Zero(), 0};

        /// What it was last updated for; and searched for, unless that has to be done again.
        std::optional<Situation> followed;
        std::optional<Situation> searched;
        double followed_at = 0;
        /// Nothing while it is new, and only the straight line is followed.
        std::optional<double> searched_at;
        std::uint64_t call = 0;

        Hope hope;
    };

    void earn(float dt);
    void centre_on(const Endpoint& ear, std::span<const FollowedSource> sources);
    void list(std::span<const FollowedSource> sources, const Endpoint& listener);
    [[nodiscard]] bool is_culled(Track& track);
    void restart_search(const Endpoint& ear);
    void hope_through(const Edits::Opening& opening, const Endpoint& ear);
    /// Gives a source a route by way of a point, which costs far less than a search. Returns
    /// whether that made it louder.
    bool lead_through(Track& track, const Vec3& point, const Endpoint& ear);
    void search_out_of_turn();
    void search_in_turn();
    void update(Track& track, RouteEffort effort);

    Geometry& geometry_;
    Surroundings& surroundings_;
    Hearing& hearing_;
    Budget budget_;
    std::map<std::uint64_t, Track> tracks_;
    std::uint64_t calls_ = 0;
    double time_ = 0;
    double restarted_at_ = -infinity;
    Vec3 restarted_from_ = Vec3::Zero();
    double centred_at_ = -infinity;
    Box centred_sources_;
    std::uint64_t centred_version_ = 0;
    Edits edits_;
    /// How many searches may be made now, and how many of those that are saved for the urgent have
    /// been spent.
    float credit_ = 0;
    float debt_ = 0;
    std::vector<Track*> listed_;
    std::vector<std::pair<double, std::size_t>> waiting_;
};

} // namespace atrium::acoustics
