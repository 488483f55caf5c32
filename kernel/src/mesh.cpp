// Meshes, and the two facts about them that decide where matter is.
//
// Whether a mesh is closed: each directed edge adds an antisymmetric hash of its ends' positions to
// a sum, so an edge and its twin cancel. The sum is zero if every edge has a twin, and otherwise
// only by a collision of 64-bit hashes. It needs no table of edges.
//
// Whether it faces inward: the sign of its volume, which is the sum of the signed tetrahedra from
// one vertex to every triangle (the divergence theorem).
//
// Both sums add up over parts, so join() reads no triangle. A mesh is immutable once it is made,
// and any thread may make or read one.

#include <atrium/mesh.hpp>

#include <atomic>
#include <bit>
#include <string>

#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/error.hpp>

#include "mesh_data.hpp"

namespace atrium {
namespace {

/// The finaliser of SplitMix64.
std::uint64_t mix_bits(std::uint64_t bits)
{
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
}

std::uint64_t position_hash(const Vec3& position)
{
    // Adding zero turns -0 into 0.
    const auto bits = [&](int axis) -> std::uint64_t {
        return std::bit_cast<std::uint32_t>(position[axis] + 0.0F);
    };
    return mix_bits(mix_bits((bits(0) << 32U | bits(1)) + 0x9E3779B97F4A7C15U) + bits(2));
}

/// Changes sign when the ends are swapped.
std::uint64_t edge_hash(std::uint64_t from, std::uint64_t to)
{
    return from * std::rotl(to, 29) - to * std::rotl(from, 29);
}

/// The sums over a part's triangles that Mesh::Data keeps. A mesh that deforms pays for them in
/// each frame, so they are plain doubles, which stay in registers.
struct VolumeSums {
    using Triple = std::array<double, 3>;

    void add(const Vec3& a, const Vec3& b, const Vec3& c)
    {
        const auto between = [](const Vec3& from, const Vec3& to) {
            const auto along = [&](int axis) { return static_cast<double>(to[axis]) - from[axis]; };
            return Triple{along(0), along(1), along(2)};
        };
        const Triple ab = between(a, b);
        const Triple ac = between(a, c);
        const Triple out = between(apex, a);
        const double x = ab[1] * ac[2] - ab[2] * ac[1];
        const double y = ab[2] * ac[0] - ab[0] * ac[2];
        const double z = ab[0] * ac[1] - ab[1] * ac[0];
        area = {area[0] + x, area[1] + y, area[2] + z};
        volume += x * out[0] + y * out[1] + z * out[2];

        // A triangle may lie off the plane that its author meant, since its corners were rounded:
        // to floats here, and to a few decimals in a file. The second is taken to be this share of
        // the triangle's size. A larger share would take thin inward meshes for sheets.
        constexpr float file_rounding = 1e-4F;
        const double double_area = std::sqrt(x * x + y * y + z * z);
        const float unevenness =
            std::max(std::max(std::abs(a.x()), std::abs(a.y())), std::abs(a.z())) *
                std::numeric_limits<float>::epsilon() +
            file_rounding * std::sqrt(static_cast<float>(double_area));
        volume_error += 3 * double_area * unevenness;
    }

    Vec3 apex;
    Triple area{};
    double volume = 0;
    double volume_error = 0;
};

/// The bounds of the vertices that triangles use.
ATRIUM_FLATTEN Box bounds_of(const MeshPart& part)
{
    std::vector<std::uint8_t> is_used(part.vertices.size());
    std::uint8_t* const flags = is_used.data();
    for (const auto [a, b, c] : part.triangles) {
        flags[a] = flags[b] = flags[c] = 1;
    }
    Box bounds;
    for (std::size_t i = 0; i < is_used.size(); ++i) {
        if (flags[i] != 0) {
            bounds.extend(part.vertices[i]);
        }
    }
    return bounds;
}

void check_mesh(const MeshPart& part)
{
    // This leaves structures five spare bits beside a triangle's index in a 32-bit word.
    constexpr std::size_t max_triangles = 1U << 27U;
    if (part.triangles.size() > max_triangles) {
        throw Error("a mesh part may have at most " + std::to_string(max_triangles) + " triangles");
    }
    if (!part.materials.empty() && part.materials.size() != part.triangles.size()) {
        throw Error("a mesh of " + std::to_string(part.triangles.size()) + " triangles was given " +
                    std::to_string(part.materials.size()) + " materials; give one each, or none");
    }
    for (std::size_t i = 0; i < part.vertices.size(); ++i) {
        if (!is_in_range(part.vertices[i])) {
            throw Error("vertex " + std::to_string(i) + " is not finite, or lies beyond 1e9");
        }
    }
    for (std::size_t i = 0; i < part.triangles.size(); ++i) {
        const std::uint32_t highest =
            std::max(std::max(part.triangles[i][0], part.triangles[i][1]), part.triangles[i][2]);
        if (highest >= part.vertices.size()) {
            throw Error("triangle " + std::to_string(i) + " uses vertex " +
                        std::to_string(highest) + ", but there are only " +
                        std::to_string(part.vertices.size()) + ", counted from 0");
        }
    }
}

/// Whether every vertex that a triangle uses lies behind the plane of every triangle.
bool is_behind_all_faces(const Mesh& mesh)
{
    std::vector<std::array<float, 3>> points;
    for (const auto& part : mesh.parts()) {
        for (const Triangle& triangle : part->triangles) {
            for (const std::uint32_t index : triangle) {
                const Vec3& point = part->vertices[index];
                points.push_back({point.x(), point.y(), point.z()});
            }
        }
    }
    std::ranges::sort(points);
    points.erase(std::ranges::unique(points).begin(), points.end());
    const Box& bounds = mesh.bounds();
    const double tolerance = 1e-5 * bounds.diagonal().cast<double>().norm() +
                             2 * std::numeric_limits<float>::epsilon() *
                                 std::max(bounds.max().maxCoeff(), -bounds.min().minCoeff());
    return std::ranges::all_of(mesh.parts(), [&](const auto& part) {
        return std::ranges::all_of(part->triangles, [&](const Triangle& triangle) {
            const auto corner = [&](std::size_t i) -> Eigen::Vector3d {
                return part->vertices[triangle[i]].template cast<double>();
            };
            const Eigen::Vector3d normal =
                (corner(1) - corner(0)).cross(corner(2) - corner(0)).normalized();
            const double limit = normal.dot(corner(0)) + tolerance;
            return std::ranges::all_of(points, [&](const auto& point) {
                return normal.x() * point[0] + normal.y() * point[1] + normal.z() * point[2] <=
                       limit;
            });
        });
    });
}

} // namespace

Mesh::Mesh(std::vector<Vec3> vertices, std::vector<Triangle> triangles,
           std::vector<MaterialId> materials)
{
    const platform::MaskedFloatTraps masked;
    MeshPart part{std::move(vertices), std::move(triangles), std::move(materials), {}};
    check_mesh(part);
    if (part.triangles.empty()) {
        return;
    }

    Data data;
    data.triangle_count = part.triangles.size();
    std::vector<std::uint64_t> hashes(part.vertices.size());
    std::ranges::transform(part.vertices, hashes.begin(), position_hash);
    VolumeSums sums{part.corners(0)[0]};
    for (const auto [a, b, c] : part.triangles) {
        sums.add(part.vertices[a], part.vertices[b], part.vertices[c]);
        data.unmatched_edges += edge_hash(hashes[a], hashes[b]) + edge_hash(hashes[b], hashes[c]) +
                                edge_hash(hashes[c], hashes[a]);
    }
    data.apex = sums.apex.cast<double>();
    data.area = {sums.area[0], sums.area[1], sums.area[2]};
    data.volume = sums.volume;
    data.volume_error = sums.volume_error;
    for (const MaterialId material : part.materials) {
        if (material != object_material) {
            data.materials_needed = std::max<std::size_t>(data.materials_needed, material + 1U);
        }
    }
    data.bounds = part.bounds = bounds_of(part);
    data.parts = {std::make_shared<const MeshPart>(std::move(part))};
    data_ = detail::SharedValue<Data>(std::move(data));
}

Mesh Mesh::join(std::span<const Mesh> meshes)
{
    const platform::MaskedFloatTraps masked;
    Data sum;
    std::size_t part_count = 0;
    for (const Mesh& mesh : meshes) {
        part_count += mesh.parts().size();
    }
    sum.parts.reserve(part_count);
    for (const Mesh& mesh : meshes) {
        if (!mesh.data_) {
            continue;
        }
        const Data& data = *mesh.data_;
        if (sum.parts.empty()) {
            sum.apex = data.apex;
        }
        sum.parts.insert(sum.parts.end(), data.parts.begin(), data.parts.end());
        sum.bounds.extend(data.bounds);
        sum.triangle_count += data.triangle_count;
        sum.materials_needed = std::max(sum.materials_needed, data.materials_needed);
        sum.unmatched_edges += data.unmatched_edges;
        sum.volume += data.volume + data.area.dot(data.apex - sum.apex);
        sum.volume_error += data.volume_error;
        sum.area += data.area;
    }
    Mesh joined;
    if (!sum.parts.empty()) {
        joined.data_ = detail::SharedValue<Data>(std::move(sum));
    }
    return joined;
}

std::span<const std::shared_ptr<const MeshPart>> Mesh::parts() const&
{
    if (!data_) {
        return {};
    }
    return data_->parts;
}

std::size_t Mesh::triangle_count() const
{
    return data_ ? data_->triangle_count : 0;
}

const Box& Mesh::bounds() const&
{
    static const Box empty;
    return data_ ? data_->bounds : empty;
}

bool Mesh::closed() const
{
    return data_ && data_->unmatched_edges == 0;
}

bool Mesh::faces_inward() const
{
    // A sheet with faces on both sides is closed too, and rounding gives its volume either sign.
    return closed() && data_->volume < -data_->volume_error;
}

bool Mesh::convex() const
{
    if (!closed() || data_->triangle_count > max_convex_triangles ||
        data_->volume <= data_->volume_error) {
        return false;
    }
    const std::atomic_ref known(data_->convexity);
    if (known.load(std::memory_order_relaxed) == Data::Convexity::unknown) {
        const platform::MaskedFloatTraps masked;
        known.store(is_behind_all_faces(*this) ? Data::Convexity::convex : Data::Convexity::other,
                    std::memory_order_relaxed);
    }
    return known.load(std::memory_order_relaxed) == Data::Convexity::convex;
}

} // namespace atrium
