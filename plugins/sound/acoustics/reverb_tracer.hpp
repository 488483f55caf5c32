#pragma once

#include <array>
#include <memory>
#include <random>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/ray_shooting.hpp>
#include <sound/spectrum.hpp>

#include "decay_curve.hpp"

namespace atrium::sound::acoustics {

/// Returns the loudest distinct echo, if the listener is under the open sky. Indoors, the reverb
/// stands for it. It is defined in echo.cpp.
[[nodiscard]] Echo find_echo(RayShooting& rays, const Endpoint& listener);

/// Measures the reverb at a point by ray tracing. See reverb_tracer.cpp.
class ReverbTracer {
public:
    explicit ReverbTracer(std::size_t particle_count);

    /// The listener must be in the air. `log`, unless null, is set to every flight.
    [[nodiscard]] Reverb trace(RayShooting& rays, const Endpoint& listener,
                               std::vector<ReverbRay>* log);

private:
    struct Particle {
        Vec3 direction;
        /// Where it will bounce next, and the normal there, turned to the side that it comes from.
        Vec3 point;
        Vec3 normal;
        const Material* material;
        /// The metres that it will have flown by then; infinite once it has escaped.
        float arrival;
        /// It leaves out air absorption, which is the same for all particles at one time.
        Spectrum energy;
        int bounces;
        /// How many bounces in a row, up to the last, were out of the listener's sight.
        int unseen = 0;
    };
    /// Energy in the mid band that a bounce sends toward the listener. It counts if nothing is in
    /// the way.
    struct Return {
        float energy;
        bool early;
        Particle* from;
    };
    /// The sum of the returns that reached the listener.
    struct Gathered {
        float energy = 0;
        float early = 0;
        Vec3 toward = Vec3::Zero();
    };
    struct Progress {
        float seconds;
        float gathered;
    };

    /// Resets the tracer, and sends every particle to its first surface.
    void launch(RayShooting& rays);
    [[nodiscard]] float distance_to_near_surfaces();
    /// Bounces each particle until its next hit is more than `flown` metres from the start.
    void advance_to(RayShooting& rays, float flown);
    void bounce(Particle& particle);
    void fly(RayShooting& rays);
    void log_flights() const;
    void gather(RayShooting& rays);
    /// Adds a point to each band's decay curve.
    void record(float flown);
    void resample_if_uneven();
    [[nodiscard]] bool finished() const;
    [[nodiscard]] Reverb summary(float first_distance) const;

    [[nodiscard]] Spectrum total_energy() const;
    [[nodiscard]] float mean_free_path() const;
    [[nodiscard]] float uniform();

    Endpoint listener_;
    std::vector<ReverbRay>* log_ = nullptr;
    std::mt19937 random_;
    std::vector<Particle> particles_;
    std::array<DecayCurve, band_count> curves_;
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

} // namespace atrium::sound::acoustics
