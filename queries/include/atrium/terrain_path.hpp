#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <atrium/query.hpp>

namespace atrium {

/// Finds ways over the ground, which is every object of Role::terrain: a height map, or any other
/// mesh. A position that is not finite is an error.
class TerrainPath : public QueryHandle {
public:
    static constexpr std::string_view id = "TerrainPath/1";

    struct Path {
        float length = 0;
        /// The ends, and between them each place where it touches the ground and turns.
        std::span<const Vec3> points{};
    };

    class Interface : public Query {
    public:
        using Type = TerrainPath;
        virtual Path taut(const Vec3& from, const Vec3& to, float architecture_beyond) = 0;
        virtual std::optional<float> height(float x, float z) = 0;
    };

    /// A string pulled tight over the terrain, in the vertical plane of its ends. It goes over
    /// overhangs too, and from an end under the ground it first rises straight up. Architecture
    /// counts as ground where it is more than `architecture_beyond` metres from both ends, as seen
    /// from above.
    [[nodiscard]] Path taut(const Vec3& from, const Vec3& to, float architecture_beyond = infinity)
    {
        return current<Interface>().taut(from, to, architecture_beyond);
    }

    /// The y of the highest terrain there, if there is any.
    [[nodiscard]] std::optional<float> height(float x, float z)
    {
        return current<Interface>().height(x, z);
    }
};

} // namespace atrium
