#pragma once

/// @file
/// The query for how many listeners hear one sound, as a game's characters do.

#include <span>
#include <string_view>

#include <atrium/air_path.hpp>
#include <atrium/material.hpp>

namespace atrium {

/// How one listener hears a sound.
struct HeardSound {
    /// The loss in decibels, relative to open air at the straight distance, as in
    /// Propagation::loss_db. It is at most silence_db.
    Bands loss_db{};
    /// A unit vector in world space, from the listener toward where the sound seems to come from.
    Vec3 direction = -Vec3::UnitZ();
    /// How far the sound has travelled, in metres.
    float length = 0;
};

/// Estimates how a sound at one place is heard at many others, quickly enough to ask for each
/// gunshot or footstep. It has the laws and the settings of Acoustics, but finds its paths by one
/// search of the rooms and a few rays, so it needs no warm cache.
///
/// It never waits for the rooms. Until they are known, it misses paths that wind through a
/// building. For answers that repeat exactly, call World::settle after the first request for this
/// query, and after each build.
class Hearing : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "Hearing/1";

    /// What a plugin implements in order to answer Hearing.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = Hearing;
        /// Answers Hearing::hear. The two spans have the same size.
        virtual void hear(const Endpoint& source, std::span<const Endpoint> listeners,
                          std::span<HeardSound> heard) = 0;
        /// Takes the setting of Hearing::wait_for_rooms.
        virtual void wait_for_rooms(bool /*waits*/) {}
    };

    /// Writes how `listeners[i]` hears the source to `heard[i]`. An end inside matter counts as
    /// being in the nearest air. Throws if the sizes differ, or if a position is not finite.
    void hear(const Endpoint& source, std::span<const Endpoint> listeners,
              std::span<HeardSound> heard)
    {
        require_one_each(listeners.size(), heard.size());
        current<Interface>().hear(source, listeners, heard);
    }

    /// Returns how one listener hears the source. Several listeners cost less in one call.
    [[nodiscard]] HeardSound hear(const Endpoint& source, const Endpoint& listener)
    {
        HeardSound heard;
        hear(source, {&listener, 1}, {&heard, 1});
        return heard;
    }

    /// In a large world, hear() does without a building's rooms until their worker has made them.
    /// If this is set, it makes them itself, so that its answers repeat exactly.
    void wait_for_rooms(bool waits) { current<Interface>().wait_for_rooms(waits); }
};

} // namespace atrium
