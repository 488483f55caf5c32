// The levels of `atrium-reports --sound`. The generated ones have the sizes that games have, and
// nothing in them has a role but the terrain, as in a level that was just exported.

#include "sound_levels.hpp"

#include <numbers>

#include <atrium/ray_shooting.hpp>
#include <atrium/scene.hpp>
#include <atrium/terrains.hpp>
#include <measure/random.hpp>
#include <measure/scenes.hpp>

namespace atrium::measure {
namespace {

constexpr float half_turn = std::numbers::pi_v<float>;

/// Adds a wall, with doorways of 1 by 2.1 m that start at `doors` along its length.
void add_wall(std::vector<Mesh>& boxes, Vec3 low, const Vec3& high,
              std::initializer_list<float> doors = {})
{
    const int along = high.x() - low.x() > high.z() - low.z() ? 0 : 2;
    for (const float door : doors) {
        Vec3 end = high;
        end[along] = door;
        boxes.push_back(box(low, end));
        low[along] = door;
        end[along] = door + 1;
        boxes.push_back(box(low + 2.1F * Vec3::UnitY(), end));
        low[along] = door + 1;
    }
    boxes.push_back(box(low, high));
}

/// Two rooms of 5 by 3 by 8 m, with a door between them and one to the street.
Mesh two_room_house()
{
    std::vector<Mesh> boxes{box({-0.2F, -0.4F, -0.2F}, {10.4F, 0, 8.2F}),
                            box({-0.2F, 3, -0.2F}, {10.4F, 3.2F, 8.2F})};
    add_wall(boxes, {-0.2F, 0, -0.2F}, {10.4F, 3, 0}, {2});
    add_wall(boxes, {-0.2F, 0, 8}, {10.4F, 3, 8.2F});
    add_wall(boxes, {-0.2F, 0, 0}, {0, 3, 8});
    add_wall(boxes, {10.2F, 0, 0}, {10.4F, 3, 8});
    add_wall(boxes, {5, 0, 0}, {5.2F, 3, 8}, {3});
    return flattened(boxes);
}

Vec3 place_in_house(const Vec3& house, Random& random)
{
    const float x = random.between(0.6F, 4.4F) + (random.below(2) == 0 ? 0 : 5.2F);
    return house + Vec3(x, ear_height, random.between(0.6F, 7.4F));
}

constexpr auto rolling_ground = [](float x, float z) {
    return 20 + 8 * std::sin(x / 130) + 8 * std::cos(z / 170);
};

ObjectId add_land(World& world, int side, FunctionRef<float(float, float)> height)
{
    constexpr int spacing = 4;
    Raster heights{side / spacing + 1, side / spacing + 1};
    for (int row = 0; row < heights.rows; ++row) {
        for (int column = 0; column < heights.columns; ++column) {
            heights.values.push_back(
                height(static_cast<float>(column * spacing), static_cast<float>(row * spacing)));
        }
    }
    return world.service<Terrains>().add({.material = "grass"}, heights, {spacing, spacing});
}

/// Places on the ground from 5 to 500 m from the listener's, as many in each octave of distance.
/// `indoors` may replace each, and is given its number.
std::vector<Vec3> places_on_land(World& world, ObjectId land, const Vec3& listener,
                                 FunctionRef<void(std::size_t, Vec3&, Random&)> indoors)
{
    world.build();
    auto rays = world.query<RayShooting>();
    const auto standing_at = [&](const Vec3& point) -> std::optional<Vec3> {
        // Seen from below, the ground comes before what stands on it.
        const auto ground = rays.closest(Vec3(point.x(), 0, point.z()), Vec3::UnitY());
        if (!ground || ground->object != land) {
            return std::nullopt;
        }
        const Vec3 feet = ground->point + 0.01F * Vec3::UnitY();
        if (rays.any({feet, Vec3::UnitY(), ear_height + 0.3F})) {
            return std::nullopt;
        }
        return ground->point + ear_height * Vec3::UnitY();
    };
    Random random(1);
    std::vector<Vec3> places;
    while (places.size() < place_count) {
        const float distance = 5 * std::pow(100.0F, random.between(0, 1));
        if (auto place = standing_at(listener + distance * random.heading())) {
            indoors(places.size(), *place, random);
            places.push_back(*place);
        }
    }
    places[source_count] = standing_at(listener).value_or(listener);
    return places;
}

/// 100 houses for each unit of scale, 28 m apart, each on a levelled plot of a terrain of 1 or 2
/// km. The listener starts in a street, and a quarter of the places are in houses.
std::vector<Vec3> build_town(World& world, int scale)
{
    const auto ground = [](float x, float z) {
        const float into_x = std::fmod(x, 28.0F);
        const float into_z = std::fmod(z, 28.0F);
        return into_x <= 20 && into_z <= 20 ? rolling_ground(x - into_x, z - into_z)
                                            : rolling_ground(x, z);
    };
    const int count = 100 * scale;
    const auto across = static_cast<int>(std::ceil(std::sqrt(count)));
    const ObjectId land = add_land(world, scale == 1 ? 1000 : 2000, ground);
    const Mesh house = two_room_house();
    std::vector<Vec3> houses;
    for (int i = 0; i < count; ++i) {
        const Eigen::Array2f plot = 280 + 28 * Eigen::Array2i(i % across, i / across).cast<float>();
        houses.emplace_back(plot[0] + 4, ground(plot[0], plot[1]) + 0.1F, plot[1] + 4);
        world.add({.mesh = house, .position = houses.back()});
    }
    return places_on_land(
        world, land, {413, 0, 418}, [&](std::size_t i, Vec3& place, Random& random) {
            const auto distance = [&](const Vec3& corner) { return (corner - place).norm(); };
            if (i % 4 == 3) {
                place = place_in_house(std::ranges::min(houses, {}, distance), random);
            }
        });
}

/// 2,000 trees for each unit of scale, one to every 50 square metres, round a house.
std::vector<Vec3> build_forest(World& world, int scale)
{
    const auto ground = [](float x, float z) {
        return std::max(x, z) <= 40 ? 28 : rolling_ground(x, z);
    };
    const Mesh crown = grid(11, 7, [](std::uint32_t column, std::uint32_t row) {
        const float round = 2 * half_turn * static_cast<float>(column % 10) / 10;
        const float up = half_turn * static_cast<float>(row) / 6;
        const float radius = row % 6 == 0 ? 0 : 2.5F * std::sin(up);
        return Vec3(radius * std::cos(round), 6 - 3 * std::cos(up), radius * std::sin(round));
    });
    const Mesh tree = flattened(std::array{box({-0.2F, -1, -0.2F}, {0.2F, 4, 0.2F}), crown});
    const auto side = 4 * static_cast<int>(std::lround(std::sqrt(100'000 * scale) / 4));
    const ObjectId land = add_land(world, side, ground);
    const Vec3 house(20, 28.1F, 20);
    world.add({.mesh = two_room_house(), .position = house});
    Random dice(1);
    for (int planted = 0; planted < 2000 * scale;) {
        const float x = dice.between(0, static_cast<float>(side));
        const float z = dice.between(0, static_cast<float>(side));
        const Eigen::AngleAxisf turn(dice.between(0, 2 * half_turn), Vec3::UnitY());
        if (std::max(x, z) > 44) {
            world.add({.mesh = tree,
                       .material = "wood",
                       .position = {x, ground(x, z), z},
                       .rotation = Rotation(turn)});
            ++planted;
        }
    }
    return places_on_land(world, land, {80, 0, 80},
                          [&](std::size_t i, Vec3& place, Random& random) {
                              if (i % 16 == 15) {
                                  place = place_in_house(house, random);
                              }
                          });
}

/// A winding tube with shut ends, 4 m wide and 100 m long for each unit of scale, some 30 m under a
/// terrain of 1 km. The listener and three quarters of the places are in it.
std::vector<Vec3> build_cave(World& world, int scale)
{
    const auto length = static_cast<std::uint32_t>(100 * scale);
    const auto axis = [](float x) { return Vec3(x, -10, 500 + 8 * std::sin(x / 15)); };
    const Mesh tube = grid(length + 1, 13, [&](std::uint32_t column, std::uint32_t row) -> Vec3 {
        const float round = 2 * half_turn * static_cast<float>(row % 12) / 12;
        const float radius = column % length == 0 ? 0 : 2;
        return axis(static_cast<float>(column)) +
               radius * Vec3(0, -std::cos(round), std::sin(round));
    });
    const ObjectId land = add_land(world, 1000, rolling_ground);
    world.add({.mesh = tube, .material = "stone"});
    const auto standing_at = [&](float x) -> Vec3 {
        return axis(x) + (ear_height - 2) * Vec3::UnitY();
    };
    std::vector<Vec3> places =
        places_on_land(world, land, axis(10), [&](std::size_t i, Vec3& place, Random& random) {
            if (i % 4 != 3) {
                place = standing_at(
                    random.between(15, std::min(static_cast<float>(length) - 3, 500.0F)));
            }
        });
    places[source_count] = standing_at(10);
    return places;
}

/// Four storeys for each unit of scale, 30 m square. Each has twelve offices on a corridor, with a
/// stairwell at its end. The places are on the first four storeys.
std::vector<Vec3> build_tower(World& world, int scale)
{
    constexpr float storey_height = 3.3F;
    const float top = storey_height * static_cast<float>(4 * scale);
    std::vector<Mesh> boxes{box({-0.2F, -0.3F, -0.2F}, {30.2F, 0, 30.2F}),
                            box({-0.2F, top - 0.3F, -0.2F}, {30.2F, top, 30.2F})};
    for (int storey = 0; storey < 4 * scale; ++storey) {
        const float y = storey_height * static_cast<float>(storey);
        if (storey > 0) {
            boxes.push_back(box({-0.2F, y - 0.3F, -0.2F}, {30.2F, y, 14.4F}));
            boxes.push_back(box({-0.2F, y - 0.3F, 15.6F}, {30.2F, y, 30.2F}));
            boxes.push_back(box({-0.2F, y - 0.3F, 14.4F}, {26, y, 15.6F}));
            boxes.push_back(box({29, y - 0.3F, 14.4F}, {30.2F, y, 15.6F}));
        }
        for (const float at : {-0.2F, 30.0F}) {
            add_wall(boxes, {-0.2F, y, at}, {30.2F, y + 3, at + 0.2F});
            add_wall(boxes, {at, y, 0}, {at + 0.2F, y + 3, 30});
        }
        for (const float z : {13.3F, 16.5F}) {
            add_wall(boxes, {0, y, z}, {30, y + 3, z + 0.2F}, {2, 7, 12, 17, 22, 27});
        }
        for (const float x : {5.0F, 10.0F, 15.0F, 20.0F, 25.0F}) {
            add_wall(boxes, {x, y, 0}, {x + 0.2F, y + 3, 13.3F});
            add_wall(boxes, {x, y, 16.7F}, {x + 0.2F, y + 3, 30});
        }
    }
    world.add({.mesh = flattened(boxes)});
    world.build();
    Random random(1);
    std::vector<Vec3> places(place_count);
    for (Vec3& place : places) {
        place.x() = 5 * static_cast<float>(random.below(6)) + random.between(0.8F, 4.4F);
        place.y() = storey_height * static_cast<float>(random.below(4)) + ear_height;
        place.z() =
            random.below(2) == 0 ? random.between(0.6F, 12.7F) : random.between(17.3F, 29.4F);
    }
    places[source_count] = {12.5F, storey_height + ear_height, 15};
    return places;
}

/// The point at ear height over the first floor below `above`, if there is room to stand there.
std::optional<Vec3> standing_place(RayShooting& rays, const Vec3& above)
{
    const auto floor = rays.closest(above, -Vec3::UnitY());
    if (!floor || floor->normal.y() < 0.7F) {
        return std::nullopt;
    }
    const auto roof = rays.closest(floor->point + 0.01F * Vec3::UnitY(), Vec3::UnitY());
    if (roof && (roof->distance <= ear_height + 0.3F || roof->normal.y() >= 0)) {
        return std::nullopt;
    }
    return floor->point + ear_height * Vec3::UnitY();
}

/// Random places within `bounds`, with something overhead if there are enough of those.
std::vector<Vec3> standing_places(World& world, const Box& bounds)
{
    auto rays = world.query<RayShooting>();
    std::array<std::vector<Vec3>, 2> places;
    for (const Ray& ray : random_rays(bounds, 50 * place_count)) {
        if (const auto place = standing_place(rays, ray.origin)) {
            places[rays.any({*place, Vec3::UnitY()}) ? 0 : 1].push_back(*place);
        }
    }
    places[0].insert(places[0].end(), places[1].begin(), places[1].end());
    if (places[0].size() < place_count) {
        throw Error("the scene has too little floor to stand on");
    }
    places[0].resize(place_count);
    return places[0];
}

/// Places from 5 to 500 m from the listener. Half are dropped from random points, as many in each
/// octave of distance. The others are where a ball comes to that bounces about from the listener's
/// place, so that they share its air even in a tunnel.
std::vector<Vec3> places_around(World& world, const Vec3& listener)
{
    constexpr float nearest = 5;
    constexpr float farthest = 500;
    constexpr float ball_radius = 0.5F;
    auto rays = world.query<RayShooting>();
    Random random(1);
    std::vector<Vec3> places;
    Vec3 ball = listener;
    for (std::size_t tries = 0; places.size() < place_count; ++tries) {
        if (tries == 10'000 * place_count) {
            throw Error("the scene has too little floor to stand on");
        }
        const float reach = nearest * std::pow(farthest / nearest, random.between(0, 1));
        const Vec3 heading = random.heading();
        const bool bounces = places.size() % 2 == 0;
        Vec3 above = listener + reach * heading + random.between(0, 50) * Vec3::UnitY();
        if (bounces) {
            const auto wall = rays.closest({ball, heading, reach / nearest});
            const float step = (wall ? wall->distance : reach / nearest) - ball_radius;
            if (step <= 0) {
                continue;
            }
            above = ball + step * heading;
        }
        const auto place = standing_place(rays, above);
        if (!place || (*place - listener).norm() > farthest) {
            continue;
        }
        ball = bounces ? *place : ball;
        if ((*place - listener).norm() >= nearest) {
            places.push_back(*place);
        }
    }
    places[source_count] = standing_place(rays, listener).value_or(listener);
    return places;
}

/// The walk starts at the scene's listener. Such a level cannot be made larger.
SoundLevel level_from_scene(const std::filesystem::path& file)
{
    return {file.string(), [file](World& world, int scale) {
                const auto listener = Scene(world, file).listener();
                if (!listener || scale != 1) {
                    throw Error(file.string() + ": a scene file needs a listener, and has no " +
                                "larger version for --scale or the part \"large\"");
                }
                return places_around(world, listener->position);
            }};
}

SoundLevel level_from_file(const std::filesystem::path& file)
{
    if (file.extension() == ".yaml") {
        return level_from_scene(file);
    }
    const TestScene scene = load_scenes({&file, 1}).front();
    const auto build = [mesh = scene.mesh](World& world, int scale) {
        for (int copy = 0; copy < scale; ++copy) {
            world.add({.mesh = mesh, .position = offset_of_copy(mesh.bounds(), copy)});
        }
        world.build();
        return standing_places(world, mesh.bounds());
    };
    return {scene.name, build, scene.mesh.bounds()};
}

} // namespace

std::vector<SoundLevel> sound_levels(std::span<const std::filesystem::path> names)
{
    const std::vector<SoundLevel> generated{{"town", build_town},
                                            {"forest", build_forest},
                                            {"cave", build_cave},
                                            {"tower", build_tower}};
    std::vector<SoundLevel> levels;
    for (const std::filesystem::path& name : names) {
        const auto found = std::ranges::find(generated, name.string(), &SoundLevel::name);
        levels.push_back(found != generated.end() ? *found : level_from_file(name));
    }
    return names.empty() ? generated : levels;
}

} // namespace atrium::measure
