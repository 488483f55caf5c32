#pragma once

#include <span>
#include <string_view>

#include <atrium/query.hpp>

namespace atrium {

/// A pyramid from a camera's position to a plane ahead of it.
struct View {
    Vec3 position = Vec3::Zero();
    /// Of any length but 0, as is `up`. If they are parallel, -Z or else Y stands in for `up`.
    Vec3 facing = -Vec3::UnitZ();
    Vec3 up = Vec3::UnitY();
    /// From bottom to top, in degrees: above 0 and below 180.
    float fov = 60;
    /// Width over height.
    float aspect = 1;
    /// How far ahead the plane is.
    float depth = 1000;
};

struct VisibilitySearch {
    View view{};
    /// Also leaves out objects whose bounds are wholly hidden.
    bool occlusion = false;
    LayerMask layers = all_layers;
    /// The layers that can hide things. Leave glass and foliage out of them.
    LayerMask occluders = all_layers;
    /// An object that is neither listed nor hides anything, such as the viewer's own body.
    ObjectId ignore{};
};

/// Finds the objects that have a face within a view. Occlusion culling is conservative: whatever
/// can be seen, through however thin a slit, is listed. A view that makes no sense is an error.
class Visibility : public QueryHandle {
public:
    static constexpr std::string_view id = "Visibility/1";

    class Interface : public Query {
    public:
        using Type = Visibility;
        virtual std::span<const ObjectId> visible(const VisibilitySearch& search) = 0;
    };

    /// The oldest first.
    [[nodiscard]] std::span<const ObjectId> visible(const VisibilitySearch& search) &
    {
        return current<Interface>().visible(search);
    }

    /// Calls `visit` with each search's index and answer, all from one snapshot.
    void visible(std::span<const VisibilitySearch> searches,
                 FunctionRef<void(std::size_t, std::span<const ObjectId>)> visit)
    {
        auto& query = current<Interface>();
        for (std::size_t i = 0; i < searches.size(); ++i) {
            visit(i, query.visible(searches[i]));
        }
    }
};

} // namespace atrium
