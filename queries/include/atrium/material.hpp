#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <atrium/detail/require.hpp>
#include <atrium/error.hpp>
#include <atrium/frame.hpp>

namespace atrium {

/// One number for each band of sound.
using Bands = std::array<float, 3>;
inline constexpr Bands band_hertz{250, 1000, 5000};

/// The loss that stands for silence.
inline constexpr float silence_db = 120;

/// Faces of `air` part rooms and stop nothing: every other query passes them by.
inline constexpr MaterialId air_material = 1;

/// How the loss through a wall grows with its thickness.
enum class Falloff : std::uint8_t {
    mass_law, ///< By 6.02 dB for each doubling, and never below 0.
    linear,   ///< The amplitude falls in a straight line from 1, through `loss_db`, to 0.
};

/// What a surface does to sound. Give one to World::define; read one with Frame::resource.
struct Material {
    static constexpr std::string_view resource_type = material_resource;

    /// The share of the energy that a reflection loses.
    Bands absorption{0.1F, 0.1F, 0.1F};
    /// The share of the reflected energy that leaves in a random direction.
    float scattering = 0.5F;
    /// Through a wall of `thickness`.
    Bands loss_db{30, 40, 50};
    /// Also the thickness of a sheet of this material.
    float thickness = 0.1F;
    Falloff falloff = Falloff::mass_law;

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
