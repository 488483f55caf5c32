#include <memory>

#include "site.hpp"

namespace atrium::testing {
namespace {

struct RoomMethod {
    const char* name;
    const char* structure;
    const char* settings;
};

/// Two rooms, kept by each kind of store in turn.
class RoomMemory : public ::testing::TestWithParam<RoomMethod> {
protected:
    RoomMemory() { site.two_rooms(); }

    /// Adds an object whose mesh nothing else holds, and watches that mesh.
    ObjectId add_watched(Role role, const Vec3& corner)
    {
        const Mesh mesh = box(corner, corner + Vec3::Constant(0.5F));
        watched.emplace_back(mesh.parts().front());
        return site.world.add({.mesh = mesh, .role = role});
    }

    /// Ends a few frames, and counts the watched meshes that something still holds.
    std::ptrdiff_t meshes_alive()
    {
        for (int frame = 0; frame < 3; ++frame) {
            site.commit();
            // A handle keeps the snapshot that it last answered from.
            EXPECT_FALSE(site.search->around(west).empty());
            EXPECT_EQ(site.room_count(), 2U);
        }
        return std::ranges::count_if(watched, [](const auto& mesh) { return !mesh.expired(); });
    }

    Site site{GetParam().structure, GetParam().settings};
    std::vector<std::weak_ptr<const MeshPart>> watched;
};

TEST_P(RoomMemory, ARemovedObjectsMeshIsFreed)
{
    for (const Role role : {Role::prop, Role::terrain, Role::architecture}) {
        // One is cut by a plan, and the other lies above it.
        for (const float height : {1.25F, 9.0F}) {
            const ObjectId object = add_watched(role, {20, height, 0});
            // A new wall makes the store take a snapshot that has the object.
            site.block({30, 0, height}, {30.2F, 3, height + 1});
            ASSERT_EQ(meshes_alive(), 1);
            site.world.remove(object);
            ASSERT_EQ(meshes_alive(), 0);
        }
    }
}

TEST_P(RoomMemory, AReplacedMeshIsFreed)
{
    const ObjectId prop = add_watched(Role::prop, {1, 1.25F, 1});
    ASSERT_EQ(meshes_alive(), 1);
    site.world.rebuild(prop, box({1, 0, 1}, {2, 1, 2}));
    EXPECT_EQ(meshes_alive(), 0);
}

TEST_P(RoomMemory, EmptyingAWorldOfPropsFreesThemAllAndChangesNoRoom)
{
    std::vector<ObjectId> props(2000);
    float x = 0;
    std::ranges::generate(props, [&] { return add_watched(Role::prop, {x++, 5, 0}); });
    ASSERT_EQ(meshes_alive(), 2000);
    const Region room = site.at(west);
    const auto listening = site.world.subscribe<RoomsChanged>(
        [](const RoomsChanged& /*news*/) { ADD_FAILURE() << "no room has changed"; });

    for (const ObjectId prop : props) {
        site.world.remove(prop);
    }
    EXPECT_EQ(meshes_alive(), 0);
    EXPECT_EQ(site.at(west).id, room.id);
    EXPECT_EQ(site.at(west).volume + site.at(west).area, room.volume + room.area);
}

INSTANTIATE_TEST_SUITE_P(
    Stores, RoomMemory,
    ::testing::Values(RoomMethod{"Space", "bvh", "{}"}, RoomMethod{"Plan", "quadtree", "{}"},
                      RoomMethod{"Irndorfer", "quadtree", "{room_method: hybrid_2}"}),
    [](const auto& method) { return method.param.name; });

} // namespace
} // namespace atrium::testing
