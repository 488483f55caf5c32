#include "painted_reverb.hpp"

#include <algorithm>
#include <cmath>

#include <sound/field.hpp>
#include <sound/ground.hpp>
#include <sound/spectrum.hpp>

// Each field's reverb has the weight of its paint round the listener, and the traced reverb has
// what is left of 1. Their energies add by those weights. Everything else is a mean that is
// weighted by energy, so that a reverb that is not heard does not shape the blend.

namespace atrium::sound::acoustics {
namespace {

/// A sum of reverbs, each of whose members is weighted by its energy.
class ReverbBlend {
public:
    void add(const Reverb& reverb, float weight)
    {
        const float energy =
            reverb.wet_db > -silence_db ? weight * energy_from_db(reverb.wet_db) : 0;
        energy_ += energy;
        decay_s_ += energy * to_spectrum(reverb.decay_s);
        for (const auto member : scalars) {
            sum_.*member += energy * reverb.*member;
        }
        sum_.pan += energy * reverb.pan;
    }

    /// `weight` is the sum of the weights that were added.
    [[nodiscard]] Reverb result(float weight) const
    {
        Reverb mean;
        if (energy_ > weight * energy_from_db(-silence_db)) {
            mean.wet_db = db_from_energy(energy_ / weight);
            mean.decay_s = to_bands(decay_s_ / energy_);
            for (const auto member : scalars) {
                mean.*member = sum_.*member / energy_;
            }
            mean.pan = sum_.pan / energy_;
        }
        return mean;
    }

private:
    static constexpr std::array scalars{&Reverb::reflections_delay_s, &Reverb::late_delay_s,
                                        &Reverb::reflections_share, &Reverb::mean_free_path};

    float energy_ = 0;
    Spectrum decay_s_ = Spectrum::Zero();
    Reverb sum_;
};

/// The designer gives only the decay and the level. The rest is that of a wood or a courtyard, with
/// about 10 m between reflections.
Reverb whole_reverb_of(const FieldReverb& painted)
{
    return {.decay_s = painted.decay_s,
            .reflections_delay_s = 0.03F,
            .late_delay_s = 0.06F,
            .wet_db = painted.wet_db,
            .reflections_share = 0.2F,
            .mean_free_path = 10};
}

} // namespace

Reverb with_painted_reverbs(const Reverb& traced, const Vec3& place, TerrainPath& terrain)
{
    // The mean of the paint is taken from squares this many times smaller than its width, which
    // bounds the cost on a fine map.
    constexpr float squares_across = 8;
    ReverbBlend blend;
    float painted = 0;
    for_each_field(terrain.frame(), [&](const std::string& /*name*/, const FieldResource& field) {
        if (!field.settings.reverb) {
            return;
        }
        const FieldReverb& reverb = *field.settings.reverb;
        float weight = field.mean_near(to_map(place), reverb.fade, reverb.fade / squares_across);
        if (weight > 0) {
            const float ground = terrain.height(place.x(), place.z()).value_or(0);
            weight *= share_in_layer(place.y() - ground, reverb.height);
            blend.add(whole_reverb_of(reverb), weight);
            painted += weight;
        }
    });
    if (painted == 0) {
        return traced;
    }
    blend.add(traced, std::max(0.0F, 1 - painted));
    Reverb blended = blend.result(std::max(1.0F, painted));
    blended.echo = traced.echo;
    return blended;
}

} // namespace atrium::sound::acoustics
