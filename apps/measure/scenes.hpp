#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <atrium/ray_shooting.hpp>
#include <atrium/value.hpp>

// The geometry, rays and configurations that the measuring programs work on. All that is random is
// seeded, so every run measures the same work.

namespace atrium::measure {

/// An instance of one of a scene's `prop_meshes`.
struct Prop {
    std::uint32_t mesh = 0;
    Vec3 position = Vec3::Zero();
    Rotation rotation = Rotation::Identity();
    /// In metres per second, for when it is made to move.
    Vec3 velocity = Vec3::Zero();
    /// In radians per second about the vertical, likewise.
    float spin = 0;
};

/// A level and its props, either of which may be empty. Each mesh has one part, so that Atrium and
/// a peer get the same flat lists of triangles. The props are numbered from 0, and the level last.
struct TestScene {
    std::string name;
    Mesh mesh{};
    std::vector<Mesh> prop_meshes{};
    std::vector<Prop> props{};
};

/// Copies the parts of these meshes into one.
[[nodiscard]] Mesh flattened(std::span<const Mesh> meshes);

/// A surface of `columns` by `rows` vertices.
[[nodiscard]] Mesh grid(std::uint32_t columns, std::uint32_t rows,
                        FunctionRef<Vec3(std::uint32_t, std::uint32_t)> vertex);

/// Four storeys of rooms, with furniture.
[[nodiscard]] Mesh offices();

/// Loads each file. If there are none, it generates an office block and some hills.
[[nodiscard]] std::vector<TestScene> load_scenes(std::span<const std::filesystem::path> files);

/// The importer's options for a file. A PNG height map takes its scale from the JSON file beside
/// it.
[[nodiscard]] Value import_options(const std::filesystem::path& file);

/// A square of hills with `side` vertices along each side, a metre apart.
[[nodiscard]] Mesh hills(std::uint32_t side);

/// Six boxes that seal in `air`, and overlap at its edges.
[[nodiscard]] std::vector<Mesh> walls_around(const Box& air, float thickness);

/// The walls of a sealed hut, around 5 by 3 by 4 m of air.
[[nodiscard]] std::vector<ObjectSettings> hut_walls();

/// Where to put copy number `copy` of a level, so that the copies stand in rows of five, 1 m apart.
[[nodiscard]] Vec3 offset_of_copy(const Box& level, int copy);

/// Rays from anywhere in the bounds, in any direction.
[[nodiscard]] std::vector<Ray> random_rays(const Box& bounds, std::size_t count, unsigned seed = 1);

/// The default configuration, on this many threads, or on all cores for 0.
[[nodiscard]] Value config_with_threads(int threads);

} // namespace atrium::measure
