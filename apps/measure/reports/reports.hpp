#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

namespace atrium::measure {

/// How much to measure: the rays in each round, and the rounds that each side takes.
struct Effort {
    std::size_t rays = 100'000;
    std::size_t rounds = 21;
    /// How many times as large the levels of the report on sound are.
    int scale = 1;
};

/// Prints how costs grow with triangles and objects.
void time_growth(const Effort& effort);

/// Prints how much faster builds and batches are on all cores than on one.
void time_cores(std::span<const std::filesystem::path> files, const Effort& effort);

/// Prints what a batch costs through a handle, against calling bvh's tree directly.
void time_handle(std::span<const std::filesystem::path> files, const Effort& effort);

/// Prints tables of Atrium's own structures against each other: on rays, and on objects that move.
void compare_structures(std::span<const std::filesystem::path> files, const Effort& effort);

/// Prints what rooms cost: to build, to keep current as doors come and go, and to look up. If the
/// files are scenes, it prints what the first questions cost in each.
void time_rooms(std::span<const std::filesystem::path> files, const Effort& effort);

inline constexpr std::array sound_parts{"cold",   "walk",    "settled", "slices", "mix",
                                        "doors",  "large",   "props",   "sealed", "memory",
                                        "reverb", "hearing", "clicks",  "stream"};

/// Prints what simulating sound costs, how smoothly its results change and how soon it responds, on
/// walks among many sources. `only` names some of sound_parts, or is empty for them all.
void time_sound(std::span<const std::filesystem::path> files, std::span<const std::string> only,
                const Effort& effort);

/// Prints the frame rate of `atrium view` on a walk through each file, or through generated rooms.
void time_viewer(std::span<const std::filesystem::path> files, const Effort& effort);

/// Prints tables of how near Ambience comes to the sum over every pixel, and how much faster it is.
void time_fields(const Effort& effort);

/// Prints what paths, rooms, edits and fields cost on a height map, or with none on made-up hills.
void time_terrain(const std::filesystem::path& file, const Effort& effort);

} // namespace atrium::measure
