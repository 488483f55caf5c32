#pragma once

#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/ray_shooting.hpp>

namespace atrium::sound::acoustics {

/// Finds the loudest distinct echo, a few rays at a time, if the listener is under the open sky.
/// Indoors, the reverb stands for it. See echo.cpp.
class EchoFinder {
public:
    static constexpr std::size_t point_count = 8;

    /// Drops any search in progress, and begins one with this many rays. With none, it is finished
    /// at once, and finds nothing.
    void start(const Endpoint& listener, std::size_t ray_count);
    /// Takes the search a small step further, and returns the work done, counted in rays.
    std::size_t step(RayShooting& rays);
    [[nodiscard]] bool finished() const
    {
        return cast_ == ray_count_ && tried_ == reflections_.size();
    }
    [[nodiscard]] Echo result() const;
    /// Returns `point_count` points just before the surface that echoes, each of which stands for
    /// an equal share of its energy. It is empty if there is no echo.
    [[nodiscard]] std::vector<Vec3> points() const;

private:
    struct Reflection {
        Vec3 direction;
        float distance;
        float energy;

        /// Whether it is heard as part of the echo that begins with `first`.
        [[nodiscard]] bool joins(const Reflection& first) const;
    };

    /// Casts some of `total` rays that cover the sphere, into `hits_`.
    void cast(RayShooting& rays, std::size_t first, std::size_t count, std::size_t total);
    void collect_reflections(const Frame& frame);
    void try_cluster(const Reflection& first);

    Endpoint listener_;
    std::size_t ray_count_ = 0;
    bool sky_checked_ = false;
    /// How many rays have been cast, and how many reflections have been tried as a cluster's front.
    std::size_t cast_ = 0;
    std::size_t tried_ = 0;
    std::vector<Reflection> reflections_;
    /// The loudest cluster so far, and its front.
    Echo loudest_;
    Reflection front_{};
    float loudest_energy_ = 0;

    // Scratch space.
    std::vector<Ray> rays_;
    std::vector<Hit> hits_;
};

} // namespace atrium::sound::acoustics
