// Chooses the materials of a mesh file's surfaces, and reports how.
//
// Surfaces whose names differ at most in case get one material, since no pattern can tell them
// apart. A `surfaces` table that is written from the report therefore gives the same result.

#include "mesh_materials.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace atrium::importers {
namespace {

double area_of(const MeshFile::Primitive& primitive, const Eigen::Matrix3d& linear)
{
    double sum = 0;
    for (const Triangle& triangle : primitive.triangles) {
        const auto edge_to = [&](std::size_t corner) -> Eigen::Vector3d {
            return linear * (primitive.vertices[triangle[corner]].cast<double>() -
                             primitive.vertices[triangle[0]].cast<double>());
        };
        sum += edge_to(1).cross(edge_to(2)).norm();
    }
    return sum / 2;
}

/// The area of each surface that has faces, in the file's units.
std::map<std::uint32_t, double> surface_areas(const MeshFile& file)
{
    std::map<std::uint32_t, double> areas;
    // A primitive that is placed many times is measured once, unless it is stretched unevenly.
    std::vector<std::optional<double>> own_areas(file.primitives.size());
    for (const MeshFile::Node& node : file.nodes) {
        const Eigen::Matrix3d linear = node.transform.linear();
        const Eigen::Matrix3d metric = linear.transpose() * linear;
        const bool is_even = metric.isApprox(metric(0, 0) * Eigen::Matrix3d::Identity(), 1e-5);
        for (const std::uint32_t index : node.primitives) {
            const MeshFile::Primitive& primitive = file.primitives[index];
            if (primitive.triangles.empty()) {
                continue;
            }
            if (is_even && !own_areas[index]) {
                own_areas[index] = area_of(primitive, Eigen::Matrix3d::Identity());
            }
            areas[primitive.surface] +=
                is_even ? metric(0, 0) * *own_areas[index] : area_of(primitive, linear);
        }
    }
    return areas;
}

/// A texture's file name, without its folders and its extension.
std::string texture_stem(std::string_view path)
{
    if (path.starts_with("data:")) {
        return {};
    }
    const std::string_view file = path.substr(path.find_last_of("/\\") + 1);
    return as_utf8(file.substr(0, file.rfind('.')));
}

/// The surfaces of one name, the largest first.
struct Namesakes {
    std::vector<std::uint32_t> surfaces;
    std::vector<std::string> names;
    std::vector<std::string> textures;
    double area = 0;
};

ImportedSurface choose_material(const Namesakes& group, SurfaceRules& rules)
{
    const std::string& name = group.names.front();
    if (const SurfaceRules::Rule* rule = rules.rule_for(std::span(&name, 1))) {
        return {name, rule->material, MaterialChoice::pattern, group.area};
    }
    std::vector<std::string> clues = group.names;
    clues.insert(clues.end(), group.textures.begin(), group.textures.end());
    const MaterialId material = rules.guess(clues);
    const MaterialChoice choice = material == object_material              ? MaterialChoice::none
                                  : material == rules.material_named(name) ? MaterialChoice::name
                                                                           : MaterialChoice::guess;
    return {name, material, choice, group.area};
}

void add_once(std::vector<std::string>& list, const std::string& text)
{
    // It bounds the time that a file with countless textures under one name can take.
    constexpr std::size_t most = 16;
    if (list.size() < most && std::ranges::count(list, text) == 0) {
        list.push_back(text);
    }
}

} // namespace

MeshMaterials choose_materials(const MeshFile& file, double metres, SurfaceRules& rules)
{
    std::multimap<double, std::uint32_t, std::greater<>> largest_first;
    for (const auto& [index, area] : surface_areas(file)) {
        // A vertex that is not finite is refused later.
        largest_first.emplace(std::isfinite(area) ? area * metres * metres : 0, index);
    }
    std::map<std::string, Namesakes> groups;
    for (const auto& [area, index] : largest_first) {
        const MeshFile::Surface& surface = file.surfaces[index];
        const std::string texture = texture_stem(surface.texture);
        const std::string name = surface.name.empty() ? texture : as_utf8(surface.name);
        Namesakes& group = groups[lower_case(name)];
        group.surfaces.push_back(index);
        add_once(group.names, name);
        add_once(group.textures, texture);
        group.area += area;
    }

    MeshMaterials materials;
    materials.of_surface.resize(file.surfaces.size());
    for (const auto& [key, group] : groups) {
        materials.report.push_back(choose_material(group, rules));
        for (const std::uint32_t index : group.surfaces) {
            materials.of_surface[index] = materials.report.back().material;
        }
    }
    std::ranges::stable_sort(materials.report, std::greater(), &ImportedSurface::area);
    return materials;
}

} // namespace atrium::importers
