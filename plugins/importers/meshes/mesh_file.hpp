#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::importers {

/// A mesh that is placed several times counts once for each place.
inline constexpr std::size_t max_triangles = 50'000'000;
inline constexpr std::uintmax_t max_mesh_bytes = std::uintmax_t{2} << 30U;
/// The surface of STL files, and of an OBJ file's faces before its first `usemtl`.
inline constexpr std::string_view default_surface_name = "DefaultMaterial";

/// What every reader makes of a mesh file, before any of the user's options are applied. All its
/// indices are in range.
struct MeshFile {
    /// A material of the file's own.
    struct Surface {
        std::string name;
        std::string texture{};
    };
    /// Triangles that have one surface. A position may be repeated.
    struct Primitive {
        std::vector<Vec3> vertices;
        std::vector<Triangle> triangles;
        std::uint32_t surface = 0;
    };
    struct Node {
        std::string name;
        /// It comes before this node in `nodes`.
        std::optional<std::uint32_t> parent;
        /// From the node's space to the file's, so it includes those of its ancestors.
        Eigen::Affine3d transform = Eigen::Affine3d::Identity();
        std::vector<std::uint32_t> primitives{};
    };

    std::vector<Surface> surfaces;
    std::vector<Primitive> primitives;
    std::vector<Node> nodes;
};

[[nodiscard]] MeshFile read_obj(const std::filesystem::path& file);
[[nodiscard]] MeshFile read_ply(const std::filesystem::path& file);
[[nodiscard]] MeshFile read_stl(const std::filesystem::path& file);

[[nodiscard]] MeshFile read_with_assimp(const std::filesystem::path& file);
/// In lower case, and with the dot.
[[nodiscard]] std::vector<std::string> assimp_extensions();

} // namespace atrium::importers
