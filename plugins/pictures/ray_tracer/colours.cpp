#include "colours.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <atrium/ray_tracer.hpp>

namespace atrium::tracer {
namespace {

struct KnownAppearance {
    std::string_view word;
    Rgb colour;
    float mirror = 0;
    float clear = 0;
};

/// A material gets the first of these whose word is in its name.
constexpr auto known_appearances = std::to_array<KnownAppearance>({
    {"mirror", 0xD8E0E4, 0.9F},
    {"glass", 0xA8D4E6, 0.08F, 0.8F},
    {"glazing", 0xA8D4E6, 0.1F, 0.75F},
    {"water", 0x3C78A0, 0.25F},
    {"metal", 0x98A2AE, 0.12F},
    {"steel", 0x98A2AE, 0.12F},
    {"tile", 0xC6D6D2, 0.06F},
    {"marble", 0xE2DED6, 0.08F},
    {"concrete", 0xB8B6B0},
    {"brick", 0xB8735A},
    {"stone", 0xB0A898},
    {"plaster", 0xE6DFD0},
    {"wood_floor", 0xC09868},
    {"wood", 0xB08050},
    {"log", 0x96683E},
    {"rafter", 0x96683E},
    {"thatch", 0xD2BC8A},
    {"carpet", 0x5E7F96},
    {"curtain", 0x9A4A56},
    {"upholstery", 0x5F8F7A},
    {"soil", 0x84684A},
    {"grass", 0x76A052},
    {"sand", 0xD8C698},
    {"snow", 0xF4F6FA},
});

} // namespace

Appearance appearance_of(const std::string& material)
{
    std::string name;
    std::uint32_t hash = 0;
    for (const unsigned char letter : material) {
        name += static_cast<char>(std::tolower(letter));
        hash = 31 * hash + std::tolower(letter);
    }
    for (const KnownAppearance& known : known_appearances) {
        if (name.find(known.word) != std::string::npos) {
            return {radiance_of(known.colour), known.mirror, known.clear};
        }
    }
    return {0.35F * distinct_colour(hash) + 0.35F};
}

Radiance distinct_colour(std::uint32_t number)
{
    // Hues advance by the golden angle, and two levels of brightness alternate.
    const float hue = static_cast<float>(number * 0x9E3779B9U) * 0x1p-32F;
    const auto channel = [&](float phase) {
        return std::cos(2 * std::numbers::pi_v<float> * (hue + phase));
    };
    const Radiance shares = (number % 2 == 0 ? 0.76F : 0.68F) +
                            0.2F * Radiance{channel(0.55F), channel(0.22F), channel(0.88F), 0};
    return shares * shares;
}

Radiance heat_colour(std::uint64_t nodes)
{
    constexpr std::array<Rgb, 7> ramp{0x101038, 0x3C2A8C, 0x8C2A88, 0xD44848,
                                      0xF68E28, 0xFADC50, 0xFFFFFF};
    constexpr int last = ramp.size() - 1;
    const float share = std::log2(std::max(static_cast<float>(nodes), 1.0F)) /
                        std::log2(static_cast<float>(RayTracer::most_nodes));
    const float place = std::min(share, 1.0F) * last;
    const int below = std::min(static_cast<int>(place), last - 1);
    const float above = place - static_cast<float>(below);
    return (1 - above) * radiance_of(ramp[below]) + above * radiance_of(ramp[below + 1]);
}

} // namespace atrium::tracer
