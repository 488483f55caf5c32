#include "surface_list.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include <scene/yaml.hpp>

namespace atrium::cli {
namespace {

/// In the order of MaterialChoice.
constexpr std::array choice_names{"pattern", "name", "guess", "default"};

/// Objects whose surfaces all became the same.
struct AlikeObjects {
    const Object* first;
    const std::vector<ImportedSurface>* surfaces;
    std::size_t count = 0;
    /// The sum of the factors by which their scales multiply an area.
    double area_factor = 0;
};

/// Splits the list into the rows of each object.
std::vector<std::span<const Value>> rows_by_object(const Value& surfaces)
{
    std::vector<std::span<const Value>> groups;
    for (std::span<const Value> rest = surfaces.items(); !rest.empty();) {
        const auto end = std::ranges::find_if(rest, [&](const Value& row) {
            return *row.find("object") != *rest.front().find("object");
        });
        groups.emplace_back(rest.begin(), end);
        rest = rest.subspan(groups.back().size());
    }
    return groups;
}

/// Names are quoted where need be, so that none can break a line.
std::string quoted_field(const Value& row, std::string_view key)
{
    return scene::to_flow_yaml(*row.find(key));
}

std::string objects_text(const Value& row)
{
    const double more = row.find("instances")->number() - 1;
    return quoted_field(row, "object") + (more > 0 ? fmt::format(" and {:.0f} more", more) : "");
}

/// The key of a `surfaces` map that matches this name and no other.
std::string exact_key(const std::string& name)
{
    // YAML takes "<<" for a merge.
    const bool needs_mark =
        name.find_first_of("*?") != std::string::npos || name.starts_with('=') || name == "<<";
    const std::string key = scene::to_flow_yaml(needs_mark ? '=' + name : name);
    // YAML needs a mark before a key of over 1024 characters.
    return key.size() > 1000 ? "? " + key + ' ' : key;
}

} // namespace

Value gather_surfaces(scene::SceneWorld& scene_world)
{
    const World& world = scene_world.world();
    std::vector<AlikeObjects> groups;
    std::map<std::pair<const void*, MaterialId>, std::size_t> indices;
    for (const auto& [name, surfaces] : scene_world.content().surfaces) {
        const Object* object = world.find(name);
        if (object == nullptr) {
            continue;
        }
        const auto [entry, added] =
            indices.try_emplace({surfaces.get(), object->material}, groups.size());
        if (added) {
            groups.push_back({object, surfaces.get()});
        }
        AlikeObjects& group = groups[entry->second];
        ++group.count;
        group.area_factor += std::pow(std::abs(object->scale.cast<double>().prod()), 2.0 / 3);
    }

    const Snapshot snapshot = scene_world.world().snapshot();
    Value rows = Value::list();
    for (const AlikeObjects& group : groups) {
        const auto name_of = [&](MaterialId id) {
            return snapshot.frame().material_name(id == object_material ? group.first->material
                                                                        : id);
        };
        for (const ImportedSurface& surface : *group.surfaces) {
            // Faces that were dropped may be of any size.
            const auto area = static_cast<float>(std::min(surface.area * group.area_factor, 1e30));
            rows.push(
                Value::map({{"name", surface.name},
                            {"material", surface.material ? name_of(*surface.material) : "none"},
                            {"by", choice_names.at(static_cast<std::size_t>(surface.by))},
                            {"area", area},
                            {"object", group.first->name},
                            {"instances", group.count}}));
        }
    }
    return rows;
}

std::string surfaces_text(const Value& surfaces)
{
    std::string text;
    for (const std::span<const Value> rows : rows_by_object(surfaces)) {
        double total = 0;
        for (const Value& row : rows) {
            total += row.find("area")->number();
        }
        text += fmt::format("\n{:>13}{:>8}   {:<16}{:<9}surface of {}\n", "area", "share",
                            "material", "by", objects_text(rows.front()));
        for (const Value& row : rows) {
            const double area = row.find("area")->number();
            text += fmt::format("{:>10.1f} m²{:>7.1f}%   {:<15} {:<9}{}\n", area,
                                total > 0 ? 100 * area / total : 0, quoted_field(row, "material"),
                                row.find("by")->text(), quoted_field(row, "name"));
        }
    }
    return text;
}

std::string surfaces_tables(const Value& surfaces)
{
    if (surfaces.items().empty()) {
        throw Error("the scene has no mesh file, so it has no `surfaces` table to write");
    }
    // In flow style, a table can be pasted at any depth, into an object of either style.
    std::string text;
    for (const std::span<const Value> rows : rows_by_object(surfaces)) {
        text += fmt::format("{}surfaces: {{  # of {}\n", text.empty() ? "" : "\n",
                            objects_text(rows.front()));
        for (const Value& row : rows) {
            const std::string entry =
                exact_key(row.find("name")->text()) + ": " + quoted_field(row, "material") + ',';
            text += fmt::format("      {:<36} # {:.1f} m², by {}\n", entry,
                                row.find("area")->number(), row.find("by")->text());
        }
        text += "    }\n";
    }
    return text;
}

} // namespace atrium::cli
