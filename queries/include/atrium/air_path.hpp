#pragma once

/// @file
/// The query for the shortest way through the air between two points.

#include <optional>
#include <span>
#include <string_view>

#include <atrium/error.hpp>
#include <atrium/query.hpp>

namespace atrium {

/// Where a source of sound or a listener is.
struct Endpoint {
    /// The point, in world space.
    Vec3 position = Vec3::Zero();
    /// An object that never blocks its sound, such as a radio's case or the player's body.
    ObjectId object{};

    /// Endpoints are equal if both members are exactly equal.
    friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

/// Finds the shortest way through the air, as a string pulled taut round the edges of the geometry.
/// Props block it too, and foliage does not.
///
/// A handle caches what it has learnt of the world, and one search from a start serves every
/// destination. So ask for all the paths from one place in a row.
class AirPath : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "AirPath/2";

    /// A way through the air, as a polyline.
    struct Path {
        /// Its length in metres.
        float length = 0;
        /// Its corners in order, with both ends. The span lasts until the handle's next query.
        std::span<const Vec3> points{};
    };

    /// What a plugin implements in order to answer AirPath.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = AirPath;
        /// Answers AirPath::shortest, with points that last until the next call.
        virtual std::optional<Path> shortest(const Vec3& from, const Vec3& to) = 0;
        /// Is called before each `shortest`, with the layers whose objects block that path. The
        /// default throws for any mask but all_layers.
        virtual void set_layers(LayerMask layers)
        {
            if (layers != all_layers) {
                throw Error("the plugin that answers AirPath does not implement set_layers");
            }
        }
    };

    /// Returns the path, or nothing if there is no way or an end is in matter. Throws if an end is
    /// not finite, or if the search reaches its limit before it knows.
    ///
    /// Only objects on one of `layers` block it. The caches hold for one mask and start over when
    /// it changes, so keep a handle for each.
    [[nodiscard]] std::optional<Path> shortest(const Vec3& from, const Vec3& to,
                                               LayerMask layers = all_layers) &
    {
        const platform::MaskedFloatTraps masked;
        auto& query = current<Interface>(masked);
        query.set_layers(layers);
        return query.shortest(from, to);
    }
};

} // namespace atrium
