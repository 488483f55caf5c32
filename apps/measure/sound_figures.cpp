// atrium-sound-figures: compares Acoustics with textbook results, for the manual. It plots the
// level on a walk past a barrier against Maekawa's curve, and tabulates the decay of three rooms
// against reference values.

#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>

#include <atrium/acoustics.hpp>
#include <commands/map.hpp>
#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <plan/chart.hpp>

namespace atrium::measure {
namespace {

/// A material that lets no sound through, so that only the air carries it.
Material opaque(float absorption)
{
    return {.absorption = {absorption, absorption, absorption}, .loss_db = {120, 120, 120}};
}

/// Kurze and Anderson's formula for Maekawa's curve. The Fresnel number is negative where the
/// source is in sight.
float maekawa_db(float fresnel_number)
{
    const float x =
        std::max(std::sqrt(2 * std::numbers::pi_v<float> * std::abs(fresnel_number)), 1e-4F);
    if (fresnel_number >= 0) {
        return 5 + 20 * std::log10(x / std::tanh(x));
    }
    return fresnel_number > -0.2F ? std::max(0.0F, 5 + 20 * std::log10(x / std::tan(x))) : 0;
}

/// The barrier's upright edge is the y axis, and its other edges are too far off to matter.
void plot_barrier(const std::filesystem::path& picture)
{
    constexpr float step = 0.05F;
    const Vec3 source(-4, 0, 0);
    World world;
    world.define("screen", opaque(0.1F));
    world.add({.mesh = box({-0.01F, -30, 0}, {0.01F, 30, 40}), .material = "screen"});
    world.build();
    auto acoustics = world.query<Acoustics>();
    world.settle();

    plan::Plot plot{.title = "A walk into the shadow of a thin barrier",
                    .x = {"metres past the shadow's edge", -2, 6, 1},
                    .y = {"level against the open air, dB", -35, 0, 5}};
    for (std::size_t band = 0; band < band_hertz.size(); ++band) {
        plot.curves.push_back({fmt::format("{:g} Hz, Atrium", band_hertz[band]), band + 1});
        plot.curves.push_back({fmt::format("{:g} Hz, Maekawa", band_hertz[band]), band + 1, true});
    }
    Bands worst{};
    for (auto i = std::lround(plot.x.min / step); i <= std::lround(plot.x.max / step); ++i) {
        const Vec3 ear(3, 0, static_cast<float>(i) * step);
        const float detour = source.norm() + ear.norm() - (ear - source).norm();
        const Bands loss = acoustics.propagate({source}, {ear}).loss_db;
        for (std::size_t band = 0; band < band_hertz.size(); ++band) {
            const float fresnel = 2 * detour * band_hertz[band] / speed_of_sound;
            const float curve = maekawa_db(std::copysign(fresnel, ear.z()));
            plot.curves[2 * band].points.emplace_back(ear.z(), -loss[band]);
            plot.curves[2 * band + 1].points.emplace_back(ear.z(), -curve);
            if (ear.z() >= 1) {
                worst[band] = std::max(worst[band], std::abs(loss[band] - curve));
            }
        }
    }
    cli::write_picture(picture, plan::draw_plot(plot));
    fmt::print("From 1 m into the shadow, the bands are within {:.1f}, {:.1f} and {:.1f} dB of "
               "Maekawa's curve.\n",
               worst[0], worst[1], worst[2]);
}

struct Room {
    const char* name;
    Vec3 size;
    float absorption;
    /// T30 by reference ray tracing with a scattering of 0.5, and no air absorption.
    float reference_s;
};

Reverb reverb_of(const Room& room)
{
    World world;
    world.define("lining", opaque(room.absorption));
    for (const Mesh& wall : walls_around({Vec3::Zero(), room.size}, 0.2F)) {
        world.add({.mesh = wall, .material = "lining"});
    }
    world.build();
    auto acoustics = world.query<Acoustics>();
    world.settle();
    return acoustics.reverb({{0.4F * room.size.x(), 1.5F, 0.45F * room.size.z()}});
}

void print_decays()
{
    const std::array<Room, 3> rooms{{{"A padded booth", {4, 2.5F, 3}, 0.4F, 0.170F},
                                     {"A bare room", {5, 3, 4}, 0.05F, 2.02F},
                                     {"A corridor", {30, 3, 2}, 0.1F, 0.94F}}};
    fmt::print("\n");
    const Table table = Table::markdown(
        {"Room", "Length × height × width, m", "Absorption", "250 Hz", "1 kHz", "5 kHz"});
    for (const Room& room : rooms) {
        std::vector<std::string> cells{
            room.name,
            fmt::format("{:g} × {:g} × {:g}", room.size.x(), room.size.y(), room.size.z()),
            fmt::format("{:g}", room.absorption)};
        const Bands decay = reverb_of(room).decay_s;
        for (std::size_t band = 0; band < decay.size(); ++band) {
            const float wanted =
                1 / (1 / room.reference_s + air_db_per_metre[band] * speed_of_sound / 60);
            cells.push_back(fmt::format("{:#.3g} s ({:#.3g}; {:+.0f}%)", decay[band], wanted,
                                        std::round(100 * (decay[band] / wanted - 1)) + 0.0F));
        }
        table.print_row(cells);
    }
}

} // namespace
} // namespace atrium::measure

int main(int count, char** words)
{
    if (count != 2 || !atrium::cli::is_picture_file(words[1])) {
        std::fputs("usage: atrium-sound-figures OUT.svg\n"
                   "Plots a walk past a barrier, as SVG or PNG, and prints a table of decay.\n",
                   stderr);
        return 2;
    }
    try {
        atrium::measure::plot_barrier(words[1]);
        atrium::measure::print_decays();
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "atrium-sound-figures: %s\n", error.what());
        return 1;
    }
}
