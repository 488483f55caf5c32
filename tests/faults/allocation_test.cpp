#include <cstdlib>

#include <gmock/gmock.h>

#include <atrium/collision.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/region_lookup.hpp>

#include "structures/on_each.hpp"

namespace {

/// How many more of this thread's allocations succeed before one fails; negative for all.
thread_local long allocations_left = -1;

} // namespace

// Every form is replaced, so that a sanitizer sees each block freed as it was made.

void* operator new(std::size_t size)
{
    void* block =
        allocations_left >= 0 && allocations_left-- == 0 ? nullptr : std::malloc(size + 1);
    return block != nullptr ? block : throw std::bad_alloc();
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept
{
    return std::malloc(size + 1);
}

[[gnu::noinline]] void operator delete(void* block) noexcept
{
    std::free(block);
}

[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept
{
    std::free(block);
}

namespace atrium::testing {
namespace {

/// A world whose every call fails at each of its allocations in turn, beside one that is spared.
class FailedAllocations : public OnEachStructure {
public:
    void insist(FunctionRef<void(World&)> call)
    {
        call(spared);
        for (long failing = 0;; ++failing) {
            allocations_left = failing;
            try {
                call(world);
                allocations_left = -1;
                return;
            } catch (const std::exception& error) {
                ASSERT_EQ(std::exchange(allocations_left, -1), -1) << error.what();
                ++failures;
            }
            // Whatever it did, readers have a whole frame.
            const auto hit = rays.closest({1, 1, 1}, {1, 0, 0});
            ASSERT_TRUE(!hit || rays.frame().find(hit->object) != nullptr);
        }
    }

    static std::vector<float> answers_of(World& asked)
    {
        asked.settle();
        std::vector<float> answers;
        auto shooting = asked.query<RayShooting>();
        auto collision = asked.query<Collision>();
        for (const Hit& hit : shooting.all({{-5, 1, 1}, {1, 0.01F, 0}})) {
            answers.push_back(hit.distance);
        }
        answers.push_back(static_cast<float>(collision.pairs().size()));
        const auto room = asked.query<RegionLookup>().at({1, 1, 1});
        answers.push_back(room ? room->volume + room->area : -1);
        return answers;
    }

    void build_and_compare()
    {
        insist([](World& each) { each.build(); });
        EXPECT_EQ(answers_of(world), answers_of(spared));
    }

    World spared{all_on(GetParam())};
    RayShooting rays = world.query<RayShooting>();
    int failures = 0;
};
ON_EACH_STRUCTURE(FailedAllocations);

TEST_P(FailedAllocations, LoseNoEditAndLeaveAWorldThatWorks)
{
    EXPECT_EQ(answers_of(world), answers_of(spared));
    const auto id_of = [](World& each, const char* name) { return each.find(name)->id; };
    for (int side = 0; side < 6; ++side) {
        Box wall(Vec3(-0.2F, -0.2F, -0.2F), Vec3(3.2F, 2.2F, 2.2F));
        const int axis = side / 2;
        (side % 2 == 0 ? wall.max()[axis] = 0 : wall.min()[axis] = wall.max()[axis] - 0.2F);
        const ObjectSettings settings{"a wall with a long name, " + std::to_string(side),
                                      box(wall.min(), wall.max())};
        insist([&](World& each) { each.add(settings); });
    }
    build_and_compare();
    const ObjectSettings divider{"divider", box({2, 0, 0}, {2.2F, 2, 2})};
    insist([&](World& each) { each.add(divider); });
    build_and_compare();
    insist(
        [&](World& each) { each.update(id_of(each, "divider"), {.position = Vec3(-0.5F, 0, 0)}); });
    build_and_compare();
    const Mesh thicker = box({2, 0, 0}, {2.8F, 2, 2});
    insist([&](World& each) { each.rebuild(id_of(each, "divider"), thicker); });
    build_and_compare();
    insist([&](World& each) { each.remove(id_of(each, "divider")); });
    build_and_compare();
    EXPECT_GT(failures, 50);
}

} // namespace
} // namespace atrium::testing
