#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <atrium/air_path.hpp>

// The private query by which the acoustics plugin gets its routes. It offers what the public
// AirPath does not: several routes for each source, routes that are kept from frame to frame, and
// searches that pause. The air_path plugin answers it. Where a host has replaced that plugin, the
// acoustics plugin answers it itself, from AirPath.

namespace atrium::sound {

/// A point where a route turns round an edge. It lies about a millimetre clear of that edge.
struct Bend {
    Vec3 point = Vec3::Zero();
    /// A unit vector along the edge. It is zero for a loose bend, which lies on no edge yet.
    Vec3 edge = Vec3::Zero();
    /// How many metres the bend may slide against the direction of `edge`, and with it.
    float slack_behind = 0;
    float slack_ahead = 0;
};

/// A polyline from a listener to a source. Its straight pieces are called legs.
struct Route {
    Vec3 listener = Vec3::Zero();
    std::vector<Bend> bends{};
    Vec3 source = Vec3::Zero();
    float length = 0;
    /// The share of the energy that its narrowest gap lets through: the gap's width over 0.8 m, and
    /// at most 1. A gap counts for less and less within half a metre of either end.
    float openness = 1;

    /// Point 0 is the listener, the bends follow, and the last point is the source.
    [[nodiscard]] const Vec3& point(std::size_t i) const
    {
        if (i == 0) {
            return listener;
        }
        return i <= bends.size() ? bends[i - 1].point : source;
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

/// How much work AirRoutes::update_routes may do.
enum class RouteEffort : std::uint8_t {
    /// Moves the given routes to the new ends, and drops those that are blocked. This takes
    /// microseconds.
    follow,
    /// Also searches for new routes, for a few milliseconds at most. The search resumes where it
    /// paused, and ignores edits and the listener's movement until AirRoutes::restart.
    budgeted,
    /// Searches the current world until the answer is known.
    settle,
};

/// Finds the routes from one listener to many sources. One search serves them all, so ask for a
/// listener's sources in a row. Keep their order fixed, since it can affect which routes are found.
class AirRoutes : public QueryHandle {
public:
    /// No query type is registered under this name, which keeps it out of every listing.
    static constexpr std::string_view name = "AirRoutes";
    static constexpr std::string_view id = "AirRoutes/1";

    class Interface : public Query {
    public:
        using Type = AirRoutes;
        virtual bool update_routes(const Endpoint& listener, const Endpoint& source,
                                   Passage passage, RouteEffort effort,
                                   std::vector<Route>& routes) = 0;
        virtual bool restart(const Endpoint& listener) = 0;
        virtual Vec3 nearest_air(const Endpoint& end) = 0;
    };

    /// Updates `routes`, which may be empty, for these ends. The shortest comes first, followed by
    /// any that are nearly as short or more open. Both ends must be in the air. Returns false if
    /// the search paused before it knew the answer.
    bool update_routes(const Endpoint& listener, const Endpoint& source, Passage passage,
                       RouteEffort effort, std::vector<Route>& routes)
    {
        return current<Interface>().update_routes(listener, source, passage, effort, routes);
    }

    /// Restarts the budgeted search if the world has changed, or if the listener has moved a metre
    /// from where the search began, or out of sight of that place. Returns whether it did.
    bool restart(const Endpoint& listener) { return current<Interface>().restart(listener); }

    /// Returns the end's own position if that is in the air, or if no air is within a kilometre.
    [[nodiscard]] Vec3 nearest_air(const Endpoint& end)
    {
        return current<Interface>().nearest_air(end);
    }
};

} // namespace atrium::sound
