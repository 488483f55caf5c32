#pragma once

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

/// In metres a second.
inline constexpr float speed_of_sound = 343;
/// What the air takes from each band, at 20 degrees Celsius and 50% humidity.
inline constexpr Bands air_db_per_metre{0.00131F, 0.00466F, 0.0442F};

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
    /// From the listener to the source. They last until the handle's next query.
    std::span<const Vec3> points{};

    [[nodiscard]] float delay_s() const { return length / speed_of_sound; }
};

/// What the world does to one source's sound, less air absorption and reverb.
struct Propagation {
    /// Of all paths together, against free field at the straight distance. At most silence_db.
    Bands loss_db{};
    /// A unit vector in world space, from the listener to where the sound seems to come from.
    Vec3 direction = -Vec3::UnitZ();
    /// In degrees, how wide the opening looks that it comes from; 0 if the source is in sight.
    float width = 0;
    /// A unit vector in world space, along which what is heard leaves the source.
    Vec3 departure = Vec3::UnitZ();
    /// The metres that it has come, for its delay and for the air's absorption.
    float length = 0;
    /// The room whose reverb the source excites in full; no_region while rooms are not known.
    RegionId room = no_region;
    /// For a source in the listener's room, another that it excites through a doorway, if there is
    /// one; and how much less than a source in that room would.
    RegionId next_room = no_region;
    float next_room_loss_db = silence_db;
    /// How much less it excites the listener's reverb than a source at the listener would.
    Bands send_loss_db{};
    /// Lasts until the handle's next query.
    std::span<const SoundPath> paths{};
};

/// A source that Acoustics::follow knows from one call to the next.
struct FollowedSource {
    /// Any number that is its own.
    std::uint64_t id = 0;
    Endpoint place{};
    /// How loud it is. The faint are updated less often, and the inaudible are not searched for.
    float gain_db = 0;
};

/// A reflection from a far surface under the open sky, which is heard apart from the sound itself.
struct Echo {
    /// A unit vector in world space toward that surface, which faces the listener.
    Vec3 direction = -Vec3::UnitZ();
    float distance = 0;
    /// Against an endless mirror there, without air absorption.
    float loss_db = silence_db;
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
    Echo echo{};
};

/// One flight of one of the particles by which a reverb is measured.
struct ReverbRay {
    Vec3 from = Vec3::Zero();
    /// Where it bounces. If it `escapes`, a metre along its way.
    Vec3 to = Vec3::Zero();
    bool escapes = false;
    /// How many bounces came before it, and what they have taken at 1 kHz.
    int bounces = 0;
    float loss_db = 0;
};

/// The reverb of one room, as it reaches the listener.
struct RoomReverb {
    RegionId room = no_region;
    /// For another room than the listener's, `wet_db` and `pan` are those of what comes through its
    /// doorways and walls.
    Reverb reverb{};
    /// How much more than 1 kHz each band has lost on that way.
    Bands tilt_db{};
};

/// A designer's say on the reverb of the room that holds `point`. Give one to World::define. What
/// it leaves out is traced as usual, so one with only a point undoes an earlier one of its name.
struct ReverbOverride {
    static constexpr std::string_view resource_type = "ReverbOverride/1";

    Vec3 point = Vec3::Zero();
    std::optional<Bands> decay_s{};
    std::optional<float> wet_db{};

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

/// How a world sounds, as plain numbers that are not smoothed over time. A source or listener in
/// matter counts as being in the nearest air, and a position that is not finite is an error.
///
/// It uses rooms if they are bound, but never waits for them. For answers that repeat, call
/// World::settle after the first request for it and after each build.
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
        virtual std::span<const RoomReverb> followed_reverbs(std::size_t most) = 0;
        virtual Reverb reverb(const Endpoint& listener, std::vector<ReverbRay>* rays) = 0;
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

    /// The reverbs to play after a `follow`: the listener's first, and then the loudest of the
    /// other rooms that hold sources, up to `most` in all. They are traced a few times a second.
    [[nodiscard]] std::span<const RoomReverb> followed_reverbs(std::size_t most = 4) &
    {
        return current<Interface>().followed_reverbs(most);
    }

    /// The settled reverb at any place. It takes milliseconds. `rays`, if given, is set to the
    /// flights that measured it, for drawing.
    [[nodiscard]] Reverb reverb(const Endpoint& listener, std::vector<ReverbRay>* rays = nullptr)
    {
        return current<Interface>().reverb(listener, rays);
    }
};

} // namespace atrium
