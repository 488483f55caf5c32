#pragma once

#include <algorithm>
#include <chrono>
#include <random>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/ray_shooting.hpp>

namespace atrium::peers {

/// From anywhere in the bounds, in any direction.
inline std::vector<Ray> random_rays(const Box& bounds, std::size_t count, unsigned seed = 1)
{
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> share(0, 1);
    std::normal_distribution<float> normal;
    std::vector<Ray> rays(count);
    for (Ray& ray : rays) {
        ray.origin = bounds.min() +
                     bounds.sizes().cwiseProduct(Vec3{share(random), share(random), share(random)});
        ray.direction = Vec3{normal(random), normal(random), normal(random)}.normalized();
    }
    return rays;
}

/// Fills `distances`, and returns the time for each ray.
template <class Trace>
double time_rays(const std::vector<Ray>& rays, std::vector<float>& distances, const Trace& trace)
{
    distances.resize(rays.size());
    const auto start = std::chrono::steady_clock::now();
    std::ranges::transform(rays, distances.begin(), trace);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    return taken.count() / static_cast<double>(rays.size());
}

inline double seconds_for(FunctionRef<void()> work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double milliseconds_for(FunctionRef<void()> work)
{
    return 1e3 * seconds_for(work);
}

/// Of the whole process so far.
inline double peak_megabytes()
{
    return static_cast<double>(platform::peak_resident_bytes()) / 1e6;
}

inline double median(std::vector<double> samples)
{
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

} // namespace atrium::peers
