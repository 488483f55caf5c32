#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <atrium/air_path.hpp>
#include <atrium/material.hpp>

namespace atrium {

enum class PathKind : std::uint8_t {
    direct,      ///< Straight through the air.
    diffracted,  ///< Through the air, round edges.
    transmitted, ///< Through matter.
};

/// One way from a source to the listener.
struct SoundPath {
    PathKind kind = PathKind::direct;
    float length = 0;
    /// A unit vector in world space, from the listener to where this path arrives from.
    Vec3 direction = -Vec3::UnitZ();
    Bands loss_db{};
};

/// What the world does to one source's sound, less air absorption and reverb.
struct Propagation {
    /// Of all paths together, against free field at the straight distance. At most silence_db.
    Bands loss_db{};
    /// A unit vector in world space, from the listener to where the sound seems to come from.
    Vec3 direction = -Vec3::UnitZ();
    /// Lasts until the handle's next query.
    std::span<const SoundPath> paths{};
};

/// A source that Acoustics::follow knows from one call to the next.
struct FollowedSource {
    /// Any number that is its own.
    std::uint64_t id = 0;
    Endpoint place{};
};

/// What the listener's surroundings give back. The defaults are those of the open air.
struct Reverb {
    /// The time to fall by 60 dB, fitted from -5 to -35 dB, with air absorption.
    Bands decay_s{};
    /// From the direct sound to the first reflections, and to the tail.
    float reflections_delay_s = 0;
    float late_delay_s = 0;
    /// All reverberant energy at 1 kHz, against the direct sound at 1 m.
    float wet_db = -silence_db;
    /// The share of that energy which comes before the tail.
    float reflections_share = 0;
    /// In world space, toward where the energy comes from: 0 long if from all round, 1 if from one
    /// point.
    Vec3 pan = Vec3::Zero();
    /// The metres between reflections, which is a measure of the room's size.
    float mean_free_path = 0;
};

/// How a world sounds, as plain numbers that are not smoothed over time. A source or listener in
/// matter counts as being in the nearest air, and a position that is not finite is an error.
class Acoustics : public QueryHandle {
public:
    static constexpr std::string_view id = "Acoustics/1";

    class Interface : public Query {
    public:
        using Type = Acoustics;
        virtual void propagate(std::span<const Endpoint> sources, const Endpoint& listener,
                               std::span<Propagation> heard) = 0;
        virtual void follow(std::span<const FollowedSource> sources, const Endpoint& listener,
                            float dt, std::span<Propagation> heard) = 0;
        virtual Reverb reverb(const Endpoint& listener) = 0;
    };

    /// Writes how sources[i] is heard to heard[i]. It searches until it knows, which
    /// can take a large part of a second in a world that this handle has not seen.
    void propagate(std::span<const Endpoint> sources, const Endpoint& listener,
                   std::span<Propagation> heard)
    {
        require_one_each(sources.size(), heard.size());
        current<Interface>().propagate(sources, listener, heard);
    }

    [[nodiscard]] Propagation propagate(const Endpoint& source, const Endpoint& listener)
    {
        Propagation heard;
        propagate({&source, 1}, listener, {&heard, 1});
        return heard;
    }

    /// The same for a game's loop, `dt` seconds after the last call. It carries each source's
    /// routes along and searches for few at a time, so an answer may lag: the faint and the far the
    /// most. A source that is left out is forgotten.
    void follow(std::span<const FollowedSource> sources, const Endpoint& listener, float dt,
                std::span<Propagation> heard)
    {
        require_one_each(sources.size(), heard.size());
        current<Interface>().follow(sources, listener, dt, heard);
    }

    /// Takes milliseconds, so ask a few times a second.
    [[nodiscard]] Reverb reverb(const Endpoint& listener)
    {
        return current<Interface>().reverb(listener);
    }
};

} // namespace atrium
