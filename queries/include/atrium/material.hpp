#pragma once

/// @file
/// Materials, which say what a surface does to sound, and the frequency bands that they do it in.

#include <array>
#include <cstdint>
#include <string_view>

#include <atrium/detail/require.hpp>
#include <atrium/error.hpp>
#include <atrium/frame.hpp>

namespace atrium {

/// One number for each frequency band of sound: low, middle and high.
using Bands = std::array<float, 3>;
/// The frequency of each band, in hertz.
inline constexpr Bands band_hertz{250, 1000, 5000};

/// The loss, in decibels, that stands for silence.
inline constexpr float silence_db = 120;

/// The id of `air` in every world. Its faces divide rooms, and every other query passes through
/// them.
inline constexpr MaterialId air_material = 1;

/// How the loss through a wall grows with its thickness.
enum class Falloff : std::uint8_t {
    /// The loss grows by 6.02 dB for each doubling of the thickness, and is never below 0.
    mass_law,
    /// The amplitude falls in a straight line from 1, through `loss_db`, to 0.
    linear,
    /// The material is no wall. Sound passes straight through it and is not reflected, and loses
    /// `loss_db` for each `thickness` of the way inside.
    foliage,
};

/// What a surface does to sound. Add one with World::define, and read one with Frame::resource.
struct Material {
    /// The resource's type and version, under which a world stores it.
    static constexpr std::string_view resource_type = material_resource;

    /// The share of the energy that a reflection loses, from 0 to 1.
    Bands absorption{0.1F, 0.1F, 0.1F};
    /// The share of the reflected energy that leaves in a random direction, from 0 to 1.
    float scattering = 0.5F;
    /// The transmission loss, in decibels, through a wall that is `thickness` thick.
    Bands loss_db{30, 40, 50};
    /// The thickness, in metres, at which `loss_db` holds. A sheet of this material counts as this
    /// thick.
    float thickness = 0.1F;
    /// How the loss is scaled for a wall of another thickness.
    Falloff falloff = Falloff::mass_law;

    /// Throws an Error that names the first member that is out of range. World::define calls it.
    void validate() const
    {
        for (const float share : absorption) {
            require(share >= 0 && share <= 1, "absorption must be from 0 to 1");
        }
        for (const float loss : loss_db) {
            require(loss >= 0 && loss < infinity, "loss_db must be finite and not negative");
        }
        require(scattering >= 0 && scattering <= 1, "scattering must be from 0 to 1");
        require(thickness > 0 && thickness < infinity, "thickness must be finite and above 0");
    }
};

} // namespace atrium
