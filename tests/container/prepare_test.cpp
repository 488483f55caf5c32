// World::prepare makes a mesh's trees ahead of the build, and a structure that only stores read
// leaves them to a store's thread.

#include <algorithm>
#include <future>

#include <atrium/ray_shooting.hpp>
#include <atrium/toolkit/two_level.hpp>

#include "spy.hpp"
#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

/// What the trees of the structure "noted" tell a test.
struct TreeNotes {
    std::atomic<int> made = 0;
    std::atomic<int> made_by_writer = 0;
    std::atomic<int> alive = 0;
    std::atomic<bool> fails = false;
    /// While this is set, no thread but the writer finishes a tree.
    std::atomic<bool> held = false;
    std::thread::id writer = std::this_thread::get_id();
};

/// A tree's constructor takes no context, so the running test's notes are found here.
TreeNotes* tree_notes = nullptr;

class NotedTree {
public:
    explicit NotedTree(const MeshPart& part) : count_(part.triangles.size())
    {
        if (tree_notes->fails) {
            throw std::length_error("no room for a tree");
        }
        ++tree_notes->made;
        if (std::this_thread::get_id() == tree_notes->writer) {
            ++tree_notes->made_by_writer;
        } else {
            tree_notes->held.wait(true);
        }
        ++tree_notes->alive;
    }
    NotedTree(const NotedTree&) = delete;
    NotedTree& operator=(const NotedTree&) = delete;
    ~NotedTree() { --tree_notes->alive; }

    Visit visit(std::uint32_t part, const Probe& /*probe*/,
                Traversal::TriangleVisitor visitor) const
    {
        for (std::uint32_t triangle = 0; triangle < count_; ++triangle) {
            if (visitor(part, {&triangle, 1}) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    }
    [[nodiscard]] std::size_t bytes() const { return sizeof count_; }

private:
    std::size_t count_;
};

struct EverySlot {
    using View = EverySlot;

    Visit visit(const Probe& /*probe*/, FunctionRef<Visit(std::uint32_t)> visitor) const
    {
        const auto stops = [&](std::uint32_t slot) { return visitor(slot) == Visit::stop; };
        return std::ranges::any_of(slots, stops) ? Visit::stop : Visit::more;
    }
    void insert(std::uint32_t slot, const Box& /*bounds*/) { slots.push_back(slot); }
    void move(std::uint32_t /*slot*/, const Box& /*bounds*/) {}
    void remove(std::uint32_t slot) { std::erase(slots, slot); }
    [[nodiscard]] View publish() const { return *this; }
    [[nodiscard]] std::size_t bytes() const { return slots.size() * sizeof(std::uint32_t); }

    std::vector<std::uint32_t> slots;
};

class Preparing : public ::testing::Test {
public:
    Preparing() { tree_notes = &notes; }

    /// Rays and the store of Census are both bound to "noted", and neither is active yet.
    World noted_world()
    {
        const auto create = [this](World& owner, Fields& /*settings*/) {
            toolkit::TwoLevel<EverySlot, NotedTree>::add_to(owner, "noted");
            owner.service<Container>().add_generic([this](Fields&, const StructureSetup&) {
                return QuerySet{{prototype<Census::Interface>()},
                                [this] { return std::make_unique<SpyStore>(spy); }};
            });
            return std::make_unique<Plugin>();
        };
        return World(Value::parse("plugins: {noted: {}, cds_container: {threads: 1, queries: "
                                  "{RayShooting: noted, Census: noted}}}",
                                  "test"),
                     {{"noted", create}});
    }

    std::future<PreparedMesh> prepare_elsewhere(const Mesh& mesh)
    {
        return std::async(std::launch::async, [this, mesh] { return world.prepare(mesh); });
    }

    void release_trees()
    {
        notes.held = false;
        notes.held.notify_all();
    }

    static bool sees_a_cube(RayShooting& rays) { return rays.any({{0, 2, 0}, {0, -1, 0}}); }

    TreeNotes notes;
    Spy spy;
    World world = noted_world();
};

TEST_F(Preparing, LeavesTheBuildNoTreeToMake)
{
    auto rays = world.query<RayShooting>();
    const Mesh kept = cube({5, 0, 0});
    const ObjectId id = world.add({.mesh = kept});
    world.build();
    const Mesh mesh = joined({kept, cube(), cube({9, 0, 0})});
    const PreparedMesh ready = prepare_elsewhere(mesh).get();
    EXPECT_EQ(notes.made, 3) << "a part that has a tree gets no second one";
    world.rebuild(id, mesh);
    world.build();
    EXPECT_EQ(notes.made_by_writer, 1);
    EXPECT_TRUE(sees_a_cube(rays));
}

TEST_F(Preparing, MakesNothingForAStructureThatIsNotInUse)
{
    const PreparedMesh early = world.prepare(cube());
    static_cast<void>(world.query<RayShooting>());
    const PreparedMesh empty = world.prepare(Mesh());
    EXPECT_EQ(notes.made, 0);
}

TEST_F(Preparing, KeepsTheTreesForAsLongAsItsResultLives)
{
    PreparedMesh ready;
    {
        World brief = noted_world();
        static_cast<void>(brief.query<RayShooting>());
        ready = brief.prepare(cube());
        brief.build();
    }
    EXPECT_EQ(notes.alive, 1);
    ready = {};
    EXPECT_EQ(notes.alive, 0);
}

TEST_F(Preparing, NeverHoldsUpTheWriterEvenWithTheSameMesh)
{
    auto rays = world.query<RayShooting>();
    const Mesh mesh = cube();
    notes.held = true;
    auto slow = prepare_elsewhere(mesh);
    while (notes.made == 0) {
        std::this_thread::yield();
    }
    world.add({.mesh = mesh});
    world.build();
    EXPECT_TRUE(sees_a_cube(rays));
    release_trees();
    const PreparedMesh ready = slow.get();
    EXPECT_EQ(notes.alive, 1) << "the tree that came second is dropped";
}

TEST_F(Preparing, ThatFailsNamesTheStructureAndHarmsNothing)
{
    auto rays = world.query<RayShooting>();
    const Mesh mesh = cube();
    notes.fails = true;
    EXPECT_THAT([&] { static_cast<void>(world.prepare(mesh)); },
                refuses("\"noted\" failed: no room"));
    notes.fails = false;
    world.add({.mesh = mesh});
    world.build();
    EXPECT_TRUE(sees_a_cube(rays));
}

TEST_F(Preparing, IsNotNeededForTreesThatOnlyAStoreReads)
{
    auto census = world.query<Census>();
    notes.held = true;
    world.add({.mesh = cube()});
    world.build();
    EXPECT_EQ(notes.made_by_writer, 0);

    auto rays = world.query<RayShooting>();
    EXPECT_TRUE(sees_a_cube(rays)) << "answers do not wait for the tree";
    release_trees();
    world.settle();
    EXPECT_EQ(notes.alive, 1);
    EXPECT_EQ(census.objects(), 1U);

    world.add({.mesh = cube({5, 0, 0})});
    world.build();
    EXPECT_EQ(notes.made_by_writer, 1) << "since rays read the structure too";
}

TEST(PreparedChunks, StreamInAndOutWhileStructuresAreSwapped)
{
    World world(all_on("bvh"));
    auto rays = world.query<RayShooting>();
    const Mesh shared = cube({0, -5, 0});
    const auto load = [&](int number) {
        return std::async(std::launch::async, [&world, shared, number] {
            const Mesh mesh = joined({shared, cube({3.0F * static_cast<float>(number), 0, 0})});
            return std::pair(mesh, world.prepare(mesh));
        });
    };
    std::array loaders{load(0), load(1), load(2)};
    std::array<ObjectId, 2> present{};
    for (int number = 0; number < 120; ++number) {
        const auto [mesh, ready] = std::exchange(loaders[number % 3], load(number + 3)).get();
        ObjectId& id = present[number % 2];
        if (id) {
            world.remove(id);
        }
        id = world.add({.mesh = mesh});
        if (number % 10 == 9) {
            world.bind("RayShooting", number % 20 == 9 ? "octree" : "bvh");
        }
        world.build();
        const auto hit = rays.closest({3.0F * static_cast<float>(number), 2, 0}, {0, -1, 0});
        ASSERT_EQ(hit.value_or(Hit()).object, id) << number;
    }
}

} // namespace
} // namespace atrium::testing
