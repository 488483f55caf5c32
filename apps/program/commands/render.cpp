#include "render.hpp"

#include <stb_image_write.h>

#include <atrium/collision_highlight.hpp>
#include <atrium/container.hpp>
#include <atrium/store_failure.hpp>
#include <scene/timeline.hpp>

#include "progress.hpp"

namespace atrium::cli {
namespace {

Camera from_outside(const Frame& frame)
{
    Box bounds;
    frame.for_each_object([&](const Object& object) { bounds.extend(object.bounds); });
    if (bounds.isEmpty()) {
        return {};
    }
    const Vec3 facing = Vec3(0.3F, -0.45F, -1).normalized();
    return {bounds.center() - facing * bounds.diagonal().norm() * 0.85F, facing};
}

/// Places a camera in a room at eye height, with its back near a wall, facing the longest view.
Camera from_within(RayShooting& rays, const Region& room)
{
    const auto clear = [&](const Vec3& from, const Vec3& way) {
        const auto hit = rays.closest(from, way);
        return hit ? hit->distance : room.bounds.diagonal().norm() / 2;
    };
    Vec3 eye = room.point;
    if (const auto floor = rays.closest(eye, -Vec3::UnitY())) {
        const float headroom = floor->distance + clear(eye, Vec3::UnitY());
        eye.y() = floor->point.y() + std::min(1.6F, 0.7F * headroom);
    }
    const auto level = [](int degrees) -> Vec3 {
        return rotation_from_degrees(Vec3::UnitY() * degrees) * -Vec3::UnitZ();
    };
    std::pair<float, int> widest;
    for (int bearing = 0; bearing < 360; bearing += 10) {
        float seen = 0;
        for (int aside = -30; aside <= 30; aside += 10) {
            seen += clear(eye, level(bearing + aside));
        }
        widest = std::max(widest, {seen, bearing});
    }
    const Vec3 facing = level(widest.second);
    return {eye - facing * std::clamp(clear(eye, -facing) - 1, 0.0F, 2.0F), facing};
}

} // namespace

Camera listeners_camera(scene::SceneWorld& scene_world, double seconds)
{
    if (const scene::ListenerPath& listener = scene_world.content().listener;
        !listener.stops().empty()) {
        return {listener.at(seconds).position, listener.at(seconds).facing};
    }
    World& world = scene_world.world();
    if (world.service<Container>().is_bound("RegionLookup")) {
        try {
            auto rooms = world.query<RegionLookup>();
            auto rays = world.query<RayShooting>();
            world.settle();
            const auto all = rooms.all();
            const auto largest = std::ranges::max_element(
                all, {}, [](const Region& room) { return room.volume + room.area; });
            if (largest != all.end() && !largest->outside) {
                return from_within(rays, *largest);
            }
        } catch (const StoreError& error) {
            world.send(Warning{error.what()});
        }
    }
    const Snapshot latest = world.snapshot();
    return from_outside(latest.frame());
}

Picture render_view(scene::SceneWorld& scene_world, const RenderOptions& options)
{
    World& world = scene_world.world();
    Progress progress("Rendering");
    auto& tracer = world.service<RayTracer>();
    if (options.marks_collisions) {
        world.service<CollisionHighlight>().mark(CollisionHighlight::Marks::all);
    }
    if (options.seconds) {
        scene::TimelinePlayer(world, scene_world.content()).advance_to(*options.seconds);
    }
    // Highlights are computed by a build.
    world.build();
    settle_or_warn(world);

    Camera camera = options.position && options.facing
                        ? Camera()
                        : listeners_camera(scene_world, options.seconds.value_or(0));
    camera.position = options.position.value_or(camera.position);
    camera.facing = options.facing.value_or(camera.facing);
    camera.fov = options.fov;
    Picture picture{options.columns, options.rows};
    RenderSettings band = options.settings;
    for (band.end_row = 0; band.end_row < picture.rows;) {
        band.first_row = std::exchange(band.end_row, band.end_row + 64);
        tracer.render(camera, band, picture);
        progress.set(static_cast<double>(band.end_row) / picture.rows);
    }
    return picture;
}

std::string to_png(const Picture& picture)
{
    std::vector<unsigned char> bytes;
    bytes.reserve(3 * picture.pixels.size());
    for (const Rgb pixel : picture.pixels) {
        for (const unsigned shift : {16U, 8U, 0U}) {
            bytes.push_back(pixel >> shift & 255U);
        }
    }
    std::string png;
    const auto append = [](void* text, void* data, int size) {
        static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
    };
    if (stbi_write_png_to_func(append, &png, picture.columns, picture.rows, 3, bytes.data(), 0) ==
        0) {
        throw Error("there is not enough memory to make the PNG");
    }
    return png;
}

} // namespace atrium::cli
