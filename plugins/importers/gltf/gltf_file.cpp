// Makes a MeshFile from the default scene of a glTF 2 file, at rest: animations are not played.
//
// A mesh is read once for each pose that it has, and the nodes that place it share its primitives.
// Each node of the scene keeps its name and its transform. Geometry that the node's transform does
// not place by itself goes into children without names: one for each instance of
// EXT_mesh_gpu_instancing, or one in the file's own space for what a skin has placed.
//
// Only what bears on those triangles and their materials' names is read or checked.

#include "gltf_file.hpp"

#include <tuple>

#include "accessor.hpp"
#include "hierarchy.hpp"
#include "primitive.hpp"
#include "uri.hpp"

namespace atrium::importers {
namespace gltf {
namespace {

std::optional<Item> base_colour_texture(const Item& material)
{
    const auto metallic = material.find("pbrMetallicRoughness");
    if (const auto texture = metallic ? metallic->find("baseColorTexture") : std::nullopt) {
        return texture;
    }
    const auto specular = material.extension("KHR_materials_pbrSpecularGlossiness");
    return specular ? specular->find("diffuseTexture") : std::nullopt;
}

/// The file name of a material's base colour image, or else the image's name, or else nothing.
std::string texture_name(const Item& material)
{
    const auto reference = base_colour_texture(material);
    if (!reference || !reference->find("index")) {
        return {};
    }
    const Item texture = reference->at("index").element_of("textures");
    auto source = texture.find("source");
    for (const char* format :
         {"KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds"}) {
        if (const auto other = texture.extension(format); other && !source) {
            source = other->find("source");
        }
    }
    if (!source) {
        return {};
    }
    const Item image = source->element_of("images");
    const std::string file_name = file_name_in(image.text_or("uri", ""));
    return file_name.empty() ? std::string(image.text_or("name", "")) : file_name;
}

std::vector<double> morph_weights(const Item& owner)
{
    std::vector<double> weights;
    for (const Item& weight : owner.list("weights")) {
        weights.push_back(weight.number());
    }
    return weights;
}

/// A scale of zero is glTF's oldest way to hide a node.
bool is_collapsed(const Eigen::Affine3d& transform)
{
    return transform.linear().isZero(0);
}

class SceneReader {
public:
    explicit SceneReader(Asset& asset) : asset_(asset), hierarchy_(asset.root()) {}

    MeshFile read()
    {
        std::vector<std::optional<std::uint32_t>> new_indices(hierarchy_.nodes.size());
        for (const std::uint32_t index : hierarchy_.order) {
            const Hierarchy::Node& node = hierarchy_.nodes[index];
            if (!node.in_scene) {
                continue;
            }
            new_indices[index] = static_cast<std::uint32_t>(file_.nodes.size());
            file_.nodes.push_back({std::string(node.item.text_or("name", "")),
                                   node.parent ? new_indices[*node.parent] : std::nullopt,
                                   node.transform});
            if (node.visible && node.item.find("mesh")) {
                place_mesh(node, *new_indices[index]);
            }
        }
        // A file with no nodes is a library of meshes.
        if (hierarchy_.nodes.empty()) {
            for (const Item& mesh : asset_.root().list("meshes")) {
                file_.nodes.push_back({std::string(mesh.text_or("name", "")), std::nullopt});
                file_.nodes.back().primitives = read_mesh(mesh, {morph_weights(mesh), {}}).rigid;
            }
        }
        return std::move(file_);
    }

private:
    /// A mesh in one pose, as indices into the file's primitives.
    struct PosedMesh {
        std::vector<std::uint32_t> rigid;
        std::vector<std::uint32_t> skinned;
    };

    void place_mesh(const Hierarchy::Node& node, std::uint32_t index)
    {
        const PosedMesh& mesh = posed_mesh(node.item);
        const auto instancing = node.item.extension("EXT_mesh_gpu_instancing");
        if (instancing && !mesh.skinned.empty()) {
            instancing->fail("cannot be used with a skin");
        }
        if (!mesh.skinned.empty()) {
            add_child(node.item, index, Eigen::Affine3d::Identity(), mesh.skinned);
        }
        if (instancing && add_instances(instancing->at("attributes"), index, mesh.rigid)) {
            return;
        }
        if (!is_collapsed(node.transform)) {
            asset_.spend(mesh.rigid.size() * sizeof(std::uint32_t), node.item);
            file_.nodes[index].primitives = mesh.rigid;
        }
    }

    void add_child(const Item& cause, std::uint32_t parent, const Eigen::Affine3d& transform,
                   const std::vector<std::uint32_t>& primitives)
    {
        asset_.spend(sizeof(MeshFile::Node) + primitives.size() * sizeof(std::uint32_t), cause);
        if (!is_collapsed(transform)) {
            file_.nodes.push_back({"", parent, transform, primitives});
        }
    }

    /// Returns false if no attribute places the instances, so that they all stand at the node.
    bool add_instances(const Item& attributes, std::uint32_t parent,
                       const std::vector<std::uint32_t>& primitives)
    {
        std::optional<std::size_t> count;
        const auto open = [&](const char* name, int width) {
            std::optional<Accessor> accessor;
            if (const auto index = attributes.find(name)) {
                count = accessor.emplace(asset_, *index, width, count).size();
            }
            return accessor;
        };
        const auto translations = open("TRANSLATION", 3);
        const auto rotations = open("ROTATION", 4);
        const auto scales = open("SCALE", 3);
        for (std::size_t i = 0; i < count.value_or(0); ++i) {
            const Eigen::Affine3d local =
                trs(translations ? translations->get<3>(i) : Eigen::Vector3d(0, 0, 0),
                    rotations ? rotations->get<4>(i) : Eigen::Vector4d(0, 0, 0, 1),
                    scales ? scales->get<3>(i) : Eigen::Vector3d(1, 1, 1));
            add_child(attributes, parent, file_.nodes[parent].transform * local, primitives);
        }
        return count.has_value();
    }

    const PosedMesh& posed_mesh(const Item& node)
    {
        const auto skin = node.find("skin");
        std::vector<double> weights = morph_weights(node);
        const auto [entry, added] =
            meshes_.try_emplace({node.at("mesh").index_in("meshes"),
                                 skin ? std::int64_t{skin->index_in("skins")} : -1, weights});
        if (added) {
            const Item mesh = node.at("mesh").element_of("meshes");
            if (weights.empty()) {
                weights = morph_weights(mesh);
                asset_.spend(weights.size() * sizeof(double), mesh);
            }
            entry->second = read_mesh(
                mesh, {weights, skin ? joints_of(*skin) : std::span<const Eigen::Affine3d>()});
        }
        return entry->second;
    }

    PosedMesh read_mesh(const Item& mesh, const Pose& pose)
    {
        PosedMesh posed;
        for (const Item& item : mesh.list("primitives")) {
            asset_.spend(sizeof(MeshFile::Primitive), item);
            const bool skinned = !pose.joints.empty() && has_joints(item);
            MeshFile::Primitive primitive =
                read_primitive(asset_, item, skinned ? pose : Pose{pose.weights, {}});
            if (!primitive.triangles.empty()) {
                primitive.surface = surface_of(item);
                (skinned ? posed.skinned : posed.rigid).push_back(file_.primitives.size());
                file_.primitives.push_back(std::move(primitive));
            }
        }
        return posed;
    }

    std::span<const Eigen::Affine3d> joints_of(const Item& index)
    {
        std::vector<Eigen::Affine3d>& transforms = skins_[index.index_in("skins")];
        if (!transforms.empty()) {
            return transforms;
        }
        const Item skin = index.element_of("skins");
        for (const Item& joint : skin.list("joints")) {
            transforms.push_back(hierarchy_.nodes[joint.index_in("nodes")].transform);
        }
        if (transforms.empty()) {
            skin.fail("has no joints");
        }
        if (const auto source = skin.find("inverseBindMatrices")) {
            const Accessor matrices(asset_, *source, 16);
            if (matrices.size() < transforms.size()) {
                source->fail("has fewer elements than the skin has joints");
            }
            for (std::size_t i = 0; i < transforms.size(); ++i) {
                const Eigen::Matrix4d inverse_bind(matrices.get<16>(i).data());
                transforms[i] = transforms[i] * Eigen::Affine3d(inverse_bind);
            }
        }
        return transforms;
    }

    std::uint32_t surface_of(const Item& primitive)
    {
        const auto index = primitive.find("material");
        const auto [entry, added] = surfaces_.try_emplace(
            index ? std::int64_t{index->index_in("materials")} : -1, file_.surfaces.size());
        if (added) {
            MeshFile::Surface& surface = file_.surfaces.emplace_back();
            if (index) {
                const Item material = index->element_of("materials");
                surface.name = material.text_or("name", "");
                surface.texture = texture_name(material);
                asset_.spend(surface.texture.size(), material);
            }
        }
        return entry->second;
    }

    Asset& asset_;
    Hierarchy hierarchy_;
    MeshFile file_;
    /// By mesh, skin and the node's own morph weights. In these maps, -1 stands for none.
    std::map<std::tuple<std::uint32_t, std::int64_t, std::vector<double>>, PosedMesh> meshes_;
    std::map<std::uint32_t, std::vector<Eigen::Affine3d>> skins_;
    /// By material.
    std::map<std::int64_t, std::uint32_t> surfaces_;
};

} // namespace
} // namespace gltf

std::optional<MeshFile> read_gltf(const std::filesystem::path& file)
{
    gltf::Asset asset(file);
    if (asset.is_version_1()) {
        return std::nullopt;
    }
    asset.check_requirements();
    return gltf::SceneReader(asset).read();
}

} // namespace atrium::importers
