#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "layers.hpp"
#include "outlines.hpp"

namespace atrium::plan {
namespace {

using Colour = Eigen::Array3f;

constexpr const char* wall_colour = "#343a46";
constexpr int shade_count = 12;
constexpr std::size_t most_rooms_listed = 12;

std::string css(const Colour& colour)
{
    const Eigen::Array3i bytes = colour.round().cast<int>();
    return fmt::format("#{:02x}{:02x}{:02x}", bytes[0], bytes[1], bytes[2]);
}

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
    explicit Shading(const Survey& survey)
    {
        std::vector<float> floors;
        for (const Cell& cell : survey.cells) {
            if (cell.fill == Fill::floor) {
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
        const float darkness = 0.4F + 1.45F * static_cast<float>(shade) / (shade_count - 1);
        return css(255 * (colour / 255).pow(darkness));
    }

    void explain(Legend& legend, const Colour& colour) const
    {
        if (!varies()) {
            return;
        }
        legend.add_space();
        for (const float share : {1.0F, 0.5F, 0.0F}) {
            // Adding 0 keeps "-0.0" out.
            const float floor = std::round(10 * std::lerp(low_, high_, share)) / 10 + 0.0F;
            legend.add_area(fmt::format("floor at y = {:.1f} m", floor),
                            {.fill = tint(colour, shade(floor))});
        }
    }

private:
    float low_ = 0;
    float high_ = 0;
};

/// Numbers the zones from 1, in `labels`. Entry 0 stands for what is not floor.
std::vector<Zone> find_zones(const Survey& survey, std::vector<int>& labels)
{
    std::vector<Zone> zones(2);
    std::map<RegionId, int> numbers;
    for (const Region& region : survey.regions) {
        numbers[region.id] = static_cast<int>(zones.size());
        zones.push_back({.region = &region});
    }
    for (const Cell& cell : survey.cells) {
        const auto found = numbers.find(cell.region);
        const int number = found != numbers.end() ? found->second : 1;
        labels.push_back(cell.fill == Fill::floor ? number : 0);
    }
    const std::vector<int> clearance = clearances(survey.grid, labels);
    for (int cell = 0; cell < survey.grid.size(); ++cell) {
        Zone& zone = zones[labels[cell]];
        ++zone.cells;
        if (clearance[cell] > zone.clearance) {
            zone.clearance = clearance[cell];
            zone.roomiest_cell = cell;
        }
    }
    return zones;
}

/// Colours and names the zones that show. Returns the largest one's colour.
Colour present_zones(Sheet& sheet, const Grid& grid, std::vector<Zone>& zones)
{
    static const std::array<Colour, 9> palette{{{170, 203, 232},
                                                {247, 208, 160},
                                                {205, 188, 228},
                                                {165, 218, 204},
                                                {242, 184, 186},
                                                {238, 226, 150},
                                                {188, 214, 160},
                                                {232, 188, 220},
                                                {214, 196, 172}}};
    std::vector<Zone*> rooms;

    for (Zone& zone : zones) {
        if (zone.region != nullptr && zone.cells > 0 && zone.region->outside) {
            zone.colour = {221, 233, 211};
            sheet.legend.add_area("outside", {.fill = css(zone.colour)});
        } else if (zone.region != nullptr && zone.cells > 0) {
            rooms.push_back(&zone);
        }
    }
    std::ranges::stable_sort(rooms, std::greater(), &Zone::cells);
    for (std::size_t rank = 0; rank < rooms.size(); ++rank) {
        Zone& room = *rooms[rank];
        room.colour = palette[rank % palette.size()];
        const std::string name = fmt::format("room {}", room.region->id);
        if (room.clearance >= 4) {
            const float gap = room.clearance < 20 ? static_cast<float>(room.clearance) + 6 : 0;
            sheet.labels.add(grid.to_cells(grid.center(room.roomiest_cell)), gap, name,
                             {.colour = "#4a5262"});
        }
        if (rank < most_rooms_listed) {
            sheet.legend.add_area(fmt::format("{}, {:.0f} m³", name, room.region->volume),
                                  {.fill = css(room.colour)});
        }
    }
    if (rooms.size() > most_rooms_listed) {
        sheet.legend.add(fmt::format("and {} more", rooms.size() - most_rooms_listed), {});
    }
    return std::ranges::max_element(zones.begin() + 1, zones.end(), {}, &Zone::cells)->colour;
}

void draw_floors(Sheet& sheet, const Survey& survey)
{
    std::vector<int> labels;
    std::vector<Zone> zones = find_zones(survey, labels);
    const Shading shading(survey);
    shading.explain(sheet.legend, present_zones(sheet, survey.grid, zones));
    for (std::size_t cell = 0; cell < labels.size(); ++cell) {
        if (labels[cell] != 0) {
            labels[cell] = labels[cell] * shade_count + shading.shade(survey.cells[cell].floor);
        }
    }
    for (const auto& [label, rings] : outlines(survey.grid, labels)) {
        const std::string colour =
            Shading::tint(zones[label / shade_count].colour, label % shade_count);
        // The stroke closes the seams between neighbours.
        sheet.canvas.lines(rings, {.fill = colour, .stroke = colour, .width = 1.6F});
    }
}

void draw_walls(Sheet& sheet, const Frame& frame, const Survey& survey)
{
    enum Kind : std::uint8_t { none, wall, wood, glass, prop };
    const std::map<int, std::pair<const char*, Style>> kinds{
        {wall, {"wall", {.fill = wall_colour, .stroke = wall_colour}}},
        {wood, {"wood", {.fill = "#a9743f", .stroke = "#a9743f"}}},
        {glass, {"glass", {.fill = "#4db5e8", .stroke = "#4db5e8", .width = 2}}},
        {prop, {"prop", {.fill = "#f6f1e7", .stroke = "#8a8272"}}}};
    std::vector<int> by_material;
    for (const std::string& name : frame.resource_names(material_resource)) {
        const auto holds = [&](const char* word) { return name.find(word) != std::string::npos; };
        const Kind opaque = holds("wood") ? wood : wall;
        by_material.push_back(holds("glass") || holds("glazing") ? glass : opaque);
    }
    std::vector<int> labels;
    for (const Cell& cell : survey.cells) {
        const Kind open = cell.under_prop ? prop : none;
        labels.push_back(cell.fill == Fill::wall ? by_material[cell.material] : open);
    }

    const Section section = cut_section(frame, survey);
    const auto draw_lines = [&](const char* meaning, const std::vector<Line>& lines,
                                const Style& style, bool explain) {
        sheet.canvas.lines(lines, style);
        if (explain && !lines.empty()) {
            sheet.legend.add_line(meaning, style);
        }
    };
    const auto filled = outlines(survey.grid, labels);
    sheet.legend.add_space();
    draw_lines("step or ledge", section.steps, {.stroke = "#5d6779", .width = 0.7F}, true);
    draw_lines("air between rooms", section.borders, {.stroke = "#1f9e89", .dashes = "4 4"}, true);
    draw_lines("wall", section.walls, {.stroke = wall_colour, .width = 2.2F},
               !filled.contains(wall));
    for (const auto& [kind, rings] : filled) {
        sheet.canvas.lines(rings, kinds.at(kind).second);
        sheet.legend.add_area(kinds.at(kind).first, kinds.at(kind).second);
    }
}

} // namespace

void draw_building(Sheet& sheet, const Frame& frame, const Survey& survey)
{
    draw_floors(sheet, survey);
    draw_walls(sheet, frame, survey);
}

} // namespace atrium::plan
