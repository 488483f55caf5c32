#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include <atrium/internal/snapshot_feed.hpp>

#include "running_stores.hpp"

namespace atrium::cds {

/// The queries that have been asked for. It starts their structures and stores, releases all
/// others, and publishes snapshots.
class ActiveQueries {
public:
    /// By the id of each active query, the number of activations that wanted it and have not
    /// failed.
    using Activations = std::map<std::string, int, std::less<>>;

    /// `mutex` is the container's, and guards the rest. `bindings` and `frame` are those that it
    /// has last committed.
    ActiveQueries(std::recursive_mutex& mutex, Registry& registry, RunningStores& stores,
                  SnapshotFeed& feed, const Bindings& bindings,
                  const std::shared_ptr<const Frame>& frame)
        : mutex_(mutex), registry_(registry), stores_(stores), feed_(feed), bindings_(bindings),
          frame_(frame)
    {
    }

    // Any thread may call these, without the lock.

    /// Activates a query and its dependencies, and returns once a snapshot has them.
    void activate(std::string_view query_id);
    /// See StoreStatus::require_working.
    void require_working(std::string_view query) const;

    // These are called under the container's lock.

    [[nodiscard]] const Activations& activations() const { return activations_; }
    /// Whether a query is active, and each store that it requires has a visible version.
    [[nodiscard]] bool is_answered(const std::string& query_id) const;
    /// Publishes a snapshot of the frame, with the latest version of each store.
    void publish();
    /// Frees the structures that no active query is bound to, and stops the stores that none uses.
    [[nodiscard]] RunningStores::Stopped release_unused();
    /// Releases everything. No snapshot is published afterwards.
    [[nodiscard]] RunningStores::Stopped close();

private:
    using QueryIds = std::set<std::string, std::less<>>;

    /// Returns a query, its required dependencies, and those of their optional ones that are bound.
    [[nodiscard]] QueryIds with_dependencies(std::string_view query_id) const;
    /// Adds a query and its required dependencies to `wanted`. Throws if one of them is not bound.
    void gather_needs(std::string_view query_id, std::string_view asked_for,
                      QueryIds& wanted) const;
    /// Builds the structures that a query and its dependencies lack, with `lock` released.
    void build_structures(std::string_view query_id, std::unique_lock<std::recursive_mutex>& lock);
    /// Waits, with `lock` released, until each store that an active query requires has a version.
    /// Throws if one fails first.
    void wait_for_stores(std::string_view query_id, std::unique_lock<std::recursive_mutex>& lock);
    /// Returns a store that `matches`, of an active query or its required dependencies, or null.
    [[nodiscard]] const StoreSlot*
    find_required_store(std::string_view query_id,
                        FunctionRef<bool(const StoreSlot&)> matches) const;
    /// The structure of a query, or of a composed query's first required dependency.
    [[nodiscard]] StructureInstance*
    structure_under(const QueryImplementation& implementation) const;
    [[nodiscard]] bool is_in_use(auto member, const auto* thing) const;
    [[nodiscard]] RunningStores::Stopped stop_unused_stores();

    std::recursive_mutex& mutex_;
    Registry& registry_;
    RunningStores& stores_;
    SnapshotFeed& feed_;
    const Bindings& bindings_;
    const std::shared_ptr<const Frame>& frame_;
    Activations activations_;
    bool closing_ = false;
    /// Whether a store had failed as of the latest snapshot. It is read without the lock.
    std::atomic<bool> has_failures_ = false;
};

} // namespace atrium::cds
