// Reads a mesh file with assimp.

#include "mesh_file.hpp"

#include <charconv>
#include <fstream>
#include <map>
#include <memory>
#include <sstream>
#include <utility>

#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <atrium/internal/lower_case.hpp>

#include "bytes.hpp"

namespace atrium::importers {
namespace {

/// How much of an OFF file is searched for its counts. It leaves room for long comments.
constexpr std::size_t header_bytes = 1U << 14U;

using Transform = Eigen::Affine3d;

Transform transform_of(const aiNode& node)
{
    Transform transform = Transform::Identity();
    for (unsigned row = 0; row < 3; ++row) {
        for (unsigned column = 0; column < 4; ++column) {
            transform(row, column) = node.mTransformation[row][column];
        }
    }
    return transform;
}

/// An FBX file says which of its axes point right, up and to the front. Assimp reports that as
/// metadata, but does not apply it.
Transform fbx_axes(const aiScene& scene)
{
    Transform axes_change = Transform::Identity();
    axes_change.linear().setZero();
    int row = 0;
    for (const std::string name : {"CoordAxis", "UpAxis", "FrontAxis"}) {
        std::int32_t axis = 0;
        std::int32_t sign = 1;
        if (scene.mMetaData == nullptr || !scene.mMetaData->Get(name, axis) ||
            !scene.mMetaData->Get(name + "Sign", sign) || axis < 0 || axis > 2) {
            return Transform::Identity();
        }
        axes_change(row++, axis) = sign < 0 ? -1 : 1;
    }
    return axes_change.linear().determinant() == 0 ? Transform::Identity() : axes_change;
}

/// Whether an IFC node is not physical, such as a space or an opening. Assimp starts a node's name
/// with its IFC class.
bool is_ifc_void(const aiNode& node)
{
    const std::string_view name = node.mName.C_Str();
    return name.starts_with("IfcSpace_") || name.starts_with("IfcOpening") ||
           name.starts_with("IfcVirtualElement") || name.starts_with("IfcAnnotation");
}

MeshFile::Primitive primitive_of(const aiMesh& mesh)
{
    MeshFile::Primitive primitive{{}, {}, mesh.mMaterialIndex};
    for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
        primitive.vertices.emplace_back(vertex.x, vertex.y, vertex.z);
    }
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        if (face.mNumIndices == 3) {
            primitive.triangles.push_back({face.mIndices[0], face.mIndices[1], face.mIndices[2]});
        }
    }
    return primitive;
}

MeshFile mesh_file_of(const aiScene& scene, const std::string& extension)
{
    MeshFile file;
    for (const aiMaterial* material : std::span(scene.mMaterials, scene.mNumMaterials)) {
        aiString texture;
        material->GetTexture(aiTextureType_DIFFUSE, 0, &texture);
        file.surfaces.push_back({material->GetName().C_Str(), texture.C_Str()});
    }
    for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
        file.primitives.push_back(primitive_of(*mesh));
    }
    const Transform axes = extension == ".fbx" ? fbx_axes(scene) : Transform::Identity();
    std::vector<std::pair<const aiNode*, std::optional<std::uint32_t>>> pending{
        {scene.mRootNode, std::nullopt}};
    while (!pending.empty()) {
        const auto [node, parent] = pending.back();
        pending.pop_back();
        for (unsigned i = node->mNumChildren; i > 0; --i) {
            pending.emplace_back(node->mChildren[i - 1], file.nodes.size());
        }
        const Transform transform =
            (parent ? file.nodes[*parent].transform : axes) * transform_of(*node);
        file.nodes.push_back({node->mName.C_Str(), parent, transform});
        if (!extension.starts_with(".ifc") || !is_ifc_void(*node)) {
            file.nodes.back().primitives.assign(node->mMeshes, node->mMeshes + node->mNumMeshes);
        }
    }
    return file;
}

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

/// Throws if a mesh file is too large, or is an OFF file whose header promises more elements
/// than the file could hold. Assimp would allocate them all before it read any.
void check_mesh_header(const std::filesystem::path& file, std::string_view extension)
{
    const std::uintmax_t size = std::filesystem::file_size(file);
    check_limit(size, max_mesh_bytes, "bytes");
    if (extension != ".off") {
        return;
    }
    std::string header(std::min<std::uintmax_t>(size, header_bytes), '\0');
    std::ifstream(file, std::ios::binary).read(header.data(), std::ssize(header));
    std::istringstream lines(header);
    // OFF's first two numbers count its vertices and faces.
    int counts_left = 2;
    for (std::string line; counts_left > 0 && std::getline(lines, line);) {
        std::istringstream words(line.substr(0, line.find('#')));
        for (std::string word; counts_left > 0 && words >> word;) {
            double count = 0;
            const char* const end = word.data() + word.size();
            if (std::from_chars(word.data(), end, count).ptr != end) {
                continue;
            }
            --counts_left;
            if (count < 0 || count > static_cast<double>(size)) {
                throw Error("it is cut off or damaged: its header promises " + word +
                            " elements in " + std::to_string(size) + " bytes");
            }
        }
    }
}

/// Returns null if assimp refuses the file. The reader owns the scene.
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

} // namespace

MeshFile read_with_assimp(const std::filesystem::path& file)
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
    const aiScene* scene = read_valid_scene(reader, file, steps);
    if (scene == nullptr) {
        throw Error(std::string("cannot read it as a mesh: ") + reader.GetErrorString());
    }
    return mesh_file_of(*scene, extension);
}

std::vector<std::string> assimp_extensions()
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

} // namespace atrium::importers
