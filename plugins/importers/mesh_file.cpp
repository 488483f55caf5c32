#include "mesh_file.hpp"

#include <map>
#include <memory>
#include <sstream>
#include <unordered_map>
#include <utility>

#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include "mesh_header.hpp"
#include "obj_text.hpp"
#include "import_context.hpp"

namespace atrium::importers {
namespace {

/// Counted with instances applied.
constexpr std::size_t max_triangles = 50'000'000;

using Placement = Eigen::Affine3d;

Placement placement_of(const aiNode& node)
{
    Placement placement = Placement::Identity();
    for (unsigned row = 0; row < 3; ++row) {
        for (unsigned column = 0; column < 4; ++column) {
            placement(row, column) = node.mTransformation[row][column];
        }
    }
    return placement;
}

/// An FBX file says which of its axes point right, up and to the front, and assimp only passes
/// that on.
Placement fbx_axes(const aiScene& scene)
{
    Placement turn = Placement::Identity();
    turn.linear().setZero();
    int row = 0;
    for (const std::string name : {"CoordAxis", "UpAxis", "FrontAxis"}) {
        std::int32_t axis = 0;
        std::int32_t sign = 1;
        if (scene.mMetaData == nullptr || !scene.mMetaData->Get(name, axis) ||
            !scene.mMetaData->Get(name + "Sign", sign) || axis < 0 || axis > 2) {
            return Placement::Identity();
        }
        turn(row++, axis) = sign < 0 ? -1 : 1;
    }
    return turn.linear().determinant() == 0 ? Placement::Identity() : turn;
}

/// Whether an IFC node stands for something that is not there. assimp names it after its class.
bool is_ifc_void(const aiNode& node)
{
    const std::string_view name = node.mName.C_Str();
    return name.starts_with("IfcSpace_") || name.starts_with("IfcOpening") ||
           name.starts_with("IfcVirtualElement") || name.starts_with("IfcAnnotation");
}

struct Instance {
    const aiMesh* mesh;
    Placement placement;
};

std::vector<Instance> instances_of(const aiScene& scene, const std::string& extension,
                                   const Placement& convention)
{
    const bool ifc = extension.starts_with(".ifc");
    std::vector<Instance> instances;
    std::size_t faces = 0;
    std::vector<std::pair<const aiNode*, Placement>> pending{
        {scene.mRootNode,
         convention * (extension == ".fbx" ? fbx_axes(scene) : Placement::Identity())}};
    while (!pending.empty()) {
        const aiNode& node = *pending.back().first;
        const Placement placement = pending.back().second * placement_of(node);
        pending.pop_back();
        for (unsigned i = node.mNumChildren; i > 0; --i) {
            pending.emplace_back(node.mChildren[i - 1], placement);
        }
        if (ifc && is_ifc_void(node)) {
            continue;
        }
        for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
            const aiMesh* mesh = scene.mMeshes[index];
            if ((mesh->mPrimitiveTypes & aiPrimitiveType_TRIANGLE) != 0) {
                instances.push_back({mesh, placement});
                faces += mesh->mNumFaces;
            }
        }
    }
    if (faces > max_triangles) {
        throw Error("it has " + std::to_string(faces) + " triangles, and the limit is " +
                    std::to_string(max_triangles));
    }
    if (faces == 0) {
        throw Error("it holds no triangles");
    }
    return instances;
}

/// Gathers instances into one mesh. Files repeat a vertex for each normal and texture coordinate,
/// so equal positions are stored once.
class Flattener {
public:
    void add(const Instance& instance, MaterialId material)
    {
        const aiMesh& mesh = *instance.mesh;
        const bool mirrored = instance.placement.linear().determinant() < 0;
        for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
            if (face.mNumIndices != 3) {
                continue;
            }
            Triangle triangle{};
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const aiVector3D& local = mesh.mVertices[face.mIndices[corner]];
                triangle[corner] =
                    index_of((instance.placement * Eigen::Vector3d(local.x, local.y, local.z))
                                 .cast<float>());
            }
            if (mirrored) {
                std::swap(triangle[1], triangle[2]);
            }
            triangles_.push_back(triangle);
            materials_.push_back(material);
        }
        any_material_ = any_material_ || material != object_material;
    }

    Mesh finish()
    {
        return {std::move(vertices_), std::move(triangles_),
                any_material_ ? std::move(materials_) : std::vector<MaterialId>()};
    }

private:
    struct Hash {
        std::size_t operator()(const Vec3& point) const
        {
            const std::hash<float> hash;
            return (hash(point.x()) * 31 + hash(point.y())) * 31 + hash(point.z());
        }
    };

    std::uint32_t index_of(const Vec3& point)
    {
        if (!point.allFinite()) {
            throw Error("a vertex is not finite");
        }
        const auto [entry, added] =
            indices_.try_emplace(point, static_cast<std::uint32_t>(vertices_.size()));
        if (added) {
            vertices_.push_back(point);
        }
        return entry->second;
    }

    std::unordered_map<Vec3, std::uint32_t, Hash> indices_;
    std::vector<Vec3> vertices_;
    std::vector<Triangle> triangles_;
    std::vector<MaterialId> materials_;
    bool any_material_ = false;
};

/// Takes the meshes that have no faces out of a scene and its nodes.
void drop_empty_meshes(aiScene& scene)
{
    std::map<unsigned, unsigned> new_indices;
    for (unsigned index = 0, count = std::exchange(scene.mNumMeshes, 0); index < count; ++index) {
        std::unique_ptr<aiMesh> mesh(std::exchange(scene.mMeshes[index], nullptr));
        if (mesh && mesh->HasFaces()) {
            new_indices[index] = scene.mNumMeshes;
            scene.mMeshes[scene.mNumMeshes++] = mesh.release();
        }
    }
    if (new_indices.empty()) {
        throw Error("it holds no triangles");
    }
    for (std::vector<aiNode*> pending{scene.mRootNode}; !pending.empty();) {
        aiNode& node = *pending.back();
        pending.pop_back();
        pending.insert(pending.end(), node.mChildren, node.mChildren + node.mNumChildren);
        for (const unsigned index : std::span(node.mMeshes, std::exchange(node.mNumMeshes, 0))) {
            if (const auto kept = new_indices.find(index); kept != new_indices.end()) {
                node.mMeshes[node.mNumMeshes++] = kept->second;
            }
        }
    }
}

/// Null if assimp refuses the file.
const aiScene* read_valid_scene(Assimp::Importer& reader, const std::filesystem::path& file,
                                unsigned steps)
{
    const aiScene* scene = reader.ReadFile(file.string(), steps);
    // Validation refuses a whole file for one mesh that "contains no faces" or "no vertices".
    const bool has_empty_mesh =
        scene == nullptr &&
        std::string_view(reader.GetErrorString()).find(" contains no ") != std::string_view::npos;
    if (has_empty_mesh && reader.ReadFile(file.string(), 0) != nullptr) {
        drop_empty_meshes(*const_cast<aiScene*>(reader.GetScene()));
        scene = reader.ApplyPostProcessing(steps);
    }
    return scene;
}

Mesh flatten_file(const std::filesystem::path& file, const Convention& convention,
                  Surfaces& surfaces)
{
    const std::string extension = lower_case(file.extension().string());
    check_mesh_header(file, extension);
    Assimp::Importer reader;
#ifdef AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION
    reader.SetPropertyBool(AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION, true);
#endif
    // A file of bones alone would otherwise be given a drawing of them.
    reader.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    constexpr unsigned steps =
        aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_GlobalScale;
    const aiScene* scene = nullptr;
    if (extension == ".obj") {
        const std::string text = tidy_obj_text(file);
        scene = reader.ReadFileFromMemory(text.data(), text.size(), steps, "obj");
    } else {
        scene = read_valid_scene(reader, file, steps);
    }
    if (scene == nullptr) {
        throw Error(std::string("cannot read it as a mesh: ") + reader.GetErrorString());
    }

    Flattener flattener;
    std::map<unsigned, std::optional<MaterialId>> materials;
    for (const Instance& instance : instances_of(*scene, extension, convention.to_world())) {
        const auto [entry, added] = materials.try_emplace(instance.mesh->mMaterialIndex);
        if (added) {
            entry->second =
                surfaces.material_for(scene->mMaterials[entry->first]->GetName().C_Str());
        }
        if (entry->second) {
            flattener.add(instance, *entry->second);
        }
    }
    return flattener.finish();
}

std::vector<std::string> mesh_extensions()
{
    std::string list; // "*.3ds;*.obj;..."
    Assimp::Importer().GetExtensionList(list);
    std::vector<std::string> extensions;
    std::istringstream patterns(lower_case(list));
    for (std::string pattern; std::getline(patterns, pattern, ';');) {
        extensions.push_back(pattern.substr(pattern.rfind('.')));
    }
    return extensions;
}

} // namespace

Importer mesh_importer(World& world, const Convention& usual)
{
    const auto read = [&world, usual](const std::filesystem::path& file, const Value& options) {
        Fields keys(options);
        const Convention convention = usual.changed_by(keys);
        Reading reading(world, file, options);
        return Imported{
            reading.finish([&] { return flatten_file(file, convention, reading.surfaces()); })};
    };
    return {.key = "mesh",
            .extensions = mesh_extensions(),
            .options = {"surfaces", "units", "up"},
            .read = read};
}

} // namespace atrium::importers
