#pragma once

/// @file
/// The service that draws pictures of a world.

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include <atrium/camera.hpp>
#include <atrium/highlight.hpp>

namespace atrium {

/// What the colours of a picture show.
enum class Colouring : std::uint8_t {
    /// Each material looks as its name suggests.
    natural,
    /// Each material has a plain colour of its own.
    material,
    /// Each face has the colour of the room in front of it. This needs RegionLookup.
    room,
    /// Each pixel shows how many nodes its ray tested in RayShooting's structure.
    nodes,
};

/// What RayTracer::render draws, and how carefully.
struct RenderSettings {
    /// What decides a surface's colour.
    Colouring colouring = Colouring::natural;
    /// Whether surfaces cast shadows.
    bool shadows = true;
    /// Whether to trace rays that reflect in mirrors, metal and water, or pass through glass.
    bool reflections = true;
    /// The number of rays for ambient occlusion in each sample, from 0 to 64.
    int occlusion_rays = 2;
    /// Whether to draw lines a metre apart on every face, for scale.
    bool grid = true;
    /// The number of samples that are averaged in each pixel, from 1 to 4096. Sample 0 goes through
    /// the pixel's middle.
    int samples = 16;
    /// The index of the first sample, so that a further call can draw new samples to refine a
    /// picture.
    int first_sample = 0;
    /// The first row to draw. Rows above it are left as they are.
    int first_row = 0;
    /// The row after the last one to draw. It and the rows below are left as they are.
    int end_row = std::numeric_limits<int>::max();

    /// Settings are equal if all their members are.
    friend bool operator==(const RenderSettings&, const RenderSettings&) = default;
};

/// An image with its depths. Set its size, and RayTracer::render fills the arrays.
struct Picture {
    /// The most pixels along each side.
    static constexpr int max_side = 8192;

    /// Its width in pixels.
    int columns = 0;
    /// Its height in pixels.
    int rows = 0;
    /// The colours, row after row from the top.
    std::vector<Rgb> pixels{};
    /// The Lens::depth_of of what each pixel's first sample hit, in the same order. For the sky it
    /// is infinite.
    std::vector<float> depths{};
};

/// Draws a world by RayShooting, on all of the world's threads. Get it from World::service, and use
/// it on the writer's thread. It shows the Highlight messages that have been sent since it was
/// loaded.
class RayTracer {
public:
    /// The service's name, and the version of its interface.
    static constexpr std::string_view id = "RayTracer/1";
    /// The plugin that World::service loads if nothing provides the service yet.
    static constexpr std::string_view plugin = "ray_tracer";

    /// The count of nodes that Colouring::nodes shows as white.
    static constexpr int most_nodes = 512;

    /// Draws the last build, at the picture's `columns` and `rows`. The same world gives the same
    /// pixels on any structure and with any number of threads. Throws if the camera, a setting or
    /// the size is out of range.
    virtual void render(const Camera& camera, const RenderSettings& settings, Picture& picture) = 0;

    /// Returns the colour that stands for a material's id, a room's id or a count of nodes, for a
    /// legend.
    [[nodiscard]] virtual Rgb key_colour(Colouring colouring, std::uint32_t value) const = 0;

protected:
    /// The plugin owns the service, so a caller never destroys it.
    ~RayTracer() = default;
};

} // namespace atrium
