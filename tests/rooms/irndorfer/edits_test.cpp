#include <map>
#include <set>

#include "floor.hpp"

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;

class PaperEdits : public ::testing::TestWithParam<const char*> {
protected:
    /// What the next build announces.
    std::vector<RoomChange> commit()
    {
        std::vector<RoomChange> heard;
        const Subscription listening =
            floor.world.subscribe<RoomsChanged>([&](const RoomsChanged& message) {
                std::ranges::copy(message.changes, std::back_inserter(heard));
            });
        floor.commit();
        return heard;
    }

    Floor floor{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, PaperEdits, ::testing::ValuesIn(paper_methods),
                         [](const auto& each) { return each.param; });

/// Pairs the regions of two worlds by where they lie.
void match_regions(Floor& edited, Floor& fresh, std::map<RegionId, RegionId>& twins)
{
    for (int row = -8; row < 64; ++row) {
        for (int column = -8; column < 64; ++column) {
            const Eigen::Vector2f centre = (Eigen::Vector2f(column, row).array() + 0.5F) / 4;
            const Region mine = edited.at(centre.x(), centre.y());
            const Region theirs = fresh.at(centre.x(), centre.y());
            ASSERT_EQ(twins.try_emplace(mine.id, theirs.id).first->second, theirs.id);
            ASSERT_EQ(mine.area, theirs.area);
            ASSERT_EQ(mine.point, theirs.point);
        }
    }
}

void expect_same_rooms(Floor& edited, Floor& fresh)
{
    ASSERT_EQ(edited.count("room_leaves"), fresh.count("room_leaves"));
    ASSERT_EQ(edited.lookup.all().size(), fresh.lookup.all().size());
    std::map<RegionId, RegionId> twins;
    ASSERT_NO_FATAL_FAILURE(match_regions(edited, fresh, twins));
    const auto same_layer = [](const ApertureLayer& a, const ApertureLayer& b) {
        return a.material == b.material && a.thickness == b.thickness;
    };
    const auto same = [&](const Aperture& a, const Aperture& b) {
        return twins.at(a.to) == b.to && a.area == b.area && a.center == b.center &&
               std::ranges::equal(a.layers, b.layers, same_layer);
    };
    for (const auto& [mine, theirs] : twins) {
        EXPECT_TRUE(std::ranges::equal(edited.search.of(mine), fresh.search.of(theirs), same));
    }
}

using Standing = std::vector<std::pair<ObjectId, ObjectSettings>>;

void edit_at_random(World& world, Standing& standing, std::mt19937& random)
{
    const ObjectSettings wall = random_wall(random);
    if (random() % 20 >= standing.size()) {
        standing.emplace_back(world.add(wall), wall);
        return;
    }
    const auto chosen = standing.begin() + static_cast<int>(random() % standing.size());
    auto& [id, settings] = *chosen;
    switch (random() % 4) {
    case 0:
        settings.position = (settings.position + wall.position) / 2;
        world.update(id, {.position = settings.position});
        break;
    case 1:
        settings.material = wall.material;
        world.update(id, {.material = wall.material});
        break;
    case 2:
        settings.mesh = box({0, 0, 0}, {0.3F, 3, 0.7F});
        world.rebuild(id, settings.mesh);
        break;
    default:
        world.remove(id);
        standing.erase(chosen);
    }
}

TEST_P(PaperEdits, RandomEditsEqualAFreshBuildAndAreAnnounced)
{
    std::mt19937 random(4);
    Standing standing;
    for (const auto& wall : room_methods::eighteen_walls()) {
        standing.emplace_back(floor.world.add(wall.object(0.4F)), wall.object(0.4F));
    }
    std::set<RegionId> announced{floor.lookup.all().front().id};
    std::set<RoomChange::Kind> kinds;
    for (int step = 0; step < 80; ++step) {
        SCOPED_TRACE(step);
        for (const RoomChange& change : commit()) {
            kinds.insert(change.kind);
            const bool is_new =
                change.kind == RoomChange::Kind::appeared || change.kind == RoomChange::Kind::split;
            ASSERT_TRUE(is_new ? announced.insert(change.room).second
                               : announced.erase(change.room) == 1);
        }
        ASSERT_TRUE(std::ranges::equal(announced, floor.lookup.all(), {}, {}, &Region::id));

        Floor fresh(GetParam());
        for (const auto& [id, settings] : standing) {
            fresh.world.add(settings);
        }
        fresh.commit();
        ASSERT_NO_FATAL_FAILURE(expect_same_rooms(floor, fresh));
        for (int edit = 0; edit <= step % 2; ++edit) {
            edit_at_random(floor.world, standing, random);
        }
    }
    EXPECT_EQ(kinds.size(), 4);
}

TEST_P(PaperEdits, IdsFollowTheAir)
{
    using enum RoomChange::Kind;
    const auto shell = floor.shell();
    const auto at_first = commit();
    const RegionId hall = floor.at(1, 1).id;
    EXPECT_THAT(at_first, ElementsAre(RoomChange{appeared, hall}));

    const ObjectId partition = floor.block(3, 0, 3.2F, 4);
    const auto on_parting = commit();
    const RegionId study = floor.at(1, 1).id;
    EXPECT_EQ(floor.at(8, 1).id, hall);
    EXPECT_THAT(on_parting, ElementsAre(RoomChange{split, study, hall}));

    // This one makes the root grow.
    floor.block(-40, 30, -39, 31);
    EXPECT_THAT(commit(), ElementsAre());
    EXPECT_EQ(floor.at(1, 1).id, study);

    floor.world.remove(partition);
    EXPECT_THAT(commit(), ElementsAre(RoomChange{merged, study, hall}));
    EXPECT_FALSE(floor.lookup.find(study));

    floor.world.remove(shell[0]);
    EXPECT_THAT(commit(), ElementsAre(RoomChange{vanished, hall}));
    floor.block(-0.5F, 0, 0, 4);
    floor.commit();
    EXPECT_GT(floor.at(1, 1).id, study);
}

TEST_P(PaperEdits, ASmallEditClassifiesFewNodes)
{
    for (const auto& wall : room_methods::eighteen_walls()) {
        floor.world.add(wall.object());
    }
    floor.commit();
    const double whole = floor.count("room_nodes_classified");
    floor.block(13, 3, 13.4F, 3.4F);
    floor.commit();
    EXPECT_EQ(floor.at(13.2F, 3.2F).id, no_region);
    EXPECT_LT(floor.count("room_nodes_classified"), whole / 20);
}

} // namespace
} // namespace atrium::testing
