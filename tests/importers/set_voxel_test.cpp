#include <algorithm>
#include <random>

#include "grid_files.hpp"

namespace atrium::testing {
namespace {

class SetVoxel : public GridFile {
public:
    ObjectId add(const Voxel& size, const std::vector<std::string>& blocks, float voxel_size = 1)
    {
        return voxels.add({}, folder.write("a.schem", schematic(2, size, blocks)),
                          Value::map({{"voxel_size", voxel_size}}));
    }

    ObjectId add_stone(const Voxel& size)
    {
        return add(size, std::vector<std::string>(size.prod(), "stone"));
    }

    Mesh mesh_of(ObjectId id) const { return world.find(id)->mesh; }

    Voxels& voxels = world.service<Voxels>();
    const MaterialId glass = world.material_id("glass");
};

bool same_triangles(const Mesh& a, const Mesh& b)
{
    return std::ranges::equal(a.parts(), b.parts(), [](const auto& one, const auto& other) {
        return one->vertices == other->vertices && one->triangles == other->triangles &&
               one->materials == other->materials;
    });
}

TEST_F(SetVoxel, EqualsAFreshLoadAndStaysClosed)
{
    const Voxel size(20, 18, 19);
    const std::array<std::string, 4> kinds{"air", "stone", "glass", "oak_slab[type=top]"};
    const std::map<std::string, double> volumes{
        {kinds[0], 0}, {kinds[1], 1}, {kinds[2], 1}, {kinds[3], 0.5}};
    std::mt19937 random(4);
    std::vector<std::string> blocks(size.prod());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        blocks[i] = i > 0 && random() % 20 != 0 ? blocks[i - 1] : kinds[random() % 4];
    }
    const ObjectId edited = add(size, blocks, 0.1F);
    for (int round = 0; round < 40; ++round) {
        std::vector<VoxelChange> changes;
        for (int i = 0; i <= round % 4; ++i) {
            // About the corner where eight chunks meet.
            const Voxel voxel =
                Voxel::NullaryExpr([&] { return 13 + static_cast<int>(random() % 4); });
            const std::string& kind = kinds[random() % 3];
            blocks[(voxel.y() * size.z() + voxel.z()) * size.x() + voxel.x()] = kind;
            changes.push_back(
                {voxel, kind == "air" ? std::nullopt : std::optional(world.material_id(kind))});
        }
        voxels.set(edited, changes);
        const ObjectId fresh = add(size, blocks, 0.1F);
        ASSERT_TRUE(same_triangles(mesh_of(edited), mesh_of(fresh))) << round;
        ASSERT_TRUE(mesh_of(edited).closed()) << round;
        world.remove(fresh);
    }
    double volume = 0;
    for (const std::string& block : blocks) {
        volume += volumes.at(block);
    }
    EXPECT_NEAR(volume_of(mesh_of(edited)) * 1000, volume, 0.05);
}

TEST_F(SetVoxel, RedoesOnlyTheChunksThatItTouches)
{
    const ObjectId rock = add_stone({40, 40, 40});
    EXPECT_LT(mesh_of(rock).triangle_count(), 6 * 40 * 40 * 2 / 5);
    Box changed;
    const Subscription watching = world.subscribe<ObjectRebuilt>(
        [&](const ObjectRebuilt& rebuilt) { changed = rebuilt.changed; });
    const auto new_parts = [&](const Voxel& voxel) {
        const Mesh before = mesh_of(rock);
        voxels.set(rock, voxel, std::nullopt);
        const Mesh after = mesh_of(rock);
        return std::ranges::count_if(after.parts(), [&](const auto& part) {
            return std::ranges::count(before.parts(), part) == 0;
        });
    };
    EXPECT_EQ(new_parts({5, 6, 7}), 1);
    EXPECT_TRUE(same_box(changed, {5, 6, 7}, {6, 7, 8}));
    EXPECT_EQ(new_parts({5, 6, 7}), 0);
    EXPECT_EQ(new_parts({14, 6, 7}), 2);
    EXPECT_EQ(new_parts({15, 15, 15}), 4);
}

TEST_F(SetVoxel, BuildsFromNothingInAnyDirection)
{
    const ObjectId built = voxels.add({.position = {100, 0, 0}});
    voxels.set(built, {-20, -1, 40}, glass);
    EXPECT_EQ(voxels.at(built, {-20, -1, 40}), glass);
    EXPECT_EQ(voxels.at(built, {-20, 0, 40}), std::nullopt);
    world.build();
    EXPECT_EQ(material_at({80.5F, -0.5F, 40.5F}), "glass");
    voxels.set(built, {-20, -1, 40}, std::nullopt);
    EXPECT_EQ(mesh_of(built).triangle_count(), 0);
    voxels.set(built, {0, 0, 0}, glass);
    EXPECT_EQ(mesh_of(built).triangle_count(), 12);
}

TEST_F(SetVoxel, ARefusedChangeLeavesNoTrace)
{
    const ObjectId rock = add_stone({2, 2, 2});
    for (const VoxelChange& bad :
         {VoxelChange{{0, 600'000, 0}, glass}, VoxelChange{{0, 2, 0}, 999}}) {
        const std::array changes{VoxelChange{{0, 0, 0}, std::nullopt},
                                 VoxelChange{{50, 0, 0}, glass}, bad};
        EXPECT_THAT([&] { voxels.set(rock, changes); }, refuses());
    }
    voxels.set(rock, {1, 1, 1}, std::nullopt);
    EXPECT_NEAR(volume_of(mesh_of(rock)), 7, 1e-4);
}

TEST_F(SetVoxel, StandsIfASubscriberThrows)
{
    const ObjectId rock = add_stone({2, 2, 2});
    const Subscription failing =
        world.subscribe<ObjectRebuilt>([](const ObjectRebuilt&) { throw Error("not listening"); });
    EXPECT_THAT([&] { voxels.set(rock, {0, 0, 0}, glass); }, refuses("not listening"));
    EXPECT_EQ(voxels.at(rock, {0, 0, 0}), glass);
}

TEST_F(SetVoxel, NeedsAnObjectOfVoxels)
{
    const ObjectId rock = add_stone({1, 1, 1});
    const auto setting = [&] { voxels.set(rock, {0, 0, 0}, glass); };
    world.rebuild(rock, box({0, 0, 0}, {1, 1, 1}));
    EXPECT_THAT(setting, refuses("not made of voxels"));
    world.remove(rock);
    EXPECT_THAT(setting, refuses("removed"));
}

} // namespace
} // namespace atrium::testing
