#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <atrium/air_path.hpp>

// The private query by which the acoustics plugin gets its routes. It offers what the public
// AirPath does not: several routes for each source, routes that are kept from frame to frame, and
// searches that pause. The air_path plugin answers it. Where a host has replaced that plugin, the
// acoustics plugin answers it itself, from AirPath.

namespace atrium::sound {

/// Metres. A gap at least this wide, about that of a doorway, costs a sound nothing. A narrower one
/// passes energy in proportion to its width, which is a design choice and not physics.
inline constexpr float open_width = 0.8F;
/// Metres. A narrower gap is a crack. It costs over 3 dB, so a longer route round it may be louder.
inline constexpr float crack_width = 0.4F;

/// A point where a route turns round an edge. It lies about a millimetre clear of that edge.
struct Bend {
    Vec3 point = Vec3::Zero();
    /// A unit vector along the edge. It is zero for a loose bend, which lies on no edge yet.
    Vec3 edge = Vec3::Zero();
    /// How many metres the bend may slide against the direction of `edge`, and with it.
    float slack_behind = 0;
    float slack_ahead = 0;
    /// How wide the obstacle is across its edge, in metres, if sound can pass its other side too.
    /// It is infinite for a barrier, and 0 until it has been measured.
    float width = 0;
};

/// A polyline from a listener to a source. Its straight pieces are called legs.
struct Route {
    Vec3 listener = Vec3::Zero();
    std::vector<Bend> bends{};
    Vec3 source = Vec3::Zero();
    float length = 0;
    /// The share of the energy that its gaps let through. That is `narrowest`, or less if it passes
    /// several fences.
    float openness = 1;
    /// The width of its narrowest gap over 0.8 m, and at most 1. A gap counts for less and less
    /// within half a metre of either end.
    float narrowest = 1;
    /// The least detour that it has had while it was followed, since another was last looked for.
    float least_detour = infinity;

    [[nodiscard]] float detour() const
    {
        return std::max(0.0F, length - (source - listener).norm());
    }

    /// Point 0 is the listener, the bends follow, and the last point is the source.
    [[nodiscard]] const Vec3& point(std::size_t i) const
    {
        if (i == 0) {
            return listener;
        }
        return i <= bends.size() ? bends[i - 1].point : source;
    }

    /// Swaps the two ends.
    void reverse()
    {
        std::swap(listener, source);
        std::ranges::reverse(bends);
    }

    /// Sets `length` to the sum of the legs.
    void measure_length()
    {
        length = 0;
        for (std::size_t i = 0; i <= bends.size(); ++i) {
            length += (point(i + 1) - point(i)).norm();
        }
    }
};

/// What a route may pass through.
enum class Passage : std::uint8_t {
    air,
    /// Air, and light matter: whatever loses under 35 dB at 1 kHz, as most doors and windows do. A
    /// box is judged by its real thickness, and any other mesh by its material's nominal thickness.
    light_matter,
};

/// How much work AirRoutes::update_routes does.
enum class RouteEffort : std::uint8_t {
    /// Moves the given routes to the new ends, and drops those that are blocked for good. This
    /// takes microseconds.
    follow,
    /// Searches the current world until the answer is known. The answer depends on nothing but the
    /// world and the two ends, in either order.
    settle,
};

/// How far AirRoutes::continue_search has got.
enum class SearchState : std::uint8_t {
    /// The allowance is spent.
    paused,
    ended,
    /// A restart, or a request with RouteEffort::settle, has made the search worthless.
    abandoned,
};

/// Work is counted in units of about one ray, or 0.15 microseconds. Budgets count this and not
/// time, so that the same calls give the same answers.
inline constexpr std::uint64_t unlimited_work = std::uint64_t{1} << 62;
/// What an ordinary search costs, in the terms of the setting `searches_per_second`.
inline constexpr std::uint64_t work_per_search = 3500;

/// Finds the routes from one listener to many sources. The searches that `begin_search` starts
/// share their work, so ask for a listener's sources in a row.
class AirRoutes : public QueryHandle {
public:
    /// No query type is registered under this name, which keeps it out of every listing.
    static constexpr std::string_view name = "AirRoutes";
    static constexpr std::string_view id = "AirRoutes/2";

    class Interface : public Query {
    public:
        using Type = AirRoutes;
        virtual void allow(std::uint64_t work) = 0;
        [[nodiscard]] virtual std::uint64_t work() const = 0;
        virtual void update_routes(const Endpoint& listener, const Endpoint& source,
                                   Passage passage, RouteEffort effort,
                                   std::vector<Route>& routes) = 0;
        virtual bool go_round(Route& route, const std::array<ObjectId, 2>& ignored,
                              std::uint64_t work) = 0;
        virtual void begin_search(const Endpoint& listener, const Endpoint& source, Passage passage,
                                  std::span<const Route> known) = 0;
        virtual SearchState continue_search(std::vector<Route>& found) = 0;
        virtual bool restart(const Endpoint& listener, double time) = 0;
        virtual Vec3 nearest_air(const Endpoint& end) = 0;
    };

    /// Allows this much more work. Once it is spent, a search pauses, and a route that is followed
    /// into new places keeps its last openness. At first there is no limit.
    void allow(std::uint64_t work) { current<Interface>().allow(work); }
    /// The work that this handle has done so far.
    [[nodiscard]] std::uint64_t work() { return current<Interface>().work(); }

    /// Updates `routes`, which may be empty, for these ends. The shortest comes first, followed by
    /// any that are nearly as short or more open. Both ends must be in the air.
    void update_routes(const Endpoint& listener, const Endpoint& source, Passage passage,
                       RouteEffort effort, std::vector<Route>& routes)
    {
        current<Interface>().update_routes(listener, source, passage, effort, routes);
    }

    /// Leads the blocked legs of a rough route round what blocks them, through the air, and pulls
    /// it roughly taut. It needs no cache, and measures no gaps. Returns false if about `work` is
    /// not enough. The length then includes as much of a detour as it has shown to be needed.
    [[nodiscard]] bool go_round(Route& route, const std::array<ObjectId, 2>& ignored,
                                std::uint64_t work)
    {
        return current<Interface>().go_round(route, ignored, work);
    }

    /// Begins a search for better routes than those that are known, and abandons any other. It may
    /// ignore edits, and the listener's movement, since the last `restart`.
    void begin_search(const Endpoint& listener, const Endpoint& source, Passage passage,
                      std::span<const Route> known)
    {
        current<Interface>().begin_search(listener, source, passage, known);
    }

    /// Continues that search, and sets `found` to its best routes so far. They may have become
    /// blocked, so pass them through `update_routes`.
    [[nodiscard]] SearchState continue_search(std::vector<Route>& found)
    {
        return current<Interface>().continue_search(found);
    }

    /// Discards what searches have learnt if the world has changed, or if the listener has moved a
    /// metre since the last restart, or out of sight of that place. Returns whether it did.
    /// `time` is in seconds, and tells a prop that has stopped from one that is still walking.
    bool restart(const Endpoint& listener, double time = 0)
    {
        return current<Interface>().restart(listener, time);
    }

    /// Returns the end's own position if that is in the air, or if no air is within a kilometre.
    [[nodiscard]] Vec3 nearest_air(const Endpoint& end)
    {
        return current<Interface>().nearest_air(end);
    }
};

} // namespace atrium::sound
