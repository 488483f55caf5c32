// Activates queries, and publishes those that have answers.
//
// Invariants:
// - A query is active from the first time that it is asked for. An active query is bound, and its
//   required dependencies are active. Only the structures and stores of active queries hold memory.
// - Every structure in a snapshot is a view of that snapshot's frame. A store's version may be
//   older, since stores catch up on their own.
// - A snapshot has an active query once every store that it requires has a version.
//
// A thread that activates a query releases the container's lock for both of the slow steps: while
// it builds a draft of each new structure, and while it waits for the stores' first versions.

#include "active_queries.hpp"

#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <atrium/store_failure.hpp>

#include "bound_queries.hpp"

namespace atrium::cds {

bool ActiveQueries::is_in_use(auto member, const auto* thing) const
{
    return std::ranges::any_of(activations_, [&](const auto& entry) {
        return bindings_.at(entry.first)->*member == thing;
    });
}

void ActiveQueries::require_working(std::string_view query) const
{
    if (!has_failures_) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    const auto has_failed = [](const StoreSlot& store) { return store.failure.has_value(); };
    for (const auto& [query_id, activations] : activations_) {
        if (name_of(query_id) == query) {
            if (const StoreSlot* store = find_required_store(query_id, has_failed)) {
                throw StoreError(store->failure.value_or(""));
            }
        }
    }
}

const StoreSlot*
ActiveQueries::find_required_store(std::string_view query_id,
                                   FunctionRef<bool(const StoreSlot&)> matches) const
{
    const QueryImplementation& implementation = *bindings_.find(query_id)->second;
    if (implementation.store != nullptr && matches(*implementation.store)) {
        return implementation.store;
    }
    for (const std::string& need : implementation.needs) {
        if (const StoreSlot* store = find_required_store(need, matches)) {
            return store;
        }
    }
    return nullptr;
}

void ActiveQueries::activate(std::string_view query_id)
{
    RunningStores::Stopped stopping;
    std::unique_lock lock(mutex_);
    build_structures(query_id, lock);
    const QueryIds wanted = with_dependencies(query_id);
    for (const std::string& each : wanted) {
        ++activations_[each];
    }
    try {
        for (const std::string& each : wanted) {
            const QueryImplementation& implementation = *bindings_.at(each);
            if (implementation.structure != nullptr) {
                stores_.start(implementation, implementation.structure->view_of(frame_), frame_);
            }
        }
        wait_for_stores(query_id, lock);
    } catch (...) {
        for (const std::string& each : wanted) {
            if (--activations_.at(each) == 0) {
                activations_.erase(each);
            }
        }
        stopping = stop_unused_stores();
        publish();
        throw;
    }
    publish();
}

void ActiveQueries::build_structures(std::string_view query_id,
                                     std::unique_lock<std::recursive_mutex>& lock)
{
    std::vector<std::pair<StructureInstance*, std::shared_ptr<StructureInstance::Draft>>> drafts;
    for (const std::string& each : with_dependencies(query_id)) {
        StructureInstance* structure = bindings_.at(each)->structure;
        if (auto draft = structure != nullptr ? structure->draft(frame_) : nullptr) {
            drafts.emplace_back(structure, std::move(draft));
        }
    }
    lock.unlock();
    for (const auto& [structure, draft] : drafts) {
        draft->finish();
    }
    lock.lock();
    for (const auto& [structure, draft] : drafts) {
        structure->adopt(draft, frame_);
    }
}

void ActiveQueries::wait_for_stores(std::string_view query_id,
                                    std::unique_lock<std::recursive_mutex>& lock)
{
    // The query may be rebound meanwhile, so its stores are looked up afresh each time.
    const auto is_empty = [](const StoreSlot& store) { return !store.worker->version(); };
    while (const StoreSlot* store = find_required_store(query_id, is_empty)) {
        std::shared_ptr<StoreWorker> worker = store->worker;
        worker->throw_if_refused();
        lock.unlock();
        worker->wait_for_first();
        // If this is its last owner, it must stop before the lock is taken.
        worker.reset();
        lock.lock();
    }
}

ActiveQueries::QueryIds ActiveQueries::with_dependencies(std::string_view query_id) const
{
    QueryIds needed;
    gather_needs(query_id, query_id, needed);
    QueryIds wanted = needed;
    for (const std::string& each : needed) {
        for (const std::string& optional_need : bindings_.at(each)->optional_needs) {
            if (bindings_.contains(optional_need)) {
                gather_needs(optional_need, query_id, wanted);
            }
        }
    }
    return wanted;
}

void ActiveQueries::gather_needs(std::string_view query_id, std::string_view asked_for,
                                 QueryIds& wanted) const
{
    const auto found = bindings_.find(query_id);
    if (found == bindings_.end()) {
        registry_.fail_unbound(query_id, asked_for);
    }
    if (wanted.emplace(query_id).second) {
        for (const std::string& need : found->second->needs) {
            gather_needs(need, asked_for, wanted);
        }
    }
}

RunningStores::Stopped ActiveQueries::stop_unused_stores()
{
    return stores_.stop_unless(
        [&](const StoreSlot& store) { return is_in_use(&QueryImplementation::store, &store); });
}

RunningStores::Stopped ActiveQueries::release_unused()
{
    registry_.for_each_structure([&](StructureInstance& structure) {
        if (!is_in_use(&QueryImplementation::structure, &structure)) {
            structure.release();
        }
    });
    return stop_unused_stores();
}

bool ActiveQueries::is_answered(const std::string& query_id) const
{
    const auto is_empty = [](const StoreSlot& store) { return !store.visible; };
    return activations_.contains(query_id) && find_required_store(query_id, is_empty) == nullptr;
}

void ActiveQueries::publish()
{
    stores_.show_latest();
    has_failures_ = std::ranges::any_of(
        registry_.stores(), [](const StoreSlot& store) { return store.failure.has_value(); });
    std::vector<BoundQueries::Entry> entries;
    entries.reserve(activations_.size());
    for (const auto& [query_id, activations] : activations_) {
        const QueryImplementation& implementation = *bindings_.at(query_id);
        if (is_answered(query_id)) {
            StructureInstance* structure = structure_under(implementation);
            entries.push_back(
                {implementation.prototype,
                 structure != nullptr ? structure->view_of(frame_) : nullptr,
                 implementation.store != nullptr ? implementation.store->visible : nullptr,
                 std::ranges::all_of(implementation.optional_needs,
                                     [&](const auto& wish) { return is_answered(wish); })});
            ATRIUM_ASSERT(structure == nullptr ||
                          &entries.back().structure->frame() == frame_.get());
        }
    }
    // While closing, handles that outlive the world keep the last snapshot.
    if (!closing_) {
        feed_.publish(std::make_shared<const BoundQueries>(frame_, std::move(entries)));
    }
}

StructureInstance* ActiveQueries::structure_under(const QueryImplementation& implementation) const
{
    return implementation.needs.empty()
               ? implementation.structure
               : structure_under(*bindings_.at(implementation.needs.front()));
}

RunningStores::Stopped ActiveQueries::close()
{
    closing_ = true;
    activations_.clear();
    return release_unused();
}

} // namespace atrium::cds
