#include "info.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <atrium/aperture_search.hpp>
#include <atrium/container.hpp>

namespace atrium::cli {
namespace {

std::vector<RegionId> room_ids(World& world)
{
    auto regions = world.query<RegionLookup>();
    world.settle();
    std::vector<RegionId> rooms;
    for (const Region& region : regions.all()) {
        if (!region.outside) {
            rooms.push_back(region.id);
        }
    }
    return rooms;
}

/// One between two rooms counts once. `rooms` is sorted.
std::size_t count_apertures(World& world, const std::vector<RegionId>& rooms)
{
    auto search = world.query<ApertureSearch>();
    world.settle();
    std::size_t count = 0;
    for (const RegionId room : rooms) {
        count += std::ranges::count_if(search.of(room), [&](const Aperture& aperture) {
            return aperture.to > room || !std::ranges::binary_search(rooms, aperture.to);
        });
    }
    return count;
}

std::string size_text(double bytes)
{
    return bytes < 1e6 ? fmt::format("{:.1f} kB", bytes / 1e3)
                       : fmt::format("{:.1f} MB", bytes / 1e6);
}

} // namespace

Value gather_info(scene::Stage& stage)
{
    World& world = stage.world();
    const Snapshot snapshot = world.snapshot();
    std::size_t triangles = 0;
    Box bounds;
    snapshot.frame().for_each_object([&](const Object& object) {
        triangles += object.mesh.triangle_count();
        bounds.extend(object.bounds);
    });
    Value info = Value::map({{"objects", snapshot.frame().object_count()},
                             {"triangles", triangles},
                             {"sources", stage.scene().sources.size()},
                             {"rooms", {}},
                             {"apertures", {}},
                             {"bounds", {}}});
    if (!bounds.isEmpty()) {
        info.set("bounds", Value::map({{"min", bounds.min()}, {"max", bounds.max()}}));
    }

    auto& container = world.service<Container>();
    if (container.is_bound("RegionLookup")) {
        const std::vector<RegionId> rooms = room_ids(world);
        info.set("rooms", rooms.size());
        if (container.is_bound("ApertureSearch")) {
            info.set("apertures", count_apertures(world, rooms));
        }
    }
    Value structures = Value::map();
    for (const StructureReport& report : container.report()) {
        structures.set(report.name,
                       Value::map({{"build_ms", std::round(report.build_ms * 1000) / 1000},
                                   {"bytes", report.bytes}}));
    }
    info.set("structures", std::move(structures));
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
    text += fmt::format("\n{:<16}{:>12}{:>12}\n", "structure", "build", "memory");
    for (const Value& structure : info.find("structures")->entries()) {
        text += fmt::format("{:<16}{:>9.2f} ms{:>12}\n", structure.key(),
                            structure.find("build_ms")->number(),
                            size_text(structure.find("bytes")->number()));
    }
    return text;
}

} // namespace atrium::cli
