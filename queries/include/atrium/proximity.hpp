#pragma once

/// @file
/// The query for the objects that are nearest to a point.

#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include <atrium/hit.hpp>
#include <atrium/query.hpp>

namespace atrium {

/// What Proximity::around looks for. The defaults list every object.
struct NearSearch {
    /// The centre of the search, in world space.
    Vec3 point = Vec3::Zero();
    /// The most objects to return. The nearest are kept.
    std::size_t count = std::numeric_limits<std::size_t>::max();
    /// Objects whose surfaces are farther than this many metres are left out.
    float radius = infinity;
    /// It sees only the objects that are on one of these layers.
    LayerMask layers = all_layers;
    /// An object to leave out, such as the one that is asking.
    ObjectId ignore{};
};

/// Finds the objects whose surfaces are nearest to a point, from outside or inside. Each comes as a
/// Hit at its nearest point, with that face's normal. Ties go to the older object.
class Proximity : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "Proximity/1";

    /// What a plugin implements in order to answer Proximity.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = Proximity;
        /// Returns one hit for each object, nearest first, in storage that lasts until the next
        /// call.
        virtual std::span<const Hit> around(const NearSearch& search) = 0;
    };

    /// Returns one hit for each object that is found, nearest first. It is empty if the point is
    /// not finite.
    [[nodiscard]] std::span<const Hit> around(const NearSearch& search) &
    {
        return current<Interface>().around(search);
    }

    /// Returns the nearest point on any surface, or nothing if there is none within `radius`
    /// metres.
    [[nodiscard]] std::optional<Hit> nearest(const Vec3& point, float radius = infinity)
    {
        const auto found = around({.point = point, .count = 1, .radius = radius});
        return found.empty() ? std::nullopt : std::optional(found.front());
    }

    /// Calls `visit` with the index and the answer of each search, all from one snapshot. Each span
    /// lasts only for that call.
    void around(std::span<const NearSearch> searches,
                FunctionRef<void(std::size_t, std::span<const Hit>)> visit)
    {
        const platform::MaskedFloatTraps masked;
        auto& query = current<Interface>(masked);
        for (std::size_t i = 0; i < searches.size(); ++i) {
            visit(i, query.around(searches[i]));
        }
    }
};

} // namespace atrium
