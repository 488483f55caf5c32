// Turns a glTF primitive into triangles. Its corners are assembled first, then the vertices that
// they use are read, morphed and skinned, in that order. Many primitives may share one large
// accessor, so the work is in proportion to the corners, and not to the accessor.

#include "primitive.hpp"

#include <algorithm>
#include <numeric>

#include "accessor.hpp"
#include "draco_mesh.hpp"

namespace atrium::importers::gltf {
namespace {

// The modes below these are points and lines.
constexpr std::uint64_t list_mode = 4;
constexpr std::uint64_t strip_mode = 5;
constexpr std::uint64_t fan_mode = 6;

class PrimitiveReader {
public:
    PrimitiveReader(Asset& asset, const Item& primitive) : asset_(asset), item_(primitive)
    {
        if (const auto packing = primitive.extension("KHR_draco_mesh_compression")) {
            draco_.emplace(asset, primitive, *packing);
            vertex_count_ = draco_->vertex_count();
        }
    }

    MeshFile::Primitive read(std::uint64_t mode, const Pose& pose)
    {
        const Accessor positions = attribute("POSITION", 3);
        vertex_count_ = positions.size();
        result_.triangles = draco_ ? draco_->triangles() : assemble(mode);
        select_vertices();
        result_.vertices.reserve(used_.size());
        for (const std::uint32_t vertex : used_) {
            result_.vertices.emplace_back(positions.get<3>(vertex).cast<float>());
        }
        morph(pose.weights);
        if (!pose.joints.empty()) {
            skin(pose.joints);
        }
        return std::move(result_);
    }

private:
    Accessor attribute(const std::string& name, int width)
    {
        auto decoded = draco_ ? draco_->attribute(name, width) : std::nullopt;
        return decoded ? std::move(*decoded)
                       : Accessor(asset_, item_.at("attributes").at(name), width, vertex_count_);
    }

    std::vector<Triangle> assemble(std::uint64_t mode)
    {
        std::optional<Accessor> indices;
        if (const auto index = item_.find("indices");
            index && !indices.emplace(asset_, *index, 1).holds_indices()) {
            index->fail("must be unsigned integers");
        }
        const auto corner = [&](std::size_t i) {
            return indices ? indices->index_at(i) : static_cast<std::uint32_t>(i);
        };
        // As on a graphics card, corners that are left over make no triangle.
        const std::size_t corners = indices ? indices->size() : *vertex_count_;
        const std::size_t count =
            mode == list_mode ? corners / 3 : std::max<std::size_t>(corners, 2) - 2;
        asset_.spend(count * sizeof(Triangle), item_);
        std::vector<Triangle> triangles;
        triangles.reserve(count);
        for (std::size_t i = 0; i < count; ++i) {
            if (mode == list_mode) {
                triangles.push_back({corner(3 * i), corner(3 * i + 1), corner(3 * i + 2)});
                continue;
            }
            const auto [a, b, c] =
                mode == strip_mode
                    ? Triangle{corner(i), corner(i + 1 + i % 2), corner(i + 2 - i % 2)}
                    : Triangle{corner(i + 1), corner(i + 2), corner(0)};
            // A repeated corner only joins one strip to the next.
            if (a != b && b != c && c != a) {
                triangles.push_back({a, b, c});
            }
        }
        return triangles;
    }

    /// Checks the corners and fills `used_`. If there are more vertices than corners, it keeps only
    /// those that are corners, and renumbers them.
    void select_vertices()
    {
        const bool keeps_all = *vertex_count_ <= 3 * result_.triangles.size();
        for (const Triangle& triangle : result_.triangles) {
            if (const std::uint32_t last = std::ranges::max(triangle); last >= *vertex_count_) {
                item_.fail("has an index that is out of range: it is " + std::to_string(last) +
                           ", and there are " + std::to_string(*vertex_count_) + " vertices");
            }
            if (!keeps_all) {
                used_.insert(used_.end(), triangle.begin(), triangle.end());
            }
        }
        if (keeps_all) {
            used_.resize(*vertex_count_);
            std::iota(used_.begin(), used_.end(), 0U);
        } else {
            std::ranges::sort(used_);
            used_.erase(std::unique(used_.begin(), used_.end()), used_.end());
            for (Triangle& triangle : result_.triangles) {
                for (std::uint32_t& corner : triangle) {
                    corner = std::ranges::lower_bound(used_, corner) - used_.begin();
                }
            }
        }
        spend_on_vertices();
    }

    /// Counts one pass over the vertices. The extra one stands for the cost of starting it.
    void spend_on_vertices() { asset_.spend((used_.size() + 1) * sizeof(Vec3), item_); }

    void morph(std::span<const double> weights)
    {
        const std::vector<Item> targets = item_.list("targets");
        asset_.spend(targets.size() * sizeof(Item), item_);
        for (std::size_t target = 0; target < std::min(targets.size(), weights.size()); ++target) {
            const auto index = targets[target].find("POSITION");
            if (!index || weights[target] == 0) {
                continue;
            }
            const Accessor offsets(asset_, *index, 3, vertex_count_);
            spend_on_vertices();
            for (std::size_t i = 0; i < used_.size(); ++i) {
                result_.vertices[i] += (weights[target] * offsets.get<3>(used_[i])).cast<float>();
            }
        }
    }

    /// Four joints and their weights, for each vertex.
    struct Influences {
        Accessor joints;
        Accessor weights;
    };

    /// Linear blend skinning. Where the joints mirror the mesh, its triangles are reversed.
    void skin(std::span<const Eigen::Affine3d> joints)
    {
        std::vector<Influences> sets;
        for (std::string set = "0"; item_.at("attributes").find("JOINTS_" + set);
             set = std::to_string(sets.size())) {
            sets.push_back({attribute("JOINTS_" + set, 4), attribute("WEIGHTS_" + set, 4)});
            if (!sets.back().joints.holds_indices()) {
                item_.at("attributes").at("JOINTS_" + set).fail("must be unsigned integers");
            }
            spend_on_vertices();
        }
        std::vector<bool> mirrored(used_.size());
        for (std::size_t i = 0; i < used_.size(); ++i) {
            const Eigen::Affine3d transform = blend(joints, sets, used_[i]);
            result_.vertices[i] = (transform * result_.vertices[i].cast<double>()).cast<float>();
            mirrored[i] = transform.linear().determinant() < 0;
        }
        for (Triangle& triangle : result_.triangles) {
            if (std::ranges::count_if(triangle, [&](std::uint32_t i) { return mirrored[i]; }) > 1) {
                std::swap(triangle[1], triangle[2]);
            }
        }
    }

    Eigen::Affine3d blend(std::span<const Eigen::Affine3d> joints, std::span<const Influences> sets,
                          std::uint32_t vertex) const
    {
        const auto joint = [&](double index) -> const Eigen::Affine3d& {
            if (index >= static_cast<double>(joints.size())) {
                item_.fail("has a joint that is out of range: its skin has " +
                           std::to_string(joints.size()));
            }
            return joints[static_cast<std::size_t>(index)];
        };
        Eigen::Matrix4d sum = Eigen::Matrix4d::Zero();
        for (const Influences& set : sets) {
            const Eigen::Vector4d indices = set.joints.get<4>(vertex);
            const Eigen::Vector4d weights = set.weights.get<4>(vertex);
            for (int i = 0; i < 4; ++i) {
                if (weights[i] != 0) {
                    sum += weights[i] * joint(indices[i]).matrix();
                }
            }
        }
        // The last entry is the sum of the weights, which rounding leaves a little off 1. A vertex
        // that has no weight follows its first joint.
        return sum(3, 3) != 0 ? Eigen::Affine3d(Eigen::Matrix4d(sum / sum(3, 3)))
                              : joint(sets.front().joints.get<4>(vertex)[0]);
    }

    Asset& asset_;
    Item item_;
    std::optional<DracoMesh> draco_;
    /// The length of every attribute, once it is known.
    std::optional<std::size_t> vertex_count_;
    /// For each vertex of the result, its index in the attributes.
    std::vector<std::uint32_t> used_;
    MeshFile::Primitive result_;
};

} // namespace

bool has_joints(const Item& primitive)
{
    return primitive.at("attributes").find("JOINTS_0").has_value();
}

MeshFile::Primitive read_primitive(Asset& asset, const Item& primitive, const Pose& pose)
{
    const std::uint64_t mode = primitive.whole_or("mode", list_mode);
    if (mode > fan_mode) {
        primitive.at("mode").fail("is " + std::to_string(mode) +
                                  ", which glTF 2.0 does not define");
    }
    if (mode < list_mode || !primitive.at("attributes").find("POSITION")) {
        return {};
    }
    return PrimitiveReader(asset, primitive).read(mode, pose);
}

} // namespace atrium::importers::gltf
