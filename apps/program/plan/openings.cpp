// Classifies the apertures between rooms as doorways, doors, windows and stairwells, for the plan's
// symbols. The geometry has no labels, so these are heuristics on size, height above the floor,
// material, and how a shut aperture compares with the wall beside it. Lengths are in metres, and
// are judgements of ordinary buildings.

#include <plan/openings.hpp>

#include <algorithm>
#include <cmath>

#include <atrium/aperture_search.hpp>
#include <atrium/container.hpp>
#include <atrium/occlusion_ray.hpp>

#include "material_look.hpp"

namespace atrium::plan {
namespace {

/// An opening that starts higher above the floor is a window.
constexpr float highest_threshold = 0.6F;
/// A door's leaf is thinner than this, and a wall of 0.2 m is not.
constexpr float thickest_leaf = 0.195F;

/// An upright aperture, seen from its room.
struct Elevation {
    explicit Elevation(const Aperture& aperture)
        : along(Vec3::UnitY().cross(aperture.normal).normalized()), left(aperture.center),
          right(aperture.center), bottom(aperture.center.y()), top(bottom)
    {
        float least = 0;
        float most = 0;
        for (const Vec3& corner : aperture.outline) {
            least = std::min(least, along.dot(corner - aperture.center));
            most = std::max(most, along.dot(corner - aperture.center));
            bottom = std::min(bottom, corner.y());
            top = std::max(top, corner.y());
        }
        left += least * along;
        right += most * along;
    }

    [[nodiscard]] float width() const { return (right - left).norm(); }

    Vec3 along;
    Vec3 left;
    Vec3 right;
    float bottom;
    float top;
};

float thickness_of(const Aperture& aperture)
{
    float thickness = 0;
    for (const ApertureLayer& layer : aperture.layers) {
        thickness += layer.thickness;
    }
    return thickness;
}

Area bounds_of(const Opening& opening)
{
    Area area;
    for (const Point& point : opening.outline) {
        area.extend(point);
    }
    return area;
}

class OpeningFinder {
public:
    OpeningFinder(World& world, const FloorPlan& floor_plan)
        : floor_plan_(floor_plan), search_(world.query<ApertureSearch>()),
          occlusion_(world.query<OcclusionRay>())
    {
        world.settle();
    }

    std::vector<Opening> run()
    {
        for (const Region& room : floor_plan_.regions) {
            // Every aperture of the outside is also listed by a room.
            if (room.outside) {
                continue;
            }
            for (const Aperture& aperture : search_.of(room.id)) {
                if (std::ranges::binary_search(floor_plan_.regions.begin() + 1,
                                               floor_plan_.regions.end(), aperture.to, {},
                                               &Region::id) ||
                    aperture.to == floor_plan_.regions.front().id) {
                    consider(room.id, aperture);
                }
            }
        }
        return std::move(found_);
    }

private:
    void consider(RegionId room, const Aperture& aperture)
    {
        const bool upright = std::abs(aperture.normal.y()) < 0.7F;
        if (!upright && !aperture.open) {
            return;
        }
        const Cell* before = floor_before(room, aperture);
        if (before == nullptr) {
            return;
        }
        if (!upright) {
            Opening hole{Opening::Kind::stairwell, {}};
            std::ranges::transform(aperture.outline, std::back_inserter(hole.outline), from_above);
            add(std::move(hole));
            return;
        }
        const Elevation face(aperture);
        const bool has_sill =
            !floor_plan_.plan_height && face.bottom > before->floor + highest_threshold;
        const Vec3 inward = aperture.normal * thickness_of(aperture) / 2;
        const std::vector<Point> ends{from_above(face.left + inward),
                                      from_above(face.right + inward)};
        if (aperture.open) {
            add({has_sill ? Opening::Kind::open_window : Opening::Kind::doorway, ends});
        } else if (is_glazed(aperture)) {
            add({Opening::Kind::shut_window, ends});
        } else if (!has_sill && is_door(aperture, face)) {
            add({Opening::Kind::shut_door, ends});
        }
    }

    /// The floor from which its room sees an aperture. Null if that is not on this storey.
    [[nodiscard]] const Cell* floor_before(RegionId room, const Aperture& aperture) const
    {
        constexpr float slab = 0.6F;
        const float reach = std::abs(aperture.normal.y()) < 0.7F ? 0 : slab;
        const float y = aperture.center.y();
        std::vector<Vec3> points;
        for (const float back : {0.5F, 0.25F, 0.1F, 0.9F}) {
            points.emplace_back(aperture.center - back * aperture.normal);
        }
        // The floor round a hole is beside it.
        for (const Vec3& corner : reach > 0 ? aperture.outline : std::span<const Vec3>()) {
            points.emplace_back(corner + 0.4F * (corner - aperture.center).normalized());
        }
        for (const Vec3& point : points) {
            if (const int index = floor_plan_.grid.index(from_above(point)); index >= 0) {
                const Cell& cell = floor_plan_.cells[index];
                // Over a hall, what lies far below the cut is the lower storey's.
                const float floor = std::max(cell.floor, cell.cut - cut_above_floor);
                if (cell.fill == Fill::floor && cell.region == room && y >= floor - reach &&
                    y <= cell.ceiling + reach) {
                    return &cell;
                }
            }
        }
        return nullptr;
    }

    [[nodiscard]] Appearance look(MaterialId material)
    {
        return appearance_of(search_.frame().material_name(material));
    }

    [[nodiscard]] bool is_glazed(const Aperture& aperture)
    {
        return std::ranges::all_of(aperture.layers, [&](const ApertureLayer& layer) {
            return look(layer.material) == Appearance::glass;
        });
    }

    /// A door has a door's size, and is lighter than the wall that it is set in.
    [[nodiscard]] bool is_door(const Aperture& aperture, const Elevation& face)
    {
        if (face.width() < 0.45F || face.width() > 4.5F ||
            (!floor_plan_.plan_height && face.top - face.bottom < 1.3F)) {
            return false;
        }
        constexpr float beyond_frame = 0.3F;
        const Flank left = flank(aperture, face, face.left - beyond_frame * face.along);
        const Flank right = flank(aperture, face, face.right + beyond_frame * face.along);
        return std::min(left, right) != Flank::no_heavier && std::max(left, right) == Flank::jamb;
    }

    enum class Flank : std::uint8_t { no_heavier, corner, jamb };

    /// Compares a shut aperture with what stands at a point beside it.
    [[nodiscard]] Flank flank(const Aperture& aperture, const Elevation& face, const Vec3& beside)
    {
        constexpr float depth = 1.1F;
        const float thickness = thickness_of(aperture);
        const Vec3 start = beside - depth * aperture.normal;
        const float length = 2 * depth + thickness;
        const bool is_joinery = look(aperture.layers.front().material) == Appearance::joinery;
        const bool is_a_leaf =
            thickness > 0.005F && thickness < thickest_leaf && face.width() < 2.6F;
        Flank result = Flank::no_heavier;
        for (const Layer& layer : occlusion_.layers(start, start + length * aperture.normal)) {
            const bool is_in_line =
                layer.enter < depth + thickness + 0.1F && layer.exit > depth - 0.1F;
            if (!is_in_line || occlusion_.frame().find(layer.object)->role == Role::prop) {
                continue;
            }
            // A wall that runs away behind a single door is the side of its doorway, and not a
            // corner.
            const bool is_single = is_joinery && face.width() < 1.4F;
            const bool is_across =
                layer.enter < 0.01F || (layer.exit > length - 0.01F && !is_single);
            const bool is_stouter = !is_across && is_a_leaf && layer.thickness > 1.8F * thickness;
            if (is_stouter || (is_joinery && look(layer.material) == Appearance::masonry)) {
                return Flank::jamb;
            }
            result = is_across ? Flank::corner : result;
        }
        return result;
    }

    /// Merges duplicates: both of its rooms list an aperture, and one door may be several
    /// apertures.
    void add(Opening opening)
    {
        constexpr float near = 0.35F;
        const Area area = bounds_of(opening);
        const auto holds = [&](const Area& whole, const Area& part) {
            return whole.exteriorDistance(part.min()) < near &&
                   whole.exteriorDistance(part.max()) < near;
        };
        const auto is_way = [](const Opening& each) {
            return each.kind >= Opening::Kind::open_window;
        };
        for (Opening& known : found_) {
            const bool alike = known.kind == opening.kind || (is_way(known) && is_way(opening));
            const Area other = bounds_of(known);
            if (alike && (holds(other, area) || holds(area, other))) {
                // A sill on one side only is a ledge, which can be walked off.
                known.kind = std::max(known.kind, opening.kind);
                if (area.diagonal().norm() > other.diagonal().norm()) {
                    known.outline = std::move(opening.outline);
                }
                return;
            }
        }
        found_.push_back(std::move(opening));
    }

    const FloorPlan& floor_plan_;
    ApertureSearch search_;
    OcclusionRay occlusion_;
    std::vector<Opening> found_;
};

} // namespace

std::vector<Opening> find_openings(World& world, const FloorPlan& floor_plan)
{
    return world.service<Container>().is_bound("ApertureSearch")
               ? OpeningFinder(world, floor_plan).run()
               : std::vector<Opening>();
}

} // namespace atrium::plan
