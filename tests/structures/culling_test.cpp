#include <set>

#include <atrium/ray_shooting.hpp>
#include <atrium/visibility.hpp>

#include "on_each.hpp"
#include "shapes.hpp"

namespace atrium::testing {
namespace {

using Ids = std::vector<ObjectId>;

Ids listed(Visibility& visibility, const VisibilitySearch& search)
{
    const auto ids = visibility.visible(search);
    return {ids.begin(), ids.end()};
}

/// The direction through a point of a view's picture, which runs from -1 to 1 each way.
Eigen::Vector3d through(const View& view, double x, double y)
{
    const Eigen::Vector3d ahead = view.facing.cast<double>().normalized();
    const Eigen::Vector3d right = ahead.cross(view.up.cast<double>()).normalized();
    const double height = std::tan(view.fov * std::numbers::pi / 360);
    return ahead + (right * x * view.aspect + right.cross(ahead) * y) * height;
}

/// How far a box reaches into a view, by the plane that it reaches least far past.
double reach_into(const View& view, const Box& box)
{
    const Eigen::AlignedBox3d seen = box.cast<double>().translated(-view.position.cast<double>());
    const auto past = [&](const Eigen::Vector3d& inward) {
        return inward.dot(seen.center()) + inward.cwiseAbs().dot(seen.sizes()) / 2;
    };
    const std::array corners{through(view, -1, -1), through(view, -1, 1), through(view, 1, 1),
                             through(view, 1, -1)};
    double least = view.depth + past(-through(view, 0, 0));
    for (std::size_t i = 0; i < corners.size(); ++i) {
        least = std::min(least, past(corners[i].cross(corners[(i + 1) % 4]).normalized()));
    }
    return least;
}

/// A sheet in the plane z = 0, from -1 to 1 each way, of `side` by `side` squares.
Mesh tessellated_sheet(std::uint32_t side)
{
    std::vector<Vec3> vertices;
    std::vector<Triangle> triangles;
    for (std::uint32_t row = 0; row <= side; ++row) {
        for (std::uint32_t column = 0; column <= side; ++column) {
            vertices.emplace_back(2.0F * column / side - 1, 2.0F * row / side - 1, 0);
            if (const std::uint32_t at = row * (side + 1) + column; row < side && column < side) {
                triangles.push_back({at, at + 1, at + side + 2});
                triangles.push_back({at, at + side + 2, at + side + 1});
            }
        }
    }
    return {vertices, triangles};
}

/// A world of several of the table's blocks, whose objects are edited at random.
class MovingProps {
public:
    MovingProps()
    {
        while (ids.size() < 9000) {
            add();
        }
        world.build();
    }

    void add()
    {
        ids.push_back(world.add({.mesh = dice.one_in(50) ? Mesh() : mesh,
                                 .material = dice.one_in(50) ? "air" : "",
                                 .position = dice.within(100),
                                 .layers = dice.one_in(3) ? 2U : 1U}));
    }

    void edit(std::size_t additions, std::size_t removals, std::size_t updates)
    {
        for (; removals > 0; --removals) {
            const auto victim = ids.begin() + dice.below(ids.size());
            world.remove(*victim);
            ids.erase(victim);
        }
        for (; additions > 0; --additions) {
            add();
        }
        for (; updates > 0; --updates) {
            world.update(any(), {.position = dice.within(100)});
        }
        for (int i = 0; i < 10; ++i) {
            world.update(any(), {.material = dice.one_in(2) ? "air" : "concrete"});
            world.update(any(), {.layers = static_cast<LayerMask>(dice.below(4))});
            world.rebuild(any(), dice.one_in(2) ? Mesh() : mesh);
        }
        world.build();
    }

    ObjectId any() { return ids[dice.below(ids.size())]; }

    VisibilitySearch any_search()
    {
        return {.view = {.position = dice.within(60),
                         .facing = dice.within(1),
                         .fov = dice.between(20, 150),
                         .aspect = dice.between(0.5F, 2),
                         .depth = dice.one_in(2) ? infinity : 80},
                .layers = dice.one_in(2) ? all_layers : 2,
                .ignore = any(),
                .bounds_only = true};
    }

    /// Compares a handle's answer with a test of every object's bounds.
    void expect_right(Visibility& visibility, const VisibilitySearch& search)
    {
        const Ids found = listed(visibility, search);
        const std::set is_found(found.begin(), found.end());
        std::vector<const Object*> wanted;
        visibility.frame().for_each_object([&](const Object& object) {
            if ((object.layers & search.layers) != 0 && object.id != search.ignore &&
                !object.bounds.isEmpty() &&
                visibility.frame().material_name(object.material) != "air" &&
                reach_into(search.view, object.bounds) >
                    (is_found.contains(object.id) ? -2e-3 : 0)) {
                wanted.push_back(&object);
            }
        });
        std::ranges::sort(wanted, {}, &Object::order);
        EXPECT_TRUE(std::ranges::equal(found, wanted, {}, {}, &Object::id));
        total += found.size();
    }

    Dice dice{1};
    World world{all_on("brute_force")};
    Mesh mesh = cube({0, 0, 0}, 3);
    /// The oldest first.
    Ids ids;
    std::size_t total = 0;
};

TEST(BoundsCulling, FollowsEveryKindOfEditAndListsTheOldestFirst)
{
    MovingProps crowd;
    auto visibility = crowd.world.query<Visibility>();
    for (int frame = 0; frame < 30; ++frame) {
        // The world churns, dwindles so that blocks merge, and grows again.
        const std::size_t removals = frame / 10 == 1 ? 900 : 300;
        crowd.edit(frame / 10 == 2 ? 900 : 300, removals, frame % 3 == 0 ? 2000 : 20);
        if (frame % 4 != 3) {
            crowd.expect_right(visibility, crowd.any_search());
        }
    }
    EXPECT_GT(crowd.total, 5000U);
}

TEST(BoundsCulling, APinnedHandleGoesBackInTimeAndToAnotherWorld)
{
    MovingProps crowd;
    auto visibility = crowd.world.query<Visibility>();
    const Snapshot first = crowd.world.snapshot();
    crowd.edit(0, 0, 500);
    const Snapshot moved = crowd.world.snapshot();
    crowd.edit(500, 500, 0);
    MovingProps other;
    other.edit(100, 4000, 0);
    static_cast<void>(other.world.query<Visibility>());
    for (const Snapshot& snapshot :
         {moved, first, crowd.world.snapshot(), moved, other.world.snapshot(), first}) {
        visibility.pin(snapshot);
        crowd.expect_right(visibility, {.view = {.fov = 120}, .bounds_only = true});
    }
    EXPECT_GT(crowd.total, 3000U);
}

class Culling : public OnEachStructure {
protected:
    Ids unhidden(const View& view = {}, bool bounds_only = false)
    {
        return listed(visibility, {.view = view, .occlusion = true, .bounds_only = bounds_only});
    }

    /// Fills the middle of the default view with small cubes, at about this depth.
    void scatter_behind(float depth)
    {
        Dice dice(2);
        for (int i = 0; i < 200; ++i) {
            world.add({.mesh = cube(),
                       .position = (dice.within(0.25F) - Vec3::UnitZ()) * depth,
                       .rotation = rotation_from_degrees(dice.within(90))});
        }
        world.build();
    }

    Visibility visibility = world.query<Visibility>();
};
ON_EACH_STRUCTURE(Culling);

TEST_P(Culling, BoundsOnlyDoesNotLookAtFacesAndCombinesWithOcclusion)
{
    const ObjectId either_side = place({.mesh = joined({cube({-30, 0, -4}), cube({30, 0, -4})})});
    const ObjectId wall = place({.mesh = box({-9, -9, -5.2F}, {9, 9, -5})});
    const ObjectId behind = place({.mesh = cube({0, 0, -10})});
    place({.mesh = cube({0, 0, -3}), .material = "air"});
    place({.mesh = Mesh({{0, 0, -3}, {1, 0, -3}, {2, 0, -3}}, {{0, 1, 2}})});
    EXPECT_EQ(listed(visibility, {}), (Ids{wall, behind}));
    EXPECT_EQ(listed(visibility, {.bounds_only = true}), (Ids{either_side, wall, behind}));
    EXPECT_EQ(unhidden({}, true), (Ids{either_side, wall}));
    EXPECT_EQ(unhidden(), Ids{wall});
    EXPECT_EQ(listed(visibility, {.occlusion = true, .ignore = wall}), Ids{behind});
    world.update(behind, {.layers = 2});
    world.build();
    EXPECT_EQ(listed(visibility, {.occlusion = true, .layers = 2}), Ids{});
}

TEST_P(Culling, OneCornerOfADenseMeshDecidesWhetherItIsInView)
{
    Dice dice(3);
    const Mesh ball = lumpy_ball(dice, 12);
    const ObjectId id = place({.mesh = ball});
    for (int i = 0; i < 40; ++i) {
        const Rotation rotation = rotation_from_degrees(dice.within(180));
        const Vec3 scale = dice.within(1).cwiseSign().cwiseProduct(Vec3(1, 2, 0.5F));
        // The view's right side is the plane x + z = 0.
        float least = infinity;
        for (const Vec3& vertex : ball.parts().front()->vertices) {
            least = std::min(least, (rotation * vertex.cwiseProduct(scale)).dot(Vec3(1, 0, 1)));
        }
        const float gap = i % 2 == 0 ? 1e-4F : -1e-4F;
        world.update(
            id, {.position = Vec3(10 - least + gap, 0, -10), .rotation = rotation, .scale = scale});
        world.build();
        EXPECT_EQ(listed(visibility, {.view = {.fov = 90}}).size(), gap > 0 ? 0U : 1U);
    }
}

TEST_P(Culling, BricksThatOnlyTouchHideWhatIsBehindThem)
{
    // The courses have bricks of different lengths, so most corners are T-junctions.
    for (int course = -12; course < 12; ++course) {
        const float length = 0.75F + 0.25F * static_cast<float>(course & 3);
        for (float x = -8; x < 8; x += length) {
            world.add({.mesh = box({0, 0, -0.25F}, {length, 0.5F, 0}),
                       .position = {x, 0.5F * static_cast<float>(course), -8}});
        }
    }
    world.build();
    const View view{.position = {0.3F, 0.2F, 0}, .facing = {0.1F, 0.05F, -1}, .up = {0.2F, 1, 0}};
    const Ids bricks = unhidden(view);
    scatter_behind(40);
    EXPECT_EQ(unhidden(view), bricks);
}

TEST_P(Culling, AFinelyTessellatedSheetHidesFromEitherSide)
{
    const ObjectId sheet =
        place({.mesh = tessellated_sheet(60), .position = {0, 0, -8}, .scale = {5, 5, 5}});
    scatter_behind(40);
    EXPECT_EQ(unhidden(), Ids{sheet});
    world.update(sheet, {.rotation = rotation_from_degrees({10, 170, 25})});
    world.build();
    EXPECT_EQ(unhidden(), Ids{sheet});
}

TEST_P(Culling, TheWallsOfADetailedMeshHideFromFarAway)
{
    MeshPart house = part_of(tessellated_sheet(100));
    const auto first = static_cast<std::uint32_t>(house.vertices.size());
    house.vertices.insert(house.vertices.end(),
                          {{-50, -50, -1}, {50, -50, -1}, {50, 50, -1}, {-50, 50, -1}});
    house.triangles.insert(house.triangles.end(),
                           {{first, first + 1, first + 2}, {first, first + 2, first + 3}});
    const ObjectId id =
        place({.mesh = {house.vertices, house.triangles}, .position = {0, 0, -120}});
    scatter_behind(300);
    EXPECT_EQ(unhidden(), Ids{id});
}

TEST_P(Culling, AClosedMeshHidesFromInsideAndMirrored)
{
    scatter_behind(40);
    for (const Mesh& room : {cube({0, 0, 0}, 9), inside_out(cube({0, 0, 0}, 9))}) {
        for (const Vec3& position : {Vec3(0, 0, 0), Vec3(0, 0, -9)}) {
            const ObjectId id = place({.mesh = room, .position = position, .scale = {-1, 1, 1}});
            EXPECT_EQ(unhidden(), Ids{id});
            world.remove(id);
        }
    }
}

TEST_P(Culling, APinholeShowsWhatIsBehindItAndNothingElse)
{
    Dice dice(4);
    for (int trial = 0; trial < 25; ++trial) {
        // Four boards round a hole of 2 to 200 micrometres, through which the eye sees a speck.
        const Vec3 hole = dice.within(1).cwiseProduct(Vec3(1, 1, 0)) - Vec3(0, 0, 5);
        const float gap = std::pow(10.0F, dice.between(-6, -4));
        const auto board = [&](float left, float bottom, float right, float top) {
            return world.add({.mesh = box({left, bottom, -5}, {right, top, -5})});
        };
        const Ids shown{board(-9, -9, hole.x() - gap, 9), board(hole.x() + gap, -9, 9, 9),
                        board(-2, -9, 2, hole.y() - gap), board(-2, hole.y() + gap, 2, 9),
                        world.add({.mesh = cube(hole * 6, 0.01F)})};
        const ObjectId aside = place({.mesh = cube(hole * 6 + Vec3(2, 0, 0))});
        EXPECT_EQ(unhidden({.facing = dice.within(0.1F) - Vec3::UnitZ(), .up = dice.within(1)}),
                  shown);
        world.remove(aside);
        std::ranges::for_each(shown, [&](ObjectId id) { world.remove(id); });
    }
}

TEST_P(Culling, ExtremeViewsStillListWhatIsStraightAhead)
{
    const ObjectId near = place({.mesh = cube({0, 0, -5})});
    place({.mesh = cube({0, 0, -50})});
    for (const float fov : {1e-38F, 1e-20F, 1e-3F, 179.9999F}) {
        for (const float aspect : {1e-30F, 1.0F, 1e30F}) {
            EXPECT_THAT(unhidden({.fov = fov, .aspect = aspect, .depth = infinity}),
                        ::testing::Contains(near));
        }
    }
}

/// Walls, balls and soups of triangles of every size, turned, stretched and mirrored.
void add_clutter(World& world, unsigned seed, const Vec3& site)
{
    Dice dice(seed);
    const std::array meshes{cube(), lumpy_ball(dice, 8), triangle_soup(dice, 100),
                            tessellated_sheet(12), joined({cube(), cube({1, 0, 0}), sheet_at(2)})};
    for (int i = 0; i < 300; ++i) {
        const bool is_wall = i < 25;
        const Vec3 size = is_wall ? Vec3(dice.on_grid(4).cwiseAbs().array() + 0.5F)
                                  : Vec3(dice.within(0.4F).cwiseAbs().array() + 0.01F);
        const bool is_aligned = dice.one_in(2);
        world.add({.mesh = meshes[dice.below(meshes.size())],
                   .material = dice.one_in(20) ? "air" : "",
                   .position = site + (is_aligned ? dice.on_grid(12) : dice.within(12)),
                   .rotation = rotation_from_degrees(is_aligned ? Vec3::Zero() : dice.within(180)),
                   .scale = size.cwiseProduct(dice.within(1).cwiseSign())});
    }
    world.build();
}

/// Checks that no ray in a view hits an object that is not in `kept`. Rays go through random
/// points, and toward the corners of what was culled, since those would be the first to show.
void expect_rays_to_agree(RayShooting& rays, const View& view, const Ids& in_view, const Ids& kept,
                          Dice& dice)
{
    const std::set is_kept(kept.begin(), kept.end());
    const auto shoot = [&](const Vec3& direction) {
        const auto hit = rays.closest(view.position, direction);
        if (hit && reach_into(view, Box(hit->point)) > 1e-2) {
            EXPECT_TRUE(is_kept.contains(hit->object)) << "toward " << direction.transpose();
        }
    };
    for (int i = 0; i < 1000; ++i) {
        shoot(through(view, dice.between(-1, 1), dice.between(-1, 1)).cast<float>());
    }
    for (const ObjectId id : in_view) {
        const Object& object = *rays.frame().find(id);
        const std::vector<Vec3>& corners = object.mesh.parts().front()->vertices;
        for (int i = 0; i < 12 && !is_kept.contains(id); ++i) {
            shoot(object.to_world(0.999F * corners[dice.below(corners.size())]) - view.position);
        }
    }
}

TEST_P(Culling, NeverHidesWhatARayReachesAndAgreesWithBruteForce)
{
    std::size_t culled = 0;
    for (unsigned seed = 0; seed < 6; ++seed) {
        SCOPED_TRACE(seed);
        const Vec3 site = Vec3::Constant(seed % 3 == 2 ? 3000 : 0);
        World tested{all_on(GetParam())};
        World oracle{all_on("brute_force")};
        World traced{all_on("bvh")};
        for (World* each : {&tested, &oracle, &traced}) {
            add_clutter(*each, seed, site);
        }
        auto ours = tested.query<Visibility>();
        auto theirs = oracle.query<Visibility>();
        auto rays = traced.query<RayShooting>();
        Dice dice(seed);
        for (int i = 0; i < 10; ++i) {
            const Vec3 offset = dice.one_in(2) ? dice.on_grid(14) : dice.within(14);
            const View view{.position = site + offset,
                            .facing = dice.within(4) - offset,
                            .fov = dice.between(5, 150),
                            .aspect = dice.between(0.4F, 3),
                            .depth = dice.one_in(3) ? 15 : infinity};
            const Ids in_view = listed(ours, {.view = view});
            const Ids kept = listed(ours, {.view = view, .occlusion = true});
            EXPECT_EQ(in_view, listed(theirs, {.view = view}));
            EXPECT_EQ(kept, listed(theirs, {.view = view, .occlusion = true}));
            expect_rays_to_agree(rays, view, in_view, kept, dice);
            culled += in_view.size() - kept.size();
        }
    }
    EXPECT_GT(culled, 1500U);
}

} // namespace
} // namespace atrium::testing
