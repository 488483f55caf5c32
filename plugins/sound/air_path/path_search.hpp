#pragma once

#include "free_space.hpp"

namespace atrium::air {

/// One search outward from a listener, which is steered toward each source in turn.
///
/// It is Theta*: a label skips its parent where a ray allows. A waypoint keeps up to three labels
/// whose first legs differ, so that sound can be heard through two doors at once.
class Search {
public:
    enum class Outcome : std::uint8_t {
        /// It has found the ways there, or that there are none.
        done,
        /// It has done all the work that it was allowed.
        paused,
    };

    /// A search holds this many labels at most.
    static constexpr std::size_t label_limit = 1'000'000;

    explicit Search(const Medium& medium) : medium_(medium) {}

    /// Must be called before the cells forget anything.
    void reset();
    /// Notes an edit, which may have opened a sealed space.
    void forget(const Box& box);
    /// Resets it, forgets all sealed spaces and frees its memory.
    void clear();
    [[nodiscard]] std::size_t bytes() const;

    /// Nothing before `begin`.
    [[nodiscard]] const std::optional<Endpoint>& origin() const { return origin_; }
    void begin(const Endpoint& listener);

    /// Goes on until the ways to `source` are known, or Space::work comes to `deadline`. With one,
    /// it trusts what earlier searches found to be sealed.
    [[nodiscard]] Outcome reach(const Endpoint& source, std::optional<std::uint64_t> deadline);
    /// The likeliest of the ways that are known to the last source, loose, and shortest first.
    [[nodiscard]] std::vector<Route> proposals(const Endpoint& source);

private:
    static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

    struct Label {
        Vec3 position;
        /// A unit vector along the first leg.
        Vec3 heading;
        float length;
        std::uint32_t parent;
        std::uint32_t stop;
        enum class State : std::uint8_t { open, expanded, superseded } state = State::open;
    };
    /// What this search knows of one waypoint.
    struct Stop {
        Waypoint* waypoint;
        std::array<std::uint32_t, 3> labels{none, none, none};
        /// The last sources that it was in sight of, and that were flooded through it.
        std::uint32_t goal_of = 0;
        std::uint32_t flood_of = 0;
        /// Whether it is known that the listener cannot reach it.
        bool sealed = false;
    };
    struct Open {
        float estimate;
        std::uint32_t label;

        friend bool operator<(const Open& a, const Open& b)
        {
            return std::tie(b.estimate, b.label) < std::tie(a.estimate, a.label);
        }
    };

    [[nodiscard]] std::uint32_t stop_of(Waypoint& waypoint);
    /// Returns the shortest way that is known.
    [[nodiscard]] float aim_at(const Endpoint& source);
    void expand(std::uint32_t index);
    /// Where a stop would keep such a label; null if it has better.
    [[nodiscard]] std::uint32_t* place_for(std::uint32_t stop, const Vec3& heading, float length);
    void add_label(std::uint32_t& place, const Label& label);
    /// Floods outward from the source, for so much work. True if it has nowhere left to go.
    [[nodiscard]] bool is_sealed(std::uint64_t allowance);
    [[nodiscard]] std::uint32_t& pocket_of(Waypoint& waypoint) const
    {
        return waypoint.marks[medium_.slot()].pocket;
    }
    [[nodiscard]] bool sees(std::uint32_t label, const Vec3& point, ObjectId ignored = {}) const;

    const Medium& medium_;
    std::uint64_t number_ = 0;
    std::optional<Endpoint> origin_;
    std::vector<Label> labels_;
    std::vector<Stop> stops_;
    /// A heap.
    std::vector<Open> open_;

    std::uint32_t source_number_ = 0;
    Vec3 target_ = Vec3::Zero();
    std::vector<std::uint32_t> goals_;
    std::vector<std::uint32_t> flood_;
    std::size_t flooded_ = 0;
    bool floods_met_ = false;
    std::vector<Waypoint*> nearby_waypoints_;

    /// The bounds of the spaces that are known to be sealed, by number.
    std::map<std::uint32_t, Box> pockets_;
    std::uint32_t last_pocket_ = 0;
};

} // namespace atrium::air
