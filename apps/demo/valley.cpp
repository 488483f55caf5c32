#include "valley.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <stb_image_write.h>

#include <atrium/function_ref.hpp>
#include <commands/output_file.hpp>

namespace atrium::demo {
namespace {

// In metres. These agree with valley.yaml.
constexpr int valley_length = 320;
constexpr int valley_width = 240;
constexpr int sample_spacing = 2;
constexpr double height_step = 0.002;
constexpr double hut_x = 214;
constexpr double hut_z = 172;
constexpr double hut_y = 7;

/// 1 up to `from`, and 0 from `to` on.
double fading(double value, double from, double to)
{
    const double share = std::clamp((to - value) / (to - from), 0.0, 1.0);
    return share * share * (3 - 2 * share);
}

double south_of_river(double x, double z)
{
    return z - (124 + 16 * std::sin(x / 43) + 6 * std::sin(x / 17 + 1));
}

double ground_at(double x, double z)
{
    const double south = south_of_river(x, z);
    const double sides = 3 + 0.0022 * south * south - 1.5 * fading(std::abs(south), 2, 9);
    const double crest = (z - 66 - 7 * std::sin(x / 35)) / 13;
    const double ridge = 17 * std::exp(-crest * crest) * fading(std::abs(x - 130), 50, 130);
    const double bumps = 1.2 * std::sin(x / 15 + std::sin(z / 19)) * std::sin(z / 12) *
                         (1 - fading(std::abs(south), 10, 40));
    return std::lerp(sides + ridge + bumps, hut_y, fading(std::hypot(x - hut_x, z - hut_z), 7, 22));
}

/// Loudest at two rapids.
double river_at(double x, double z)
{
    const double rapids = fading(std::abs(x - 70), 5, 25) + fading(std::abs(x - 255), 5, 25);
    return (0.5 + 0.5 * rapids) * fading(std::abs(south_of_river(x, z)), 2.5, 4);
}

double wood_at(double x, double z)
{
    const double ragged = 0.12 * std::sin(x / 9 + z / 14) + 0.08 * std::sin(z / 6 - x / 11);
    return fading(std::hypot((x - 228) / 72, (z - 190) / 36) + ragged, 0.85, 1);
}

void write_field_map(const std::filesystem::path& file,
                     FunctionRef<double(double, double)> strength)
{
    std::vector<unsigned char> pixels;
    for (int z = 0; z < valley_width; ++z) {
        for (int x = 0; x < valley_length; ++x) {
            pixels.push_back(std::lround(255 * strength(x + 0.5, z + 0.5)));
        }
    }
    std::string png;
    const auto append = [](void* bytes, void* data, int size) {
        static_cast<std::string*>(bytes)->append(static_cast<const char*>(data), size);
    };
    stbi_write_png_to_func(append, &png, valley_length, valley_width, 1, pixels.data(), 0);
    cli::OutputFile(file).commit(png);
}

} // namespace

void write_valley_maps(const std::filesystem::path& folder)
{
    std::string heights;
    for (int z = 0; z <= valley_width; z += sample_spacing) {
        for (int x = 0; x <= valley_length; x += sample_spacing) {
            const long steps = std::lround(ground_at(x, z) / height_step);
            heights += {static_cast<char>(steps % 256), static_cast<char>(steps / 256)};
        }
    }
    cli::OutputFile(folder / "valley.r16").commit(heights);
    write_field_map(folder / "river.png", [](double x, double z) { return river_at(x, z); });
    write_field_map(folder / "wood.png", [](double x, double z) { return wood_at(x, z); });
}

} // namespace atrium::demo
