// `atrium-reports --terrain`: what paths, rooms, edits and fields cost on a height map.

#include <random>

#include <atrium/aperture_search.hpp>
#include <atrium/audio.hpp>
#include <atrium/terrain_path.hpp>
#include <atrium/terrains.hpp>
#include <atrium/world.hpp>
#include <measure/scenes.hpp>
#include <measure/table.hpp>
#include <measure/timing.hpp>

#include "reports.hpp"
#include <support/pixel_sum.hpp>

namespace atrium::measure {
namespace {

using namespace peers; // For pixel_sum.hpp.

struct TerrainWorld {
    /// With no file, it makes up hills.
    explicit TerrainWorld(const std::filesystem::path& file)
    {
        if (file.empty()) {
            Raster heights{257, 257};
            for (int i = 0; i < heights.columns * heights.rows; ++i) {
                const Eigen::Array2f place = Eigen::Array2i(i % 257, i / 257).cast<float>();
                heights.values.push_back(150 * (place / 23).sin().prod() +
                                         20 * std::sin(place.sum() / 5));
            }
            ground = terrains.add({}, heights, {25, 25});
        } else {
            ground = terrains.add({}, file, import_options(file));
        }
        world.build();
        bounds = world.find(ground)->bounds;
    }

    /// Metres from the middle of the map, and above the ground.
    [[nodiscard]] Vec3 at(TerrainPath& paths, const Vec3& offset) const
    {
        const Vec3 place = bounds.center() + offset;
        return {place.x(), paths.height(place.x(), place.z()).value_or(0) + offset.y(), place.z()};
    }

    World world;
    Terrains& terrains = world.service<Terrains>();
    ObjectId ground;
    Box bounds;
};

/// Four fields of 1024 pixels a side and 2 km, on a walk of 5 m/s.
void time_walk_among_fields(const std::filesystem::path& file, const Effort& effort)
{
    constexpr int sample_rate = 48000;
    std::optional<TerrainWorld> land;
    std::optional<TerrainPath> paths;
    const double load_ms = milliseconds_for([&] {
        land.emplace(file);
        paths = land->world.query<TerrainPath>();
        const MapPoint middle(land->bounds.center().x(), land->bounds.center().z());
        std::minstd_rand random(1);
        std::vector<float> noise(std::size_t{4} * sample_rate);
        std::ranges::generate(noise,
                              [&] { return std::uniform_real_distribution(-0.1F, 0.1F)(random); });
        auto& audio = land->world.service<Audio>();
        audio.open_loopback(sample_rate);
        audio.define("noise", noise, sample_rate);
        for (int i = 0; i < 4; ++i) {
            const MapPoint corner = middle.array() - 1000 + 100 * static_cast<float>(i);
            land->world.service<SoundFields>().add(
                std::to_string(i), {{corner, corner.array() + 2000}},
                paint_landscape(static_cast<Landscape>(i % 3), 1024));
            audio.play({.sound = "noise", .field = std::to_string(i)});
        }
        land->world.build();
    });
    auto& audio = land->world.service<Audio>();
    const std::size_t blocks = 150 * effort.rounds;
    std::vector<float> block(2 * sample_rate / 50);
    const double ms = milliseconds_for([&] {
        for (std::size_t i = 0; i < blocks; ++i) {
            audio.set_listener(land->at(*paths, {0, 1.6F, 0.1F * static_cast<float>(i) - 150}),
                               Vec3::UnitZ());
            audio.mix(block);
        }
    });
    print_figure("A walk among four fields: loading, s", load_ms / 1000, 1);
    print_figure("... rendering, as many times as fast as real time", 20.0 * blocks / ms, 1);
    print_figure("... the process's peak, MB", peak_megabytes());
}

void time_paths(TerrainWorld& land, const Effort& effort)
{
    auto paths = land.world.query<TerrainPath>();
    const Vec3 half(land.bounds.sizes().x() / 4, 0, land.bounds.sizes().z() / 4);
    for (const float metres : {100.0F, 1000.0F, 10'000.0F}) {
        std::vector<std::pair<Vec3, Vec3>> ends;
        for (const Ray& ray : random_rays({-half, half}, 50 * effort.rounds)) {
            const Vec3 way =
                Vec3(ray.direction.x(), 0, ray.direction.z()).normalized() * metres / 2;
            const Vec3 middle = ray.origin + 1.5F * Vec3::UnitY();
            ends.emplace_back(land.at(paths, middle - way), land.at(paths, middle + way));
        }
        const double ms = milliseconds_for([&] {
            for (const auto& [from, to] : ends) {
                std::ignore = paths.taut(from, to);
            }
        });
        print_figure(fmt::format("TerrainPath over {:g} m, µs", metres), 1000 * ms / ends.size(),
                     1);
    }
}

/// Compares how the terrain muffles a field with the exact sum of a TerrainPath to every pixel.
void compare_muffling(TerrainWorld& land, const Effort& effort)
{
    constexpr float pixel = 4;
    const Raster map = paint_landscape(Landscape::river, 256);
    const MapPoint corner =
        MapPoint(land.bounds.center().x(), land.bounds.center().z()).array() - 128 * pixel;
    land.world.service<SoundFields>().add("river", {{corner, corner.array() + 256 * pixel}}, map);
    land.world.build();
    auto paths = land.world.query<TerrainPath>();
    auto ambience = land.world.query<Ambience>();
    std::vector<std::pair<Vec3, float>> pixels;
    for (int i = 0; i < 256 * 256; ++i) {
        const Eigen::Array2f offset =
            (Eigen::Array2i(i % 256, i / 256).cast<float>() - 127.5F) * pixel;
        if (map.values[i] > 0) {
            pixels.emplace_back(land.at(paths, {offset.x(), 0.5F, offset.y()}),
                                map.values[i] * pixel * pixel);
        }
    }
    std::vector<double> errors_db;
    std::vector<double> ms;
    for (const Ray& ray :
         random_rays({Vec3(-500, 1.5F, -500), Vec3(500, 1.5F, 500)}, 10 * effort.rounds)) {
        const Vec3 ear = land.at(paths, ray.origin);
        HeardSum truth;
        for (const auto& [place, area] : pixels) {
            const float distance = (place - ear).norm();
            const float length = paths.taut(ear, place).length;
            truth.add(place - ear, area * std::pow(distance / length, 2.0F) /
                                       (1 + 40 * std::max(0.0F, length - distance) * band_hertz[1] /
                                                speed_of_sound));
        }
        errors_db.push_back(std::abs(level_db_of(ambience.emitters({ear})) - truth.level_db()));
        ms.push_back(
            milliseconds_for([&] { std::ignore = ambience.emitters({ear + Vec3(0.1F, 0, 0)}); }));
    }
    std::ranges::sort(errors_db);
    print_figure("A river's query, µs", 1000 * median(ms));
    print_figure("... its level against a path to every pixel: median dB", median(errors_db), 1);
    print_figure("... 95th percentile", errors_db[errors_db.size() * 95 / 100], 1);
}

/// The triangles within 20 m of a place, seen from above.
Mesh plot_around(const Mesh& ground, const Vec3& place)
{
    const Vec3 reach(20, infinity, 20);
    const Box plot(place - reach, place + reach);
    std::vector<Mesh> pieces;
    for (const auto& part : ground.parts()) {
        std::vector<Triangle> kept;
        for (std::uint32_t i = 0; part->bounds.intersects(plot) && i < part->triangles.size();
             ++i) {
            const auto [a, b, c] = part->corners(i);
            if (Box(a).extend(b).extend(c).intersects(plot)) {
                kept.push_back(part->triangles[i]);
            }
        }
        if (!kept.empty()) {
            pieces.emplace_back(part->vertices, std::move(kept));
        }
    }
    return Mesh::join(pieces);
}

struct HutRooms {
    double ms;
    bool found;
};

/// In a new world, so that it includes building the structure that the rooms are bound to.
HutRooms time_rooms_of_hut(const Mesh& ground, const Vec3& place)
{
    World world;
    world.add({.mesh = ground, .role = Role::terrain});
    for (ObjectSettings wall : hut_walls()) {
        wall.position = place;
        world.add(wall);
    }
    world.build();
    bool has_a_room = false;
    const double ms = milliseconds_for([&] {
        auto rooms = world.query<RegionLookup>();
        has_a_room = rooms.all().size() > 1;
    });
    return {ms, has_a_room};
}

/// Each hut has a corner on the ground, so it is dug into a slope or juts out from it.
void time_huts(TerrainWorld& land, const Effort& effort)
{
    auto paths = land.world.query<TerrainPath>();
    const Mesh ground = land.world.find(land.ground)->mesh;
    const Vec3 half = land.bounds.sizes().cwiseProduct(Vec3(0.4F, 0, 0.4F));
    std::vector<double> alone_ms;
    std::vector<double> against_alone;
    std::vector<double> against_plot;
    int without_rooms = 0;
    for (const Ray& ray : random_rays({-half, half}, 5 * effort.rounds)) {
        const Vec3 place = land.at(paths, ray.origin);
        const std::array grounds{Mesh(), plot_around(ground, place), ground};
        std::array<std::vector<double>, 3> ms;
        bool found = true;
        for (std::size_t turn = 0; turn < 5 * grounds.size(); ++turn) {
            const HutRooms rooms = time_rooms_of_hut(grounds[turn % 3], place);
            ms[turn % 3].push_back(rooms.ms);
            found = found && rooms.found;
        }
        without_rooms += found ? 0 : 1;
        alone_ms.push_back(median(ms[0]));
        against_alone.push_back(median(ms[2]) / median(ms[0]));
        against_plot.push_back(median(ms[2]) / median(ms[1]));
    }
    print_figure(fmt::format("A hut's rooms, at {} places: alone, median ms", alone_ms.size()),
                 median(alone_ms), 1);
    print_figure("... on this terrain, against alone: median", median(against_alone), 2);
    print_figure("... worst", std::ranges::max(against_alone), 2);
    print_figure("... against only the ground within 20 m: median", median(against_plot), 2);
    print_figure("... places where it has no room", without_rooms);
}

void time_edits(TerrainWorld& land, const Effort& effort)
{
    // Held, so that the edits reach its structure too.
    const auto apertures = land.world.query<ApertureSearch>();
    std::vector<double> ms;
    for (std::size_t round = 0; round < effort.rounds; ++round) {
        ms.push_back(milliseconds_for([&] {
            land.terrains.set(land.ground, 40, 40,
                              {1, 1, {land.terrains.at(land.ground, 40, 40) + 5}});
            land.world.build();
        }));
        land.world.settle();
    }
    print_figure("One height changed, and a build, ms", median(ms), 1);
}

} // namespace

void time_terrain(const std::filesystem::path& file, const Effort& effort)
{
    fmt::print("{}\n", file.empty() ? "hills" : file.stem().string());
    // This runs first, so that the process's peak memory is its own.
    time_walk_among_fields(file, effort);
    TerrainWorld land(file);
    time_huts(land, effort);
    time_paths(land, effort);
    compare_muffling(land, effort);
    time_edits(land, effort);
}

} // namespace atrium::measure
