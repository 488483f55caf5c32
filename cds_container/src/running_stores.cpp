#include "running_stores.hpp"

#include <utility>

#include <atrium/internal/plugin_call.hpp>
#include <atrium/store_failure.hpp>

namespace atrium::cds {

RunningStores::RunningStores(World& world, std::recursive_mutex& mutex, std::list<StoreSlot>& slots,
                             Workforce& workforce, std::function<void(StoreWorker::Cause)> publish)
    : world_(world), mutex_(mutex), slots_(slots), workforce_(workforce),
      publish_(std::move(publish)),
      rebuilds_(world.subscribe<ObjectRebuilt>(
          [this](const auto& rebuilt) { edits_.note_rebuild(rebuilt.after, rebuilt.changed); }))
{
}

void RunningStores::start(const QueryImplementation& implementation,
                          const std::shared_ptr<const Traversal>& geometry,
                          const std::shared_ptr<const Frame>& frame)
{
    StoreSlot* slot = implementation.store;
    if (slot == nullptr || slot->worker) {
        return;
    }
    const std::string name(name_of(implementation.prototype->id));
    slot->worker =
        std::make_shared<StoreWorker>(name, call_plugin("query", name, slot->make), workforce_,
                                      geometry, [this](StoreWorker::Cause cause) {
                                          const std::scoped_lock lock(mutex_);
                                          publish_(cause);
                                      });
    slot->frame = frame;
}

void RunningStores::submit(const QueryImplementation& implementation,
                           const std::shared_ptr<const Frame>& frame)
{
    StoreSlot* slot = implementation.store;
    if (slot == nullptr || slot->frame == frame) {
        return;
    }
    const auto [boxes, drops_a_mesh] =
        edits_.difference(*slot->frame, *frame, *slot->worker->store());
    // The worker keeps its last snapshot, and with it every mesh of that frame. So when one is
    // dropped, even a store that does not depend on it gets a new snapshot.
    if (!boxes.empty() || drops_a_mesh ||
        slot->frame->resource_version() != frame->resource_version()) {
        slot->worker->submit(implementation.structure->view(), boxes,
                             implementation.structure->structure());
    }
    slot->frame = frame;
}

void RunningStores::show_latest()
{
    for (StoreSlot& slot : slots_) {
        slot.visible = slot.worker ? slot.worker->version() : nullptr;
        slot.failure = slot.worker ? slot.worker->failure() : std::nullopt;
    }
}

void RunningStores::collect()
{
    for (const StoreSlot& slot : slots_) {
        if (slot.worker) {
            slot.worker->collect();
        }
    }
}

RunningStores::Stopped RunningStores::stop_unless(FunctionRef<bool(const StoreSlot&)> in_use)
{
    Stopped unused;
    for (StoreSlot& slot : slots_) {
        if (slot.worker && !in_use(slot)) {
            unused.push_back(std::move(slot.worker));
            slot.frame.reset();
        }
    }
    return unused;
}

void RunningStores::wait()
{
    for (const auto& worker : workers()) {
        worker->wait();
    }
}

void RunningStores::warn_of_failures()
{
    for (const auto& worker : workers()) {
        if (const auto failure = worker->unreported_failure()) {
            world_.send(Warning{*failure});
        }
    }
}

void RunningStores::announce()
{
    warn_of_failures();
    // A subscriber may rebind and build, which stops a worker, so the stores are held here.
    std::vector<std::pair<std::shared_ptr<Store>, std::shared_ptr<const Store::Version>>> visible;
    {
        const std::scoped_lock lock(mutex_);
        for (const StoreSlot& slot : slots_) {
            if (slot.worker && slot.visible) {
                visible.emplace_back(slot.worker->store(), slot.visible);
            }
        }
    }
    for (const auto& [store, version] : visible) {
        store->announce(world_, *version);
    }
}

void RunningStores::require_none_stale()
{
    // A store with no version has given no answers, so the Warning is enough.
    for (const auto& worker : workers()) {
        if (const auto failure = worker->failure(); failure && worker->version()) {
            warn_of_failures();
            throw StoreError(*failure);
        }
    }
}

std::vector<std::shared_ptr<StoreWorker>> RunningStores::workers() const
{
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<StoreWorker>> running;
    for (const StoreSlot& slot : slots_) {
        if (slot.worker) {
            running.push_back(slot.worker);
        }
    }
    return running;
}

} // namespace atrium::cds
