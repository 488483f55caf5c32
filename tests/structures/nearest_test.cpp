#include <atrium/proximity.hpp>

#include "on_each.hpp"
#include "shapes.hpp"

namespace atrium::testing {
namespace {

using NearestFirst = OnEachStructure;
ON_EACH_STRUCTURE(NearestFirst);

// From the middle of a shell everything is about as near, which overflows the BVH's queue.
TEST_P(NearestFirst, AgreesWithBruteForceInsideShellsOfFacesAndOfObjects)
{
    World oracle{all_on("brute_force")};
    for (World* each : {&world, &oracle}) {
        Dice dice(1);
        each->add({.mesh = lumpy_ball(dice, 40), .scale = {9, 9, 9}});
        for (int i = 0; i < 1500; ++i) {
            each->add({.mesh = cube(),
                       .position = dice.within(1).normalized() * 12,
                       .rotation = rotation_from_degrees(dice.within(90))});
        }
        each->build();
    }
    auto ours = world.query<Proximity>();
    auto theirs = oracle.query<Proximity>();
    const auto facts = [](const Hit& hit) {
        return std::tuple(hit.object, hit.triangle, hit.distance);
    };
    Dice dice(2);
    for (const std::size_t count : {1, 8, 1, 300, 2, 1400, 1}) {
        const NearSearch search{.point = dice.within(0.2F), .count = count};
        const auto found = ours.around(search);
        EXPECT_EQ(found.size(), count);
        EXPECT_TRUE(std::ranges::equal(found, theirs.around(search), {}, facts, facts));
    }
}

} // namespace
} // namespace atrium::testing
