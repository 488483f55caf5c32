#pragma once

/// @file
/// The query for the height of the ground, and for the way that sound takes over it.

#include <optional>
#include <span>
#include <string_view>

#include <atrium/query.hpp>

namespace atrium {

/// Finds ways over the ground. The ground is every object of Role::terrain, whether that is a
/// height map or any other mesh. A position that is not finite throws an Error.
class TerrainPath : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "TerrainPath/1";

    /// A way over the ground, as a polyline in a vertical plane.
    struct Path {
        /// Its length in metres.
        float length = 0;
        /// The two ends, and between them each place where it touches the ground and turns. The
        /// span lasts until the handle's next query.
        std::span<const Vec3> points{};
    };

    /// What a plugin implements in order to answer TerrainPath.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = TerrainPath;
        /// Answers TerrainPath::taut, with points that last until the next call.
        virtual Path taut(const Vec3& from, const Vec3& to, float architecture_beyond) = 0;
        /// Answers TerrainPath::height, for a place that may be off the ground's edge.
        virtual std::optional<float> height(float x, float z) = 0;
    };

    /// Returns the path of a string that is pulled tight over the terrain, in the vertical plane of
    /// its ends. It goes over overhangs too, and from an end under the ground it first rises
    /// straight up. Architecture counts as ground where it is more than `architecture_beyond`
    /// metres from both ends, as seen from above.
    [[nodiscard]] Path taut(const Vec3& from, const Vec3& to,
                            float architecture_beyond = infinity) &
    {
        return current<Interface>().taut(from, to, architecture_beyond);
    }

    /// Returns the y of the highest terrain at this place, or nothing if there is none.
    [[nodiscard]] std::optional<float> height(float x, float z)
    {
        return current<Interface>().height(x, z);
    }
};

} // namespace atrium
