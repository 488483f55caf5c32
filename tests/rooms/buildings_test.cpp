// Ordinary buildings must come out as they were drawn, wherever the lattice falls on them. Nothing
// in them has a role, so their furniture is architecture.

#include <map>

#include "blueprint.hpp"
#include "site.hpp"

namespace atrium::testing {
namespace {

/// How the rooms that were found differ from those that were drawn.
struct Faults {
    int rooms = 0;
    int doorways = 0;
    /// Rooms that hold more than one region of their own.
    int cut_rooms = 0;
    /// Rooms of which under four fifths are in one region, or whose region is the outside.
    int blurred_rooms = 0;
    /// Doorways that have no open aperture, between the regions of their two rooms, within 1 m.
    int missed_doorways = 0;
};

/// Returns the region that has most of a room's air, and its share.
std::pair<RegionId, float> main_region_of(Site& site, const Box& room)
{
    constexpr int steps = 8;
    std::map<RegionId, float> counts;
    float all = 0;
    for (int i = 0; i < steps * steps * steps; ++i) {
        const Eigen::Array3i step(i % steps, i / steps % steps, i / steps / steps);
        const Vec3 offset = room.sizes().array() * (step.cast<float>() + 0.5F) / steps;
        if (const RegionId id = site.at(room.min() + offset).id; id != no_region) {
            ++counts[id];
            ++all;
        }
    }
    const auto most = std::ranges::max_element(counts, {}, [](auto& each) { return each.second; });
    return {most->first, most->second / all};
}

/// Builds a blueprint on open ground, and adds what is wrong with its rooms to `faults`. Every
/// third placement is square to the lattice.
void survey(const Blueprint& plan, unsigned seed, Faults& faults)
{
    Site site;
    place_at_random(site, seed);
    site.turn = seed % 3 == 0 ? Rotation(Rotation::Identity()) : site.turn;
    site.block({-40, -1, -40}, {80, -plan.lining, 80});
    for (const Box& block : plan.blocks()) {
        site.block(block.min(), block.max());
    }
    site.commit();

    std::vector<RegionId> ids;
    for (const Box& room : plan.rooms) {
        const auto [id, share] = main_region_of(site, room);
        ids.push_back(id);
        ++faults.rooms;
        faults.blurred_rooms += share < 0.8F || site.lookup->find(id)->outside ? 1 : 0;
    }
    for (const Box& room : plan.rooms) {
        const auto is_a_piece = [&](const Region& region) {
            return !region.outside && std::ranges::count(ids, region.id) == 0 &&
                   room.contains(site.turn.inverse() * (region.point - site.shift));
        };
        faults.cut_rooms += std::ranges::any_of(site.lookup->all(), is_a_piece) ? 1 : 0;
    }
    for (const Box& doorway : plan.doorways) {
        std::vector<RegionId> sides;
        for (std::size_t i = 0; i < ids.size(); ++i) {
            if (plan.rooms[i].exteriorDistance(doorway) < 0.001F) {
                sides.push_back(ids[i]);
            }
        }
        ASSERT_EQ(sides.size(), 2);
        const auto is_in_it = [&](const Aperture& way) {
            return way.open && way.to == sides[1] &&
                   (way.center - site.placed(doorway.center())).norm() < 1;
        };
        ++faults.doorways;
        faults.missed_doorways += std::ranges::any_of(site.search->of(sides[0]), is_in_it) ? 0 : 1;
    }
}

void expect_as_drawn(const Blueprint& plan, unsigned placements = 6)
{
    for (unsigned seed = 0; seed < placements; ++seed) {
        Faults faults;
        survey(plan, seed, faults);
        EXPECT_EQ(faults.cut_rooms, 0) << seed;
        EXPECT_EQ(faults.blurred_rooms, 0) << seed;
        EXPECT_EQ(faults.missed_doorways, 0) << seed;
    }
}

Box from_to(const Vec3& low, const Vec3& high)
{
    return {low, high};
}

Blueprint one_room(const Vec3& size)
{
    Blueprint plan;
    plan.rooms = {from_to(Vec3::Zero(), size)};
    return plan;
}

// Each repeat that --gtest_repeat asks for goes on to new buildings.
TEST(Buildings, GeneratedOnesHaveTheirDoorwaysAndWholeRooms)
{
    static unsigned seed = 1000;
    Faults faults;
    for (int i = 0; i < 40; ++i, ++seed) {
        survey(Architect(seed).draw(), seed, faults);
    }
    std::cout << faults.rooms << " rooms, " << faults.cut_rooms << " cut, " << faults.blurred_rooms
              << " blurred; " << faults.doorways << " doorways, " << faults.missed_doorways
              << " missed\n";
    EXPECT_GT(faults.doorways, 250);
    EXPECT_LE(faults.missed_doorways, 0.02 * faults.doorways);
    EXPECT_EQ(faults.cut_rooms, 0);
    EXPECT_LE(faults.blurred_rooms, 0.02 * faults.rooms);
}

// These generated ones have tall bookcases, corridors that are narrow, high or beside a door with
// no lintel, and a table beside a wide window.
TEST(Buildings, ThoseThatAreHardestToKeepWholeAreNotCut)
{
    for (const unsigned seed : {1081, 1102, 1107, 1143, 1490, 2258, 2787, 3274, 3862, 3984}) {
        Faults faults;
        survey(Architect(seed).draw(), seed, faults);
        EXPECT_EQ(faults.cut_rooms, 0) << seed;
    }
}

TEST(Buildings, AHangarWithADoorIsARoom)
{
    Blueprint plan = one_room({40, 12, 30});
    plan.windows = {from_to({-1, 0, 12}, {0, 4, 21})};
    expect_as_drawn(plan, 3);
}

TEST(Buildings, ALivingRoomWithWideWindowsIsARoom)
{
    Blueprint plan = one_room({6, 2.6F, 5});
    plan.windows = {from_to({-1, 0, 0.7F}, {0, 2.2F, 4.3F}), from_to({1, 0.7F, -1}, {5, 2.2F, 0})};
    expect_as_drawn(plan);
}

TEST(Buildings, ACrackOverAWallJoinsNoRooms)
{
    Blueprint plan;
    plan.rooms = {from_to({0, 0, 0}, {4, 2.6F, 4}), from_to({4.2F, 0, 0}, {8, 2.6F, 4})};
    plan.windows = {from_to({3.9F, 2.45F, 0}, {4.3F, 2.6F, 4})};
    expect_as_drawn(plan, 30);
}

TEST(Buildings, ADoorThatReachesTheCeilingPartsNarrowRooms)
{
    Blueprint plan;
    plan.rooms = {from_to({0, 0, 0}, {4, 2.4F, 2}), from_to({4.2F, 0, 0}, {8, 2.4F, 2})};
    plan.doorways = {from_to({3.9F, 0, 0.2F}, {4.3F, 2.4F, 1.1F})};
    expect_as_drawn(plan);
}

TEST(Buildings, ARoofOnPostsIsOutside)
{
    for (unsigned seed = 0; seed < 6; ++seed) {
        Site site;
        place_at_random(site, seed);
        site.block({-20, -1, -20}, {30, 0, 30});
        site.block({0, 3, 0}, {10, 3.2F, 7});
        for (const Vec3& post : {Vec3(0, 0, 0), Vec3(9, 0, 0), Vec3(0, 0, 6), Vec3(9, 0, 6)}) {
            site.block(post, post + Vec3(1, 3, 1));
        }
        site.commit();
        EXPECT_EQ(site.room_count(), 0) << seed;
    }
}

TEST(Buildings, AWideRoofWithTwoOpenSidesIsOutside)
{
    for (unsigned seed = 0; seed < 6; ++seed) {
        Site site;
        place_at_random(site, seed);
        const auto sides = site.shell({0, 0, 0}, {14 + 5 * static_cast<float>(seed), 4, 30});
        site.world.remove(sides[0]);
        site.world.remove(sides[4]);
        site.commit();
        EXPECT_EQ(site.room_count(), 0) << seed;
    }
}

TEST(Buildings, ATunnelIsOutside)
{
    for (const Vec3& size : {Vec3(1.2F, 2.4F, 12), Vec3(3, 2.5F, 30), Vec3(8, 5, 50)}) {
        for (unsigned seed = 0; seed < 4; ++seed) {
            Site site;
            place_at_random(site, seed);
            site.block({-20, -1, -20}, {30, 0, 70});
            const auto sides = site.shell({0, 0, 0}, size);
            site.world.remove(sides[4]);
            site.world.remove(sides[5]);
            site.commit();
            EXPECT_EQ(site.room_count(), 0) << size.x() << ' ' << seed;
        }
    }
}

TEST(Buildings, ALowPassageWithADoorAtEachEndIsARoom)
{
    for (unsigned seed = 0; seed < 12; ++seed) {
        Site site;
        place_at_random(site, seed);
        site.block({-20, -1, -20}, {30, 0, 30});
        const auto sides = site.shell({0, 0, 0}, {8, 2.2F, 1.2F});
        site.world.remove(sides[0]);
        site.world.remove(sides[1]);
        for (const float x : {-0.2F, 8.0F}) {
            site.pierced_wall({x, 0, -0.2F}, {x + 0.2F, 2.4F, 1.4F}, {0, 0.15F}, {2.05F, 1.05F});
        }
        site.commit();
        EXPECT_FALSE(site.at({4, 1, 0.6F}).outside) << seed;
    }
}

TEST(Buildings, ADeckOverPillarsAndAParapetIsOutside)
{
    for (unsigned seed = 0; seed < 4; ++seed) {
        Site site;
        place_at_random(site, seed);
        site.block({-20, -1, -20}, {50, 0, 50});
        site.world.remove(site.shell({0, 0, 0}, {30, 0.8F, 30})[3]);
        site.block({0, 2.6F, 0}, {30, 2.9F, 30});
        for (int row = 0; row < 5; ++row) {
            for (int column = 0; column < 5; ++column) {
                const Vec3 foot = 7.4F * Eigen::Vector3i(row, 0, column).cast<float>();
                site.block(foot, foot + Vec3(0.4F, 2.6F, 0.4F));
            }
        }
        site.commit();
        EXPECT_EQ(site.room_count(), 0) << seed;
    }
}

TEST(Buildings, AnAisleBehindAnArcadeIsAPartOfTheNave)
{
    Blueprint plan = one_room({13.5F, 14, 36});
    plan.furniture = {from_to({0, 6, 0}, {4.5F, 14, 36}), from_to({3.7F, 5, 0}, {4.5F, 6, 36})};
    for (int pier = 0; pier <= 8; ++pier) {
        const float z = 4.5F * static_cast<float>(pier);
        plan.furniture.push_back(from_to({3.7F, 0, z - 0.5F}, {4.5F, 5, z + 0.5F}));
    }
    expect_as_drawn(plan, 4);
}

TEST(Buildings, ANarrowCorridorThatFormsARingIsWhole)
{
    Blueprint plan = one_room({12, 2.5F, 12});
    plan.furniture = {from_to({1.2F, 0, 1.2F}, {10.8F, 2.5F, 10.8F})};
    expect_as_drawn(plan, 30);
}

TEST(Buildings, RowsOfBookcasesPartNothing)
{
    Blueprint plan = one_room({12, 3, 8});
    for (const float x : {2.0F, 4.0F, 6.0F, 8.0F, 10.0F}) {
        plan.furniture.push_back(from_to({x - 0.2F, 0, 0}, {x + 0.2F, 2.1F, 6.8F}));
    }
    expect_as_drawn(plan);
}

TEST(Buildings, RowsOfPillarsAndAPierPartNothing)
{
    Blueprint nave = one_room({15, 5, 12});
    for (const float x : {2.2F, 4.7F, 7.2F, 9.7F, 12.2F}) {
        for (const float z : {2.7F, 8.7F}) {
            nave.furniture.push_back(from_to({x, 0, z}, {x + 0.6F, 5, z + 0.6F}));
        }
    }
    expect_as_drawn(nave);
    Blueprint hall = one_room({11, 3, 9});
    hall.furniture = {from_to({4, 0, 3}, {7, 3, 6})};
    expect_as_drawn(hall);
}

TEST(Buildings, ACorridorIsWholeAtAUTurn)
{
    for (const float width : {1.2F, 2.0F, 3.0F}) {
        Blueprint plan = one_room({20, 3, 2 * width + 0.2F});
        plan.furniture = {from_to({0, 0, width}, {20 - width, 3, width + 0.2F})};
        expect_as_drawn(plan);
    }
}

TEST(Buildings, ADoorPartsANarrowCorridorFromARoom)
{
    Blueprint plan = one_room({6, 3, 6});
    plan.rooms.push_back(from_to({6.2F, 0, 2.4F}, {16, 2.4F, 3.6F}));
    plan.doorways = {from_to({6, 0, 2.55F}, {6.2F, 2.1F, 3.45F})};
    expect_as_drawn(plan, 12);
}

} // namespace
} // namespace atrium::testing
