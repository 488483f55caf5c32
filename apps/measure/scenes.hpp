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

/// A named mesh of one part, so that Atrium and a peer get the same flat list of triangles.
struct TestScene {
    std::string name;
    Mesh mesh;
};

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
