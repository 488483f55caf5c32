#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include <atrium/container.hpp>

#include "room_builder.hpp"

namespace atrium::rooms {

class RoomMaker;

/// What the store publishes: the rooms of one snapshot, to which sites are added as they are asked
/// for. That changes no answer that has been given. Any thread may use it.
class RoomVersion final : public Store::Version {
public:
    RoomVersion(std::shared_ptr<RoomMaker> maker, std::uint64_t number,
                std::shared_ptr<const Rooms> rooms)
        : maker_(std::move(maker)), number_(number), rooms_(std::move(rooms)),
          current_(rooms_.get())
    {
    }

    [[nodiscard]] RoomMaker& maker() const { return *maker_; }
    /// Goes up by one with each version of a store.
    [[nodiscard]] std::uint64_t number() const { return number_; }
    [[nodiscard]] std::shared_ptr<const Rooms> rooms() const;
    /// Whether rooms() would return these. It takes no lock.
    [[nodiscard]] bool has(const Rooms* rooms) const { return current_ == rooms; }
    [[nodiscard]] Value statistics() const override { return rooms()->statistics(); }

private:
    friend class RoomMaker;
    void replace(std::shared_ptr<const Rooms> rooms) const;

    std::shared_ptr<RoomMaker> maker_;
    std::uint64_t number_;
    /// It is held only to copy or exchange the pointer.
    mutable std::mutex mutex_;
    mutable std::shared_ptr<const Rooms> rooms_;
    mutable std::atomic<const Rooms*> current_;
};

/// Decides when sites are made, for a store and all its versions. Any thread may use it.
class RoomMaker : public std::enable_shared_from_this<RoomMaker> {
public:
    /// `workers` must not be a pool whose jobs ask for rooms.
    RoomMaker(const RoomSettings& settings, std::shared_ptr<Workers> workers)
        : settings_(settings), metric_(Lattice(settings.cell_size, settings.plan_height),
                                       settings.max_opening_width / 2),
          workers_(std::move(workers))
    {
    }

    /// Does the work of Store::update. It adds the rooms that have come or gone to `changes`.
    [[nodiscard]] std::shared_ptr<const RoomVersion> update(const StoreUpdate& update,
                                                            std::vector<RoomChange>& changes);

    /// Makes what a lookup in this column needs, unless it is too large. Returns the rooms as they
    /// then are.
    std::shared_ptr<const Rooms> make(const RoomVersion& version, const Cell& column,
                                      const std::stop_token& stop = {});
    /// Makes every site, now and after later edits. Throws if one is too large.
    void make_all(const RoomVersion& version);
    /// Has the store's worker make what a lookup in this column needs. It does not wait.
    void request(const Cell& column);
    [[nodiscard]] RecentUse& recent_use() { return recent_use_; }

private:
    /// Calls `change` with a builder of these rooms, and returns what that has built.
    [[nodiscard]] std::shared_ptr<const Rooms> build(std::shared_ptr<const Rooms> rooms,
                                                     const std::stop_token& stop, IdSource new_id,
                                                     FunctionRef<void(RoomBuilder&)> change) const;
    [[nodiscard]] std::unique_lock<std::mutex> take_turn();
    /// Takes a turn, and changes the rooms of a version.
    std::shared_ptr<const Rooms> extend(const RoomVersion& version, const std::stop_token& stop,
                                        FunctionRef<void(RoomBuilder&)> change);
    [[nodiscard]] bool make_everything(const RoomVersion& version, const std::stop_token& stop);
    [[nodiscard]] std::shared_ptr<const RoomVersion> follow(const StoreUpdate& update,
                                                            std::vector<RoomChange>& changes);
    void serve_requests(const RoomVersion& version, const std::stop_token& stop, std::size_t most);

    RoomSettings settings_;
    DistanceMetric metric_;
    std::shared_ptr<Workers> workers_;

    /// Held while rooms are made or updated, and guards the three members after `queue_`.
    std::mutex making_;
    /// Held while waiting for `making_`, so that a long job cannot take it back at once.
    std::mutex queue_;
    std::weak_ptr<const RoomVersion> newest_;
    /// The highest id given out so far. None is ever used twice.
    RegionId last_room_ = outside_id;
    std::uint64_t versions_ = 0;

    RecentUse recent_use_;
    /// Whether something has asked for all the rooms.
    std::atomic<bool> wants_all_ = false;

    /// Guards the members below, and is held only briefly.
    std::mutex requests_mutex_;
    std::vector<Cell> requests_;
    bool everything_is_requested_ = false;
    std::function<void()> wake_;
};

} // namespace atrium::rooms
