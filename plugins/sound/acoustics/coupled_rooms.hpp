#pragma once

#include <cstddef>
#include <vector>

#include <atrium/region_lookup.hpp>
#include <sound/spectrum.hpp>

namespace atrium::sound::acoustics {

/// A diffuse field, as it is heard through the portals of the listener's room.
struct Leak {
    Spectrum energy = Spectrum::Zero();
    /// Points toward where it comes from, as Reverb::pan does, and is scaled by the energy in the
    /// mid band.
    Vec3 weighted_direction = Vec3::Zero();

    /// Adds a multiple of another.
    void add(const Leak& other, const Spectrum& factor)
    {
        energy += other.energy * factor;
        weighted_direction += other.weighted_direction * factor[mid_band];
    }
};

/// One room's equation in the energy balance of a building. See coupled_rooms.cpp.
///
/// Rank the rooms outward from the listener's, and couple them. Then call `eliminate` on each from
/// the last to the first, and `substitute` on each from the first to the last.
struct CoupledRoom {
    /// The coupling to a room of lower rank.
    struct Link {
        CoupledRoom* to;
        /// Square metres: the area of the portals between them, times their transmittance.
        Spectrum area;
        /// Once solved, the irradiance in either room for each watt of reverb in the other.
        Spectrum response = Spectrum::Zero();
        /// Whether enough passes for sound to go out this way and come back by another.
        bool is_strong = false;
    };
    /// The room that dominates a tail, which is the one where the sound that is heard has stayed
    /// longest. It is never the listener's, whose own reverb is played anyway.
    struct Tail {
        const CoupledRoom* room = nullptr;
        /// In proportion to the energy that is heard, times the mean time that it has spent there.
        float moment = 0;

        /// Takes `other`, times `factor`, if that is the stronger. `own` is where the source is.
        void consider(const Tail& other, float factor, const CoupledRoom& own);
    };

    RegionId id = no_region;
    /// It is 0 for the listener's room.
    std::size_t rank = 0;
    float volume = 0;
    /// A rough value of `share`, by which the links to this room are compared.
    float estimate = 0;
    /// Square metres: its room constant, and all that its portals let out. It may be infinite.
    Spectrum absorption = Spectrum::Zero();
    std::vector<Link> links;

    /// Before solving, the part of `absorption` that leads straight into the listener's room.
    /// Afterward, the share of its reverberant power that gets there by any way. It is 0 for that
    /// room itself.
    Spectrum share = Spectrum::Zero();
    /// Before solving, what the listener hears of its field through their own portals. Afterward,
    /// what they hear through those of every room's field, for each watt of reverb in this one.
    Leak heard;
    /// Once solved, its irradiance for each watt of reverb in it, with what comes back to it.
    Spectrum response = Spectrum::Zero();
    Tail tail;

    /// Adds to the link to a room of lower rank, but to neither room's `absorption`.
    void link_to(CoupledRoom& nearer, const Spectrum& area);
    /// Each returns the number of links that it has worked on.
    std::size_t eliminate();
    std::size_t substitute();
};

} // namespace atrium::sound::acoustics
