#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "free_space.hpp"

namespace atrium::sound::air {

/// Metres. Within this distance of its origin, a search covers open space too. It should reach
/// round the building that an end is in, and every metre more makes the search costlier.
inline constexpr float near_an_end = 12;

/// One Theta* search outward from a listener, which is steered toward each source in turn. It may
/// equally start at a source. See path_search.cpp.
class PathSearch {
public:
    enum class Outcome : std::uint8_t {
        /// The search has found the routes to the source, or that there are none.
        done,
        /// The graph's allowance is spent.
        paused,
        /// The search has reached label_limit.
        gave_up,
    };
    /// Which waypoints are expanded. Any other that the search reaches is an exit.
    enum class Scope : bool { near_or_covered, everywhere };

    /// The most labels that a search holds. It bounds the memory and time that an unreachable
    /// source in a large world can cost.
    static constexpr std::size_t label_limit = 1'000'000;

    /// `end` is 0 or 1. Two searches in one space must differ in it.
    PathSearch(const FreeSpace& space, int end) : space_(space), slot_(2 * end + space.slot()) {}

    /// Discards the search. Call it before the graph frees any waypoint, since the search points to
    /// them.
    void reset();
    /// Forgets the sealed regions that an edit within `box` may have opened.
    void forget(const Box& box);
    /// Discards the search and all sealed regions, and frees their memory.
    void clear();
    [[nodiscard]] std::size_t bytes() const;

    /// Where the search began. It is empty until `begin` is called.
    [[nodiscard]] const std::optional<Endpoint>& origin() const { return origin_; }
    /// This and `aim_at` return false if the graph's allowance ran out, and must then be repeated.
    [[nodiscard]] bool begin(const Endpoint& listener);
    /// Steers the search toward a source. With `trusts_seals`, it believes the sealed regions that
    /// earlier searches found.
    [[nodiscard]] bool aim_at(const Endpoint& source, Scope scope, bool trusts_seals);

    /// Continues until the routes to the source are known, as far as they could be heard beside one
    /// that is `bound` metres long. With no bound and no route, it stops at the first exits.
    [[nodiscard]] Outcome advance(float bound);
    /// The best known routes to the source, shortest first. Their bends are loose.
    [[nodiscard]] std::vector<Route> candidates(const Endpoint& source);
    /// The few most promising ways out into the open, for a route of up to about `bound` metres.
    /// Each ends at its exit, and no two have the same last bend.
    [[nodiscard]] std::vector<Route> exits(float bound) const;
    /// If a search from the source has run out of waypoints without reaching the listener, this
    /// remembers that they are all sealed off.
    void seal_all_reached_by(const PathSearch& other);

private:
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    /// One way to reach a waypoint. Following `parent` leads back to label 0, the listener.
    struct Label {
        Vec3 position;
        /// A unit vector along the leg that leaves the listener.
        Vec3 first_leg;
        float length;
        std::uint32_t parent;
        std::uint32_t node;
        enum class State : std::uint8_t { open, expanded, superseded, exit } state = State::open;
    };
    /// What this search knows about one waypoint.
    struct Node {
        Waypoint* waypoint;
        std::array<std::uint32_t, 3> labels{none, none, none};
        /// The number of the last source that could see it, and of the last whose flood fill
        /// reached it.
        std::uint32_t goal_of = 0;
        std::uint32_t flood_of = 0;
        /// Whether the listener is known to be unable to reach it.
        bool sealed = false;
    };
    /// An entry of the open list. The order is reversed so that a standard heap has the least
    /// estimate on top, and ties go to the older label.
    struct OpenEntry {
        float estimate;
        std::uint32_t label;

        friend bool operator<(const OpenEntry& a, const OpenEntry& b)
        {
            return std::tie(b.estimate, b.label) < std::tie(a.estimate, a.label);
        }
    };

    [[nodiscard]] std::uint32_t node_of(Waypoint& waypoint);
    /// Finds the goals for a new source among `nearby_waypoints_`, and sets `best_`.
    void set_target(const Endpoint& source);
    [[nodiscard]] float estimate_of(std::uint32_t label) const
    {
        return labels_[label].length + (labels_[label].position - target_).norm();
    }
    /// The longest route that could be heard beside one of `length` metres.
    [[nodiscard]] float cutoff_for(float length) const;
    [[nodiscard]] Route route_through(std::uint32_t last_bend, const Vec3& end, float length) const;
    void expand(std::uint32_t index, const std::vector<Waypoint::Link>& links);
    /// Returns the slot in which a node would store such a label, or null if it already has better
    /// ones.
    [[nodiscard]] std::uint32_t* slot_for(std::uint32_t node, const Vec3& first_leg, float length);
    void add_label(std::uint32_t& place, const Label& label);
    /// Continues the flood fill from the source for `allowance` units of work. Returns true if the
    /// fill has ended without meeting the search.
    [[nodiscard]] bool is_sealed(std::uint64_t allowance);
    /// Adds a waypoint to the newest sealed region.
    void seal(Waypoint& waypoint);
    [[nodiscard]] std::uint32_t& sealed_region_of(Waypoint& waypoint) const
    {
        return waypoint.marks[slot_].region;
    }
    [[nodiscard]] bool sees(std::uint32_t label, const Vec3& point, ObjectId ignored = {}) const;

    const FreeSpace& space_;
    /// The index of this search's entry in Waypoint::marks.
    int slot_;
    std::uint64_t number_ = 0;
    std::optional<Endpoint> origin_;
    std::vector<Label> labels_;
    std::vector<Node> nodes_;
    /// The open list, as a binary heap.
    std::vector<OpenEntry> open_;
    /// The labels that are out of scope.
    std::vector<std::uint32_t> exits_;

    /// Counts the sources that have been asked for. This and the members below describe the current
    /// one.
    std::uint32_t source_number_ = 0;
    Vec3 target_ = Vec3::Zero();
    Scope scope_ = Scope::near_or_covered;
    bool is_sealed_off_ = false;
    /// The length of the shortest route so far, and the least estimate of any exit.
    float best_ = infinity;
    float best_exit_ = infinity;
    /// The value of Obstacles::work at which the flood fill has its next turn.
    std::uint64_t next_flood_ = 0;
    /// The nodes near the source that can see it.
    std::vector<std::uint32_t> goals_;
    /// The queue of the flood fill. The first `flooded_` nodes have been expanded.
    std::vector<std::uint32_t> flood_;
    std::size_t flooded_ = 0;
    bool flood_met_search_ = false;
    std::vector<Waypoint*> nearby_waypoints_;

    /// The bounds of each region that is known to be sealed, by its number.
    std::map<std::uint32_t, Box> sealed_regions_;
    std::uint32_t last_region_ = 0;
};

} // namespace atrium::sound::air
