#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <atrium/collision.hpp>
#include <atrium/container.hpp>
#include <atrium/toolkit/internal/matter.hpp>

namespace atrium::generic {

/// Frees a handle's scratch space and caches once most of the world has gone. They otherwise only
/// grow, so that a steady stream of queries allocates nothing.
class ScratchTrimmer {
public:
    /// Call this for each new frame. It replaces each of `scratch` with a fresh one if the world
    /// has shrunk that far.
    template <class... Scratch>
    void trim(const Frame& frame, Scratch&... scratch)
    {
        peak_objects_ = std::max(peak_objects_, frame.object_count());
        if (frame.object_count() * shrink_factor < peak_objects_) {
            peak_objects_ = frame.object_count();
            ((scratch = Scratch()), ...);
        }
    }

private:
    /// By what factor the count of objects must fall from its peak. A smaller one frees memory
    /// sooner, but makes a world whose population swings rebuild its caches more often.
    static constexpr std::size_t shrink_factor = 4;

    std::size_t peak_objects_ = 0;
};

// The prototypes that the container clones for each handle.

[[nodiscard]] QueryPrototype ray_shooting(const std::shared_ptr<Workers>& workers);
[[nodiscard]] QueryPrototype occlusion_ray();
[[nodiscard]] QueryPrototype collision();
[[nodiscard]] QueryPrototype proximity();
[[nodiscard]] QueryPrototype visibility();

/// Registers the five queries by name, each with its request parser and its sample workload.
void add_query_types(Container& container);

} // namespace atrium::generic
