#include "info.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <atrium/aperture_search.hpp>
#include <atrium/container.hpp>

#include "surface_list.hpp"

namespace atrium::cli {
namespace {

/// Adds each room's openings to the list, and counts the apertures. One between two rooms counts
/// once.
void add_apertures(World& world, std::span<const Region> rooms, std::vector<Value>& list,
                   Value& info)
{
    auto search = world.query<ApertureSearch>();
    world.settle();
    std::size_t count = 0;
    for (std::size_t i = 0; i < rooms.size(); ++i) {
        Value ways = Value::list();
        for (const Aperture& aperture : search.of(rooms[i].id)) {
            if (aperture.to > rooms[i].id ||
                !std::ranges::binary_search(rooms, aperture.to, {}, &Region::id)) {
                ++count;
            }
            if (aperture.open) {
                ways.push(Value::map(
                    {{"to", aperture.to}, {"area", aperture.area}, {"center", aperture.center}}));
            }
        }
        list[i].set("open", std::move(ways));
    }
    info.set("apertures", count);
}

void add_rooms(World& world, Value& info)
{
    auto lookup = world.query<RegionLookup>();
    world.settle();
    const std::optional<float> plan_height = lookup.plan_height();
    const std::vector<Region> regions(lookup.all().begin(), lookup.all().end());
    const auto rooms = std::span(regions).subspan(1);
    std::vector<Value> list;
    for (const Region& room : rooms) {
        list.push_back(Value::map(
            {{"id", room.id},
             {plan_height ? "area" : "volume", plan_height ? room.area : room.volume},
             {"point", room.point},
             {"bounds", Value::map({{"min", room.bounds.min()}, {"max", room.bounds.max()}})},
             {"open", {}}}));
    }
    if (world.service<Container>().is_bound("ApertureSearch")) {
        add_apertures(world, rooms, list, info);
    }
    info.set("rooms", rooms.size());
    info.set("plan_height", plan_height ? Value(*plan_height) : Value());
    info.set("outside", regions.front().id);
    info.set("room_list", Value::list(std::move(list)));
}

/// As "3 (2.5 m²), outside (2.1 + 0.8 m²)", the widest first.
std::string ways_text(const Value& ways, const Value& outside, const char* unit)
{
    std::vector<std::pair<Value, std::vector<double>>> rooms;
    for (const Value& way : ways.items()) {
        const Value& to = *way.find("to");
        auto known =
            std::ranges::find_if(rooms, [&](const auto& room) { return room.first == to; });
        if (known == rooms.end()) {
            known = rooms.insert(known, {to, {}});
        }
        known->second.push_back(way.find("area")->number());
    }
    std::vector<std::string> parts;
    parts.reserve(rooms.size());
    for (const auto& [to, areas] : rooms) {
        parts.push_back(fmt::format("{} ({:.1f} {})",
                                    to == outside ? "outside" : fmt::format("{:.0f}", to.number()),
                                    fmt::join(areas, " + "), unit));
    }
    return parts.empty() ? "-" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string rooms_text(const Value& info)
{
    const std::span<const Value> rooms = info.find("room_list")->items();
    if (rooms.empty()) {
        return "";
    }
    const bool is_plan = !info.find("plan_height")->is_null();
    std::string text = fmt::format("\n{:<6}{:>13}   {:<28}{}\n", "room",
                                   is_plan ? "area" : "volume", "a point in it", "open to");
    for (const Value& room : rooms) {
        const Vec3 point = room.find("point")->vec3({});
        text +=
            fmt::format("{:<6.0f}{:>10.1f} {}   {:<27} {}\n", room.find("id")->number(),
                        room.find(is_plan ? "area" : "volume")->number(), is_plan ? "m²" : "m³",
                        fmt::format("[{:.2f}, {:.2f}, {:.2f}]", point.x(), point.y(), point.z()),
                        ways_text(*room.find("open"), *info.find("outside"), is_plan ? "m" : "m²"));
    }
    return text;
}

std::string size_text(double bytes)
{
    return bytes < 1e6 ? fmt::format("{:.1f} kB", bytes / 1e3)
                       : fmt::format("{:.1f} MB", bytes / 1e6);
}

} // namespace

Value gather_info(scene::SceneWorld& scene_world)
{
    World& world = scene_world.world();
    const Snapshot snapshot = world.snapshot();
    std::size_t triangles = 0;
    Box bounds;
    snapshot.frame().for_each_object([&](const Object& object) {
        triangles += object.mesh.triangle_count();
        bounds.extend(object.bounds);
    });
    Value info = Value::map({{"objects", snapshot.frame().object_count()},
                             {"triangles", triangles},
                             {"sources", scene_world.content().sources.size()},
                             {"rooms", {}},
                             {"apertures", {}},
                             {"bounds", {}},
                             {"plan_height", {}},
                             {"outside", {}},
                             {"room_list", {}}});
    if (!bounds.isEmpty()) {
        info.set("bounds", Value::map({{"min", bounds.min()}, {"max", bounds.max()}}));
    }

    auto& container = world.service<Container>();
    if (container.is_bound("RegionLookup")) {
        add_rooms(world, info);
    }
    Value structures = Value::map();
    for (const StructureReport& report : container.report()) {
        structures.set(report.name,
                       Value::map({{"build_ms", std::round(report.build_ms * 1000) / 1000},
                                   {"bytes", report.bytes}}));
    }
    info.set("structures", std::move(structures));
    info.set("surfaces", gather_surfaces(scene_world));
    return info;
}

std::string info_text(const Value& info)
{
    std::string text;
    for (const char* key : {"objects", "triangles", "sources", "rooms", "apertures"}) {
        const Value& count = *info.find(key);
        text += count.is_null() ? fmt::format("{:<11}unknown, since the query is not bound\n", key)
                                : fmt::format("{:<11}{:.0f}\n", key, count.number());
    }
    if (const Value& bounds = *info.find("bounds"); !bounds.is_null()) {
        const Vec3 min = bounds.find("min")->vec3();
        const Vec3 size = bounds.find("max")->vec3() - min;
        text += fmt::format("{:<11}{:.5g} x {:.5g} x {:.5g} m, from [{:.5g}, {:.5g}, {:.5g}]\n",
                            "size", size.x(), size.y(), size.z(), min.x(), min.y(), min.z());
    }
    if (const Value& height = *info.find("plan_height"); !height.is_null()) {
        text += fmt::format("{:<11}at y = {:g} m\n", "plan", height.number());
    }
    text += fmt::format("\n{:<16}{:>12}{:>12}\n", "structure", "build", "memory");
    for (const Value& structure : info.find("structures")->entries()) {
        text += fmt::format("{:<16}{:>9.2f} ms{:>12}\n", structure.key(),
                            structure.find("build_ms")->number(),
                            size_text(structure.find("bytes")->number()));
    }
    return text + surfaces_text(*info.find("surfaces")) + rooms_text(info);
}

} // namespace atrium::cli
