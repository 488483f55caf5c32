#include <map>
#include <random>

#include "site.hpp"

namespace atrium::testing {
namespace {

TEST(RoomEdits, AMergerKeepsTheLargerRoomsIdAndASplitGivesANewOne)
{
    Site site;
    const ObjectId wall = site.two_rooms();
    site.commit();
    const RegionId smaller = site.at(west).id;
    const RegionId larger = site.at(east).id;

    site.world.remove(wall);
    site.commit();
    EXPECT_EQ(site.at(west).id, larger);
    EXPECT_THAT(site.at(west).volume, about(134.4F));
    EXPECT_FALSE(site.lookup->find(smaller));

    site.block({7, 0, 0}, {7.2F, 3, 4});
    site.commit();
    EXPECT_EQ(site.at(west).id, larger);
    EXPECT_GT(site.at(east).id, std::max(smaller, larger));
}

TEST(RoomEdits, IdsFollowAMovingWall)
{
    Site site;
    const ObjectId wall = site.two_rooms();
    site.commit();
    const RegionId first = site.at(west).id;
    for (const float x : {1.0F, 2.0F, 0.5F, -1.0F}) {
        site.world.update(wall, {.position = Vec3(x, 0, 0)});
        site.commit();
        EXPECT_EQ(site.at(west).id, first);
        EXPECT_THAT(site.at(west).volume, about(12 * (5 + x)));
    }
}

TEST(RoomEdits, AnIdGoesWhenMostOfItsAirOpensToTheOutside)
{
    Site site;
    const auto sides = site.shell({0, 0, 0}, {30, 20, 20});
    site.commit();
    const RegionId hall = site.at(west).id;
    site.block({4, 0, 0}, {4.2F, 20, 20});
    site.world.remove(sides[1]);
    site.commit();
    EXPECT_TRUE(site.at(east).outside);
    EXPECT_GT(site.at(west).id, hall);
}

TEST(RoomEdits, ARoofFarAboveBringsTheGroundIntoPlay)
{
    Site site;
    site.block({-500, -1, -500}, {500, 0, 500});
    const auto sides = site.shell({0, 0, 0}, {20, 20, 20});
    site.world.remove(sides[2]);
    site.world.remove(sides[3]);
    site.commit();
    EXPECT_EQ(site.room_count(), 0);
    site.block({0, 20, 0}, {20, 21, 20});
    site.commit();
    EXPECT_THAT(site.at(west).volume, about(8000));
}

TEST(RoomEdits, ASmallChangeToAnOpenMeshCanMoveItsMatterFarAway)
{
    const Mesh front = quad({2, 0, 0}, {0, 0, 4}, {0, 3, 0});
    const Mesh back = quad({26, 0, 0}, {0, 3, 0}, {0, 0, 4});
    Site site;
    site.shell({0, 0, 0}, {30, 3, 4});
    const ObjectId mesh = site.add({.mesh = front});
    site.commit();
    site.world.rebuild(mesh, Mesh::join(std::vector{front, back}), back.bounds());
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_THAT(site.at({28, 1, 1}).volume, about(48));
}

/// Everything that a world says about its rooms, with ids numbered in order of appearance.
std::vector<float> account_of(Site& site)
{
    std::vector<float> account{static_cast<float>(site.room_count())};
    std::map<RegionId, float> numbers;
    const auto number = [&](RegionId id) {
        return numbers.try_emplace(id, numbers.size()).first->second;
    };
    std::mt19937 random(7);
    std::uniform_real_distribution<float> share(-0.05F, 1.05F);
    for (int i = 0; i < 300; ++i) {
        const Vec3 point{14 * share(random), 3 * share(random), 9 * share(random)};
        const Region region = site.at(point);
        const bool is_new = !numbers.contains(region.id);
        account.insert(account.end(), {number(region.id), region.volume});
        if (!is_new || region.outside) {
            continue;
        }
        for (const Aperture& aperture : site.search->of(region.id)) {
            account.insert(account.end(), {site.lookup->find(aperture.to)->volume, aperture.area,
                                           aperture.center.x(), aperture.center.z()});
            for (const ApertureLayer& layer : aperture.layers) {
                account.push_back(layer.thickness);
            }
        }
    }
    return account;
}

/// A wall across the whole building, of any kind.
ObjectSettings random_wall(std::mt19937& random)
{
    std::uniform_real_distribution<float> share(0, 1);
    const float half = 0.01F + 0.3F * share(random);
    const Vec3 low(-half, -0.1F, -17);
    const Vec3 high(half, 3.1F, 17);
    const std::array meshes{box(low, high), quad(low, {0, 3.2F, 0}, {0, 0, 34}),
                            box_open_toward(low, high, Vec3::UnitY())};
    return {.mesh = meshes[random() % meshes.size()],
            .material = std::array{"wood", "concrete", "wood", "air"}[random() % 4],
            .position = {14 * share(random), 0, 9 * share(random)},
            .rotation = rotation_from_degrees({0, 15.0F * static_cast<float>(random() % 12), 0})};
}

using Walls = std::vector<std::pair<ObjectId, ObjectSettings>>;

void edit_at_random(World& world, Walls& walls, std::mt19937& random)
{
    const ObjectSettings other = random_wall(random);
    const auto kind = random() % 4;
    if (walls.size() < 3 || kind == 0) {
        walls.emplace_back(world.add(other), other);
        return;
    }
    const auto wall = walls.begin() + static_cast<int>(random() % walls.size());
    if (kind == 1) {
        world.remove(wall->first);
        walls.erase(wall);
    } else if (kind == 2) {
        wall->second.position = other.position;
        world.update(wall->first, {.position = other.position});
    } else {
        wall->second.mesh = other.mesh;
        world.rebuild(wall->first, other.mesh);
    }
}

TEST(RoomEdits, RandomEditsEqualAFreshBuildOnAnyStructure)
{
    const std::array<std::string, 3> structures{"brute_force", "bvh", "octree"};
    for (unsigned seed = 0; seed < structures.size(); ++seed) {
        std::mt19937 random(seed);
        Site edited(structures[seed]);
        edited.shell({0, 0, 0}, {14, 3, 9});
        Walls walls;
        std::size_t most_rooms = 0;
        for (unsigned round = 0; round < 7; ++round) {
            for (auto edits = 1 + random() % 2; edits > 0; --edits) {
                edit_at_random(edited.world, walls, random);
            }
            edited.commit();
            Site fresh(structures[round % structures.size()]);
            fresh.shell({0, 0, 0}, {14, 3, 9});
            for (const auto& wall : walls) {
                fresh.world.add(wall.second);
            }
            fresh.commit();
            ASSERT_EQ(account_of(edited), account_of(fresh)) << seed << ", round " << round;
            most_rooms = std::max(most_rooms, fresh.room_count());
        }
        EXPECT_GE(most_rooms, 4);
    }
}

} // namespace
} // namespace atrium::testing
