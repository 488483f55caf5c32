#pragma once

#include <cstdint>
#include <vector>

#include <atrium/air_path.hpp>

// What the air_path plugin offers the acoustics plugin, beyond AirPath. It is not installed.

namespace atrium {

/// Where a route turns round an edge, about a millimetre clear of it.
struct Bend {
    Vec3 point = Vec3::Zero();
    /// A unit vector along the edge; zero if the route could not be pulled onto one.
    Vec3 edge = Vec3::Zero();
    /// How far the bend may slide, against `edge` and with it.
    float slack_behind = 0;
    float slack_ahead = 0;
};

/// One taut way from a listener to a source.
struct Route {
    Vec3 listener = Vec3::Zero();
    std::vector<Bend> bends{};
    Vec3 source = Vec3::Zero();
    float length = 0;
    /// The width of its narrowest gap, as a share of 0.8 m, and at most 1. A gap counts for less
    /// and less within half a metre of an end.
    float openness = 1;

    /// The listener, then the bends, then the source.
    [[nodiscard]] const Vec3& point(std::size_t i) const
    {
        if (i == 0) {
            return listener;
        }
        return i <= bends.size() ? bends[i - 1].point : source;
    }
};

/// What routes may pass through.
enum class Passage : std::uint8_t {
    air,
    /// Also whatever loses under 35 dB at 1 kHz, such as most doors and windows. A box goes by its
    /// real thickness, and any other mesh by its materials' own.
    light_matter,
};

/// How hard AirRoutes::update_routes tries.
enum class RouteEffort : std::uint8_t {
    /// Keeps the routes that it is given taut, and drops those that are blocked. Microseconds.
    follow,
    /// Also looks for new ones, for a few milliseconds at most. The search goes on from where it
    /// paused, and takes no notice of edits, or of the listener moving, until `restart`.
    glance,
    /// Searches the world as it is now, until it knows.
    settle,
};

/// Ask for all of one listener's routes in a row, and always in the same order.
class AirRoutes : public QueryHandle {
public:
    /// The same query answers both.
    static constexpr std::string_view id = AirPath::id;

    class Interface : public AirPath::Interface {
    public:
        virtual bool update_routes(const Endpoint& listener, const Endpoint& source,
                                   Passage passage, RouteEffort effort,
                                   std::vector<Route>& routes) = 0;
        virtual bool restart(const Endpoint& listener) = 0;
        virtual Vec3 nearest_air(const Endpoint& end) = 0;
    };

    [[nodiscard]] std::optional<AirPath::Path> shortest(const Vec3& from, const Vec3& to)
    {
        return current<Interface>().shortest(from, to);
    }

    /// Brings `routes`, which may be empty, up to these ends: the shortest first, and then others
    /// that are nearly as short or are more open. Both ends must be in the air. Returns false if
    /// the search paused before it knew.
    bool update_routes(const Endpoint& listener, const Endpoint& source, Passage passage,
                       RouteEffort effort, std::vector<Route>& routes)
    {
        return current<Interface>().update_routes(listener, source, passage, effort, routes);
    }

    /// Has glances search afresh, if the world has changed or the listener has moved a metre or out
    /// of sight of where they began. Returns whether it did.
    bool restart(const Endpoint& listener) { return current<Interface>().restart(listener); }

    /// The end's own position if that is in the air, or if there is no air within a kilometre.
    [[nodiscard]] Vec3 nearest_air(const Endpoint& end)
    {
        return current<Interface>().nearest_air(end);
    }
};

} // namespace atrium
