#include <measure/models.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include <measure/random.hpp>

namespace atrium::measure {
namespace {

constexpr float half_turn = std::numbers::pi_v<float>;

struct Ring {
    float radius;
    float height;
};

/// A closed solid of revolution about the Y axis, with two triangles for each side of each ring.
/// The rings run up its outside.
Mesh lathe(const std::vector<Ring>& rings, std::uint32_t sides)
{
    std::vector<Vec3> vertices{Vec3(0, rings.front().height, 0), Vec3(0, rings.back().height, 0)};
    std::vector<Triangle> triangles;
    for (std::uint32_t ring = 0; ring < rings.size(); ++ring) {
        const auto [radius, height] = rings[ring];
        for (std::uint32_t side = 0; side < sides; ++side) {
            const float angle = 2 * half_turn * side / sides;
            vertices.emplace_back(radius * std::cos(angle), height, radius * std::sin(angle));
            const std::uint32_t here = 2 + ring * sides + side;
            const std::uint32_t next = 2 + ring * sides + (side + 1) % sides;
            if (ring == 0) {
                triangles.push_back({0, here, next});
            } else {
                triangles.push_back({here - sides, here, next});
                triangles.push_back({here - sides, next, next - sides});
            }
            if (ring + 1 == rings.size()) {
                triangles.push_back({1, next, here});
            }
        }
    }
    return {std::move(vertices), std::move(triangles)};
}

Mesh placed(const Mesh& mesh, const Vec3& position, const Rotation& turn = Rotation::Identity())
{
    MeshPart part = *mesh.parts().front();
    for (Vec3& vertex : part.vertices) {
        vertex = turn * vertex + position;
    }
    return {std::move(part.vertices), std::move(part.triangles)};
}

Mesh centred_box(const Vec3& size)
{
    return box(-size / 2, size / 2);
}

Mesh beam(const Vec3& from, const Vec3& to, float thickness)
{
    const Vec3 way = (to - from).normalized();
    const Vec3 bearing(0, std::atan2(-way.z(), way.x()) * 180 / half_turn, 0);
    const Vec3 climb(0, 0, std::asin(way.y()) * 180 / half_turn);
    return placed(centred_box({(to - from).norm(), thickness, thickness}), (from + to) / 2,
                  rotation_from_degrees(bearing) * rotation_from_degrees(climb));
}

/// The convex hull of random points on an ellipsoid, found by trying every three of them.
Mesh rock(std::uint32_t corners, const Vec3& radii)
{
    Random random(corners);
    std::vector<Vec3> points(corners);
    std::ranges::generate(points, [&]() -> Vec3 { return random.direction().cwiseProduct(radii); });
    std::vector<Triangle> triangles;
    for (std::uint32_t a = 0; a < corners; ++a) {
        for (std::uint32_t b = a + 1; b < corners; ++b) {
            for (std::uint32_t c = a + 1; c < corners; ++c) {
                const Vec3 normal = (points[b] - points[a]).cross(points[c] - points[a]);
                const auto is_behind = [&](const Vec3& point) {
                    return normal.dot(point - points[a]) <= 1e-6F * normal.norm();
                };
                if (b != c && std::ranges::all_of(points, is_behind)) {
                    triangles.push_back({a, b, c});
                }
            }
        }
    }
    return {std::move(points), std::move(triangles)};
}

Mesh table()
{
    std::vector<Mesh> pieces{box({-0.8F, 0.32F, -0.45F}, {0.8F, 0.38F, 0.45F})};
    for (const float x : {-0.7F, 0.7F}) {
        for (const float z : {-0.35F, 0.35F}) {
            pieces.push_back(placed(centred_box({0.08F, 0.72F, 0.08F}), {x, -0.02F, z}));
        }
    }
    return flattened(pieces);
}

/// It is hollow, and a metre tall.
Mesh urn()
{
    const auto ring = [](float share, float inset) {
        return Ring{0.24F + 0.11F * std::sin(5.5F * share - 0.5F) - inset, share - 0.5F};
    };
    std::vector<Ring> rings;
    rings.reserve(23);
    for (int step = 0; step <= 14; ++step) {
        rings.push_back(ring(step / 14.0F, 0));
    }
    for (int step = 8; step > 0; --step) {
        rings.push_back(ring(step / 8.0F, 0.04F));
    }
    return lathe(rings, 25);
}

/// One storey of one side of the hall: columns, the arches between them, and a balustrade.
void add_arcade(std::vector<Mesh>& pieces, const Vec3& start)
{
    constexpr int bays = 11;
    constexpr float span = 5;
    const Mesh column = lathe(
        {{0.5F, 0}, {0.5F, 0.2F}, {0.33F, 0.3F}, {0.28F, 3}, {0.45F, 3.2F}, {0.45F, 3.3F}}, 24);
    for (int bay = 0; bay <= bays; ++bay) {
        pieces.push_back(placed(column, start + Vec3(span * bay, 0, 0)));
    }
    constexpr int stones = 12;
    for (int stone = 0; stone < bays * stones; ++stone) {
        const int bay = stone / stones;
        const auto joint = [&](int number) -> Vec3 {
            const float angle = half_turn * number / stones;
            return start + Vec3(span * (bay + 0.5F) - 2.3F * std::cos(angle),
                                3.25F + 2.3F * std::sin(angle), 0);
        };
        pieces.push_back(beam(joint(stone % stones), joint(stone % stones + 1), 0.4F));
    }
    if (start.y() > 0) {
        const Mesh baluster =
            lathe({{0.06F, 0}, {0.03F, 0.1F}, {0.08F, 0.35F}, {0.03F, 0.8F}, {0.05F, 1}}, 6);
        for (int post = 0; post < 10 * bays; ++post) {
            pieces.push_back(placed(baluster, start + Vec3(span * (post + 0.5F) / 10, 0, 0)));
        }
        pieces.push_back(beam(start + Vec3(0, 1, 0), start + Vec3(span * bays, 1, 0), 0.12F));
    }
}

} // namespace

std::vector<Mesh> prop_meshes()
{
    return {
        centred_box({0.8F, 0.8F, 0.8F}),
        centred_box({2.4F, 0.06F, 0.25F}),
        lathe({{0.28F, -0.45F}, {0.33F, -0.22F}, {0.35F, 0}, {0.33F, 0.22F}, {0.28F, 0.45F}}, 16),
        rock(42, {0.6F, 0.35F, 0.45F}),
        table(),
        urn()};
}

TestScene heaps_of_props(std::size_t count)
{
    const float half_side = 100 * std::sqrt(static_cast<float>(count) / 5'000);
    const auto ground = [](float x, float z) {
        return Vec3(x, 3 * std::sin(x / 17) * std::cos(z / 23) + std::sin((x + 2 * z) / 11) / 2, z);
    };
    // The ground has a vertex every 2 m.
    const auto side = static_cast<std::uint32_t>(half_side) + 1;
    const auto vertex = [&](std::uint32_t column, std::uint32_t row) {
        return ground(2.0F * column - half_side, 2.0F * row - half_side);
    };
    TestScene scene{"props", grid(side, side, vertex), prop_meshes()};

    Random random(1);
    std::vector<Vec3> heaps(std::max<std::size_t>(count * 150 / 5'000, 1));
    const Vec3 corner = Vec3::Constant(0.94F * half_side);
    std::ranges::generate(heaps, [&] { return random.within({-corner, corner}); });
    scene.props.resize(count);
    for (Prop& prop : scene.props) {
        const Vec3 offset = 1.5F * Vec3{random.normal(), 0, random.normal()};
        const Vec3 spot = heaps[random.below(heaps.size())] + offset;
        const float height = 0.3F + random.between(0, 2) * std::exp(-offset.squaredNorm() / 4);
        prop = {random.below(scene.prop_meshes.size()),
                ground(spot.x(), spot.z()) + Vec3(0, height, 0), random.rotation(),
                random.heading(), random.between(-1, 1)};
    }
    return scene;
}

TestScene cloud_of_cubes(std::size_t count)
{
    const Box space(Vec3::Zero(), Vec3::Constant(3 * std::cbrt(static_cast<float>(count))));
    TestScene scene{"cubes", {}, {centred_box(Vec3::Ones())}, std::vector<Prop>(count)};
    Random random(3);
    for (Prop& cube : scene.props) {
        cube = {0, random.within(space), random.rotation(), random.direction()};
    }
    return scene;
}

Mesh atrium_hall()
{
    constexpr float storey = 6;
    std::vector<Mesh> pieces = walls_around({Vec3(-30, 0, -12), Vec3(30, 22, 12)}, 0.5F);
    // The roof is left open to the sky, and nobody stands on it.
    pieces.erase(pieces.begin() + 3);
    for (const float side : {-1.0F, 1.0F}) {
        for (int floor = 0; floor < 3; ++floor) {
            add_arcade(pieces, {-27.5F, storey * floor, 7 * side});
            pieces.push_back(placed(centred_box({60.2F, 0.3F, 5.7F}),
                                    {0, storey * (floor + 1) - 0.15F, 9.25F * side}));
        }
        for (int truss = 0; truss < 12; ++truss) {
            const float x = 5.0F * truss - 27.5F;
            pieces.push_back(beam({x, 18, 7 * side}, {x, 21.5F, 0}, 0.3F));
            pieces.push_back(beam({x, 17.8F, 7 * side}, {-x / 2, 17.8F, -7 * side}, 0.25F));
            pieces.push_back(beam({x, 17.8F, 6.5F * side}, {x + 2, 7, -6.5F * side}, 0.04F));
            pieces.push_back(beam({-30, 18.2F + 0.29F * truss, (7 - 0.58F * truss) * side},
                                  {30, 18.2F + 0.29F * truss, (7 - 0.58F * truss) * side}, 0.15F));
        }
    }
    const Mesh ornament = urn();
    for (int place = -3; place <= 3; ++place) {
        pieces.push_back(placed(ornament, {7.5F * place, 0.5F, 0}));
    }
    return flattened(pieces);
}

} // namespace atrium::measure
