// Decides when the sites of a world are made, so that cost follows where the game is.
//
// A site is made when a lookup first needs it, on the thread that asks, or on the store's worker if
// that thread must not wait. A small world is made whole on the worker at once, and so is whatever
// a small edit touches, so that the edit can be announced. Once something has asked for all the
// rooms, every edit is treated in that way.
//
// Invariants:
// - One thread makes rooms at a time. A lookup whose site has been made takes no lock.
// - A site comes out the same whenever it is made, apart from its ids.
// - The newest version gives out the ids. If a site is first asked of an older one, it is made in
//   both, and each of its rooms takes the id of the newest room at its point.

#include "room_maker.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <numeric>
#include <set>

#include "locator.hpp"

namespace atrium::rooms {
namespace {

/// A world or an edit is small if it covers this many columns, which is 200 m square with the
/// default cell size. The rooms of such an area take up to about a second.
constexpr double small_area = 2500;
/// Tiles are made this many at a time. More would keep other threads waiting for longer, and fewer
/// would leave the pool idle.
constexpr std::size_t tiles_at_a_time = 8;
/// The worker looks for edits again after this many requests.
constexpr std::size_t requests_at_a_time = 8;
/// Further requests are dropped. Whoever made them asks again.
constexpr std::size_t max_requests = 1024;

Box bounds_of_role(const Frame& frame, Role role)
{
    Box bounds;
    frame.for_each_object([&](const Object& object) {
        if (object.role == role) {
            bounds.extend(object.bounds);
        }
    });
    return bounds;
}

/// Returns the columns that these boxes reach, once they have grown by `margin` cells.
std::vector<BrickRange> columns_under(const Lattice& lattice, std::span<const Box> boxes,
                                      double margin = 0)
{
    std::vector<BrickRange> ranges;
    for (const Box& box : boxes) {
        if (!box.isEmpty()) {
            ranges.push_back(
                BrickRange::reaching(grown(lattice.from_world(box), Point::Constant(margin))));
        }
    }
    return ranges;
}

std::vector<BrickRange> columns_of_architecture(const Lattice& lattice, const Frame& frame)
{
    return columns_under(lattice, std::array{bounds_of_role(frame, Role::architecture)});
}

bool is_small(std::span<const BrickRange> ranges)
{
    const auto add = [](double sum, const BrickRange& range) {
        const Point size = centre(range.last - range.first + 1);
        return sum + size.x() * size.z();
    };
    return std::accumulate(ranges.begin(), ranges.end(), 0.0, add) <= small_area;
}

/// Calls `make` with the columns of `ranges` that may have a room, a few tiles at a time, for as
/// long as it returns true. Returns whether it always did.
bool in_batches(const Rooms& rooms, std::span<const BrickRange> ranges,
                FunctionRef<bool(const BrickKeys&)> make)
{
    std::map<Cell, std::bitset<std::size_t{tile_side} * tile_side>, ColumnOrder> wanted;
    for (const BrickRange& range : ranges) {
        for (const Cell& tile : tiles_with_rooms(*rooms.geometry, rooms.lattice,
                                                 {tile_of(range.first), tile_of(range.last)})) {
            const BrickRange whole = columns_of_tiles({tile, tile});
            BrickRange{whole.first.max(range.first), whole.last.min(range.last)}.for_each_column(
                [&](const Cell& column) { wanted[tile].set(TileEnclosure::index_of(column)); });
        }
    }
    std::vector<Cell> columns;
    std::size_t count = 0;
    for (const auto& tile : wanted) {
        columns_of_tiles({tile.first, tile.first}).for_each_column([&](const Cell& column) {
            if (tile.second[TileEnclosure::index_of(column)]) {
                columns.push_back(column);
            }
        });
        if ((++count % tiles_at_a_time == 0 || count == wanted.size()) &&
            !make(BrickKeys(std::exchange(columns, {})))) {
            return false;
        }
    }
    return true;
}

/// Returns false if a site is too large.
bool make_sites_in(RoomBuilder& builder, std::span<const BrickRange> ranges)
{
    const std::shared_ptr<const Rooms> start = builder.rooms();
    return in_batches(*start, ranges,
                      [&](const BrickKeys& columns) { return builder.add_sites(columns); });
}

void make_site_at(RoomBuilder& builder, const Cell& column)
{
    if (builder.rooms()->readiness(column) == Readiness::missing) {
        builder.restore_site(column);
        static_cast<void>(builder.add_sites(columns_around(BrickKeys({column}), 1)));
    }
}

} // namespace

std::shared_ptr<const Rooms> RoomVersion::rooms() const
{
    const std::scoped_lock lock(mutex_);
    return rooms_;
}

void RoomVersion::replace(std::shared_ptr<const Rooms> rooms) const
{
    const std::scoped_lock lock(mutex_);
    rooms_.swap(rooms);
    current_ = rooms_.get();
}

std::shared_ptr<const RoomVersion> RoomMaker::update(const StoreUpdate& update,
                                                     std::vector<RoomChange>& changes)
{
    // Only this thread changes `newest_`, so it needs no lock to read it.
    std::shared_ptr<const RoomVersion> version = newest_.lock();
    if (version) {
        // A world that is edited in every frame must not starve the requests, nor they its edits.
        const bool is_edited = version->rooms()->geometry != update.geometry;
        serve_requests(*version, update.stop, is_edited ? 1 : requests_at_a_time);
        if (!is_edited) {
            return version;
        }
    }
    version = follow(update, changes);
    if (version->number() == 1) {
        const std::scoped_lock lock(requests_mutex_);
        wake_ = update.wake;
        everything_is_requested_ =
            is_small(columns_of_architecture(version->rooms()->lattice, update.geometry->frame()));
        wake_();
    }
    return version;
}

std::shared_ptr<const RoomVersion> RoomMaker::follow(const StoreUpdate& update,
                                                     std::vector<RoomChange>& changes)
{
    const Lattice lattice(settings_.cell_size, settings_.plan_height);
    const Frame& frame = update.geometry->frame();
    const std::shared_ptr<const RoomVersion> before = newest_.lock();
    const auto start = [&](RoomBuilder& builder) {
        builder.follow(update.geometry,
                       std::array{bounds_of_role(frame, Role::architecture)
                                      .merged(bounds_of_role(frame, Role::terrain))});
        builder.set_complete(lattice.flat());
    };
    const auto edit = [&](RoomBuilder& builder) {
        const std::vector<BrickRange> edited = columns_under(lattice, update.changed);
        const bool is_announced =
            !lattice.flat() &&
            (wants_all_ || is_small(edited) || is_small(columns_of_architecture(lattice, frame)));
        // What was there before the edit is not news.
        if (!builder.rooms()->is_complete && is_small(edited)) {
            static_cast<void>(make_sites_in(
                builder, columns_under(lattice, update.changed, builder.edit_margin())));
            static_cast<void>(builder.take_changes());
            before->replace(builder.rooms());
        }
        const std::vector<BrickRange> stale = builder.follow(update.geometry, update.changed);
        if (!lattice.flat() && !(is_announced && make_sites_in(builder, stale))) {
            builder.set_complete(false);
        }
        changes = builder.take_changes();
    };

    const auto turn = take_turn();
    const auto new_id = [&](const Vec3& /*point*/) { return ++last_room_; };
    auto rooms = before ? build(before->rooms(), update.stop, new_id, edit)
                        : build(std::make_shared<const Rooms>(lattice), update.stop, new_id, start);
    auto version =
        std::make_shared<const RoomVersion>(shared_from_this(), ++versions_, std::move(rooms));
    newest_ = version;
    return version;
}

void RoomMaker::serve_requests(const RoomVersion& version, const std::stop_token& stop,
                               std::size_t most)
{
    std::vector<Cell> columns;
    bool everything = false;
    {
        const std::shared_ptr<const Rooms> rooms = version.rooms();
        const std::scoped_lock lock(requests_mutex_);
        std::erase_if(requests_, [&](const Cell& column) {
            return rooms->readiness(column) != Readiness::missing;
        });
        const auto first = std::span(requests_).first(std::min(requests_.size(), most));
        columns.assign(first.begin(), first.end());
        requests_.erase(requests_.begin(), requests_.begin() + std::ssize(columns));
        everything = std::exchange(everything_is_requested_, false);
        if (!requests_.empty()) {
            wake_();
        }
    }
    for (const Cell& column : columns) {
        make(version, column, stop);
    }
    if (everything) {
        static_cast<void>(make_everything(version, stop));
    }
}

void RoomMaker::request(const Cell& column)
{
    const std::scoped_lock lock(requests_mutex_);
    const auto is_this = [&](const Cell& other) { return same_cell(other, column); };
    if (requests_.size() < max_requests && std::ranges::none_of(requests_, is_this)) {
        requests_.push_back(column);
        wake_();
    }
}

std::shared_ptr<const Rooms> RoomMaker::make(const RoomVersion& version, const Cell& column,
                                             const std::stop_token& stop)
{
    return extend(version, stop, [&](RoomBuilder& builder) { make_site_at(builder, column); });
}

void RoomMaker::make_all(const RoomVersion& version)
{
    wants_all_ = true;
    if (!make_everything(version, {})) {
        throw StoreError(too_many_bricks(version.rooms()->lattice));
    }
}

bool RoomMaker::make_everything(const RoomVersion& version, const std::stop_token& stop)
{
    std::shared_ptr<const Rooms> start = version.rooms();
    if (start->is_complete) {
        return true;
    }
    const auto make_batch = [&](const BrickKeys& columns) {
        bool fits = false;
        extend(version, stop, [&](RoomBuilder& builder) { fits = builder.add_sites(columns); });
        return fits;
    };
    if (!in_batches(*start, columns_of_architecture(start->lattice, start->geometry->frame()),
                    make_batch)) {
        return false;
    }
    extend(version, stop, [](RoomBuilder& builder) { builder.set_complete(true); });
    return true;
}

std::shared_ptr<const Rooms> RoomMaker::extend(const RoomVersion& version,
                                               const std::stop_token& stop,
                                               FunctionRef<void(RoomBuilder&)> change)
{
    const auto turn = take_turn();
    const std::shared_ptr<const Rooms> before = version.rooms();
    const std::shared_ptr<const RoomVersion> newest = newest_.lock();
    const auto unused_id = [&](const Vec3& /*point*/) { return ++last_room_; };
    std::set<RegionId> taken{no_region, outside_id};
    const auto new_id = [&](const Vec3& point) {
        if (!newest || newest.get() == &version) {
            return unused_id(point);
        }
        const Cell column = column_at(before->lattice, point);
        const auto rooms = build(newest->rooms(), stop, unused_id,
                                 [&](RoomBuilder& builder) { make_site_at(builder, column); });
        newest->replace(rooms);
        const RegionId id = Locator().locate(*rooms, point);
        return before->part(id) == nullptr && taken.insert(id).second ? id : unused_id(point);
    };
    auto rooms = build(before, stop, new_id, change);
    version.replace(rooms);
    return rooms;
}

std::shared_ptr<const Rooms> RoomMaker::build(std::shared_ptr<const Rooms> rooms,
                                              const std::stop_token& stop, IdSource new_id,
                                              FunctionRef<void(RoomBuilder&)> change) const
{
    const platform::MaskedFloatTraps masked;
    const auto share = [&](std::size_t count, FunctionRef<void(std::size_t)> job) {
        workers_->share(count, job);
    };
    RoomBuilder builder(settings_, metric_, recent_use_, std::move(rooms), share, stop, new_id);
    change(builder);
    return builder.rooms();
}

std::unique_lock<std::mutex> RoomMaker::take_turn()
{
    const std::scoped_lock queued(queue_);
    return std::unique_lock(making_);
}

} // namespace atrium::rooms
