#pragma once

/// @file
/// The query for frustum and occlusion culling.

#include <span>
#include <string_view>

#include <atrium/query.hpp>

namespace atrium {

/// A view frustum: the pyramid from a camera's position to a far plane. It has no near plane.
struct View {
    /// The eye, in world space.
    Vec3 position = Vec3::Zero();
    /// The direction of view. It may have any length but 0.
    Vec3 facing = -Vec3::UnitZ();
    /// Toward the top of the picture, with any length but 0. If it is parallel to `facing`, -Z or
    /// else Y is used.
    Vec3 up = Vec3::UnitY();
    /// The vertical field of view in degrees, above 0 and below 180.
    float fov = 60;
    /// The picture's width divided by its height.
    float aspect = 1;
    /// The distance to the far plane, in metres. It may be infinite.
    float depth = 1000;
};

/// What Visibility::visible looks for.
struct VisibilitySearch {
    /// The frustum that an object must have a face in.
    View view{};
    /// Whether to leave out objects whose bounds are wholly hidden behind others.
    bool occlusion = false;
    /// Only the objects on one of these layers are listed.
    LayerMask layers = all_layers;
    /// The layers that can hide things. Leave glass and foliage out of them.
    LayerMask occluders = all_layers;
    /// An object that is neither listed nor hides anything, such as the viewer's own body.
    ObjectId ignore{};
    /// Whether to list each object whose bounding box is in the view, without looking at its faces.
    /// This is faster, and may list an object that lies just outside. It combines with `occlusion`.
    bool bounds_only = false;
};

/// Finds the objects that have a face within a view. Occlusion culling is conservative: whatever
/// can be seen, through however thin a slit, is listed. A View with a member out of range throws an
/// Error. A handle keeps a table of all objects' bounds, so keep the handle from frame to frame.
class Visibility : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "Visibility/2";

    /// What a plugin implements in order to answer Visibility.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = Visibility;
        /// Returns the visible objects, the oldest first, in storage that lasts until the next
        /// call.
        virtual std::span<const ObjectId> visible(const VisibilitySearch& search) = 0;
    };

    /// Returns the objects that may be seen, the oldest first.
    [[nodiscard]] std::span<const ObjectId> visible(const VisibilitySearch& search) &
    {
        return current<Interface>().visible(search);
    }

    /// Calls `visit` with the index and the answer of each search, all from one snapshot. Each span
    /// lasts only for that call.
    void visible(std::span<const VisibilitySearch> searches,
                 FunctionRef<void(std::size_t, std::span<const ObjectId>)> visit)
    {
        const platform::MaskedFloatTraps masked;
        auto& query = current<Interface>(masked);
        for (std::size_t i = 0; i < searches.size(); ++i) {
            visit(i, query.visible(searches[i]));
        }
    }
};

} // namespace atrium
