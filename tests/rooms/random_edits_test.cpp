#include <map>
#include <random>
#include <set>

#include "account.hpp"

namespace atrium::testing {
namespace {

/// A shell of random size, in which walls, floors and blocks of every kind come, move and go.
class RandomBuilding {
public:
    RandomBuilding(World& world, unsigned seed) : world_(world), random_(seed)
    {
        // The fourth is a shaft, and those after it are halls that hold large air.
        if (seed < 3) {
            size_ = {between(10, 15), between(3, 6), between(6, 10)};
        } else if (seed == 3) {
            size_ = {7, 40, 5};
        } else {
            size_ = {between(24, 34), seed % 2 == 0 ? between(13, 22) : between(3.5F, 8),
                     between(16, 24)};
            scale_ = 3;
        }
        for (int side = 0; side < 6; ++side) {
            Box wall(Vec3::Constant(-0.2F), size_ + Vec3::Constant(0.2F));
            wall.min()[side / 2] = side % 2 == 0 ? -0.2F : size_[side / 2];
            wall.max()[side / 2] = wall.min()[side / 2] + 0.2F;
            add({.mesh = box(wall.min(), wall.max())});
        }
        for (int i = 0; i < 4; ++i) {
            add(any_object());
        }
    }

    [[nodiscard]] Box space() const { return {Vec3::Zero(), size_}; }

    void edit()
    {
        const ObjectSettings other = any_object();
        // The shell is seldom touched, so that there are rooms for most of the time.
        const std::size_t first = random_() % 8 == 0 ? 0 : 6;
        const auto kind = random_() % 5;
        if (objects_.size() < 9 || kind < 2) {
            add(other);
            return;
        }
        const auto object =
            objects_.begin() + static_cast<int>(first + random_() % (objects_.size() - first));
        if (kind == 2) {
            world_.remove(object->first);
            objects_.erase(object);
        } else if (kind == 3) {
            object->second.position += Vec3{between(-1, 1), 0, between(-1, 1)};
            world_.update(object->first, {.position = object->second.position});
        } else {
            object->second.mesh = other.mesh;
            world_.rebuild(object->first, other.mesh);
        }
    }

    void copy_to(World& world) const
    {
        for (const auto& object : objects_) {
            world.add(object.second);
        }
    }

private:
    float between(float low, float high)
    {
        return std::uniform_real_distribution(low, high)(random_);
    }

    void add(const ObjectSettings& object) { objects_.emplace_back(world_.add(object), object); }

    ObjectSettings any_object()
    {
        const float half = between(0.01F, 0.3F);
        const Vec3 low(-half, -0.1F, -scale_ * between(3, 10));
        const Vec3 high(half, size_.y() + 0.1F, scale_ * between(3, 10));
        const Eigen::Vector2f hole{random_() % 3 == 0 ? 1 : 0, between(0.3F, 1.5F)};
        const Mesh pierced = pierced_box(low, high, {hole[0], -hole[1]}, {2.1F, hole[1]});
        const Vec3 ledge{scale_ * between(2, 9), between(1, size_.y()), scale_ * between(2, 9)};
        const std::array meshes{
            pierced,
            pierced,
            pierced,
            box(low, high),
            quad(low, {0, high.y() - low.y(), 0}, {0, 0, high.z() - low.z()}),
            box_open_toward(low, high, Vec3::UnitY()),
            box({-ledge.x(), ledge.y(), -ledge.z()}, ledge + Vec3(0, half, 0)),
            box(Vec3::Zero(), {between(0.2F, 2), between(1, 3), between(0.2F, 2)})};
        return {.mesh = meshes[random_() % meshes.size()],
                .material =
                    std::array{"wood", "concrete", "wood", "brick", "wood", "air"}[random_() % 6],
                .position = {between(0, size_.x()), 0, between(0, size_.z())},
                .rotation = rotation_from_degrees(
                    {0, random_() % 2 == 0 ? between(0, 180) : 90 * (random_() % 2), 0})};
    }

    World& world_;
    std::mt19937 random_;
    Vec3 size_;
    /// How much longer the walls and ledges are than in a small building.
    float scale_ = 1;
    std::vector<std::pair<ObjectId, ObjectSettings>> objects_;
};

/// The rooms that a listener to messages would have.
void follow(const RoomsChanged& news, std::set<RegionId>& rooms)
{
    for (const auto& [kind, room, other] : news.changes) {
        const bool comes = kind == RoomChange::Kind::appeared || kind == RoomChange::Kind::split;
        EXPECT_TRUE(comes ? rooms.insert(room).second : rooms.erase(room) == 1);
    }
}

std::set<RegionId> listed_ids(Site& site)
{
    std::set<RegionId> ids;
    for (const Region& region : site.lookup->all()) {
        ids.insert(region.id);
    }
    return ids;
}

class RandomEdits : public ::testing::TestWithParam<std::tuple<bool, unsigned>> {};

TEST_P(RandomEdits, EachGivesWhatAFreshBuildOnAnotherStructureDoes)
{
    const auto [plan, seed] = GetParam();
    const std::string settings = plan ? "{plan_height: 1.5}" : "{}";
    const std::array<std::string, 4> structures{"brute_force", "bvh", "octree", "kdtree"};
    Site edited(plan ? "quadtree" : structures[seed % structures.size()], settings);
    RandomBuilding building(edited.world, seed);
    edited.commit();
    std::set<RegionId> announced = listed_ids(edited);
    const auto subscription = edited.world.subscribe<RoomsChanged>(
        [&](const RoomsChanged& news) { follow(news, announced); });
    std::size_t most_rooms = 0;
    for (unsigned round = 0; round < 8; ++round) {
        building.edit();
        edited.commit();
        Site fresh(structures[round % structures.size()], settings);
        building.copy_to(fresh.world);
        fresh.commit();
        ASSERT_TRUE(account_of(edited, building.space()) == account_of(fresh, building.space()))
            << "after edit " << round;
        ASSERT_EQ(announced, listed_ids(edited));
        most_rooms = std::max(most_rooms, fresh.room_count());
    }
    EXPECT_GE(most_rooms, 2);
}

INSTANTIATE_TEST_SUITE_P(Rooms, RandomEdits,
                         ::testing::Combine(::testing::Bool(), ::testing::Range(0U, 6U)));

} // namespace
} // namespace atrium::testing
