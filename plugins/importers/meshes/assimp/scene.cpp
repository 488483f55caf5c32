#include "scene.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <atrium/error.hpp>

#include "meshes/polygons.hpp"

namespace atrium::importers {
namespace {

/// The faces are split here, because assimp's own triangulation fills the notches of some.
MeshFile::Primitive primitive_of(const aiMesh& mesh)
{
    MeshFile::Primitive primitive{{}, {}, mesh.mMaterialIndex};
    primitive.vertices.reserve(mesh.mNumVertices);
    for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
        primitive.vertices.emplace_back(vertex.x, vertex.y, vertex.z);
    }
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        const std::span<const std::uint32_t> corners(face.mIndices, face.mNumIndices);
        if (corners.empty()) {
            throw Error("it is cut off or damaged: a face has no corners");
        }
        if (std::ranges::max(corners) >= mesh.mNumVertices) {
            throw Error("it is damaged: the index of a vertex is out of range");
        }
        if (corners.size() >= 3) {
            triangulate_face(primitive.vertices, corners, primitive.triangles);
        }
    }
    return primitive;
}

} // namespace

Eigen::Affine3d transform_of(const aiNode& node)
{
    Eigen::Affine3d transform = Eigen::Affine3d::Identity();
    for (unsigned row = 0; row < 3; ++row) {
        for (unsigned column = 0; column < 4; ++column) {
            transform(row, column) = node.mTransformation[row][column];
        }
    }
    return transform;
}

MeshFile mesh_file_of(const aiScene& scene, const Eigen::Affine3d& root,
                      const std::function<bool(const aiNode&)>& is_solid)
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
    std::vector<std::pair<const aiNode*, std::optional<std::uint32_t>>> pending{
        {scene.mRootNode, std::nullopt}};
    while (!pending.empty()) {
        const auto [node, parent] = pending.back();
        pending.pop_back();
        for (unsigned i = node->mNumChildren; i > 0; --i) {
            pending.emplace_back(node->mChildren[i - 1], file.nodes.size());
        }
        const Eigen::Affine3d transform =
            parent ? file.nodes[*parent].transform * transform_of(*node) : root;
        file.nodes.push_back({node->mName.C_Str(), parent, transform});
        if (is_solid(*node)) {
            file.nodes.back().primitives.assign(node->mMeshes, node->mMeshes + node->mNumMeshes);
        }
    }
    return file;
}

} // namespace atrium::importers
