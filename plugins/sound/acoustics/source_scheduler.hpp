#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "call_limit.hpp"
#include "edit_tracker.hpp"
#include "loss_fade.hpp"
#include "source_search.hpp"
#include "work_budget.hpp"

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
        : geometry_(geometry), listener_rooms_(listener_rooms), solver_(solver),
          audible_db_(budget.audible_db), budget_(budget.searches_per_second)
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

    /// See Acoustics::limit_time.
    void limit_time(float seconds) { time_limit_ = seconds; }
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
    /// A request for a search ahead of the usual rotation.
    struct Priority {
        /// The least loss that it could find. The loudest prospect is served first.
        float loss_db;
        /// An urgent request interrupts other searches, and may use the whole reserve.
        bool is_urgent;
        /// When it lapses, and the source waits for its turn instead.
        double until;
    };
    struct SourceState {
        SourcePaths paths;
        /// The inputs of the current call.
        Inputs now;
        float distance = 0;
        /// The metres that it and the listener have moved since the last call.
        float moved = 0;
        /// How far below a source of 0 dB at 1 m it would be in free field, counting its own gain.
        float free_field_loss_db = 0;
        /// Whether its room is inaudible, in which case only the straight line is considered.
        bool culled = false;
        RegionId room = no_region;
        /// The position and the RoomGraph::rooms_version for which `room` was looked up.
        std::pair<Vec3, std::uint64_t> room_as_of{Vec3::Zero(), 0};

        /// The inputs of the last update, and of the last search that finished. `searched` is empty
        /// if the source has to be searched for again.
        std::optional<Inputs> followed;
        std::optional<Inputs> searched;
        double followed_at = 0;
        double searched_at = -1;
        /// The least that it has lost in the mid band since then.
        float least_loss_db = silence_db;
        /// Whether no search has yet given it an answer, so that it is heard by an estimate.
        bool is_estimated = true;
        /// Whether a neighbour may have got routes to lend since it last looked.
        bool may_borrow = true;
        /// How many turns in a row its search has failed to finish in. Each doubles its next turn.
        int unfinished_turns = 0;
        /// When it was first listed, or ceased to be culled.
        double audible_since = 0;
        /// The last call that listed it.
        std::uint64_t call = 0;

        std::optional<Priority> priority;
        /// A place that an object has just left, through which a route is to be tried.
        std::optional<Vec3> opening;
        LossFade fade;

        /// Takes the new request in place of any other, unless only that one is urgent.
        void request(const Priority& wanted);
        /// Notes that it now has real routes, so that the rest of its first search is not urgent.
        void end_estimate();
    };
    /// The search that is under way.
    struct Turn {
        SourceState* state;
        Inputs inputs;
        /// The request that it serves, if any.
        std::optional<Priority> priority;
        std::uint64_t work_left;
        SourceSearch search;
        double began_at;
        /// How many times it has been given more work.
        int extensions = 0;
    };

    void list_sources(std::span<const FollowedSource> sources, const Endpoint& listener);
    void find_room(SourceState& state);
    /// Lets the rooms catch up, and then culls the sources that they show to be inaudible.
    void cull();
    /// Restarts the shared search if it is due, and gives priority to the sources that edits may
    /// have uncovered.
    void restart_search(const Endpoint& ear);
    void prioritize_through(const EditTracker::Opening& opening, const Endpoint& ear);
    /// Gives first answers and moves known routes, the most overdue first, until the limit.
    void update_overdue_sources(const CallLimit& limit);
    void give_way_to_urgent_search();
    /// Searches until the limit, or until the budget is spent.
    void search(const Endpoint& ear, const CallLimit& limit);
    /// The source to search for next, if the budget allows any.
    [[nodiscard]] SourceState* next_to_search() const;
    void begin_turn(SourceState& state);
    /// Whether the turn should go on although its work is spent.
    [[nodiscard]] bool deserves_extension() const;
    void charge_turn(std::uint64_t work);
    void end_turn(SearchState outcome);
    /// `is_late` says that the change which it finds has really happened gradually.
    void update(SourceState& state, bool is_late);

    // These three are defined in route_borrowing.cpp.
    /// Tells the estimated sources near this one that it has routes to lend.
    void offer_routes(const SourceState& lender);
    /// The paths of the nearest source that can lend its routes to this end, if there is one.
    [[nodiscard]] const SourcePaths* find_lender(const Endpoint& source);
    /// Replaces a source's estimate with a neighbour's routes, if it can.
    void borrow_routes(SourceState& state);

    GeometryQueries& geometry_;
    ListenerRooms& listener_rooms_;
    PropagationSolver& solver_;
    float audible_db_;
    WorkBudget budget_;
    float time_limit_ = infinity;
    std::uint64_t starved_calls_ = 0;
    std::optional<Turn> turn_;
    std::map<std::uint64_t, SourceState> states_;
    std::uint64_t calls_ = 0;
    /// The sum of every `dt`, in seconds.
    double time_ = 0;
    Vec3 listener_ = Vec3::Zero();
    double restarted_at_ = -infinity;
    Vec3 restarted_from_ = Vec3::Zero();
    EditTracker edits_;
    /// The sources of the current call, in its order, and in the order of their ids. All work goes
    /// by the second, so that the order of the call changes nothing.
    std::vector<SourceState*> listed_;
    std::vector<SourceState*> by_id_;
    /// Scratch space: the rank of each source that is overdue, and its index in `by_id_`.
    std::vector<std::pair<double, std::size_t>> waiting_;
};

} // namespace atrium::sound::acoustics
