// Meshes, and the two facts about them that decide where matter is.
//
// Whether a mesh is closed: each directed edge adds an antisymmetric hash of its ends' positions to
// a sum, so an edge and its twin cancel. The sum is zero if every edge has a twin, and otherwise
// only by a collision of 64-bit hashes. It needs no table of edges.
//
// Whether it faces inward: the sign of its volume, which is the sum of the signed tetrahedra from
// one vertex to every triangle (the divergence theorem).
//
// Both sums add up over parts, so join() reads no triangle. The volume matters only for a closed
// mesh, and not to rays, so each part sums its share when that is first wanted. Otherwise a mesh is
// immutable once it is made. Any thread may make or read one, and none waits for another.

#include <atrium/mesh.hpp>

#include <atomic>
#include <bit>
#include <cstring>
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

/// The sum of the hashes of a triangle's edges, given those of its corners. An edge's is
/// `from * turned(to) - to * turned(from)`, which changes sign when the ends are swapped.
std::uint64_t edge_hashes(std::uint64_t a, std::uint64_t b, std::uint64_t c)
{
    const auto turned = [](std::uint64_t hash) { return std::rotl(hash, 29); };
    return (b - a) * (turned(c) - turned(a)) - (c - a) * (turned(b) - turned(a));
}

/// Sums over a part's triangles. They are plain doubles, which stay in registers.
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

    /// A vertex, to keep precision far from the origin.
    Vec3 apex = Vec3::Zero();
    /// Twice the sum of the triangles' vector areas. With it, `volume` can be moved to another
    /// apex.
    Triple area{};
    /// Six times the signed volume of the cones from `apex` to the triangles, which for a closed
    /// mesh is the same from any apex.
    double volume = 0;
    /// How much of `volume` the rounding of the vertices could account for.
    double volume_error = 0;
};

/// Every part of a Mesh is one of these.
class SummedPart : public MeshPart {
public:
    explicit SummedPart(MeshPart&& part) : MeshPart(std::move(part)) {}

    /// Threads that ask at once each do the sums, and the first to finish keeps them.
    [[nodiscard]] VolumeSums sums() const
    {
        if (is_known_.load(std::memory_order_acquire)) {
            return sums_;
        }
        VolumeSums found{corners(0)[0]};
        for (const auto [a, b, c] : triangles) {
            found.add(vertices[a], vertices[b], vertices[c]);
        }
        if (!is_claimed_.exchange(true, std::memory_order_relaxed)) {
            sums_ = found;
            is_known_.store(true, std::memory_order_release);
        }
        return found;
    }

private:
    mutable VolumeSums sums_;
    mutable std::atomic<bool> is_claimed_ = false;
    mutable std::atomic<bool> is_known_ = false;
};

/// The bounds of all the vertices. Throws if one is out of range.
ATRIUM_FLATTEN Box checked_bounds(std::span<const Vec3> vertices)
{
    // Four vertices fill three SIMD registers.
    using Four = Eigen::Array<float, 3, 4>;
    Four low = Four::Constant(infinity);
    Four high = -low;
    // Minima and maxima may drop a NaN, but a sum keeps it.
    Four sum = Four::Zero();
    std::size_t next = 0;
    for (; next + 4 <= vertices.size(); next += 4) {
        const Eigen::Map<const Four> some(vertices[next].data());
        low = low.min(some);
        high = high.max(some);
        sum += some;
    }
    Box bounds(Vec3(low.rowwise().minCoeff()), Vec3(high.rowwise().maxCoeff()));
    const bool all_in_range =
        !sum.hasNaN() && is_in_range(bounds.min()) && is_in_range(bounds.max());
    for (next = all_in_range ? next : 0; next < vertices.size(); ++next) {
        if (!is_in_range(vertices[next])) {
            throw Error("vertex " + std::to_string(next) + " is not finite, or lies beyond 1e9");
        }
        bounds.extend(vertices[next]);
    }
    return bounds;
}

[[noreturn]] ATRIUM_COLD void refuse_triangle(const MeshPart& part, const Triangle& triangle)
{
    throw Error("triangle " + std::to_string(&triangle - part.triangles.data()) + " uses vertex " +
                std::to_string(std::ranges::max(triangle)) + ", but there are only " +
                std::to_string(part.vertices.size()) + ", counted from 0");
}

/// Checks a part's vertices and indices, sets its bounds, and returns the sum of its edges' hashes.
/// A mesh that deforms pays for this in each frame, so it reads the triangles only once.
std::uint64_t survey(MeshPart& part)
{
    part.bounds = checked_bounds(part.vertices);
    const std::size_t count = part.vertices.size();
    std::vector<std::uint64_t> hashes(count);
    std::ranges::transform(part.vertices, hashes.begin(), position_hash);
    std::vector<std::uint8_t> is_used(count + 1);
    std::uint8_t* const flags = is_used.data();
    std::uint64_t edges = 0;
    for (const Triangle& triangle : part.triangles) {
        const auto [a, b, c] = triangle;
        if (a >= count || b >= count || c >= count) {
            refuse_triangle(part, triangle);
        }
        flags[a] = flags[b] = flags[c] = 1;
        edges += edge_hashes(hashes[a], hashes[b], hashes[c]);
    }
    if (std::memchr(flags, 0, count) != nullptr) {
        part.bounds.setEmpty();
        for (std::size_t i = 0; i < count; ++i) {
            if (flags[i] != 0) {
                part.bounds.extend(part.vertices[i]);
            }
        }
    }
    return edges;
}

void check_sizes(const MeshPart& part)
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
    check_sizes(part);
    Data data;
    data.unmatched_edges = survey(part);
    if (part.triangles.empty()) {
        return;
    }
    data.triangle_count = part.triangles.size();
    data.bounds = part.bounds;
    for (const MaterialId material : part.materials) {
        if (material != object_material) {
            data.materials_needed = std::max<std::size_t>(data.materials_needed, material + 1U);
        }
    }
    data.parts = {std::make_shared<const SummedPart>(std::move(part))};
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
        sum.parts.insert(sum.parts.end(), data.parts.begin(), data.parts.end());
        sum.bounds.extend(data.bounds);
        sum.triangle_count += data.triangle_count;
        sum.materials_needed = std::max(sum.materials_needed, data.materials_needed);
        sum.unmatched_edges += data.unmatched_edges;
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

Mesh::Data::Facing Mesh::Data::find_facing() const
{
    const std::atomic_ref known(facing);
    if (known.load(std::memory_order_relaxed) == Facing::unknown) {
        const platform::MaskedFloatTraps masked;
        const Eigen::Vector3d apex = parts.front()->corners(0)[0].cast<double>();
        double volume = 0;
        double error = 0;
        for (const auto& part : parts) {
            const VolumeSums sums = static_cast<const SummedPart&>(*part).sums();
            volume += sums.volume +
                      Eigen::Vector3d(sums.area.data()).dot(sums.apex.cast<double>() - apex);
            error += sums.volume_error;
        }
        // A sheet with faces on both sides is closed too, and rounding gives its volume either
        // sign.
        known.store(volume > error    ? Facing::outward
                    : volume < -error ? Facing::inward
                                      : Facing::neither,
                    std::memory_order_relaxed);
    }
    return known.load(std::memory_order_relaxed);
}

bool Mesh::faces_inward() const
{
    return closed() && data_->find_facing() == Data::Facing::inward;
}

bool Mesh::convex() const
{
    if (!closed() || data_->triangle_count > max_convex_triangles ||
        data_->find_facing() != Data::Facing::outward) {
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
