#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <atrium/material.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/traversal.hpp>

// The rule for what stands in the way of sound. An object does if it is on one of the layers that
// sound heeds. Of its faces, those of foliage do not: sound passes through them, and pays by the
// metre. Sound reads geometry only through HeededGeometry and the queries of sound_geometry.hpp,
// which apply this rule.

namespace atrium::sound {

/// The setting `acoustics.layers`. It is a resource, so that every sound plugin can read it.
struct SoundLayers {
    static constexpr std::string_view resource_type = "SoundLayers/1";
    LayerMask layers = all_layers;

    void validate() const {}
};

/// Says which objects and faces of one frame are obstacles to sound.
class Heeded {
public:
    /// Uses these layers from now on, in place of the world's SoundLayers.
    void set_layers(LayerMask layers) { own_layers_ = layers; }
    /// Moves to a frame, and must be called before any other use. Returns whether an object that
    /// has not changed may now be judged differently, as when a material becomes foliage.
    bool read(const Frame& frame);

    [[nodiscard]] LayerMask layers() const { return own_layers_.value_or(world_layers_); }
    [[nodiscard]] bool is_foliage(MaterialId material) const { return is_foliage_[material]; }
    /// A layer with foliage at only one end is a crown with the trunk in it, and is no wall.
    [[nodiscard]] bool is_foliage(const Layer& layer) const
    {
        return is_foliage(layer.material) || is_foliage(layer.exit_material);
    }
    /// Whether an object is on a heeded layer, and may have faces other than foliage.
    [[nodiscard]] bool includes(const Object& object) const
    {
        return (object.layers & layers()) != 0 &&
               (!is_foliage(object.material) || has_own_materials(object));
    }

    /// Like Frame::for_each_change, as if the objects that are not included did not exist. With no
    /// `earlier` frame, every included object is new.
    void for_each_change(const Frame& frame, const Frame* earlier,
                         FunctionRef<void(const Object* before, const Object* after)> visit) const;

private:
    [[nodiscard]] static bool has_own_materials(const Object& object);

    std::optional<LayerMask> own_layers_;
    LayerMask world_layers_ = all_layers;
    std::optional<std::uint64_t> resource_version_;
    /// Indexed by MaterialId.
    std::vector<bool> is_foliage_;
};

/// A structure without the objects and faces that are no obstacle to sound. Both arguments must
/// outlive it.
class HeededGeometry final : public Traversal {
public:
    HeededGeometry(const Traversal& whole, const Heeded& heeded);

    Visit visit_objects(const Probe& probe, ObjectVisitor visit) const override;
    Visit visit_triangles(const Object& object, const Probe& probe,
                          TriangleVisitor visit) const override;
    [[nodiscard]] std::size_t bytes() const override { return 0; }

private:
    const Traversal& whole_;
    const Heeded& heeded_;
};

} // namespace atrium::sound
