#pragma once

#include <memory>

#include <atrium/audio.hpp>

#include "sound.hpp"

namespace atrium::audio {

/// What the game has asked of one source.
struct Cue {
    std::uint32_t generation = 0;
    /// Null in a free slot.
    std::shared_ptr<const Sound> sound{};
    /// In world space, with the object that it follows.
    Endpoint place{};
    Vec3 facing = -Vec3::UnitZ();
    /// The same two in that object's space.
    Vec3 offset = Vec3::Zero();
    Vec3 own_facing = -Vec3::UnitZ();
    bool loop = false;
    bool paused = false;
    float gain = 1;
    DistanceModel distance_model = DistanceModel::inverse;
    float reference_distance = 1;
    float max_distance = 0;
    Cone cone{};
    int priority = 0;
    /// Empty unless it plays a field.
    std::string field{};

    /// Brings `place` and `facing` up to an object; or, with none, to the world's space.
    void put_on(const Object* object);

    [[nodiscard]] float distance_gain(float distance) const;
    /// `departure` is a unit vector in world space.
    [[nodiscard]] Eigen::Array3f cone_loss_db(const Vec3& departure) const;
    /// Over all directions, which is what a room gets.
    [[nodiscard]] Eigen::Array3f mean_cone_loss_db() const;
};

} // namespace atrium::audio
