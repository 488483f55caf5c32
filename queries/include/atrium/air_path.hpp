#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <atrium/query.hpp>

namespace atrium {

/// Where a source or a listener is.
struct Endpoint {
    Vec3 position = Vec3::Zero();
    /// An object that never stands in its way, such as a radio's case or the player's body.
    ObjectId object{};

    friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

/// Finds ways through the air, pulled taut over the real edges. Props block them too.
///
/// A handle keeps what it has learnt of the world, and one search from the listener serves every
/// source. So ask for all the paths from one place in a row.
class AirPath : public QueryHandle {
public:
    static constexpr std::string_view id = "AirPath/1";

    struct Path {
        float length = 0;
        /// Ends included.
        std::span<const Vec3> points{};
    };

    class Interface : public Query {
    public:
        using Type = AirPath;
        virtual std::optional<Path> shortest(const Vec3& from, const Vec3& to) = 0;
    };

    /// Nothing if there is no way, or an end is in matter. Throws if an end is not finite, or if
    /// the search passes its limit before it knows.
    [[nodiscard]] std::optional<Path> shortest(const Vec3& from, const Vec3& to)
    {
        return current<Interface>().shortest(from, to);
    }
};

} // namespace atrium
