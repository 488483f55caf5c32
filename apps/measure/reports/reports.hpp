#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace atrium::measure {

/// One kind of work on one scene, done by Atrium and by a peer.
struct Row {
    std::string name;
    std::string scene;
    std::string peer;
    /// Seconds for one unit of the work, or bytes.
    double own_cost = 0;
    double peer_cost = 0;

    /// Above 1, Atrium is the faster or the smaller.
    [[nodiscard]] double ratio() const { return peer_cost / own_cost; }
};

inline constexpr std::array row_names{
    "ray_single", "ray_batch", "ray_camera",     "ray_any",       "ray_layers", "nearest",
    "build",      "refit",     "move_few",       "move_few_rays", "move_all",   "move_all_rays",
    "pairs_few",  "pairs_all", "mesh_collision", "frame",         "frame_bytes"};

/// How much to measure: the rays in each round, and the rounds that each side takes.
struct Effort {
    std::size_t rays = 100'000;
    std::size_t rounds = 21;
};

/// Runs the rows of these names, or all, on each file, or on generated scenes if there are none.
/// Throws if the answers of the two sides differ by more than rounding explains.
[[nodiscard]] std::vector<Row> run_rows(std::span<const std::filesystem::path> files,
                                        const std::vector<std::string>& names,
                                        const Effort& effort);

/// Prints how costs grow with triangles and objects.
void time_growth(const Effort& effort);

/// Prints how much faster builds and batches are on all cores than on one.
void time_cores(std::span<const std::filesystem::path> files, const Effort& effort);

/// Prints what a batch costs through a handle, against calling bvh's tree directly.
void time_handle(std::span<const std::filesystem::path> files, const Effort& effort);

/// Prints tables of Atrium's own structures against each other: on rays, and on objects that move.
void compare_structures(std::span<const std::filesystem::path> files, const Effort& effort);

/// Prints what rooms cost: to build, to keep current as doors come and go, and to look up.
void time_rooms(std::span<const std::filesystem::path> files, const Effort& effort);

inline constexpr std::array sound_parts{"cold",  "walk",   "doors", "large",
                                        "props", "sealed", "memory"};

/// Prints what simulating sound costs, how smoothly its results change and how soon it responds, on
/// walks among many sources. `only` is one of sound_parts, or empty for them all.
void time_sound(std::span<const std::filesystem::path> files, std::string_view only,
                const Effort& effort);

/// Prints the frame rate of `atrium view` on a walk through each file, or through generated rooms.
void time_viewer(std::span<const std::filesystem::path> files, const Effort& effort);

/// Prints tables of how near Ambience comes to the sum over every pixel, and how much faster it is.
void time_fields(const Effort& effort);

/// Prints what paths, rooms, edits and fields cost on a height map, or with none on made-up hills.
void time_terrain(const std::filesystem::path& file, const Effort& effort);

} // namespace atrium::measure
