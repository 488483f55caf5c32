// The trees that keep their triangles in packets, and the toolkit's parts that they share.

#include <atrium/toolkit/packets.hpp>

#include "answers.hpp"
#include "shapes.hpp"

namespace atrium::testing {
namespace {

/// Packs a part, and expects each triangle in exactly one lane, with its corners in order. Returns
/// the number of pairs.
std::size_t expect_packed_whole(const MeshPart& part)
{
    const auto pairs = toolkit::pair_triangles(part);
    std::vector<TrianglePacket> packets;
    toolkit::append_packets(part, pairs, packets);
    EXPECT_EQ(packets.size(), toolkit::packet_count(pairs.size()));
    std::vector<int> uses(part.triangles.size());
    for (const TrianglePacket& packet : packets) {
        for (std::size_t lane = 0; lane < TrianglePacket::width; ++lane) {
            if (packet.triangles[lane] != TrianglePacket::no_triangle) {
                const std::uint32_t triangle = TrianglePacket::triangle_of(packet.triangles[lane]);
                ++uses.at(triangle);
                EXPECT_EQ(packet.corners(lane), part.corners(triangle));
            }
        }
    }
    EXPECT_THAT(uses, ::testing::Each(1));
    return pairs.size();
}

TEST(Packets, HoldEachTriangleOnceWithItsCornersInOrder)
{
    Dice dice(1);
    expect_packed_whole(part_of(triangle_soup(dice, 301)));
    const MeshPart ball = part_of(lumpy_ball(dice, 20));
    EXPECT_LT(expect_packed_whole(ball), ball.triangles.size() * 0.6);
}

TEST(Packets, PairByPositionAndOnlyAcrossAnEdge)
{
    const std::vector<Vec3> unwelded{{0, 0, 0}, {1, 0, 0}, {0, 1, 0},
                                     {1, 1, 0}, {0, 1, 0}, {1, 0, 0}};
    EXPECT_EQ(expect_packed_whole(part_of({unwelded, {{0, 1, 2}, {3, 4, 5}}})), 1U);
    // A packet cannot hold two that run the same way along their edge.
    EXPECT_EQ(expect_packed_whole(part_of({unwelded, {{0, 1, 2}, {3, 5, 4}}})), 2U);
}

class PacketTrees : public ::testing::TestWithParam<const char*> {
protected:
    void add(const ObjectSettings& settings)
    {
        tested.world.add(settings);
        oracle.world.add(settings);
    }

    /// Asks for rays, sweeps and nearest points, from within `reach` of `centre` and toward it.
    void expect_the_oracles_answers(const Vec3& centre, float reach, int requests)
    {
        tested.world.build();
        oracle.world.build();
        int hits = 0;
        for (int i = 0; i < requests && !HasFailure(); ++i) {
            const Vec3 from = centre + (i % 2 == 0 ? dice.within(reach) : dice.on_grid(reach));
            const Vec3 to = centre + dice.on_grid(reach / 2);
            const Ray ray{from, to - from};
            hits += oracle.rays.any(ray) ? 1 : 0;
            const auto compare = [&](const auto& ask) {
                EXPECT_EQ(facts(ask(tested)), facts(ask(oracle))) << "request " << i;
            };
            compare([&](Answerer& side) { return side.rays.closest(ray).value_or(Hit{}); });
            compare([&](Answerer& side) { return side.rays.all(ray); });
            compare([&](Answerer& side) { return side.occlusion.layers({from, to}); });
            compare([&](Answerer& side) { return side.proximity.around({from, 3}); });
            compare([&](Answerer& side) {
                return side.collision.sweep({from, to, reach / 20}).value_or(Hit{});
            });
        }
        EXPECT_GT(hits, requests / 10) << "too few rays hit anything for the test to mean much";
    }

    Answerer tested{GetParam()};
    Answerer oracle{"brute_force"};
    Dice dice{7};
};

TEST_P(PacketTrees, AgreeOnMeshesManyLevelsDeep)
{
    add({.mesh = lumpy_ball(dice, 25)});
    add({.mesh = triangle_soup(dice, 1500),
         .rotation = rotation_from_degrees({10, 20, 30}),
         .scale = {1, -0.5F, 2}});
    expect_the_oracles_answers(Vec3::Zero(), 3, 150);
}

TEST_P(PacketTrees, AgreeOnTrianglesThatNoPlaneSeparates)
{
    // Copies of one triangle, a stack of others, and one so far off that all share a cell.
    std::vector<Vec3> vertices{{1e7F, 0, 0}, {1e7F, 1, 0}, {1e7F, 0, 1}};
    std::vector<Triangle> triangles{{0, 1, 2}};
    for (std::uint32_t i = 1; i < 100; ++i) {
        const float y = i < 40 ? 0 : static_cast<float>(i) / 64;
        vertices.insert(vertices.end(), {{-2, y, -2}, {-2, y, 2}, {2, y, 0}});
        triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
    }
    add({.mesh = {vertices, triangles}});
    expect_the_oracles_answers(Vec3::Zero(), 3, 100);
}

TEST_P(PacketTrees, AgreeWhileChunksOfTerrainGetTheirTrees)
{
    std::vector<Mesh> chunks;
    for (int i = 0; i < 25; ++i) {
        MeshPart part = part_of(lumpy_ball(dice, 3));
        for (Vec3& vertex : part.vertices) {
            vertex += 2 * Eigen::Vector3i(i % 5 - 2, 0, i / 5 - 2).cast<float>();
        }
        chunks.emplace_back(part.vertices, part.triangles);
    }
    add({.mesh = joined(chunks), .role = Role::terrain});
    expect_the_oracles_answers(Vec3::Zero(), 5, 600);
}

TEST_P(PacketTrees, AgreeOnMoreObjectsInOnePlaceThanASearchKeepsWaiting)
{
    for (int i = 0; i < 150; ++i) {
        add({.mesh = cube(Vec3::Zero(), 2),
             .position = i < 90 ? Vec3::Zero() : dice.within(1e-3F)});
    }
    expect_the_oracles_answers(Vec3::Zero(), 3, 30);
    EXPECT_EQ(tested.proximity.around({Vec3(5, 0, 0), 1000}).size(), 150U);
}

INSTANTIATE_TEST_SUITE_P(On, PacketTrees, ::testing::Values("kdtree", "octree", "quadtree"),
                         [](const auto& each) { return each.param; });

} // namespace
} // namespace atrium::testing
