// A structure gives its memory back as its world shrinks.

#include <atrium/container.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/toolkit/snapshot_array.hpp>

#include "on_each.hpp"
#include "shapes.hpp"
#include "support/memory.hpp"

namespace atrium::testing {
namespace {

/// A world that fills with props, each with a mesh of its own, and then loses all but a few.
class Crowd {
public:
    static constexpr int count = 6000;
    static constexpr int survivors = 10;

    explicit Crowd(const char* structure) : world_(all_on(structure))
    {
        for (int i = 0; i < count; ++i) {
            ids_.push_back(world_.add({.mesh = sheet_at(0),
                                       .position = place_of(i),
                                       .role = Role::prop,
                                       .top_speed = 1}));
        }
        world_.build();
        // Moves fill the logs, the spare copies and the octree's queue.
        for (int i = 0; i < count; ++i) {
            world_.update(ids_[i], {.position = place_of(i) + Vec3(0, 0.01F, 0)});
        }
        world_.build(0.01F);
    }

    /// Removes all but those from `first` on, over some frames, and then builds a few times more.
    void shrink(int first, int frames)
    {
        for (int i = 0; i < count; ++i) {
            if (i < first || i >= first + survivors) {
                world_.remove(ids_[i]);
            }
            if ((i + 1) % (count / frames) == 0) {
                world_.build();
            }
        }
        for (int i = 0; i < 3; ++i) {
            world_.build();
        }
        for (int i = first; i < first + survivors; ++i) {
            const auto hit = rays_.closest(place_of(i) - Vec3::UnitX(), Vec3::UnitX());
            EXPECT_EQ(hit.value_or(Hit()).object, ids_[i]);
        }
    }

    [[nodiscard]] std::size_t bytes() { return world_.service<Container>().report().at(0).bytes; }

private:
    static Vec3 place_of(int i)
    {
        return Eigen::Vector3i(i % 100 * 5, 0, i / 100 * 5).cast<float>();
    }

    World world_;
    RayShooting rays_ = world_.query<RayShooting>();
    std::vector<ObjectId> ids_;
};

class Shrinking : public OnEachStructure {
protected:
    /// Once a crowd has shrunk, it must keep under `most` bytes more heap than it does on
    /// brute_force. The structure must also report fewer bytes than that.
    static void expect_to_keep_under(double most, int first, int frames)
    {
        const auto kept = [&](const char* structure) {
            const double before = megabytes_in_use();
            Crowd crowd(structure);
            crowd.shrink(first, frames);
            EXPECT_LT(crowd.bytes(), most);
            return (megabytes_in_use() - before) * 1e6;
        };
        const double by_the_kernel = kept("brute_force");
        EXPECT_LT(kept(GetParam()) - by_the_kernel, most);
    }

    /// In bytes. It allows for the survivors, and for what threads and the allocator keep.
    static constexpr double allowance = 150'000;
};

TEST_P(Shrinking, AtOnceGivesTheMemoryBack)
{
    expect_to_keep_under(allowance, 0, 1);
}

TEST_P(Shrinking, LittleByLittleGivesTheMemoryBack)
{
    expect_to_keep_under(allowance, 0, 200);
}

TEST_P(Shrinking, ToTheLastObjectsKeepsOnlyTheTablesBySlot)
{
    // Each table has three copies. The octree has one table more than the others.
    const int bytes_per_slot = GetParam() == std::string_view("octree") ? 190 : 95;
    expect_to_keep_under(allowance + bytes_per_slot * Crowd::count, Crowd::count - Crowd::survivors,
                         3);
}

TEST_P(Shrinking, FreesARemovedMeshThoughNothingElseChanges)
{
    auto rays = world.query<RayShooting>();
    place({.mesh = cube({5, 0, 0})});
    const ObjectId id = place({.mesh = cube()});
    const std::weak_ptr<const MeshPart> part = world.find(id)->mesh.parts().front();
    // Edits put the mesh in every copy of the structure's tables.
    for (int i = 0; i < 3; ++i) {
        place({.mesh = cube({-5, 0, 0})});
    }
    EXPECT_TRUE(rays.any({{0, 2, 0}, {0, -1, 0}}));
    world.remove(id);
    for (int i = 0; i < 3; ++i) {
        world.build();
        EXPECT_FALSE(rays.any({{0, 2, 0}, {0, -1, 0}}));
    }
    EXPECT_TRUE(part.expired());
}

INSTANTIATE_TEST_SUITE_P(On, Shrinking, ::testing::Values("bvh", "kdtree", "octree", "quadtree"),
                         [](const auto& each) { return each.param; });

bool is_zero(int item)
{
    return item == 0;
}

TEST(SnapshotArray, CopiesStayRightAsItIsTrimmedAndRegrown)
{
    toolkit::SnapshotArray<int> array;
    std::vector<int> model(300);
    std::array<std::pair<toolkit::SnapshotArray<int>::Published, std::vector<int>>, 3> held;
    Dice dice(3);
    int trims = 0;
    for (int frame = 1; frame < 2000; ++frame) {
        for (std::size_t edits = dice.below(4); edits > 0; --edits) {
            const auto index = static_cast<std::uint32_t>(37 * dice.below(8));
            array.edit(index) = model[index] = dice.one_in(3) ? frame : 0;
        }
        const std::uint32_t before = array.size();
        array.trim(is_zero);
        trims += array.size() < before ? 1 : 0;
        held[dice.below(held.size())] = {array.publish(), model};
        for (const auto& [published, expected] : held) {
            std::vector<int> items = published ? *published : std::vector<int>();
            items.resize(expected.size());
            ASSERT_EQ(items, expected) << "frame " << frame;
        }
    }
    EXPECT_GT(trims, 100);
}

TEST(SnapshotArray, AnItemThatComesAndGoesFarOutDoesNotResizeItAll)
{
    toolkit::SnapshotArray<int> array;
    for (int frame = 0; frame < 10; ++frame) {
        array.edit(100'000) = frame % 2;
        array.trim(is_zero);
        EXPECT_GT(array.publish()->size(), 99'000);
    }
}

} // namespace
} // namespace atrium::testing
