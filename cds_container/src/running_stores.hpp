#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "edit_log.hpp"
#include "registry.hpp"

namespace atrium::cds {

/// Starts, feeds, waits for and stops the stores of a container's active queries.
class RunningStores {
public:
    /// Stopping a worker waits for it, and it may be waiting for the container's lock. So declare
    /// one of these before the lock, and it is destroyed after the lock is released.
    using Stopped = std::vector<std::shared_ptr<StoreWorker>>;

    /// `mutex` is the container's, and guards `slots`. `publish` is called under it, on a worker's
    /// thread, after each update.
    RunningStores(World& world, std::recursive_mutex& mutex, std::list<StoreSlot>& slots,
                  Workforce& workforce, std::function<void(StoreWorker::Cause)> publish);

    // These are called under the container's lock.

    /// Starts an implementation's store from `geometry`, a view of `frame`, unless it is running.
    /// It does not wait.
    void start(const QueryImplementation& implementation,
               const std::shared_ptr<const Traversal>& geometry,
               const std::shared_ptr<const Frame>& frame);
    /// Tells an implementation's store what has changed up to `frame`, which its structure has
    /// reached.
    void submit(const QueryImplementation& implementation,
                const std::shared_ptr<const Frame>& frame);
    /// Call it once every store has been told of a frame.
    void end_frame() { edits_.clear(); }
    /// Takes each store's latest version and failure as those of the next snapshot. Each is read
    /// once, so that queries which share a store see the same one.
    void show_latest();
    /// Has each worker free the versions that nothing holds any longer.
    void collect();
    /// Takes away the workers of the stores that are not `in_use`.
    [[nodiscard]] Stopped stop_unless(FunctionRef<bool(const StoreSlot&)> in_use);

    // These are called by the writer, without the lock.

    /// Waits until every store has caught up or failed.
    void wait();
    /// Sends a Warning for each new failure, and then the stores' own messages.
    void announce();
    /// Throws a StoreError if a store has failed, and left its queries with an old version.
    void require_none_stale();

private:
    [[nodiscard]] std::vector<std::shared_ptr<StoreWorker>> workers() const;
    void warn_of_failures();

    World& world_;
    std::recursive_mutex& mutex_;
    std::list<StoreSlot>& slots_;
    Workforce& workforce_;
    std::function<void(StoreWorker::Cause)> publish_;
    /// Only the writer uses it.
    EditLog edits_;
    Subscription rebuilds_;
};

} // namespace atrium::cds
