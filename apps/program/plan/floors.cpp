#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "layers.hpp"
#include "outlines.hpp"

namespace atrium::plan {
namespace {

constexpr int shade_count = 12;
constexpr std::size_t most_rooms_listed = 80;

/// The floor that one region shows.
struct Zone {
    /// Null for floor that no listed region has.
    const Region* region = nullptr;
    int cells = 0;
    Colour colour{222, 222, 218};
    int roomiest_cell = 0;
    int clearance = -1;
};

/// Higher floors are darker.
class Shading {
public:
    explicit Shading(const FloorPlan& floor_plan)
    {
        std::vector<float> floors;
        for (const Cell& cell : floor_plan.cells) {
            if (cell.fill == Fill::floor && !cell.bare) {
                floors.push_back(cell.floor);
            }
        }
        if (!floors.empty()) {
            // A few sills or one spire should not use up the range.
            const auto outliers = std::ssize(floors) / 50;
            std::ranges::nth_element(floors, floors.begin() + outliers);
            low_ = floors[outliers];
            std::ranges::nth_element(floors, floors.end() - 1 - outliers);
            high_ = *(floors.end() - 1 - outliers);
        }
    }

    [[nodiscard]] bool varies() const { return high_ - low_ >= 1; }

    [[nodiscard]] int shade(float floor) const
    {
        const float share =
            varies() ? std::clamp((floor - low_) / (high_ - low_), 0.0F, 1.0F) : 0.4F;
        return static_cast<int>(std::lround(share * (shade_count - 1)));
    }

    [[nodiscard]] static std::string tint(const Colour& colour, int shade)
    {
        const float darkness = 0.65F + 0.85F * static_cast<float>(shade) / (shade_count - 1);
        return css(255 * (colour / 255).pow(darkness));
    }

    void explain(Legend& legend) const
    {
        if (!varies()) {
            return;
        }
        legend.add_space();
        for (const float share : {1.0F, 0.5F, 0.0F}) {
            // Adding 0 keeps "-0.0" out.
            const float floor = std::round(10 * std::lerp(low_, high_, share)) / 10 + 0.0F;
            legend.add_area(fmt::format("floor at y = {:.1f} m", floor),
                            {.fill = tint({190, 198, 204}, shade(floor))});
        }
    }

private:
    float low_ = 0;
    float high_ = 0;
};

/// Numbers the zones from 1, in `labels`. Entry 0 stands for what is not floor.
std::vector<Zone> find_zones(const FloorPlan& floor_plan, std::vector<int>& labels)
{
    std::vector<Zone> zones(2);
    std::map<RegionId, int> numbers;
    for (const Region& region : floor_plan.regions) {
        numbers[region.id] = static_cast<int>(zones.size());
        zones.push_back({.region = &region});
    }
    for (const Cell& cell : floor_plan.cells) {
        const auto found = numbers.find(cell.region);
        const int number = found != numbers.end() ? found->second : 1;
        // The relief shows bare ground, unless it is in a room.
        const bool is_relief = cell.bare && (number == 1 || zones[number].region->outside);
        labels.push_back(cell.fill == Fill::floor && !is_relief ? number : 0);
    }
    const std::vector<int> clearance = clearances(floor_plan.grid, labels);
    for (int cell = 0; cell < floor_plan.grid.size(); ++cell) {
        Zone& zone = zones[labels[cell]];
        ++zone.cells;
        if (clearance[cell] > zone.clearance) {
            zone.clearance = clearance[cell];
            zone.roomiest_cell = cell;
        }
    }
    return zones;
}

std::string size_of(const Region& room)
{
    const float size = room.volume + room.area;
    return fmt::format("{:.{}f} {}", size, size < 9.95F ? 1 : 0, room.area > 0 ? "m²" : "m³");
}

/// Colours, labels and lists the zones that show.
void present_zones(Drawing& drawing, const Grid& grid, const RoomColours& colours,
                   std::vector<Zone>& zones)
{
    std::size_t rooms = 0;
    for (Zone& zone : zones) {
        if (zone.region == nullptr || zone.cells == 0) {
            continue;
        }
        if (zone.region->outside) {
            zone.colour = {226, 237, 217};
            drawing.rooms.add_area("outside", {.fill = css(zone.colour)});
            continue;
        }
        zone.colour = colours.of(zone.region->id);
        const std::string number = std::to_string(zone.region->id);
        const bool is_roomy = zone.clearance >= 36;
        if (zone.clearance >= 2) {
            drawing.labels.add(
                grid.to_cells(grid.center(zone.roomiest_cell)),
                zone.clearance < 6 ? static_cast<float>(zone.clearance) + 6 : 0,
                is_roomy ? "room " + number : number,
                {.size = is_roomy ? 14.0F : 12.0F, .colour = "#3a4150", .bold = true});
        }
        if (++rooms <= most_rooms_listed) {
            drawing.rooms.add_area(fmt::format("room {}, {}", number, size_of(*zone.region)),
                                   {.fill = css(zone.colour)});
        }
    }
    if (rooms > most_rooms_listed) {
        drawing.rooms.add(fmt::format("and {} more", rooms - most_rooms_listed), {});
    }
}

} // namespace

std::string css(const Colour& colour)
{
    const Eigen::Array3i bytes = colour.round().cast<int>();
    return fmt::format("#{:02x}{:02x}{:02x}", bytes[0], bytes[1], bytes[2]);
}

void draw_floors(Drawing& drawing, const FloorPlan& floor_plan, const RoomColours& colours)
{
    std::vector<int> labels;
    std::vector<Zone> zones = find_zones(floor_plan, labels);
    present_zones(drawing, floor_plan.grid, colours, zones);
    const Shading shading(floor_plan);
    shading.explain(drawing.legend);
    for (std::size_t cell = 0; cell < labels.size(); ++cell) {
        if (labels[cell] != 0) {
            labels[cell] = labels[cell] * shade_count + shading.shade(floor_plan.cells[cell].floor);
        }
    }
    for (const auto& [label, rings] : outlines(floor_plan.grid, labels)) {
        const std::string colour =
            Shading::tint(zones[label / shade_count].colour, label % shade_count);
        // The stroke closes the seams between neighbours.
        drawing.canvas.lines(rings, {.fill = colour, .stroke = colour, .width = 1.6F});
    }
}

} // namespace atrium::plan
