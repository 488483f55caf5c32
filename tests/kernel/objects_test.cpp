#include <random>
#include <set>

#include <atrium/material.hpp>

#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

TEST(Objects, AnOldIdNeverNamesANewObject)
{
    World world;
    const ObjectId old = world.add({.name = "a"});
    world.remove(old);
    const ObjectId fresh = world.add({.name = "a"});
    EXPECT_EQ(fresh.slot, old.slot);
    EXPECT_EQ(world.find(old), nullptr);
    EXPECT_EQ(world.find("a")->id, fresh);
    EXPECT_THAT([&] { world.update(old, {}); }, refuses("removed"));
    EXPECT_THAT([&] { world.remove(old); }, refuses("removed"));
    EXPECT_THAT([&] { world.rebuild({}, cube()); }, refuses("no object"));
}

TEST(Objects, NoIdComesTwiceAsTheWorldGrowsAndShrinks)
{
    World world;
    std::mt19937 random(2);
    std::set<ObjectId> issued;
    std::vector<ObjectId> alive;
    for (const std::size_t target : {3000, 0, 2000, 10, 5000, 900, 1200, 0, 1500}) {
        while (alive.size() < target) {
            alive.push_back(world.add({}));
            ASSERT_TRUE(issued.insert(alive.back()).second);
        }
        std::ranges::shuffle(alive, random);
        for (; alive.size() > target; alive.pop_back()) {
            world.remove(alive.back());
        }
        world.build();
        const Snapshot snapshot = world.snapshot();
        std::vector<ObjectId> found;
        std::ranges::copy_if(issued, std::back_inserter(found),
                             [&](ObjectId id) { return snapshot.frame().find(id) != nullptr; });
        std::ranges::sort(alive);
        ASSERT_EQ(found, alive);
    }
    EXPECT_EQ(alive.back().slot, alive.size() - 1) << "the lowest slots are used first";
}

TEST(Objects, AFrameListsWhatDiffersFromAnother)
{
    World world;
    std::vector<ObjectId> ids(1500);
    std::ranges::generate(ids, [&] { return world.add({}); });
    world.build();
    const Snapshot earlier = world.snapshot();
    const ObjectId added = world.add({});
    world.update(ids[40], {.position = Vec3::Ones()});
    world.build();
    world.remove(ids[1100]);
    world.build();

    std::vector<std::pair<ObjectId, ObjectId>> changes;
    const auto id_of = [](const Object* object) {
        return object != nullptr ? object->id : ObjectId();
    };
    frame_of(world.snapshot())
        .for_each_change(earlier.frame(), [&](const Object* before, const Object* after) {
            changes.emplace_back(id_of(before), id_of(after));
        });
    EXPECT_THAT(changes, ::testing::ElementsAre(std::pair(ids[40], ids[40]),
                                                std::pair(ids[1100], ObjectId()),
                                                std::pair(ObjectId(), added)));
}

TEST(Objects, ScaleThenRotationThenPosition)
{
    World world;
    const ObjectId rod = world.add({.mesh = box({0, 0, 0}, {1, 1, 1}),
                                    .position = {10, 0, 0},
                                    .rotation = rotation_from_degrees({90, 90, 0}),
                                    .scale = {1, 4, 2}});
    EXPECT_EQ(world.find(rod)->bounds.min(), Vec3(10, -2, -1));
    EXPECT_EQ(world.find(rod)->bounds.max(), Vec3(14, 0, 0));
    EXPECT_EQ(world.find(rod)->to_local({14, -2, -1}), Vec3(1, 1, 1));
}

TEST(Objects, ARefusedEditChangesNothing)
{
    World world;
    const ObjectId id = world.add({.name = "a", .mesh = cube()});
    const Object* before = world.find(id);
    const float nan = std::nanf("");
    const auto updating = [&](const ObjectUpdate& update) {
        return [&, update] { world.update(id, update); };
    };
    EXPECT_THAT(updating({.material = "concret", .position = Vec3(1, 0, 0)}),
                refuses("\"concrete\""));
    EXPECT_THAT(updating({.position = Vec3(nan, 0, 0)}), refuses("position"));
    EXPECT_THAT(updating({.position = Vec3(2e9, 0, 0)}), refuses("1e9"));
    EXPECT_THAT(updating({.rotation = Rotation(0, 0, 0, 0)}), refuses("rotation"));
    EXPECT_THAT(updating({.scale = Vec3(1, 0, 1)}), refuses("scale"));
    EXPECT_THAT([&] { world.add({.name = "a"}); }, refuses("already", "\"a\""));
    EXPECT_THAT([&] { world.rebuild(id, Mesh({{0, 0, 0}}, {{0, 0, 0}}, {999})); }, refuses("999"));
    EXPECT_THAT([&] { world.build(-1); }, refuses("dt"));
    world.build();
    const Snapshot snapshot = world.snapshot();
    EXPECT_EQ(snapshot.frame().find(id), before);
    EXPECT_EQ(snapshot.frame().object_count(), 1U);
}

TEST(Objects, FramesKeepWhatTheyHadAndShareTheRest)
{
    World world;
    std::vector<ObjectId> ids(3000);
    std::ranges::generate(ids, [&] { return world.add({}); });
    world.build();
    const Snapshot first = world.snapshot();
    world.update(ids[2500], {.user_data = 9});
    world.remove(ids[3]);
    world.build();
    const Snapshot second = world.snapshot();

    EXPECT_EQ(first.frame().find(ids[2500])->user_data, 0U);
    EXPECT_EQ(second.frame().find(ids[2500])->user_data, 9U);
    EXPECT_NE(first.frame().find(ids[3]), nullptr);
    EXPECT_EQ(second.frame().find(ids[3]), nullptr);
    EXPECT_EQ(first.frame().find(ids[2501]), second.frame().find(ids[2501]));
    std::size_t visited = 0;
    second.frame().for_each_object([&](const Object& /*object*/) { ++visited; });
    EXPECT_EQ(visited, 2999U);
}

TEST(Objects, OneLastsJustAsLongAsAFrameThatHasIt)
{
    struct Kept {
        Snapshot snapshot;
        std::vector<std::uint64_t> marks;
    };
    std::mt19937 random(1);
    std::optional<World> world(std::in_place);
    std::vector<ObjectId> ids(70);
    std::ranges::generate(ids, [&] { return world->add({}); });
    // Each object has a mesh of its own, whose number is its mark.
    std::vector<std::weak_ptr<const MeshPart>> meshes(1);
    std::vector<std::uint64_t> marks(ids.size());
    std::vector<Kept> kept;
    const auto expect_only_what_is_held = [&](std::set<std::uint64_t> held) {
        for (const Kept& each : kept) {
            for (std::size_t i = 0; i < ids.size(); ++i) {
                ASSERT_EQ(each.snapshot.frame().find(ids[i])->user_data, each.marks[i]);
            }
            held.insert(each.marks.begin(), each.marks.end());
        }
        for (std::size_t mark = 1; mark < meshes.size(); ++mark) {
            ASSERT_EQ(!meshes[mark].expired(), held.contains(mark)) << mark;
        }
    };
    for (int frame = 0; frame < 100; ++frame) {
        for (std::size_t edits = random() % 12; edits > 0; --edits) {
            const std::size_t i = random() % ids.size();
            const Mesh mesh = cube();
            marks[i] = meshes.size();
            meshes.push_back(mesh.parts().front());
            world->rebuild(ids[i], mesh);
            world->update(ids[i], {.user_data = marks[i]});
        }
        for (std::size_t moves = random() % 40; moves > 0; --moves) {
            world->update(ids[random() % ids.size()], {.position = Vec3::Ones()});
        }
        if (kept.size() > 3) {
            kept.erase(kept.begin() + static_cast<int>(random() % kept.size()));
        }
        world->build();
        if (random() % 3 == 0) {
            kept.push_back({world->snapshot(), marks});
        }
        expect_only_what_is_held({marks.begin(), marks.end()});
    }
    world.reset();
    EXPECT_EQ(kept.front().snapshot.frame().find(ids[0])->user_data, kept.front().marks[0]);
    kept.clear();
    expect_only_what_is_held({});
}

TEST(Objects, AFrameKeepsTheMeshAndNameOfOneThatMovedOnAndWent)
{
    for (const int frames : {0, 1, 255, 256, 600}) {
        World world;
        const ObjectId id = world.add({.name = "crate", .mesh = box(Vec3::Zero(), Vec3::Ones())});
        const std::weak_ptr<const MeshPart> mesh = world.find(id)->mesh.parts().front();
        world.build();
        std::optional<Snapshot> first = world.snapshot();
        for (int frame = 0; frame < frames; ++frame) {
            world.update(id, {.position = Vec3::Ones()});
            world.build();
        }
        world.update(id, {.position = Vec3::Zero()});
        world.remove(id);
        world.build();
        world.build();
        ASSERT_FALSE(mesh.expired()) << frames;
        EXPECT_EQ(first->frame().find(id)->name, "crate");
        first.reset();
        world.build();
        EXPECT_TRUE(mesh.expired()) << frames;
    }
}

TEST(Objects, MaterialsIgnoreCaseAndChangeAtBuild)
{
    World world;
    EXPECT_EQ(world.material_id("Concrete"), 0);
    EXPECT_EQ(world.material_id("air"), air_material);
    const Snapshot before = world.snapshot();
    const std::size_t wood = world.define("WOOD", Material{.thickness = 3});
    EXPECT_EQ(wood, world.material_id("wood"));
    world.build();
    EXPECT_LT(before.frame().resource<Material>(wood).thickness, 1);
    EXPECT_EQ(frame_of(world.snapshot()).resource<Material>(wood).thickness, 3);
    EXPECT_THAT(
        [&] {
            world.define("foam", Material{.absorption = {0, 0, 90}});
        },
        refuses("absorption"));
}

TEST(Objects, RoundTheirMatricesAsStoredBakesExpect)
{
    World world;
    const ObjectId id = world.add({});
    for (int i = 0; i < 20'000; ++i) {
        // Quarter turns leave entries that are all rounding, which shows any change in it.
        const Vec3 degrees =
            Eigen::Vector3i(i % 24 * 15, i / 24 % 8 * 45, i / 192 * 5).cast<float>();
        const Rotation rotation = rotation_from_degrees(degrees);
        const Vec3 scale(1, -3, 0.7F);
        world.update(id, {.rotation = rotation, .scale = scale});
        const Eigen::Quaterniond exact = rotation.cast<double>();
        const Eigen::Matrix3f turn = exact.normalized().toRotationMatrix().unaryExpr(
            [](double entry) { return std::abs(entry) < 1e-9 ? 0.0F : static_cast<float>(entry); });
        const Eigen::Matrix3f linear = turn * scale.asDiagonal();
        ASSERT_EQ(world.find(id)->linear, linear) << i;
    }
}

} // namespace
} // namespace atrium::testing
