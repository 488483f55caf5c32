#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::importers {

/// A mesh that is placed several times counts once for each place.
inline constexpr std::size_t max_triangles = 50'000'000;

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

/// Rewrites an OBJ file's text into the one form that assimp reads correctly. Assimp skips a line
/// that is indented, follows a byte-order mark or holds a number such as ".5", and every later face
/// then joins the wrong vertices. Throws, with the line number, if a vertex is not three numbers.
[[nodiscard]] std::string tidy_obj_text(const std::filesystem::path& file);

[[nodiscard]] MeshFile read_with_assimp(const std::filesystem::path& file);
/// In lower case, and with the dot.
[[nodiscard]] std::vector<std::string> assimp_extensions();

} // namespace atrium::importers
