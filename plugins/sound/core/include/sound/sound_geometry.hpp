#pragma once

#include <string_view>

#include <atrium/occlusion_ray.hpp>
#include <atrium/ray_shooting.hpp>

// The private queries through which sound casts rays. Each is its public base without what is no
// obstacle to sound; see heeded.hpp. So code that takes the public handle heeds that rule when it
// is given one of these. The sound_geometry plugin answers them.

namespace atrium::sound {

class SoundRays : public RayShooting {
public:
    static constexpr std::string_view id = "SoundRays/1";

    class Interface : public RayShooting::Interface {
    public:
        using Type = SoundRays;
        virtual void set_layers(LayerMask layers) = 0;
    };

    /// Makes this handle heed these layers, in place of the setting `acoustics.layers`.
    void set_layers(LayerMask layers) { current<Interface>().set_layers(layers); }
};

class SoundOcclusion : public OcclusionRay {
public:
    static constexpr std::string_view id = "SoundOcclusion/1";

    class Interface : public OcclusionRay::Interface {
    public:
        using Type = SoundOcclusion;
        virtual void set_layers(LayerMask layers) = 0;
    };

    /// Makes this handle heed these layers, in place of the setting `acoustics.layers`.
    void set_layers(LayerMask layers) { current<Interface>().set_layers(layers); }
};

} // namespace atrium::sound
