#pragma once

/// @file
/// The query for how a world sounds, as numbers that any sound engine can play.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <atrium/air_path.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/material.hpp>
#include <atrium/region_lookup.hpp>

namespace atrium {

/// The speed of sound in air, in metres per second.
inline constexpr float speed_of_sound = 343;
/// How much the air absorbs in each band, at 20 degrees Celsius and 50% humidity.
inline constexpr Bands air_db_per_metre{0.00131F, 0.00466F, 0.0442F};

/// How sound gets from a source to the listener along one path.
enum class PathKind : std::uint8_t {
    /// It goes straight through the air.
    direct,
    /// It goes through the air, and bends round edges.
    diffracted,
    /// It passes through walls or other matter.
    transmitted,
};

/// One path from a source to the listener.
struct SoundPath {
    /// Whether it is straight, bends round edges or goes through walls.
    PathKind kind = PathKind::direct;
    /// Its length in metres.
    float length = 0;
    /// A unit vector in world space, from the listener toward where this path arrives from.
    Vec3 direction = -Vec3::UnitZ();
    /// The loss of this path alone in each band, measured as Propagation::loss_db is.
    Bands loss_db{};
    /// Its corners, from the listener to the source. The span lasts until the handle's next query.
    std::span<const Vec3> points{};

    /// The time that sound takes along it, in seconds.
    [[nodiscard]] float delay_s() const { return length / speed_of_sound; }
};

/// What the world's geometry does to one source's sound. It leaves out the fall with straight
/// distance, the air's absorption and reverb, which the sound engine applies.
struct Propagation {
    /// The loss of all paths together, in decibels, relative to open air at the straight distance.
    /// It is at most silence_db.
    Bands loss_db{};
    /// A unit vector in world space, from the listener toward where the sound seems to come from.
    Vec3 direction = -Vec3::UnitZ();
    /// The apparent width, in degrees, of the opening that the sound comes through. It is 0 if the
    /// source is in sight.
    float width = 0;
    /// A unit vector in world space, along which the sound that is heard leaves the source. Use it
    /// for a directional source's cone.
    Vec3 departure = Vec3::UnitZ();
    /// How far the sound has travelled, in metres. Use it for the delay and the air's absorption.
    float length = 0;
    /// The room whose reverb the source excites in full. It is no_region while the rooms are not
    /// known.
    RegionId room = no_region;
    /// A room that holds neither the source nor the listener, and whose reverb dominates the tail,
    /// such as a hall next door. The send to it carries all that is heard of other rooms, so use it
    /// in place of a send to `room`'s reverb. It is no_region if there is none.
    RegionId next_room = no_region;
    /// How much less it excites `next_room` than a source in that room would, in decibels.
    float next_room_loss_db = silence_db;
    /// How much less it excites the listener's reverb than a source at the listener would, in
    /// decibels.
    Bands send_loss_db{};
    /// The paths that make it up. The span lasts until the handle's next query.
    std::span<const SoundPath> paths{};
    /// How many decibels more than `loss_db` its echo loses to obstacles. It is negative if the
    /// echo has the clearer way. Only Acoustics::follow sets it, for the echo of the listener's
    /// reverb.
    Bands echo_extra_loss_db{};

    /// Whether Acoustics::follow has yet to answer, because it was given too many new sources for
    /// one call. The source is then silent and its length is 0. Do not start a sound until this is
    /// false, or its beginning is lost.
    [[nodiscard]] bool is_pending() const { return length == 0 && loss_db[1] == silence_db; }
};

/// A source that Acoustics::follow recognises from one call to the next.
struct FollowedSource {
    /// Any number that stays the same between calls, and that no other source has.
    std::uint64_t id = 0;
    /// Where it is in this frame.
    Endpoint place{};
    /// How loud it is, in decibels. Faint sources are updated less often, and no paths are searched
    /// for inaudible ones.
    float gain_db = 0;
};

/// A reflection from a distant surface out of doors, which is heard apart from the sound itself.
struct Echo {
    /// A unit vector in world space toward that surface, which faces the listener.
    Vec3 direction = -Vec3::UnitZ();
    /// The distance to that surface, in metres.
    float distance = 0;
    /// Its loss relative to an endless mirror at that distance, without the air's absorption. It is
    /// silence_db if there is no echo.
    float loss_db = silence_db;
};

/// The reverberation of the listener's surroundings. The defaults are those of the open air.
struct Reverb {
    /// The reverberation time: the seconds in which sound falls by 60 dB. It is fitted to the fall
    /// from -5 to -35 dB, and includes the air's absorption.
    Bands decay_s{};
    /// The seconds from the direct sound to the first reflections.
    float reflections_delay_s = 0;
    /// The seconds from the direct sound to the start of the reverb's tail.
    float late_delay_s = 0;
    /// All the reverberant energy at 1 kHz, in decibels relative to the direct sound at 1 m.
    float wet_db = -silence_db;
    /// The share of that energy that arrives before the tail, from 0 to 1.
    float reflections_share = 0;
    /// A vector in world space toward where the energy comes from. Its length is 0 if that is all
    /// round, and 1 if it is one point.
    Vec3 pan = Vec3::Zero();
    /// The mean distance between reflections in metres, which is a measure of the room's size.
    float mean_free_path = 0;
    /// A distinct echo, if there is one.
    Echo echo{};
};

/// One straight segment of one of the rays by which a reverb is traced, for drawing.
struct ReverbRay {
    /// Where the segment starts, in world space.
    Vec3 from = Vec3::Zero();
    /// Where it bounces. If it escapes, this is a point one metre along its way.
    Vec3 to = Vec3::Zero();
    /// Whether it leaves without hitting anything.
    bool escapes = false;
    /// How many bounces came before it.
    int bounces = 0;
    /// What those bounces have absorbed at 1 kHz, in decibels.
    float loss_db = 0;
};

/// The reverb of one room, as it reaches the listener.
struct RoomReverb {
    /// The room, with the id that Propagation::room uses.
    RegionId room = no_region;
    /// Its reverb. For a room other than the listener's, `wet_db` and `pan` describe what comes
    /// through its doorways and walls.
    Reverb reverb{};
    /// How many decibels more than the 1 kHz band each band loses on the way to the listener.
    Bands tilt_db{};
};

/// A designer's settings for the reverb of one room. Add one with World::define. Whatever it leaves
/// out is traced as usual, so one with only a point cancels an earlier one of the same name.
struct ReverbOverride {
    /// The resource's type and version, under which a world stores it.
    static constexpr std::string_view resource_type = "ReverbOverride/1";

    /// Any point in the room, in world space.
    Vec3 point = Vec3::Zero();
    /// Replaces Reverb::decay_s. Each time must be from 0.01 to 100 seconds.
    std::optional<Bands> decay_s{};
    /// Replaces Reverb::wet_db. It must be from -120 to 40.
    std::optional<float> wet_db{};

    /// Throws an Error that names the first member that is out of range. World::define calls it.
    void validate() const
    {
        require_in_range(point, "point");
        const auto is_a_decay = [](float seconds) { return seconds >= 0.01F && seconds <= 100; };
        if (decay_s && !std::ranges::all_of(*decay_s, is_a_decay)) {
            throw Error("decay_s must be from 0.01 to 100");
        }
        if (const float db = wet_db.value_or(0); std::clamp(db, -silence_db, 40.0F) != db) {
            throw Error("wet_db must be from -120 to 40");
        }
    }
};

/// Computes how a world sounds, as plain numbers that the caller smooths over time. A source or a
/// listener inside matter counts as being in the nearest air. A position that is not finite throws
/// an Error.
///
/// It uses rooms if they are bound, but never waits for them. For answers that repeat exactly, call
/// World::settle after the first request for this query, and after each build.
class Acoustics : public QueryHandle {
public:
    /// The query's name, and the version of its interface.
    static constexpr std::string_view id = "Acoustics/2";

    /// What a plugin implements in order to answer Acoustics. Spans that it gives out must last
    /// until its next call.
    class Interface : public Query {
    public:
        /// The handle that this interface serves.
        using Type = Acoustics;
        /// Answers Acoustics::propagate. The two spans have the same size.
        virtual void propagate(std::span<const Endpoint> sources, const Endpoint& listener,
                               std::span<Propagation> heard) = 0;
        /// Answers Acoustics::follow. The two spans have the same size.
        virtual void follow(std::span<const FollowedSource> sources, const Endpoint& listener,
                            float dt, std::span<Propagation> heard) = 0;
        /// Answers Acoustics::followed_reverbs, for the last call of follow().
        virtual std::span<const RoomReverb> followed_reverbs(std::size_t most) = 0;
        /// Answers Acoustics::reverb. `rays` may be null.
        virtual Reverb reverb(const Endpoint& listener, std::vector<ReverbRay>* rays) = 0;
        /// Takes the setting of Acoustics::wait_for_rooms.
        virtual void wait_for_rooms(bool /*waits*/) {}
        /// Takes the setting of Acoustics::limit_time, which is not negative.
        virtual void limit_time(float /*seconds*/) {}
    };

    /// Writes how `sources[i]` is heard to `heard[i]`. It searches until it has the full answer,
    /// which can take a large part of a second in a world that this handle has not seen. Throws if
    /// the sizes differ.
    void propagate(std::span<const Endpoint> sources, const Endpoint& listener,
                   std::span<Propagation> heard) &
    {
        require_one_each(sources.size(), heard.size());
        current<Interface>().propagate(sources, listener, heard);
    }

    /// Returns how one source is heard, after the same full search.
    [[nodiscard]] Propagation propagate(const Endpoint& source, const Endpoint& listener) &
    {
        Propagation heard;
        propagate({&source, 1}, listener, {&heard, 1});
        return heard;
    }

    /// Writes how `sources[i]` is heard to `heard[i]`, within a budget that suits a game's loop.
    /// Call it every frame, with the seconds since the last call as `dt`. A source that is left out
    /// is forgotten. Throws if the sizes differ, or if `dt` is negative or not finite.
    ///
    /// A new source may be pending, and is then estimated until its search ends. Answers lag, most
    /// for faint sources. A change that is found late fades into `loss_db`, but not into `paths`.
    void follow(std::span<const FollowedSource> sources, const Endpoint& listener, float dt,
                std::span<Propagation> heard) &
    {
        require_one_each(sources.size(), heard.size());
        current<Interface>().follow(sources, listener, dt, heard);
    }

    /// In a large world, follow() does without a building's rooms until their worker has made
    /// them. If this is set, it makes them itself, so that its answers repeat exactly.
    void wait_for_rooms(bool waits) { current<Interface>().wait_for_rooms(waits); }

    /// Makes follow() stop updating and searching once it has spent this long on them, however slow
    /// the machine is. It still gives new sources their first answers, and finishes the source that
    /// it is at. Its answers then no longer repeat exactly. The default is infinity. Throws if
    /// `seconds` is negative or not a number.
    void limit_time(float seconds)
    {
        require(seconds >= 0, "a time limit must be a number, and not negative");
        current<Interface>().limit_time(seconds);
    }

    /// Returns the reverbs to play after follow(): the listener's first, and then the loudest of
    /// the other rooms that sources excite, up to `most` in all. Each call traces a little, in
    /// proportion to the `dt` since the last. A new place has a rough reverb at once, and the
    /// listener's decay times glide from one trace to the next.
    [[nodiscard]] std::span<const RoomReverb> followed_reverbs(std::size_t most = 4) &
    {
        return current<Interface>().followed_reverbs(most);
    }

    /// Traces the full reverb at any place, which takes milliseconds. If `rays` is given, it is set
    /// to the rays that were traced, for drawing.
    [[nodiscard]] Reverb reverb(const Endpoint& listener, std::vector<ReverbRay>* rays = nullptr)
    {
        return current<Interface>().reverb(listener, rays);
    }
};

} // namespace atrium
