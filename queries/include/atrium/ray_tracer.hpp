#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include <atrium/camera.hpp>
#include <atrium/highlight.hpp>

namespace atrium {

enum class Colouring : std::uint8_t {
    natural,  ///< As each material's name suggests.
    material, ///< A plain colour for each.
    room,     ///< That of the room in front of each face, which needs RegionLookup.
    nodes,    ///< By the nodes that each pixel's ray tests, in RayShooting's structure.
};

struct RenderSettings {
    Colouring colouring = Colouring::natural;
    bool shadows = true;
    /// In mirrors, metal and water, and through glass.
    bool reflections = true;
    /// For ambient occlusion, in each sample; up to 64.
    int occlusion_rays = 2;
    /// Lines a metre apart on every face, for scale.
    bool grid = true;
    /// Averaged in each pixel; up to 4096. Sample 0 goes through its middle.
    int samples = 16;
    /// So that further calls can refine a picture.
    int first_sample = 0;
    /// The rest of the picture is left as it is.
    int first_row = 0;
    int end_row = std::numeric_limits<int>::max();

    friend bool operator==(const RenderSettings&, const RenderSettings&) = default;
};

struct Picture {
    static constexpr int max_side = 8192;

    int columns = 0;
    int rows = 0;
    /// Row after row, from the top.
    std::vector<Rgb> pixels{};
    /// Of what each pixel's first sample met, as Lens has them. The sky's is infinite.
    std::vector<float> depths{};
};

/// Draws a world by RayShooting, on all of its threads. Get it from World::service. For the
/// writer's thread. It shows each Highlight that has been sent since it was loaded.
class RayTracer {
public:
    static constexpr std::string_view id = "RayTracer/1";
    static constexpr std::string_view plugin = "ray_tracer";

    /// The count of nodes that Colouring::nodes shows as white.
    static constexpr int most_nodes = 512;

    /// Draws the last build, at the picture's `columns` and `rows`. The same world gives the same
    /// pixels, on any structure and any number of threads.
    virtual void render(const Camera& camera, const RenderSettings& settings, Picture& picture) = 0;

    /// What stands for a material's id, a room's id or a count of nodes, for a legend.
    [[nodiscard]] virtual Rgb key_colour(Colouring colouring, std::uint32_t value) const = 0;

protected:
    ~RayTracer() = default;
};

} // namespace atrium
