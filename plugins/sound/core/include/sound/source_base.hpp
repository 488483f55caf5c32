#pragma once

#include <string>
#include <tuple>

#include <atrium/detail/require.hpp>
#include <atrium/sound_fields.hpp>
#include <atrium/sound_simulation.hpp>
#include <atrium/world.hpp>
#include <sound/attenuation.hpp>
#include <sound/spectrum.hpp>

namespace atrium::sound {

/// Checks a caller's gain, and converts it to an amplitude.
[[nodiscard]] inline float checked_gain(float gain_db)
{
    require(gain_db <= 60, "gain_db must be a number, and at most 60");
    return amplitude_from_db(gain_db);
}

/// The object that a caller wants a source to follow, or null for a null id.
[[nodiscard]] inline const Object* checked_parent(const World& world, ObjectId id)
{
    const Object* object = world.find(id);
    require(!id || object != nullptr, "a source cannot follow an object that is not in the world");
    return object;
}

/// What both the simulation and the renderer know of a source: where it is and how loud it is.
///
/// Each of them keeps its own copy, because the renderer needs the game's latest position for the
/// Doppler effect, while the simulation's results may lag. Calls that take a World are for the
/// writer's thread.
struct SourceBase {
    /// Null in a free slot.
    SourceId id{};
    /// The position in world space, and the object that the source follows, if any.
    Endpoint place{};
    /// A unit vector in world space.
    Vec3 facing = -Vec3::UnitZ();
    /// The position and the facing in that object's space.
    Vec3 local_position = Vec3::Zero();
    Vec3 local_facing = -Vec3::UnitZ();
    /// An amplitude.
    float gain = 1;
    DistanceLaw distance_law{};
    /// Empty for a point source.
    std::string field{};

    /// Checks a caller's settings and takes them over.
    void configure(World& world, const SimulatedSource& settings)
    {
        require(settings.reference_distance > 0 && settings.reference_distance < infinity,
                "reference_distance must be finite and above 0");
        require(settings.distance_model != DistanceModel::linear ||
                    (settings.max_distance > settings.reference_distance &&
                     settings.max_distance < infinity),
                "max_distance must be finite and above reference_distance");
        require_in_range(settings.position, "a position");
        if (!settings.field.empty()) {
            // This throws if there is no such field.
            std::ignore = world.service<SoundFields>().settings(settings.field);
        }
        gain = checked_gain(settings.gain_db);
        distance_law = {settings.distance_model, settings.reference_distance,
                        settings.max_distance};
        field = settings.field;
        attach(checked_parent(world, settings.object), settings.position);
    }

    /// Puts the source at `position` in an object's space or, with no object, in world space.
    void attach(const Object* parent, const Vec3& position)
    {
        local_position = position;
        if (parent == nullptr) {
            place = {local_position};
            facing = local_facing;
            return;
        }
        // A far offset on a large object could leave the range that queries accept.
        place = {
            parent->to_world(local_position).cwiseMax(-max_coordinate).cwiseMin(max_coordinate),
            parent->id};
        facing = (parent->linear * local_facing).stableNormalized();
    }

    /// Applies a change to `local_position` or `local_facing`. If the source's object has been
    /// removed since the last build, its space is gone, so the source stays where it is.
    void apply_local_change(const World& world)
    {
        if (const Object* parent = world.find(place.object); parent != nullptr || !place.object) {
            attach(parent, local_position);
        }
    }

    /// Moves with its object after a build. If that object has gone, the source stays where it was.
    void follow_parent(const Frame& frame)
    {
        const Object* parent = frame.find(place.object);
        if (parent == nullptr) {
            local_position = place.position;
            local_facing = facing;
        }
        attach(parent, local_position);
    }
};

} // namespace atrium::sound
