#pragma once

#include <array>
#include <memory>
#include <random>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/ray_shooting.hpp>
#include <sound/spectrum.hpp>

#include "decay_curve.hpp"

namespace atrium::acoustics {

/// Measures the reverb at a point, by following particles of sound that all set out from there at
/// once. Their summed energy is the decay curve, and what they send back as they bounce is the wet
/// level. The bands share the particles.
class ReverbTracer {
public:
    explicit ReverbTracer(std::size_t particle_count);

    /// The listener must be in the air. `log`, unless null, is set to every flight.
    [[nodiscard]] Reverb trace(RayShooting& rays, const Endpoint& listener,
                               std::vector<ReverbRay>* log);

private:
    struct Particle {
        Vec3 direction;
        /// Where it will bounce next, with the normal on its own side.
        Vec3 point;
        Vec3 normal;
        const Material* material;
        /// The metres that it will have flown by then; infinite once it has escaped.
        float arrival;
        /// Without air absorption, which is the same for all.
        sound::Spectrum energy;
        int bounces;
        /// How many of those, up to the last, the listener did not see.
        int unseen = 0;
    };
    /// Energy at 1 kHz on its way back to the listener.
    struct Return {
        float energy;
        bool early;
        Particle* from;
    };
    struct Gathered {
        float energy = 0;
        float early = 0;
        Vec3 toward = Vec3::Zero();
    };
    struct Progress {
        float seconds;
        float gathered;
    };

    void launch(RayShooting& rays);
    [[nodiscard]] float distance_to_near_surfaces();
    void advance_to(RayShooting& rays, float flown);
    void bounce(Particle& particle);
    void fly(RayShooting& rays);
    void log_flights() const;
    void gather(RayShooting& rays);
    void record(float flown);
    void resample_if_uneven();
    [[nodiscard]] bool finished() const;
    [[nodiscard]] Reverb summary(float first_distance) const;

    [[nodiscard]] sound::Spectrum total_energy() const;
    [[nodiscard]] float mean_free_path() const;
    [[nodiscard]] float uniform();

    Endpoint listener_;
    std::vector<ReverbRay>* log_ = nullptr;
    std::mt19937 random_;
    std::vector<Particle> particles_;
    std::array<DecayCurve, 3> curves_;
    std::vector<Progress> progress_;
    Gathered gathered_;
    std::size_t flights_ = 0;
    double flight_metres_ = 0;

    // Scratch space. A round's flights and returns are each one batch of rays.
    std::vector<Particle*> flying_;
    std::vector<Ray> flight_rays_;
    std::vector<Hit> hits_;
    std::vector<Return> returns_;
    std::vector<Ray> return_rays_;
    std::unique_ptr<bool[]> blocked_; // NOLINT(modernize-avoid-c-arrays): vector<bool> has no span.
    std::vector<float> values_;
    std::vector<Particle> survivors_;
};

} // namespace atrium::acoustics
