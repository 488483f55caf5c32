#pragma once

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <vector>

#include <atrium/detail/platform.hpp>
#include <atrium/ray_shooting.hpp>

// The clocks and memory gauges of the measuring programs.

namespace atrium::measure {

/// The wall-clock time that `work` takes.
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

/// The processor time that `work` takes, by default summed over all of the process's threads.
inline double processor_seconds_for(FunctionRef<void()> work,
                                    clockid_t clock = CLOCK_PROCESS_CPUTIME_ID)
{
    timespec start{};
    timespec end{};
    clock_gettime(clock, &start);
    work();
    clock_gettime(clock, &end);
    return static_cast<double>(end.tv_sec - start.tv_sec) +
           1e-9 * static_cast<double>(end.tv_nsec - start.tv_nsec);
}

inline double processor_milliseconds_for(FunctionRef<void()> work)
{
    return 1e3 * processor_seconds_for(work);
}

/// Fills `distances` with `trace(ray)` for each ray, and returns the processor seconds per ray.
template <class Trace>
double time_rays(const std::vector<Ray>& rays, std::vector<float>& distances, const Trace& trace)
{
    distances.resize(rays.size());
    return processor_seconds_for([&] { std::ranges::transform(rays, distances.begin(), trace); }) /
           static_cast<double>(rays.size());
}

/// The most memory that the whole process has had resident so far.
inline double peak_megabytes()
{
    return static_cast<double>(platform::peak_resident_bytes()) / 1e6;
}

/// The bytes that the C++ and C allocators have handed out, and not yet had back.
inline double heap_bytes()
{
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// Of an even count, it takes the higher of the middle two.
inline double median(std::vector<double> samples)
{
    ATRIUM_ASSERT(!samples.empty());
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

} // namespace atrium::measure
