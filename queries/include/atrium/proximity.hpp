#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include <atrium/hit.hpp>
#include <atrium/query.hpp>

namespace atrium {

struct NearSearch {
    Vec3 point = Vec3::Zero();
    /// At most this many objects, and none farther than `radius`.
    std::size_t count = std::numeric_limits<std::size_t>::max();
    float radius = infinity;
    LayerMask layers = all_layers;
    /// An object to leave out, such as the one that is asking.
    ObjectId ignore{};
};

/// Finds the objects whose surfaces are nearest to a point, from either side. Each comes as a Hit
/// at its nearest point, with that face's normal. Ties go to the older object.
class Proximity : public QueryHandle {
public:
    static constexpr std::string_view id = "Proximity/1";

    class Interface : public Query {
    public:
        using Type = Proximity;
        virtual std::span<const Hit> around(const NearSearch& search) = 0;
    };

    /// Nearest first. None if the point is not finite.
    [[nodiscard]] std::span<const Hit> around(const NearSearch& search) &
    {
        return current<Interface>().around(search);
    }

    [[nodiscard]] std::optional<Hit> nearest(const Vec3& point, float radius = infinity)
    {
        const auto found = around({.point = point, .count = 1, .radius = radius});
        return found.empty() ? std::nullopt : std::optional(found.front());
    }

    /// Calls `visit` with each search's index and answer, all from one snapshot.
    void around(std::span<const NearSearch> searches,
                FunctionRef<void(std::size_t, std::span<const Hit>)> visit)
    {
        auto& query = current<Interface>();
        for (std::size_t i = 0; i < searches.size(); ++i) {
            visit(i, query.around(searches[i]));
        }
    }
};

} // namespace atrium
