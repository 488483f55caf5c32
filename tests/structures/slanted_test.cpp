// Rays where bvh's shortcuts are hardest to get right: in meshes whose long, slanted triangles it
// cuts into pieces, and among faces that are too close for single precision to put in order.

#include "answers.hpp"
#include "shapes.hpp"

namespace atrium::testing {
namespace {

/// Long slivers and large quads at any angle, first, and then many small triangles among them.
constexpr std::uint32_t slanted_count = 40;

Mesh scaffold(Dice& dice, const Vec3& centre)
{
    std::vector<Vec3> vertices;
    std::vector<Triangle> triangles;
    for (std::uint32_t first = 0; first < 2 * slanted_count; first += 4) {
        const Vec3 corner = centre + dice.within(5);
        const Vec3 along = dice.within(10);
        const Vec3 across = dice.within(std::pow(10.0F, dice.between(-4, 1)));
        vertices.insert(vertices.end(),
                        {corner, corner + along, corner + along + across, corner + across});
        triangles.push_back({first, first + 1, first + 2});
        triangles.push_back({first + 2, first + 3, first});
    }
    for (int i = 0; i < 600; ++i) {
        const Vec3 corner = centre + dice.within(8);
        const auto first = static_cast<std::uint32_t>(vertices.size());
        vertices.insert(vertices.end(),
                        {corner, corner + dice.within(0.1F), corner + dice.within(0.1F)});
        triangles.push_back({first, first + 1, first + 2});
    }
    return {vertices, triangles};
}

class BvhAndOracle : public ::testing::Test {
protected:
    ObjectId place(const ObjectSettings& settings)
    {
        tested.world.add(settings);
        const ObjectId id = oracle.world.add(settings);
        build();
        return id;
    }

    void build()
    {
        tested.world.build();
        oracle.world.build();
    }

    /// Aimed at one of the first triangles of an object, often at an edge and almost in its plane.
    /// It may start or end about there.
    Ray ray_at(ObjectId id, std::uint32_t triangles)
    {
        const Object& object = *oracle.world.find(id);
        const auto [a, b, c] = object.mesh.parts()[0]->corners(dice.below(triangles));
        const float inward = dice.one_in(2) ? 0 : dice.between(0, 1);
        const Vec3 on_edge = a + dice.between(0, 1) * (b - a);
        const Vec3 target = object.to_world(on_edge + inward * (c - on_edge));
        const Vec3 in_plane = dice.between(-1, 1) * (b - a) + dice.between(-1, 1) * (c - a);
        const Vec3 way =
            object.linear * in_plane + dice.within(std::pow(10.0F, dice.between(-6, 2)));
        const float lead = dice.one_in(4) ? 0 : 1;
        const float spare = dice.between(-1, 1) * std::pow(10.0F, dice.between(-7, -1));
        return {target - lead * way, way, dice.one_in(2) ? infinity : way.norm() * (1 + spare)};
    }

    /// Every way to ask must agree with the oracle.
    void compare(ObjectId id, std::uint32_t triangles, int count)
    {
        std::vector<Ray> rays;
        for (int i = 0; i < count && !HasFailure(); ++i) {
            const Ray& ray = rays.emplace_back(ray_at(id, triangles));
            const Hit wanted = oracle.rays.closest(ray).value_or(Hit{});
            EXPECT_EQ(facts(tested.rays.closest(ray).value_or(Hit{})), facts(wanted));
            EXPECT_EQ(tested.rays.any(ray), static_cast<bool>(wanted));
            EXPECT_EQ(facts(tested.rays.all(ray)), facts(oracle.rays.all(ray)));
            if (i % 64 == 0) {
                const float step = ray.direction.norm() * std::pow(10.0F, dice.between(-7, -2));
                compare_batch(tested.rays, oracle.rays,
                              fan(ray, dice.within(step), dice.within(step), 64));
            }
        }
        EXPECT_GT(compare_batch(tested.rays, oracle.rays, rays), count / 4);
    }

    Answerer tested{"bvh"};
    Answerer oracle{"brute_force"};
    Dice dice{GTEST_FLAG_GET(shuffle)
                  ? static_cast<unsigned>(::testing::UnitTest::GetInstance()->random_seed())
                  : 1};
};

TEST_F(BvhAndOracle, AgreeOnRaysThatGrazeCutTriangles)
{
    compare(place({.mesh = scaffold(dice, Vec3::Zero())}), slanted_count, 3000);
    compare(place({.mesh = scaffold(dice, {900, 0, -300})}), slanted_count, 1500);
    compare(place({.mesh = scaffold(dice, Vec3::Zero()),
                   .position = {-70, 20, 3000},
                   .rotation = rotation_from_degrees({11, 47, 83}),
                   .scale = {2, 0.3F, -1}}),
            slanted_count, 1500);
}

TEST_F(BvhAndOracle, AgreeAsAMeshWithCutTrianglesDeforms)
{
    const ObjectId id = place({.mesh = scaffold(dice, Vec3::Zero())});
    for (const float reach : {1e-3F, 1e-3F, 3.0F, 0.1F}) {
        const Mesh mesh = shaken(oracle.world.find(id)->mesh, dice, reach);
        tested.world.rebuild(id, mesh);
        oracle.world.rebuild(id, mesh);
        build();
        compare(id, slanted_count, 300);
    }
}

TEST_F(BvhAndOracle, AgreeOnWhatTouchesCutTriangles)
{
    const ObjectId id = place({.mesh = scaffold(dice, Vec3::Zero())});
    for (int i = 0; i < 60; ++i) {
        const Ray ray = ray_at(id, slanted_count);
        const Vec3 near = ray.origin + ray.direction + dice.within(0.05F);
        const NearSearch search{.point = near};
        EXPECT_EQ(facts(tested.proximity.around(search)), facts(oracle.proximity.around(search)));
        const Sweep ball{.from = near + dice.within(1), .to = near, .radius = 0.05F};
        EXPECT_EQ(facts(tested.collision.sweep(ball).value_or(Hit{})),
                  facts(oracle.collision.sweep(ball).value_or(Hit{})));
        place({.mesh = cube(Vec3::Zero(), 0.05F), .position = near, .role = Role::prop});
    }
    const auto wanted = facts(oracle.collision.pairs({}));
    EXPECT_GT(wanted.size(), 5U);
    EXPECT_EQ(facts(tested.collision.pairs({})), wanted);
}

TEST_F(BvhAndOracle, AgreeOnFacesThatAlmostCoincide)
{
    const Mesh mesh = cube(Vec3::Zero(), 3);
    const Rotation rotation = rotation_from_degrees({20, 30, 40});
    ObjectId id;
    for (const float gap : {0.0F, 0.0F, 1e-7F, 1e-6F, 1e-5F, 1e-4F, 1e-3F, 0.0F}) {
        id = place({.mesh = mesh,
                    .material = gap == 1e-3F ? "air" : "wood",
                    .position = dice.within(gap),
                    .rotation = rotation});
    }
    compare(id, 12, 2000);
}

} // namespace
} // namespace atrium::testing
