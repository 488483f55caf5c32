// Flattens a mesh file's scene graph into one mesh: each node's transform is applied to its
// vertices, and vertices at equal positions are welded. A mirrored instance has its triangles
// reversed, so that faces always wind counter-clockwise seen from the front.

#include "mesh_importer.hpp"

#include <utility>

#include <atrium/internal/lower_case.hpp>

#include "gltf/gltf_file.hpp"
#include "import_context.hpp"
#include "mesh_file.hpp"
#include "mesh_materials.hpp"
#include "vertex_welder.hpp"

namespace atrium::importers {
namespace {

/// Gathers instances into one mesh. Files repeat a vertex for each normal and texture coordinate,
/// so equal positions are stored once.
class MeshFlattener {
public:
    void add(const MeshFile::Primitive& primitive, const Eigen::Affine3d& transform,
             MaterialId material)
    {
        const std::size_t first = triangles_.size();
        welder_.add(primitive, transform, triangles_);
        if (transform.linear().determinant() < 0) {
            for (Triangle& triangle : std::span(triangles_).subspan(first)) {
                std::swap(triangle[1], triangle[2]);
            }
        }
        materials_.resize(triangles_.size(), material);
        any_material_ = any_material_ || material != object_material;
    }

    Mesh finish()
    {
        return {std::move(welder_).vertices(), std::move(triangles_),
                any_material_ ? std::move(materials_) : std::vector<MaterialId>()};
    }

private:
    VertexWelder welder_;
    std::vector<Triangle> triangles_;
    std::vector<MaterialId> materials_;
    bool any_material_ = false;
};

MeshFile read_mesh_file(const std::filesystem::path& file)
{
    const std::string extension = lower_case(file.extension().string());
    if (extension == ".obj") {
        return read_obj(file);
    }
    if (extension == ".ply") {
        return read_ply(file);
    }
    if (extension == ".stl") {
        return read_stl(file);
    }
    if (std::ranges::count(gltf_extensions, extension) > 0) {
        if (std::optional<MeshFile> scene = read_gltf(file)) {
            return std::move(*scene);
        }
    }
    return read_with_assimp(file);
}

void check_triangle_count(const MeshFile& file)
{
    std::size_t count = 0;
    for (const MeshFile::Node& node : file.nodes) {
        for (const std::uint32_t index : node.primitives) {
            count += file.primitives[index].triangles.size();
        }
    }
    if (count > max_triangles) {
        throw Error("it has " + std::to_string(count) + " triangles, and the limit is " +
                    std::to_string(max_triangles));
    }
    if (count == 0) {
        throw Error("it holds no triangles");
    }
}

Imported flatten(const MeshFile& file, const MeshConvention& convention, SurfaceRules& surfaces)
{
    check_triangle_count(file);
    MeshFlattener flattener;
    MeshMaterials materials = choose_materials(file, convention.metres, surfaces);
    for (const MeshFile::Node& node : file.nodes) {
        for (const std::uint32_t index : node.primitives) {
            const MeshFile::Primitive& primitive = file.primitives[index];
            if (primitive.triangles.empty()) {
                continue;
            }
            if (const auto material = materials.of_surface[primitive.surface]) {
                flattener.add(primitive, convention.to_world() * node.transform, *material);
            }
        }
    }
    return {.mesh = flattener.finish(), .surfaces = std::move(materials.report)};
}

} // namespace

Importer mesh_importer(World& world, const MeshConvention& defaults)
{
    const auto read = [&world, defaults](const std::filesystem::path& file, const Value& options) {
        Fields keys(options);
        const MeshConvention convention = defaults.overridden_by(keys);
        ImportContext context(world, file, options);
        Imported imported;
        imported.mesh = context.finish([&] {
            imported = flatten(read_mesh_file(file), convention, context.surfaces());
            return imported.mesh;
        });
        return imported;
    };
    std::vector<std::string> extensions = assimp_extensions();
    for (const std::string_view extension : gltf_extensions) {
        if (std::ranges::count(extensions, extension) == 0) {
            extensions.emplace_back(extension);
        }
    }
    return {.key = "mesh",
            .extensions = std::move(extensions),
            .options = {"surfaces", "units", "up"},
            .read = read};
}

} // namespace atrium::importers
