#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "free_space.hpp"

namespace atrium::sound::air {

/// One Theta* search outward from a listener, which is steered toward each source in turn. See
/// path_search.cpp.
class PathSearch {
public:
    enum class Outcome : std::uint8_t {
        /// The search has found the routes to the source, or that there are none.
        done,
        /// The search has used up its budget, or reached label_limit.
        paused,
    };

    /// The most labels that a search holds. It bounds the memory and time that an unreachable
    /// source in a large world can cost.
    static constexpr std::size_t label_limit = 1'000'000;

    explicit PathSearch(const FreeSpace& space) : space_(space) {}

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
    void begin(const Endpoint& listener);

    /// Continues until the routes to `source` are known, or Obstacles::work reaches `deadline`.
    /// Only with a deadline does it trust the sealed regions that earlier searches found.
    [[nodiscard]] Outcome reach(const Endpoint& source, std::optional<std::uint64_t> deadline);
    /// The best known routes to the source of the last `reach`, shortest first. Their bends are
    /// loose.
    [[nodiscard]] std::vector<Route> candidates(const Endpoint& source);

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
        enum class State : std::uint8_t { open, expanded, superseded } state = State::open;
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
    /// Finds the goals for a new source. Returns the length of the shortest route that is already
    /// known, or infinity.
    [[nodiscard]] float set_target(const Endpoint& source);
    void expand(std::uint32_t index);
    /// Returns the slot in which a node would store such a label, or null if it already has better
    /// ones.
    [[nodiscard]] std::uint32_t* slot_for(std::uint32_t node, const Vec3& first_leg, float length);
    void add_label(std::uint32_t& place, const Label& label);
    /// Continues the flood fill from the source for `allowance` units of work. Returns true if the
    /// fill has ended without meeting the search.
    [[nodiscard]] bool is_sealed(std::uint64_t allowance);
    [[nodiscard]] std::uint32_t& sealed_region_of(Waypoint& waypoint) const
    {
        return waypoint.marks[space_.slot()].region;
    }
    [[nodiscard]] bool sees(std::uint32_t label, const Vec3& point, ObjectId ignored = {}) const;

    const FreeSpace& space_;
    std::uint64_t number_ = 0;
    std::optional<Endpoint> origin_;
    std::vector<Label> labels_;
    std::vector<Node> nodes_;
    /// The open list, as a binary heap.
    std::vector<OpenEntry> open_;

    /// Counts the sources that have been asked for. This and the members below describe the current
    /// one.
    std::uint32_t source_number_ = 0;
    Vec3 target_ = Vec3::Zero();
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
