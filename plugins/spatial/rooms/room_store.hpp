#pragma once

#include <mutex>

#include "room_maker.hpp"

namespace atrium::rooms {

/// Keeps the rooms and their apertures current. room_store.cpp describes the method and the
/// threads.
class RoomStore final : public Store {
public:
    RoomStore(const RoomSettings& settings, std::shared_ptr<Workers> workers)
        : maker_(std::make_shared<RoomMaker>(settings, std::move(workers)))
    {
    }

    [[nodiscard]] bool depends_on(const Object& object) const override;
    [[nodiscard]] std::shared_ptr<const Version> update(const StoreUpdate& update) override;
    void announce(World& world, const Version& visible) override;

private:
    std::shared_ptr<RoomMaker> maker_;
    /// It keeps the newest version alive, and is for the worker's thread alone.
    std::shared_ptr<const RoomVersion> latest_;
    /// Whether the last announcement found a site refused. It is for the writer's thread alone.
    bool has_warned_ = false;

    std::mutex unannounced_mutex_;
    /// The changes that the worker has made and the writer has not yet announced, each with the
    /// number of its version. Every build drains the list, so it holds only a few versions' worth.
    std::vector<std::pair<std::uint64_t, RoomChange>> unannounced_;
};

} // namespace atrium::rooms
