// A structure built on TwoLevel may have settings of its own.

#include <numeric>

#include <atrium/ray_shooting.hpp>
#include <atrium/toolkit/internal/bound_structure.hpp>
#include <atrium/toolkit/two_level.hpp>

#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

struct ListSettings {
    explicit ListSettings(Fields& fields) : batch(fields.integer("batch", 4, {1, 64})) {}

    std::int64_t batch;
};

/// Offers every object, and reports its setting as a statistic.
class ObjectList {
public:
    struct View {
        Visit visit(const Probe& /*probe*/, FunctionRef<Visit(std::uint32_t)> visitor) const
        {
            const auto stops = [&](std::uint32_t slot) { return visitor(slot) == Visit::stop; };
            return std::ranges::any_of(slots, stops) ? Visit::stop : Visit::more;
        }
        [[nodiscard]] Value statistics() const { return Value::map({{"batch", settings->batch}}); }

        std::vector<std::uint32_t> slots;
        const ListSettings* settings;
    };

    explicit ObjectList(const ListSettings& settings) : view_{{}, &settings} {}

    void insert(std::uint32_t slot, const Box& /*bounds*/) { view_.slots.push_back(slot); }
    void move(std::uint32_t /*slot*/, const Box& /*bounds*/) {}
    void remove(std::uint32_t slot) { std::erase(view_.slots, slot); }
    [[nodiscard]] View publish() const { return view_; }
    [[nodiscard]] std::size_t bytes() const { return view_.slots.size() * sizeof(std::uint32_t); }

private:
    View view_;
};

/// Offers every triangle, in batches of the size that is set.
class TriangleBatches {
public:
    TriangleBatches(const MeshPart& part, const ListSettings& settings)
        : triangles_(part.triangles.size()), settings_(settings)
    {
        std::iota(triangles_.begin(), triangles_.end(), 0);
    }

    Visit visit(std::uint32_t part, const Probe& /*probe*/,
                Traversal::TriangleVisitor visitor) const
    {
        for (std::span<const std::uint32_t> left = triangles_; !left.empty();) {
            const std::size_t count = std::min<std::size_t>(settings_.batch, left.size());
            if (visitor(part, left.first(count)) == Visit::stop) {
                return Visit::stop;
            }
            left = left.subspan(count);
        }
        return Visit::more;
    }
    [[nodiscard]] std::size_t bytes() const { return triangles_.size() * sizeof(std::uint32_t); }

private:
    std::vector<std::uint32_t> triangles_;
    const ListSettings& settings_;
};

constexpr std::string_view first_id = "First/1";
constexpr std::string_view second_id = "Second/1";
using First = toolkit::BoundStructure<first_id>;
using Second = toolkit::BoundStructure<second_id>;

class ListPlugin final : public Plugin {
public:
    explicit ListPlugin(World& world)
    {
        toolkit::TwoLevel<ObjectList, TriangleBatches, ListSettings>::add_to(
            world, "list", [](Fields& /*settings*/, StructureSetup& setup) {
                setup.native = {
                    {.prototypes = {prototype<First::Answer>(), prototype<Second::Answer>()}}};
            });
    }
};

World world_of_lists(const std::string& container)
{
    return World(Value::parse("plugins: {cds_container: {" + container + "}}", "test"),
                 {{"list", [](World& world, Fields& /*settings*/) {
                       return std::make_unique<ListPlugin>(world);
                   }}});
}

/// The size of the first batch that a structure offers from the top of an object.
std::size_t first_batch(const Traversal& structure, ObjectId id)
{
    std::size_t size = 0;
    structure.visit_triangles(
        *structure.frame().find(id), Probe::around({Vec3::Zero(), Vec3::Ones()}),
        [&](std::uint32_t /*part*/, std::span<const std::uint32_t> triangles) {
            size = triangles.size();
            return Visit::stop;
        });
    return size;
}

TEST(TwoLevelSettings, ReachBothLevelsOfEachStructureApart)
{
    World world = world_of_lists("structures: {list: {}, fine: {plugin: list, batch: 3}}, "
                                 "queries: {First: list, Second: fine, RayShooting: fine}");
    const ObjectId id = world.add({.mesh = cube()});
    world.build();
    auto first = world.query<First>();
    auto second = world.query<Second>();
    EXPECT_EQ(first.get().statistics().find("batch")->number(), 4);
    EXPECT_EQ(second.get().statistics().find("batch")->number(), 3);
    EXPECT_EQ(first_batch(first.get(), id), 4);
    EXPECT_EQ(first_batch(second.get(), id), 3);
    EXPECT_EQ(world.query<RayShooting>().closest({0, 2, 0}, {0, -1, 0}).value().distance, 1.5F);
}

TEST(TwoLevelSettings, ReachTheTreeOfATerrainChunkThatAQueryBuilds)
{
    World world = world_of_lists("structures: {list: {batch: 3}}, queries: {First: list}");
    std::vector<Mesh> chunks;
    chunks.reserve(20);
    for (int i = 0; i < 20; ++i) {
        chunks.push_back(cube(Vec3::UnitX() * 5 * i));
    }
    const ObjectId id = world.add({.mesh = joined(chunks), .role = Role::terrain});
    world.build();
    auto first = world.query<First>();
    EXPECT_NE(first_batch(first.get(), id), 3) << "the chunk should have no tree yet";
    for (int i = 0; i < 200; ++i) {
        first_batch(first.get(), id);
    }
    EXPECT_EQ(first_batch(first.get(), id), 3);
}

TEST(TwoLevelSettings, AreListedWithTheirDefaults)
{
    World world = world_of_lists("structures: {list: {batch: 3}}");
    const Value survey = world.service<Container>().survey();
    EXPECT_EQ(survey.find("structures")->find("list")->find("settings")->find("batch")->number(),
              4);
}

TEST(TwoLevelSettings, AreChecked)
{
    EXPECT_THAT([] { world_of_lists("structures: {list: {bach: 3}}"); }, refuses("bach", "batch"));
    EXPECT_THAT([] { world_of_lists("structures: {list: {batch: 0}}"); }, refuses("batch", "64"));
}

} // namespace
} // namespace atrium::testing
