// Finds rooms and the apertures between them from triangles alone, and keeps them current as the
// world is edited. Start reading here. docs/methods/rooms.md has the same steps, with a drawing.
//
// Rooms are a watershed of a distance field. Each cell of air gets its clearance, which is its
// distance to the nearest face. Clearance has a peak in the middle of a room and a saddle in a
// doorway. Climbing it from every cell divides the air into basins, one for each peak, and basins
// are then merged wherever nothing narrows the way between them.
//
// Space is a lattice of cells (lattice.hpp), stored sparsely in bricks of 16 x 16 x 16
// (brick_map.hpp). A plan is the same thing with one layer of cells. The steps are:
//
// 1. voxelize/footprint.cpp decides which bricks exist: only those that hold enclosed air. They
//    fall into sites, such as the houses of a town, which do not affect each other.
// 2. voxelize/brick_builder.cpp finds which cells are air, and where faces cut the links between
//    neighbouring cells. Each such place is a crossing.
// 3. segment/distance_field.cpp measures each cell's clearance.
// 4. segment/ascent_field.cpp points each cell uphill, and segment/basins.cpp follows those steps
//    to a peak. This is the watershed.
// 5. segment/basin_summary.cpp reduces each brick to a small graph: its basins, their sizes, and
//    where they touch.
// 6. segment/merging.cpp merges that graph into segments. A segment is a room, a sealed pocket, or
//    a connected piece of the outside.
// 7. segment/room_ids.cpp passes the old rooms' ids on. A segment that has its id is a RegionPart,
//    or part for short, which has nothing to do with the parts of a mesh.
// 8. portals/apertures.cpp lists the apertures: the openings and the walls between regions.
//
// Step 5 also notes how each brick's air hangs together (segment/chambers.hpp), from which
// way_search.cpp finds ways through a room.
//
// room_builder.cpp runs those steps. room_maker.cpp decides when: each site is made once something
// asks for it, and eviction.cpp drops the cells of far ones.
//
// An edit arrives as boxes in which geometry has changed. Steps 1 to 5 redo only the bricks that
// depend on something that the step before has changed (cell_update.cpp). Step 6 is redone for the
// rooms that those bricks touch, and spreads only while a neighbour comes out differently
// (segment/local_merge.cpp). Splitting a room therefore needs no code of its own. Apart from the
// ids, the result equals a fresh build bit for bit.
//
// Each change makes new immutable Rooms (rooms.hpp), which share all unchanged bricks with the ones
// before. A change that throws leaves the store as it was.
//
// Threads:
// - The container gives the store a worker thread, which runs update(). The work for each brick is
//   shared among a pool of threads (brick_jobs.hpp). Steps 6 and 7 are serial.
// - The writer's thread, which edits and builds the world, calls only depends_on() and announce().
//   It waits for the worker only in World::settle().
// - Queries run on any thread (plugin.cpp, locator.cpp). They take no lock, unless they are the
//   first to need a site, which they then make.

#include "room_store.hpp"

#include <atrium/world.hpp>

namespace atrium::rooms {

bool RoomStore::depends_on(const Object& object) const
{
    return shapes_rooms(object);
}

std::shared_ptr<const Store::Version> RoomStore::update(const StoreUpdate& update)
{
    std::vector<RoomChange> changes;
    latest_ = maker_->update(update, changes);
    const std::scoped_lock lock(unannounced_mutex_);
    for (const RoomChange& change : changes) {
        unannounced_.emplace_back(latest_->number(), change);
    }
    return latest_;
}

void RoomStore::announce(World& world, const Version& visible)
{
    const auto& version = static_cast<const RoomVersion&>(visible);
    std::vector<RoomChange> changes;
    {
        const std::scoped_lock lock(unannounced_mutex_);
        for (const auto& [number, change] : unannounced_) {
            if (number <= version.number()) {
                changes.push_back(change);
            }
        }
        unannounced_.erase(unannounced_.begin(), unannounced_.begin() + std::ssize(changes));
    }
    if (!changes.empty()) {
        world.send(RoomsChanged{changes});
    }
    const std::shared_ptr<const Rooms> rooms = version.rooms();
    if (!std::exchange(has_warned_, !rooms->refused->empty()) && has_warned_) {
        world.send(Warning{too_many_bricks(rooms->lattice)});
    }
}

} // namespace atrium::rooms
