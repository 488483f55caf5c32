#pragma once

#include <string_view>

#include <sound/air_routes.hpp>
#include <sound/spectrum.hpp>

namespace atrium::sound {

/// The private query for what foliage takes from sound, whether it is an object or is painted. The
/// sound_geometry plugin answers it.
class SoundFoliage : public QueryHandle {
public:
    static constexpr std::string_view id = "SoundFoliage/1";

    class Interface : public Query {
    public:
        using Type = SoundFoliage;
        virtual Spectrum energy_left(const Route& route) = 0;
    };

    /// The share of the energy that foliage leaves along a route. It is continuous in the route's
    /// points, and the same in both directions.
    [[nodiscard]] Spectrum energy_left(const Route& route)
    {
        return current<Interface>().energy_left(route);
    }
};

} // namespace atrium::sound
