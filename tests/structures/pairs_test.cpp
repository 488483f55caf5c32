// The shortcuts of the search for pairs must never change an answer.

#include <atrium/collision.hpp>
#include <atrium/material.hpp>

#include "on_each.hpp"
#include "shapes.hpp"

namespace atrium::testing {
namespace {

/// The same faces, and a second part that has none with area. Only a mesh of one part has a hull.
Mesh without_a_hull(const Mesh& mesh)
{
    return joined({mesh, Mesh({mesh.parts().front()->corners(0)[0]}, {{0, 0, 0}})});
}

Mesh cube_with_a_face_of_air()
{
    const MeshPart part = part_of(cube());
    std::vector<MaterialId> materials(part.triangles.size(), object_material);
    materials[4] = materials[5] = air_material;
    return {part.vertices, part.triangles, materials};
}

/// Two objects, as the defaults test them and as nothing but their triangles do: `kdtree` has no
/// tree-against-tree traversal, and its meshes have no hulls.
class PairBothWays {
public:
    PairBothWays(const ObjectSettings& still, const ObjectSettings& mover)
    {
        for (ObjectSettings each : {still, mover}) {
            fast_ids_.push_back(fast_.add(each));
            each.mesh = without_a_hull(each.mesh);
            plain_ids_.push_back(plain_.add(each));
        }
    }

    bool collides_at(const Vec3& position)
    {
        fast_.update(fast_ids_[1], {.position = position});
        plain_.update(plain_ids_[1], {.position = position});
        fast_.build();
        plain_.build();
        const bool wanted = plain_collision_.collide(plain_ids_[0], plain_ids_[1]);
        EXPECT_EQ(fast_collision_.collide(fast_ids_[0], fast_ids_[1]), wanted) << "afresh";
        EXPECT_EQ(!fast_collision_.pairs().empty(), wanted) << "from the last frame's hint";
        return wanted;
    }

private:
    World fast_{all_on("bvh")};
    World plain_{all_on("kdtree")};
    Collision fast_collision_ = fast_.query<Collision>();
    Collision plain_collision_ = plain_.query<Collision>();
    std::vector<ObjectId> fast_ids_;
    std::vector<ObjectId> plain_ids_;
};

struct PairSetting {
    const char* name;
    /// In metres.
    float size;
    Vec3 place;
};

class PairShortcuts : public ::testing::TestWithParam<PairSetting> {
protected:
    ObjectSettings any_object(bool is_square)
    {
        ObjectSettings object{.mesh = meshes_[dice.below(meshes_.size())],
                              .position = GetParam().place,
                              .scale = Vec3::Constant(GetParam().size),
                              .solid = !dice.one_in(6)};
        const Vec3 degrees = is_square ? Vec3(180 * dice.on_grid(1)) : dice.within(180);
        object.rotation = rotation_from_degrees(degrees);
        if (dice.one_in(2)) {
            object.scale.array() *= dice.within(1.5F).array().exp();
        }
        object.scale[dice.below(3)] *= dice.one_in(3) ? -1 : 1;
        return object;
    }

    Dice dice{11};

private:
    std::vector<Mesh> meshes_{cube(),
                              cube(),
                              cube({0.4F, -0.2F, 0.1F}),
                              box({-1, -0.02F, -0.1F}, {1, 0.02F, 0.1F}),
                              sphere(0.5F),
                              capsule(0.3F, {0, 0.5F, 0}),
                              cylinder(0.4F, {0.3F, 0.3F, 0}),
                              shaken(sphere(0.5F), dice, 0.002F),
                              lumpy_ball(dice, 4),
                              triangle_soup(dice, 12),
                              sheet_at(0),
                              inside_out(cube()),
                              cube_with_a_face_of_air()};
};
INSTANTIATE_TEST_SUITE_P(Objects, PairShortcuts,
                         ::testing::Values(PairSetting{"ordinary", 1, {3, 1, -2}},
                                           PairSetting{"tiny", 1e-5F, {0, 0, 0}},
                                           PairSetting{"huge", 1e6F, {0, 0, 0}},
                                           PairSetting{"far_out", 1, {40'000, 30, -40'000}}),
                         [](const auto& each) { return each.param.name; });

TEST_P(PairShortcuts, GiveTheAnswersOfTheTrianglesAlone)
{
    int contacts = 0;
    for (int trial = 0; trial < 120 && !HasFailure(); ++trial) {
        SCOPED_TRACE(trial);
        // Square objects come to rest face to face.
        const bool is_square = dice.one_in(3);
        const ObjectSettings still = any_object(is_square);
        PairBothWays pair(still, any_object(is_square));
        const Vec3 start = GetParam().place + GetParam().size * dice.within(0.3F);
        const Vec3 way = GetParam().size * (is_square ? Vec3::Unit(dice.below(3)).eval()
                                                      : dice.within(1).normalized());
        // Bisection closes in on the last touch from both sides, down to the last bit.
        float near = 0;
        float far = 16;
        for (int step = 0; step < 30; ++step) {
            const float middle = (near + far) / 2;
            (pair.collides_at(start + middle * way) ? near : far) = middle;
        }
        contacts += near > 0 ? 1 : 0;
        for (int step = 0; step < 12; ++step) {
            pair.collides_at(start + near * (1.2F - 0.1F * step) * way);
        }
    }
    EXPECT_GT(contacts, 60);
}

using PairMemory = OnEachStructure;
ON_EACH_STRUCTURE(PairMemory);

TEST_P(PairMemory, ASolidJustUnderAnothersTopLiesInIt)
{
    const ObjectId block = place({.mesh = box({-2, -4, -2}, {2, 0, 2}), .position = {0, 1000, 0}});
    // Its first vertex is on top, and three floats below the block's top face.
    const ObjectId crate = place({.mesh = box({0, 0, 0}, {1, 1, 1}),
                                  .position = {0, 1000 - 0x3p-14F, 0},
                                  .scale = {1, -1, 1}});
    auto collision = world.query<Collision>();
    EXPECT_TRUE(collision.collide(block, crate));
    EXPECT_EQ(collision.pairs().size(), 1U);
}

/// Objects that drift, turn, jump, change and are replaced.
class PairCrowd {
public:
    explicit PairCrowd(World& world) : world_(world) {}

    void add(std::size_t count, float size)
    {
        for (std::size_t i = 0; i < count; ++i) {
            members_.push_back(any_member(size));
        }
    }

    /// Moves every `stride`th member by up to `step` metres, and edits a few in other ways.
    void stir(std::size_t stride, float step)
    {
        for (std::size_t i = 0; i < members_.size(); i += stride) {
            Member& each = members_[i];
            const Vec3 position = world_.find(each.id)->position;
            each.way = position.norm() > 6 ? -position.normalized() : each.way;
            each.degrees.y() += i % 3 == 0 ? 20 * step : 0;
            world_.update(each.id, {.position = position + step * each.way,
                                    .rotation = rotation_from_degrees(each.degrees)});
        }
        const auto any = [&]() -> Member& { return members_[dice_.below(members_.size())]; };
        world_.update(any().id, {.position = dice_.within(4)});
        world_.update(any().id, {.layers = static_cast<LayerMask>(dice_.below(8))});
        world_.update(any().id, {.material = dice_.one_in(4) ? "air" : "wood"});
        world_.rebuild(any().id, dice_.one_in(4) ? Mesh() : any_mesh());
        Member& replaced = any();
        world_.remove(replaced.id);
        replaced = any_member(1);
        world_.build();
    }

private:
    struct Member {
        ObjectId id;
        Vec3 way;
        Vec3 degrees;
    };

    Mesh any_mesh() { return meshes_[dice_.below(meshes_.size())]; }

    Member any_member(float size)
    {
        const Vec3 degrees = dice_.within(180);
        const ObjectId id = world_.add({.mesh = any_mesh(),
                                        .position = dice_.within(4),
                                        .rotation = rotation_from_degrees(degrees),
                                        .scale = Vec3::Constant(size),
                                        .layers = static_cast<LayerMask>(1 + dice_.below(7))});
        return {id, dice_.within(1), degrees};
    }

    World& world_;
    Dice dice_{5};
    std::vector<Mesh> meshes_{cube(), box({0, 0, 0}, {2, 0.1F, 0.3F}), cube({0.3F, 0, 0}, 0.7F)};
    std::vector<Member> members_;
};

/// A search with a range remembers nothing.
std::size_t expect_as_afresh(Collision& collision, PairSearch search)
{
    const auto remembered = collision.pairs(search);
    const std::vector<ObjectPair> listed(remembered.begin(), remembered.end());
    search.range = Box(Vec3::Constant(-infinity), Vec3::Constant(infinity));
    EXPECT_TRUE(std::ranges::equal(listed, collision.pairs(search)))
        << "layers " << search.layers << ", bounds only " << search.bounds_only;
    return listed.size();
}

TEST_P(PairMemory, ListsWhatAFreshSearchFindsHoweverObjectsMove)
{
    PairCrowd crowd(world);
    crowd.add(90, 1);
    auto collision = world.query<Collision>();
    Dice dice(8);
    std::size_t pairs = 0;
    for (int frame = 0; frame < 240 && !HasFailure(); ++frame) {
        SCOPED_TRACE(frame);
        if (frame == 200) {
            crowd.add(20, 0.05F);
        }
        // All or few move, slowly or fast, for 20 frames at a time.
        const int spell = frame / 20;
        crowd.stir(spell % 2 == 0 ? 1 : 9, std::array{0.02F, 0.04F, 0.5F}[spell % 3]);
        pairs += expect_as_afresh(collision, {.bounds_only = frame % 3 != 0});
        // More kinds of search than a handle remembers, each asked for now and then.
        expect_as_afresh(collision, {dice.one_in(2), static_cast<LayerMask>(dice.below(6))});
    }
    EXPECT_GT(pairs, 5'000U);
}

TEST_P(PairMemory, SurvivesFramesWithoutASearchAndStepsBackInTime)
{
    PairCrowd crowd(world);
    crowd.add(90, 1);
    auto collision = world.query<Collision>();
    std::vector<Snapshot> snapshots;
    for (int frame = 0; frame < 40; ++frame) {
        crowd.stir(frame < 20 ? 9 : 1, 0.02F);
        snapshots.push_back(world.snapshot());
    }
    Dice dice(9);
    std::size_t at = 0;
    for (int step = 0; step < 60 && !HasFailure(); ++step) {
        SCOPED_TRACE(step);
        for (std::size_t skipped = dice.below(7); skipped-- > 0;) {
            at = (at + snapshots.size() + dice.below(6) - 2) % snapshots.size();
            collision.pin(snapshots[at]);
        }
        EXPECT_GT(expect_as_afresh(collision, {.bounds_only = dice.one_in(2)}), 0U);
    }
}

} // namespace
} // namespace atrium::testing
