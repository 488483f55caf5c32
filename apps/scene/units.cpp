// Tells a level that was saved in centimetres, or in other small units, from one that is just
// large.
//
// Size alone cannot do so: a sky box is larger than a house in centimetres. What gives the house
// away is that its rooms are higher than any that has been built, and yet are built as rooms are.
// So this samples the level's floors, and looks up and around from each sample. A sample is in a
// giant room if it has
//
// - a ceiling that is over `highest_room` above it, which hangars, cathedrals and stadiums lack;
// - upright walls that reach that ceiling on nearly every side, which caves, and the ground under
//   bridges and clouds, lack;
// - some width, which a shaft lacks; and
// - more of the level far behind some of those walls, which a sky box lacks, as it holds the level.
//
// The level cannot be in metres if giant rooms have more floor than ordinary ones. That leaves out
// a hotel's atrium. The samples are evenly spread, so the verdict is the same on every run.

#include <scene/units.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include <atrium/container.hpp>
#include <atrium/ray_shooting.hpp>

namespace atrium::scene {
namespace {

// Lengths are in metres, as the level was loaded.

/// Above the roof of a stadium, and below most ceilings in inches or at 32 units to the metre.
constexpr float highest_room = 96;
/// Less headroom is a gap under something.
constexpr float lowest_room = 1.5F;
/// A wall that is this thin is a sign of metres, and so is an edge as short as a low house.
constexpr float thin_wall = 2;
constexpr float short_edge = 8;
/// The thickest that an ordinary wall is, if its centimetres are taken for metres.
constexpr float thickest_wall = 40;
/// The sine of the angle by which a floor or a wall may lean.
constexpr float most_lean = 0.1F;

constexpr int sample_count = 2048;
/// Fewer samples than this in giant rooms are not evidence.
constexpr int least_samples = 4;
/// How many directions are searched for walls, how many of them must have one, and how many of
/// those must be far, or have something behind them.
constexpr int directions = 8;
constexpr int least_walls = 6;
constexpr int least_of_a_kind = 2;

/// Calls `visit(object, corners)` for each triangle, in world space and wound outward.
template <class Visit>
void for_each_triangle(std::span<const Object* const> objects, const Visit& visit)
{
    for (const Object* object : objects) {
        for (const auto& part : object->mesh.parts()) {
            for (std::uint32_t i = 0; i < part->triangles.size(); ++i) {
                std::array<Vec3, 3> corners = part->corners(i);
                for (Vec3& corner : corners) {
                    corner = object->to_world(corner);
                }
                if (object->mirrored()) {
                    std::swap(corners[1], corners[2]);
                }
                visit(*object, corners);
            }
        }
    }
}

/// Returns the square root of a floor's area, and 0 for any other triangle. Floors are sampled in
/// proportion to this, since by area a sky box would take every sample, and by count the furniture.
double floor_weight(const std::array<Vec3, 3>& corners)
{
    const Eigen::Vector3d normal =
        (corners[1] - corners[0]).cast<double>().cross((corners[2] - corners[0]).cast<double>());
    const double lean = std::hypot(normal.x(), normal.z());
    return lean < most_lean * normal.y() ? std::sqrt(normal.y() / 2) : 0;
}

struct FloorSample {
    const Object* object;
    Vec3 point;
    /// In proportion to the area that it stands for.
    double weight;
};

struct Floors {
    std::vector<FloorSample> samples;
    bool has_fine_detail = false;
};

Floors sample_floors(std::span<const Object* const> objects)
{
    Floors floors;
    double total = 0;
    for_each_triangle(objects, [&](const Object& /*object*/, const std::array<Vec3, 3>& corners) {
        total += floor_weight(corners);
        for (std::size_t i = 0; i < 3; ++i) {
            const float length = (corners[i] - corners[(i + 1) % 3]).norm();
            floors.has_fine_detail = floors.has_fine_detail || (length > 0 && length < short_edge);
        }
    });
    double passed = 0;
    for_each_triangle(objects, [&](const Object& object, const std::array<Vec3, 3>& corners) {
        const double weight = floor_weight(corners);
        passed += weight;
        while (passed * sample_count > (static_cast<double>(floors.samples.size()) + 0.5) * total) {
            // The R2 sequence of low discrepancy, folded into the triangle.
            const auto n = static_cast<double>(floors.samples.size() + 1);
            auto u = static_cast<float>(std::fmod(n * 0.7548776662, 1));
            auto v = static_cast<float>(std::fmod(n * 0.5698402910, 1));
            if (u + v > 1) {
                u = 1 - u;
                v = 1 - v;
            }
            const Vec3 point =
                corners[0] + u * (corners[1] - corners[0]) + v * (corners[2] - corners[0]);
            floors.samples.push_back({&object, point, weight});
        }
    });
    return floors;
}

/// Returns the height of the ceiling over a point of a floor. Returns 0 under the open sky, and
/// where the floor is buried.
float headroom_at(RayShooting& rays, const Vec3& floor)
{
    constexpr float lift = 0.1F;
    const auto above = rays.closest(floor + lift * Vec3::UnitY(), Vec3::UnitY());
    return above && above->normal.y() < 0 ? above->distance + lift : 0;
}

/// Whether a wall is a thick one, and has more of the level behind it. If `room_height` is not 0,
/// that must be a room of about that height, and not just the wall's far side or a backdrop.
bool is_backed(RayShooting& rays, const Hit& wall, float room_height)
{
    const auto surface_in = [&](float from, float to) {
        return rays.closest({wall.point - from * wall.normal, -wall.normal, to - from});
    };
    if (surface_in(thin_wall / 100, thin_wall) && !surface_in(thin_wall, thickest_wall)) {
        return false;
    }
    const auto behind = surface_in(std::max(room_height / 3, thin_wall), infinity);
    if (!behind || room_height == 0) {
        return behind.has_value();
    }
    const auto floor = rays.closest(behind->point + behind->normal, -Vec3::UnitY());
    const float height = floor ? headroom_at(rays, floor->point) : 0;
    return height > room_height / 3 && height < 2 * room_height;
}

/// Returns the upright walls that reach the ceiling round a point of a floor, at most one in each
/// direction.
std::vector<Hit> walls_around(RayShooting& rays, const Vec3& floor, float headroom)
{
    const Vec3 under_ceiling = floor + 0.97F * headroom * Vec3::UnitY();
    std::vector<Hit> walls;
    for (int i = 0; i < directions; ++i) {
        const float angle =
            2 * std::numbers::pi_v<float> * (static_cast<float>(i) + 0.3F) / directions;
        const Vec3 direction(std::cos(angle), 0, std::sin(angle));
        const auto wall = rays.closest(under_ceiling, direction);
        if (wall && wall->normal.dot(direction) < 0 && std::abs(wall->normal.y()) < most_lean) {
            walls.push_back(*wall);
        }
    }
    return walls;
}

/// Whether these walls are those of a room, and not of a shaft or a sky box.
bool are_a_rooms_walls(RayShooting& rays, std::span<const Hit> walls, float headroom,
                       bool has_fine_detail)
{
    const auto is_far = [&](const Hit& wall) { return wall.distance > headroom / 4; };
    // A sky box may have thick walls too. So if anything in the level is small, as the houses in a
    // sky box are, a wall's own far side is not enough, and it must have another room behind it.
    const float room_height = has_fine_detail ? headroom : 0;
    const auto has_backing = [&](const Hit& wall) { return is_backed(rays, wall, room_height); };
    return std::ranges::count_if(walls, is_far) >= least_of_a_kind &&
           std::ranges::count_if(walls, has_backing) >= least_of_a_kind;
}

} // namespace

std::optional<std::string> find_wrong_units(SceneWorld& scene_world)
{
    World& world = scene_world.world();
    std::vector<const Object*> objects;
    Box bounds;
    for (const std::string& name : scene_world.content().objects_without_units) {
        if (const Object* object = world.find(name)) {
            objects.push_back(object);
            bounds.extend(object->bounds);
        }
    }
    if (bounds.isEmpty() || bounds.sizes().y() <= highest_room ||
        !world.service<Container>().is_bound("RayShooting")) {
        return std::nullopt;
    }

    const Floors floors = sample_floors(objects);
    auto rays = world.query<RayShooting>();
    std::vector<std::pair<float, const Object*>> giant;
    double giant_floor = 0;
    double ordinary_floor = 0;
    for (const FloorSample& sample : floors.samples) {
        const float headroom = headroom_at(rays, sample.point);
        if (headroom < lowest_room) {
            continue;
        }
        const std::vector<Hit> walls = walls_around(rays, sample.point, headroom);
        if (walls.size() < least_walls) {
            continue;
        }
        if (headroom <= highest_room) {
            ordinary_floor += sample.weight;
        } else if (are_a_rooms_walls(rays, walls, headroom, floors.has_fine_detail)) {
            giant.emplace_back(headroom, sample.object);
            giant_floor += sample.weight;
        }
    }
    if (giant.size() < least_samples || giant_floor <= ordinary_floor) {
        return std::nullopt;
    }

    std::ranges::stable_sort(giant, {}, [](const auto& room) { return room.first; });
    const auto [headroom, object] = giant[giant.size() / 2];
    const std::string units = headroom < 1500 ? "cm" : "mm";
    return '"' + std::string(object->name) + "\" cannot be in metres, since its rooms would be " +
           std::to_string(std::lround(headroom)) +
           " m high; give it the `units` of its file, such as `units: " + units +
           "`, or add --set importers.units=" + units +
           ". If it really is that large, say `units: m`";
}

void warn_of_wrong_units(SceneWorld& scene_world)
{
    if (const auto problem = find_wrong_units(scene_world)) {
        scene_world.world().send(Warning{*problem});
    }
}

} // namespace atrium::scene
