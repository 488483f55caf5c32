#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "edit_tracker.hpp"
#include "propagation_solver.hpp"

namespace atrium::sound::acoustics {

/// Keeps the paths of many sources current, at a bounded cost per second. See source_scheduler.cpp.
class SourceScheduler {
public:
    struct Budget {
        float searches_per_second;
        /// A source is not searched for if walls leave it this many decibels below a source at 1 m.
        float audible_db;
    };

    SourceScheduler(GeometryQueries& geometry, ListenerRooms& listener_rooms,
                    PropagationSolver& solver, const Budget& budget)
        : geometry_(geometry), listener_rooms_(listener_rooms), solver_(solver), budget_(budget)
    {
    }

    /// Call this for each snapshot, so that it can tell which sources an edit may have uncovered.
    void note(const Snapshot& snapshot) { edits_.note(snapshot); }
    /// Takes in the edits since the last `follow`. A handle that has stopped following would
    /// otherwise keep that call's snapshot, with every mesh that has been removed since.
    void release_old_snapshot()
    {
        if (calls_ > 0) {
            edits_.catch_up(time_, listener_);
        }
    }

    /// See Acoustics::follow.
    void follow(std::span<const FollowedSource> sources, const Endpoint& listener, float dt,
                std::span<Propagation> heard);

private:
    /// All that a source's paths depend on. While it stays the same, they need no update.
    struct Inputs {
        Endpoint source;
        Endpoint listener;
        std::uint64_t frame = 0;
        std::uint64_t rooms_version = 0;

        friend bool operator==(const Inputs&, const Inputs&) = default;
    };
    /// A request for extra path searches, ahead of the usual rotation.
    struct PrioritySearch {
        int searches = 0;
        /// The least loss that they could find. The loudest prospect is served first.
        float loss_db = 0;
        /// A request that is not urgent leaves half of the reserve for those that are.
        bool urgent = false;
        /// When it was made. It lapses after priority_lifetime.
        double since = 0;

        /// Takes the new request in place of this one, unless only this one is urgent.
        void merge(const PrioritySearch& other);
    };
    struct SourceState {
        SourcePaths paths;
        /// The inputs of the current call.
        Inputs now;
        float distance = 0;
        /// How far below a source of 0 dB at 1 m it would be in free field, counting its own gain.
        float free_field_loss_db = 0;
        /// Whether its room is inaudible, in which case only the straight line is considered.
        bool culled = false;
        RegionId room = no_region;
        /// The position and the RoomGraph::version for which `room` was looked up.
        std::pair<Vec3, std::uint64_t> room_as_of{Vec3::Zero(), 0};

        /// The inputs of the last update, and of the last search that finished. `searched` is empty
        /// if the source has to be searched for again.
        std::optional<Inputs> followed;
        std::optional<Inputs> searched;
        double followed_at = 0;
        /// Empty until the first search. Until then, only the straight line is considered.
        std::optional<double> searched_at;
        /// The last call that listed it.
        std::uint64_t call = 0;

        PrioritySearch priority;
    };

    void add_budget(float dt);
    void centre_on(const Endpoint& ear, std::span<const FollowedSource> sources);
    void list_sources(std::span<const FollowedSource> sources, const Endpoint& listener);
    [[nodiscard]] bool is_culled(SourceState& state);
    /// Restarts the shared search if it is due, and gives priority to the sources that edits may
    /// have uncovered.
    void restart_search(const Endpoint& ear);
    void prioritize_through(const EditTracker::Opening& opening, const Endpoint& ear);
    /// Tries a route by way of one point, which costs far less than a search. Returns whether that
    /// made the source louder.
    bool route_through(SourceState& state, const Vec3& point, const Endpoint& ear);
    void run_priority_searches();
    void run_regular_searches();
    void update(SourceState& state, RouteEffort effort);

    GeometryQueries& geometry_;
    ListenerRooms& listener_rooms_;
    PropagationSolver& solver_;
    Budget budget_;
    std::map<std::uint64_t, SourceState> states_;
    std::uint64_t calls_ = 0;
    /// The sum of every `dt`, in seconds.
    double time_ = 0;
    Vec3 listener_ = Vec3::Zero();
    double restarted_at_ = -infinity;
    Vec3 restarted_from_ = Vec3::Zero();
    double centred_at_ = -infinity;
    Box centred_sources_;
    std::uint64_t centred_version_ = 0;
    EditTracker edits_;
    /// `credit_` is how many regular searches may be made now. `debt_` is how many priority
    /// searches have been made and not yet paid for.
    float credit_ = 0;
    float debt_ = 0;
    /// The sources of the current call, in its order.
    std::vector<SourceState*> listed_;
    /// Scratch space: the rank of each source that wants a search, and its index in `listed_`.
    std::vector<std::pair<double, std::size_t>> waiting_;
};

} // namespace atrium::sound::acoustics
