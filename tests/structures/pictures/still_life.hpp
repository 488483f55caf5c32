#pragma once

#include <atrium/material.hpp>
#include <atrium/ray_tracer.hpp>

#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {

inline Eigen::Array3i channels(Rgb colour)
{
    return Eigen::Array3<Rgb>(colour >> 16U, colour >> 8U & 255U, colour & 255U).cast<int>();
}

/// A floor of 20 by 20 m round the origin, and a camera that looks down at it from the south.
struct StillLife {
    explicit StillLife(const Value& config = default_config()) : world(config)
    {
        world.add({.mesh = box({-10, -1, -10}, {10, 0, 10})});
    }

    const Picture& render()
    {
        world.build();
        world.settle();
        tracer.render(camera, settings, picture);
        return picture;
    }

    [[nodiscard]] std::size_t index_of(const Vec3& point) const
    {
        const Eigen::Vector2i pixel =
            Lens(camera, picture.columns, picture.rows).pixel_of(point).cast<int>();
        return pixel.y() * picture.columns + pixel.x();
    }
    [[nodiscard]] Eigen::Array3i colour_at(const Vec3& point) const
    {
        return channels(picture.pixels.at(index_of(point)));
    }

    World world;
    RayTracer& tracer = world.service<RayTracer>();
    Camera camera{{0, 4, 7}, {0, -4, -7}};
    RenderSettings settings{.grid = false, .samples = 2};
    /// Of a size that fills no whole tile.
    Picture picture{101, 61};
};

} // namespace atrium::testing
