#include <cmath>
#include <map>
#include <random>
#include <sstream>

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

using Corner = std::array<int, 2>;
using Outline = std::vector<Corner>;

/// Traces the outline of the cells that are joined to the first one. It grows by a cell at a time,
/// as a spanning tree. Most walls between two cells are then taken out, and those that stay are
/// slits, which lead to the holes. The outline has every collinear corner, and may touch itself.
Outline random_keyhole_outline(std::mt19937& random, int side)
{
    Outline ring{{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    std::map<Corner, bool> taken{{{0, 0}, true}};
    for (int attempt = 0; attempt < 3 * side * side; ++attempt) {
        const std::size_t at = random() % ring.size();
        const Corner from = ring[at];
        const Corner to = ring[(at + 1) % ring.size()];
        const Corner out{to[1] - from[1], from[0] - to[0]};
        const Corner first{from[0] + out[0], from[1] + out[1]};
        const Corner second{to[0] + out[0], to[1] + out[1]};
        const Corner cell{std::min(from[0], second[0]), std::min(from[1], second[1])};
        if (std::max(std::abs(cell[0]), std::abs(cell[1])) < side &&
            !std::exchange(taken[cell], true)) {
            ring.insert(ring.begin() + static_cast<std::ptrdiff_t>(at) + 1, {first, second});
        }
    }
    for (std::size_t at = 0; at + 2 < ring.size(); ++at) {
        if (ring[at] == ring[at + 2] && random() % 8 != 0) {
            const auto tip = ring.begin() + static_cast<std::ptrdiff_t>(at) + 1;
            ring.erase(tip, tip + 2);
            at -= std::min<std::size_t>(at, 2);
        }
    }
    return ring;
}

class Polygons : public ::testing::Test {
public:
    /// Loads an outline as one face, in the plane of the axes `axis` and the next.
    Mesh load(const Outline& ring, int axis = 0)
    {
        std::ostringstream text;
        std::string face = "f";
        for (std::size_t i = 0; i < ring.size(); ++i) {
            std::array<int, 3> position{};
            position.at(axis) = ring[i][0];
            position.at((axis + 1) % 3) = ring[i][1];
            text << "v " << position[0] << ' ' << position[1] << ' ' << position[2] << '\n';
            face += " " + std::to_string(i + 1);
        }
        return world.service<Importers>().load(folder.write("a.obj", text.str() + face + "\n"));
    }

    /// Triangles that have a polygon's outline and all wind as it does cover it exactly once.
    void expect_covered(const Outline& ring, int axis = 0, bool may_overlap = false)
    {
        SCOPED_TRACE(ring.size() < 200 ? ::testing::PrintToString(ring) : "a long outline");
        const auto turn = [](const Corner& a, const Corner& b, const Corner& c) {
            return 1.0 * (b[0] - a[0]) * (c[1] - a[1]) - 1.0 * (b[1] - a[1]) * (c[0] - a[0]);
        };
        std::map<std::pair<Corner, Corner>, int> edges;
        const auto count_edge = [&](const Corner& from, const Corner& to) {
            edges[std::minmax(from, to)] += from == to ? 0 : from < to ? 1 : -1;
        };
        double area = 0;
        for (std::size_t i = 0; i < ring.size(); ++i) {
            count_edge(ring[(i + 1) % ring.size()], ring[i]);
            area += turn(ring[0], ring[i], ring[(i + 1) % ring.size()]);
        }
        const Mesh mesh = load(ring, axis);
        ASSERT_EQ(mesh.triangle_count(), ring.size() - 2);
        int flipped = 0;
        for (std::uint32_t i = 0; i < mesh.triangle_count(); ++i) {
            std::array<Corner, 3> flat{};
            std::ranges::transform(mesh.parts()[0]->corners(i), flat.begin(), [&](const Vec3& at) {
                return Corner{static_cast<int>(at[axis]), static_cast<int>(at[(axis + 1) % 3])};
            });
            flipped += turn(flat[0], flat[1], flat[2]) * area < 0 ? 1 : 0;
            count_edge(flat[0], flat[1]);
            count_edge(flat[1], flat[2]);
            count_edge(flat[2], flat[0]);
        }
        EXPECT_TRUE(may_overlap || flipped == 0) << flipped << " triangles are flipped";
        EXPECT_TRUE(std::ranges::all_of(edges, [](const auto& edge) { return edge.second == 0; }));
    }

    ScratchFolder folder;
    World world;
};

TEST_F(Polygons, AreCoveredFromAnyCornerInEitherDirection)
{
    const std::vector<Outline> shapes{
        {{0, 0}, {4, 2}, {0, 4}, {1, 2}},
        {{0, 0}, {2, 0}, {4, 0}, {2, 3}},
        {{0, 0}, {4, 0}, {4, 2}, {2, 2}, {2, 4}, {0, 4}},
        {{0, 0}, {0, 0}, {4, 0}, {4, 2}, {2, 2}, {2, 2}, {2, 4}, {0, 4}, {0, 0}},
        // A keyhole, two squares that meet at a corner, and a square with a bent whisker.
        {{0, 0}, {6, 0}, {6, 6}, {0, 6}, {0, 0}, {2, 2}, {2, 4}, {4, 4}, {4, 2}, {2, 2}},
        {{0, 0}, {2, 0}, {2, 2}, {4, 2}, {4, 4}, {2, 4}, {2, 2}, {0, 2}},
        {{0, 0}, {4, 0}, {5, 0}, {5, 1}, {5, 0}, {4, 0}, {4, 4}, {0, 4}}};
    for (Outline ring : shapes) {
        for (std::size_t i = 0; i < 2 * ring.size(); ++i) {
            expect_covered(ring, static_cast<int>(i % 3));
            std::rotate(ring.begin(), ring.begin() + 1, ring.end());
            if (i + 1 == ring.size()) {
                std::ranges::reverse(ring);
            }
        }
    }
}

TEST_F(Polygons, WithSlitsAndHolesAreCovered)
{
    std::mt19937 random(1);
    for (int round = 0; round < 400 && !HasFailure(); ++round) {
        Outline ring = random_keyhole_outline(random, 2 + round % 9);
        // A shear changes which ears are shortest.
        for (Corner& corner : ring) {
            corner[0] += round % 4 * corner[1];
        }
        expect_covered(ring, round % 3);
    }
}

TEST_F(Polygons, ThatCrossThemselvesKeepTheirOutline)
{
    std::mt19937 random(2);
    for (std::size_t count = 4; count < 100; ++count) {
        Outline ring(count);
        for (Corner& corner : ring) {
            corner = {static_cast<int>(random() % 9), static_cast<int>(random() % 9)};
        }
        expect_covered(ring, 0, true);
    }
}

TEST_F(Polygons, MayHaveManyCorners)
{
    Outline comb{{0, -1}};
    for (int tooth = 5000; tooth > 0; --tooth) {
        comb.insert(comb.end(), {{2 * tooth, 0}, {2 * tooth, 99}, {2 * tooth - 1, 99}});
        comb.push_back({2 * tooth - 1, 0});
    }
    expect_covered(comb);
}

TEST_F(Polygons, ThatWouldTakeQuadraticTimeAreRefused)
{
    Outline petals;
    for (int petal = 0; petal < 10000; ++petal) {
        petals.insert(petals.end(), {{0, 0}, {50000, 2 * petal}, {50000, 2 * petal + 1}});
    }
    EXPECT_THAT([&] { load(petals); }, refuses("a.obj", "30000 corners"));
}

} // namespace
} // namespace atrium::testing
