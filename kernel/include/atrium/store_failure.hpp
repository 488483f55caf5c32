#pragma once

/// @file
/// What an application learns when a store, such as the rooms, cannot keep up with the world.

#include <string_view>

#include <atrium/error.hpp>
#include <atrium/world.hpp>

namespace atrium {

/// Says that a store's latest update failed. The world is whole, and the queries that do not need
/// that store answer as usual. The store tries again after the next edit that matters to it.
class ATRIUM_API StoreError : public Error {
public:
    using Error::Error;
};

/// The service that says whether a query's answers can be relied on. A handle goes on answering
/// from its store's last good version, so that a failure does not end a game's frame.
class StoreStatus {
public:
    /// The service's name and interface version.
    static constexpr std::string_view id = "StoreStatus/1";
    /// The plugin that provides it.
    static constexpr std::string_view plugin = "cds_container";

    /// Throws a StoreError if the query of this name, such as "RegionLookup", needs a store whose
    /// latest update failed. Any thread may call it. It takes no lock unless some store has failed.
    virtual void require_working(std::string_view query) const = 0;

protected:
    ~StoreStatus() = default;
};

/// Waits as World::settle does, for a caller that can go on without a store that has failed.
inline void settle_or_warn(World& world)
{
    try {
        world.settle();
    } catch (const StoreError&) { // NOLINT(bugprone-empty-catch): settle has sent a Warning.
    }
}

} // namespace atrium
