// Each structure gives brute_force's answers, bit for bit, through random edits.

#include <hwy/targets.h>

#include "answers.hpp"
#include "shapes.hpp"

namespace atrium::testing {
namespace {

/// A structure and the oracle, given the same edits and the same questions.
class Trial {
public:
    Trial(const std::string& structure, unsigned seed, const Vec3& site)
        : tested_(structure), dice_(seed), site_(site)
    {
    }

    void run(int frames)
    {
        for (int frame = 0; frame < frames && !::testing::Test::HasFailure(); ++frame) {
            SCOPED_TRACE("frame " + std::to_string(frame));
            // The world fills, empties and fills again.
            const bool emptying = frame >= frames / 2 && frame < frames * 2 / 3;
            for (std::size_t edits = 1 + dice_.below(emptying ? 20 : 8); edits > 0; --edits) {
                edit(emptying);
            }
            both([](World& world) { world.build(); });
            for (int question = 0; question < 30; ++question) {
                compare_along(next_ray(), question % 6 == 0);
            }
            compare_around(next_ray());
            compare_batches();
            const PairSearch search{.bounds_only = frame % 4 != 0, .layers = next_mask()};
            EXPECT_EQ(facts(tested_.collision.pairs(search)),
                      facts(oracle_.collision.pairs(search)));
        }
        EXPECT_GT(hits_, frames * 5) << "too few rays hit anything for the test to mean much";
    }

private:
    template <class Edit>
    void both(const Edit& apply)
    {
        apply(tested_.world);
        apply(oracle_.world);
    }

    Mesh next_mesh()
    {
        const Vec3 corner = dice_.on_grid(2);
        switch (dice_.below(9)) {
        case 0:
            return triangle_soup(dice_, 60);
        case 1:
            return lumpy_ball(dice_, 5);
        case 2:
            return inside_out(cube(corner, 4));
        case 3:
            return joined(
                {cube(corner), sheet_at(1), triangle_soup(dice_, 9), cube(dice_.on_grid(4))});
        case 4:
            return ids_.empty() || dice_.one_in(4) ? Mesh() : oracle_.world.find(any_id())->mesh;
        default:
            return box(corner, corner + dice_.on_grid(2).cwiseAbs());
        }
    }

    ObjectId any_id() { return ids_[dice_.below(ids_.size())]; }
    LayerMask next_mask() { return dice_.one_in(5) ? 1 + dice_.below(2) : all_layers; }

    Vec3 next_position()
    {
        return site_ +
               (dice_.one_in(2) ? dice_.on_grid(6) : dice_.within(dice_.one_in(10) ? 900 : 8));
    }

    void edit(bool emptying)
    {
        const std::size_t roll = emptying ? 9 : dice_.below(10);
        if (roll < 4 || (ids_.empty() && !emptying)) {
            const ObjectSettings settings{.mesh = next_mesh(),
                                          .material = dice_.one_in(12) ? "air" : "wood",
                                          .position = next_position(),
                                          .solid = !dice_.one_in(10),
                                          .layers = static_cast<LayerMask>(1 + dice_.below(3))};
            tested_.world.add(settings);
            ids_.push_back(oracle_.world.add(settings));
        } else if (roll < 8) {
            const ObjectId id = any_id();
            ObjectUpdate update{.position =
                                    roll < 6 ? oracle_.world.find(id)->position + dice_.within(0.2F)
                                             : next_position()};
            if (dice_.one_in(2)) {
                update.rotation = rotation_from_degrees(dice_.one_in(2) ? dice_.within(180)
                                                                        : dice_.on_grid(1) * 180);
                update.scale =
                    dice_.within(2).unaryExpr([](float x) { return x + std::copysign(0.05F, x); });
            }
            both([&](World& world) { world.update(id, update); });
        } else if (roll < 9) {
            const ObjectId id = any_id();
            const Mesh mesh =
                dice_.one_in(2) ? next_mesh() : shaken(oracle_.world.find(id)->mesh, dice_, 0.1F);
            both([&](World& world) { world.rebuild(id, mesh); });
        } else if (!ids_.empty()) {
            const ObjectId id = any_id();
            both([&](World& world) { world.remove(id); });
            std::erase(ids_, id);
        }
    }

    /// Most are aimed at a corner or along the grid, where answers are hardest to agree on.
    Ray next_ray()
    {
        Ray ray{next_position(), dice_.one_in(3) ? dice_.on_grid(0.7F) : dice_.within(1),
                dice_.one_in(4) ? dice_.between(0, 9) : infinity, next_mask()};
        if (ids_.empty()) {
            return ray;
        }
        const Object& object = *oracle_.world.find(any_id());
        if (!object.bounds.isEmpty() && !dice_.one_in(3)) {
            const auto& vertices = object.mesh.parts().front()->vertices;
            ray.direction = object.to_world(vertices[dice_.below(vertices.size())]) - ray.origin;
        }
        ray.ignore = dice_.one_in(8) ? object.id : ObjectId{};
        return ray;
    }

    void compare_along(const Ray& ray, bool with_sweep)
    {
        const Hit wanted = oracle_.rays.closest(ray).value_or(Hit{});
        hits_ += wanted ? 1 : 0;
        EXPECT_EQ(facts(tested_.rays.closest(ray).value_or(Hit{})), facts(wanted));
        EXPECT_EQ(tested_.rays.any(ray), static_cast<bool>(wanted));
        EXPECT_EQ(facts(tested_.rays.all(ray)), facts(oracle_.rays.all(ray)));

        const Segment segment{ray.origin, ray.origin + 2 * ray.direction, ray.layers, ray.ignore};
        EXPECT_EQ(facts(tested_.occlusion.layers(segment)),
                  facts(oracle_.occlusion.layers(segment)));
        if (with_sweep) {
            Sweep sweep{.from = segment.from,
                        .to = segment.to,
                        .rotation = rotation_from_degrees(dice_.on_grid(1) * 90),
                        .layers = ray.layers,
                        .ignore = ray.ignore};
            if (dice_.one_in(4)) {
                sweep.hull = cylinder(0.5F, {0, 0.5F, 0});
            } else if (dice_.one_in(3)) {
                sweep.half_size = dice_.on_grid(1).cwiseAbs();
            } else {
                sweep.radius = 0.25F * dice_.below(4);
                sweep.half_axis = dice_.on_grid(0.6F);
            }
            EXPECT_EQ(facts(tested_.collision.sweep(sweep).value_or(Hit{})),
                      facts(oracle_.collision.sweep(sweep).value_or(Hit{})));
        }
    }

    /// A camera's rays, and then unrelated ones.
    void compare_batches()
    {
        const Ray model = next_ray();
        const float size = model.direction.norm() * (dice_.one_in(2) ? 1e-2F : 1e-6F);
        const auto step = [&] {
            return dice_.one_in(2) ? dice_.within(size) : Vec3(dice_.on_grid(1) / 128);
        };
        std::vector<Ray> rays = fan(model, step(), step(), 64);
        for (int i = 0; i < 20; ++i) {
            rays.push_back(next_ray());
        }
        compare_batch(tested_.rays, oracle_.rays, rays);
    }

    void compare_around(const Ray& ray)
    {
        const auto compare = [&](const auto& ask) {
            EXPECT_EQ(facts(ask(tested_)), facts(ask(oracle_)));
        };
        const NearSearch near{ray.origin, 1 + dice_.below(5), ray.max_distance, ray.layers,
                              ray.ignore};
        compare([&](Answerer& side) { return side.proximity.around(near); });
        const Capsule capsule{ray.origin, 0.5F * dice_.below(5), dice_.on_grid(1), ray.layers,
                              ray.ignore};
        compare([&](Answerer& side) { return side.collision.contacts(capsule); });
        const OrientedBox box{ray.origin, dice_.on_grid(3).cwiseAbs(),
                              rotation_from_degrees(dice_.on_grid(1) * 90)};
        compare([&](Answerer& side) { return side.collision.overlaps(box); });
        compare([&](Answerer& side) { return side.collision.overlaps(capsule); });
        compare([&](Answerer& side) { return side.collision.contacts(box, ContactMode::all); });
        const PairSearch in_range{.bounds_only = true,
                                  .range = Box(ray.origin.array() - 3, ray.origin.array() + 3)};
        compare([&](Answerer& side) { return side.collision.pairs(in_range); });
        if (!ray.direction.isZero(0)) {
            const View view{.position = ray.origin,
                            .facing = ray.direction,
                            .fov = dice_.between(1, 120),
                            .depth = ray.max_distance};
            const VisibilitySearch search{view, dice_.one_in(4), ray.layers};
            compare([&](Answerer& side) { return side.visibility.visible(search); });
        }
    }

    Answerer tested_;
    Answerer oracle_{"brute_force"};
    Dice dice_;
    Vec3 site_;
    std::vector<ObjectId> ids_;
    int hits_ = 0;
};

class Oracle : public ::testing::TestWithParam<const char*> {};

TEST_P(Oracle, AgreesThroughRandomEdits)
{
    // --gtest_shuffle with --gtest_repeat tries other seeds.
    const unsigned base =
        GTEST_FLAG_GET(shuffle) ? 10 * ::testing::UnitTest::GetInstance()->random_seed() : 0;
    for (unsigned seed = base; seed < base + 4; ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        Trial(GetParam(), seed, seed % 2 == 0 ? Vec3(0, 0, 0) : Vec3(20000, 500, -30000)).run(60);
    }
}

INSTANTIATE_TEST_SUITE_P(On, Oracle, ::testing::Values("bvh", "kdtree", "octree", "quadtree"),
                         [](const auto& each) { return each.param; });

class SimdTarget : public ::testing::TestWithParam<std::int64_t> {
protected:
    void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

TEST_P(SimdTarget, AgreesWithTheOracle)
{
    hwy::SetSupportedTargetsForTest(GetParam());
    Trial("bvh", 99, Vec3::Zero()).run(60);
}

/// Those that this processor has, but for those that bvh is not built for.
std::vector<std::int64_t> simd_targets()
{
    std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
    std::erase_if(targets, [](std::int64_t target) {
        return (target &
                (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)) != 0;
    });
    return targets;
}

INSTANTIATE_TEST_SUITE_P(Each, SimdTarget, ::testing::ValuesIn(simd_targets()),
                         [](const auto& each) { return hwy::TargetName(each.param); });

} // namespace
} // namespace atrium::testing
