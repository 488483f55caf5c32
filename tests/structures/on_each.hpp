#pragma once

#include <gmock/gmock.h>

#include "support/worlds.hpp"

namespace atrium::testing {

/// The base of tests that run once on each structure.
class OnEachStructure : public ::testing::TestWithParam<const char*> {
protected:
    /// Adds an object, and builds.
    ObjectId place(const ObjectSettings& settings)
    {
        const ObjectId id = world.add(settings);
        world.build();
        return id;
    }

    World world{all_on(GetParam())};
};

MATCHER_P(IsNear, wanted, "")
{
    return (arg - wanted).norm() < 1e-4F;
}

} // namespace atrium::testing

#define ON_EACH_STRUCTURE(Suite)                                                                   \
    INSTANTIATE_TEST_SUITE_P(                                                                      \
        On, Suite, ::testing::Values("bvh", "kdtree", "octree", "quadtree", "brute_force"),        \
        [](const auto& each) { return each.param; })
