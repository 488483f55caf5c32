#include <atrium/container.hpp>
#include <atrium/ray_shooting.hpp>

#include "on_each.hpp"
#include "shapes.hpp"

namespace atrium::testing {
namespace {

/// One-metre crates that drift at 1 m/s in an octree, at 60 frames a second.
class Drift {
public:
    Drift(std::size_t count, float top_speed)
    {
        const Mesh crate = cube();
        for (std::size_t i = 0; i < count; ++i) {
            // Each has a column to itself, so a ray from above finds it.
            const Vec3 position =
                Eigen::Vector3i(static_cast<int>(i % 100) * 9, 0, static_cast<int>(i / 100) * 9)
                    .cast<float>();
            crates_.emplace_back(
                world_.add({.mesh = crate, .position = position, .top_speed = top_speed}),
                dice_.within(1).normalized());
        }
        world_.build();
    }

    void run(int frames, float speed = 1)
    {
        constexpr float dt = 1.0F / 60;
        for (int frame = 0; frame < frames; ++frame) {
            for (const auto& [id, way] :
                 speed > 0 ? std::span(crates_) : std::span(crates_).first(0)) {
                world_.update(id, {.position = world_.find(id)->position + way * speed * dt});
            }
            world_.build(dt);
            const Object& crate = *world_.find(crates_[dice_.below(crates_.size())].first);
            ASSERT_EQ(rays_.closest(crate.position + Vec3(0.49F, 1, -0.49F), {0, -1, 0})
                          .value_or(Hit{})
                          .object,
                      crate.id);
        }
    }

    [[nodiscard]] double reinsertions()
    {
        return world_.service<Container>().report().at(0).statistics.find("reinsertions")->number();
    }

private:
    World world_{all_on("octree")};
    RayShooting rays_ = world_.query<RayShooting>();
    Dice dice_{7};
    std::vector<std::pair<ObjectId, Vec3>> crates_;
};

TEST(TopSpeed, SparesTheOctreeNineInTenReinsertions)
{
    Drift unknown(200, 0);
    Drift promised(200, 1);
    unknown.run(120);
    promised.run(120);
    EXPECT_GT(promised.reinsertions(), 0);
    EXPECT_LT(10 * promised.reinsertions(), unknown.reinsertions());
}

TEST(TopSpeed, AnObjectThatStopsCostsNothingMore)
{
    Drift drift(10, 1);
    drift.run(10);
    drift.run(100, 0);
    const double before = drift.reinsertions();
    drift.run(300, 0);
    EXPECT_EQ(drift.reinsertions(), before);
}

TEST(TopSpeed, ABrokenPromiseStillGetsRightAnswers)
{
    Drift drift(1, 0.01F);
    drift.run(200, 20);
    EXPECT_GT(drift.reinsertions(), 50);
}

} // namespace
} // namespace atrium::testing
