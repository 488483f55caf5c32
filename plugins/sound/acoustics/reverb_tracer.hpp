#pragma once

#include <array>
#include <random>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/ray_shooting.hpp>
#include <sound/spectrum.hpp>

#include "decay_curve.hpp"

namespace atrium::sound::acoustics {

/// Measures the reverb at a point by ray tracing, a few rays at a time. See reverb_tracer.cpp.
class ReverbTracer {
public:
    /// How much to trace.
    struct Effort {
        std::size_t particles;
        /// The trace ends after this much work a particle, counted in rays. That bounds the cost of
        /// a very live room, whose curve is then extrapolated. The default is about 28 bounces.
        std::size_t work_per_particle = 48;
    };

    /// A disc that covers an opening. Its normal points away from the listener.
    struct Doorway {
        Vec3 center;
        Vec3 normal;
        float radius;
    };
    struct Request {
        /// It must be in the air.
        Endpoint listener;
        Effort effort;
        /// A bounce that is seen through one of these sends nothing to the listener.
        std::vector<Doorway> doorways{};
        /// Unless null, it is set to every flight.
        std::vector<ReverbRay>* log = nullptr;
    };

    /// Drops any trace in progress, and begins another.
    void start(Request request);
    /// Takes the trace a small step further, and returns the work done, counted in rays. All steps
    /// of a trace must see the same snapshot.
    std::size_t step(RayShooting& rays);
    [[nodiscard]] bool finished() const { return finished_; }
    /// The reverb that a finished trace found, without an echo.
    [[nodiscard]] Reverb result() const;

    /// Does a whole trace at once.
    [[nodiscard]] Reverb trace(RayShooting& rays, Request request);

private:
    /// The most particles that fly in one step, as one batch of rays.
    static constexpr std::size_t batch_size = 64;

    struct Particle {
        Vec3 direction;
        /// Where it will bounce next, and the normal there, turned to the side that it comes from.
        Vec3 point;
        Vec3 normal = Vec3::Zero();
        float scattering = 0;
        /// The metres that it will have flown by then; infinite once it has escaped.
        float arrival = 0;
        /// What that bounce will leave of it. Air absorption is left out, since it is the same for
        /// all particles at one time.
        Spectrum energy;
        /// What that bounce will send to the listener for each unit of energy, relative to a source
        /// at 1 m. It is 0 out of sight.
        float return_share = 0;
        /// 1 if that bounce is in sight of the listener. It fades with each bounce that is not.
        float sight = 1;
        /// How much the particle counts in the decay curve, now and as of the curve's last point.
        float weight = 0;
        float recorded_weight = 0;
        /// Its flights, with the present one: in all, and as of the curve's last point.
        int flights = 0;
        int recorded_flights = 0;
    };
    /// The energy in the mid band that has returned to the listener by some time.
    struct Returned {
        float seconds = 0;
        float energy = 0;
        /// The part that has bounced only twice.
        float early = 0;
        Vec3 toward = Vec3::Zero();
    };

    /// Sends the particles of `batch_` to their next surfaces. Returns the number of rays.
    std::size_t fly(RayShooting& rays);
    void bounce(Particle& particle);
    void land(Particle& particle, const Hit& hit, const Material& material);
    /// Weighs the particles of `batch_` by what they will return. Returns the number of rays.
    std::size_t look_back(RayShooting& rays);
    [[nodiscard]] bool is_beyond_a_doorway(const Vec3& point) const;
    /// Adds a point to each band's decay curve, and unless that ends the trace, moves time on.
    void end_interval();
    void record();
    void resample_if_uneven();

    [[nodiscard]] float distance_to_near_surfaces();
    [[nodiscard]] float mean_free_path() const;
    [[nodiscard]] float uniform();

    Endpoint listener_;
    std::vector<Doorway> doorways_;
    std::vector<ReverbRay>* log_ = nullptr;
    std::mt19937 random_;
    std::vector<Particle> particles_;
    std::size_t work_ = 0;
    std::size_t most_work_ = 0;
    bool finished_ = true;

    /// The present interval ends when sound has flown this many metres.
    float flown_ = 0;
    /// The particles that have yet to bounce in this interval.
    std::vector<std::size_t> due_;

    std::array<DecayCurve, band_count> curves_;
    /// The weighted energy at the curves' last point.
    Spectrum recorded_ = Spectrum::Zero();
    Returned returned_;
    /// `returned_` at the end of each interval.
    std::vector<Returned> history_;
    float first_distance_ = 0;
    /// The number and the length of the flights, weighted by how well their ends face the listener.
    double flights_ = 0;
    double flight_metres_ = 0;

    // Scratch space.
    std::vector<std::size_t> batch_;
    std::vector<Ray> rays_;
    std::vector<Hit> hits_;
    std::vector<float> values_;
    std::vector<Particle> survivors_;
};

} // namespace atrium::sound::acoustics
