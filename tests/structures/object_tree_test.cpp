// The BVH's top level stays right, good and small through long play.

#include <algorithm>

#include <atrium/container.hpp>

#include "answers.hpp"
#include "shapes.hpp"
#include "support/memory.hpp"

namespace atrium::testing {
namespace {

/// The same props in any number of worlds, which give them the same ids.
class Play {
public:
    static constexpr float reach = 20;

    Play(std::vector<World*> worlds, std::size_t count) : worlds_(std::move(worlds))
    {
        while (props_.size() < count) {
            add(dice_.within(reach));
        }
        build();
    }

    void add(const Vec3& position)
    {
        props_.push_back({position, dice_.within(0.06F)});
        for (World* world : worlds_) {
            props_.back().id = world->add({.mesh = mesh_, .position = position});
        }
    }
    void remove(std::size_t count)
    {
        for (; count > 0; --count) {
            std::swap(props_[dice_.below(props_.size())], props_.back());
            for (World* world : worlds_) {
                world->remove(props_.back().id);
            }
            props_.pop_back();
        }
    }
    void replace(std::size_t count)
    {
        remove(count);
        for (; count > 0; --count) {
            add(dice_.within(reach));
        }
    }
    /// Every `stride`th prop drifts on and bounces off the walls, or else jumps anywhere.
    void move(std::size_t stride, bool jumps = false)
    {
        for (std::size_t i = 0; i < props_.size(); i += stride) {
            auto& [position, step, id] = props_[i];
            step = (position.array().abs() > reach && position.array() * step.array() > 0)
                       .select(-step, step);
            position = jumps ? dice_.within(reach) : Vec3(position + step);
            for (World* world : worlds_) {
                world->update(id, {.position = position});
            }
        }
    }
    void build()
    {
        for (World* world : worlds_) {
            world->build();
        }
    }

    [[nodiscard]] std::size_t count() const { return props_.size(); }
    [[nodiscard]] Ray ray_at_a_prop()
    {
        const Vec3 way = dice_.within(1).normalized();
        return {props_[dice_.below(props_.size())].position - 3 * way, way};
    }

private:
    struct Prop {
        Vec3 position;
        Vec3 step;
        ObjectId id{};
    };

    std::vector<World*> worlds_;
    Mesh mesh_ = cube();
    Dice dice_{5};
    std::vector<Prop> props_;
};

TEST(ObjectTree, AnswersAsBruteForceThroughEveryKindOfPlay)
{
    Answerer tested("bvh");
    Answerer oracle("brute_force");
    Play play({&tested.world, &oracle.world}, 700);
    const auto frames = [&](int count, FunctionRef<void(int)> edit) {
        for (int frame = 0; frame < count && !::testing::Test::HasFailure(); ++frame) {
            edit(frame);
            play.build();
            const Ray ray = play.ray_at_a_prop();
            EXPECT_EQ(facts(tested.rays.all(ray)), facts(oracle.rays.all(ray)));
        }
        // New handles remember no pairs, so they go through every node.
        auto found = tested.world.query<Collision>();
        auto expected = oracle.world.query<Collision>();
        EXPECT_EQ(facts(found.pairs({.bounds_only = true})),
                  facts(expected.pairs({.bounds_only = true})));
    };
    frames(100, [&](int) { play.move(1); });
    frames(60, [&](int) { play.replace(30); });
    frames(12, [&](int frame) { play.move(1 + frame % 4, true); });
    // Chunks stream in along a line, and then single props ever further away.
    frames(10, [&](int frame) {
        for (int i = 0; i < 60; ++i) {
            play.add({static_cast<float>(30 + 60 * frame + i), 0, 0});
        }
    });
    frames(100, [&](int frame) {
        play.add({0, 0, 30 * std::pow(1.1F, static_cast<float>(frame))});
    });
    frames(70, [&](int) {
        play.move(3);
        play.remove(play.count() / 10 + static_cast<std::size_t>(play.count() > 1));
    });
    EXPECT_EQ(play.count(), 1U);
}

/// How many nodes rays visit in a world, over how many they do in a new one with the same objects.
double visits_over_fresh(FunctionRef<void(Play&)> edit, int frames)
{
    const Value config = Value::parse(
        "plugins: {cds_container: {count_visits: true, queries: {RayShooting: bvh}}}", "test");
    World worn(config);
    World fresh(config);
    static_cast<void>(worn.query<RayShooting>());
    Play play({&worn, &fresh}, 3000);
    for (int frame = 0; frame < frames; ++frame) {
        edit(play);
        play.build();
    }
    std::vector<Ray> rays(1000);
    std::ranges::generate(rays, [&] { return play.ray_at_a_prop(); });
    const auto visits = [&](World& world) {
        auto shooting = world.query<RayShooting>();
        for (const Ray& ray : rays) {
            EXPECT_FALSE(shooting.all(ray).empty());
        }
        return world.service<Container>().report().at(0).statistics["nodes_visited"].number();
    };
    return visits(worn) / visits(fresh);
}

TEST(ObjectTree, StaysNearlyAsGoodAsANewOne)
{
    EXPECT_LT(visits_over_fresh([](Play& play) { play.move(1); }, 400), 1.25);
    EXPECT_LT(visits_over_fresh([](Play& play) { play.replace(60); }, 300), 1.25);
    EXPECT_LT(visits_over_fresh([](Play& play) { play.move(20, true); }, 100), 1.25);
}

TEST(ObjectTree, AndTheKernelTakeUnder300BytesAnObject)
{
    // A thread pool would add its own memory.
    World world(Value::parse("plugins: {cds_container: {threads: 1}}", "test"));
    auto rays = world.query<RayShooting>();
    const Mesh mesh = cube();
    Dice dice(2);
    constexpr int count = 20'000;
    const double before = megabytes_in_use();
    for (int i = 0; i < count; ++i) {
        world.add({.mesh = mesh, .position = dice.within(50)});
    }
    world.build();
    EXPECT_TRUE(rays.any({{0, 0, 0}, {1, 0.1F, 0}}) || rays.any({{0, 0, 0}, {0.1F, 1, 0}}));
    EXPECT_LT((megabytes_in_use() - before) * 1e6 / count, 300);
}

} // namespace
} // namespace atrium::testing
