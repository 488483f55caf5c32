// The container: it keeps the structures and stores of the active queries up to date, and publishes
// them with each frame as one snapshot.
//
// How the files fit together:
// - Registry (registry.*, survey.cpp) holds what plugins have registered, and resolves names.
// - ChangeList says what differs between two frames, and StructureInstance builds one structure
//   from that.
// - EditLog says which boxes changed, and StoreWorker passes those to a store on its own thread.
// - BoundQueries is what a snapshot holds, and Workforce is the thread pool.
//
// A build is a two-phase commit. On the Build message, stage() builds the structures for the new
// frame, which changes nothing that readers see. If no subscriber has thrown, the kernel calls
// commit(), which switches to the new frame and bindings and publishes them.
//
// Invariants:
// - A query is active from the first time that it is asked for. An active query is bound, and its
//   required dependencies are active. Only the structures and stores of active queries hold memory.
// - Every structure in a snapshot is a view of that snapshot's frame. A store's version may be
//   older, since stores catch up on their own.
//
// Threads: the writer edits, builds and settles. Any thread may activate a query, and a store's
// worker publishes each version that it finishes. One mutex orders all three. Readers take no lock.
// A thread that prepares a mesh holds the mutex only to learn which structures there are.

#include <atrium/container.hpp>

#include <algorithm>
#include <mutex>
#include <set>

#include <atrium/detail/platform.hpp>
#include <atrium/internal/plugin_call.hpp>

#include "bound_queries.hpp"
#include "edit_log.hpp"
#include "registry.hpp"
#include "workforce.hpp"

namespace atrium::cds {
namespace {

/// The limit of the setting `threads`. It is only there to catch a mistyped number.
constexpr int max_threads = 1024;

class ContainerPlugin final : public Plugin, Container, QueryProvider {
public:
    ContainerPlugin(World& world, Fields& settings)
        : world_(world), kernel_(world.service<KernelServices>()), feed_(kernel_.feed()),
          registry_(kernel_, settings.boolean("count_visits", false)),
          workforce_(std::make_shared<Workforce>(
              static_cast<int>(settings.integer("threads", 0, {0, max_threads}))))
    {
        if (const Value* structures = settings.optional("structures")) {
            structure_settings_ = *structures;
        }
        if (const Value* queries = settings.optional("queries")) {
            query_settings_ = *queries;
        }
        subscriptions_ = {world.subscribe<ObjectRebuilt>([this](const auto& rebuilt) {
                              edits_.note_rebuild(rebuilt.after, rebuilt.changed);
                          }),
                          world.subscribe<Build>([this](const Build& build) { stage(build); }),
                          world.subscribe<Built>([this](const Built& /*built*/) {
                              report_failures();
                              announce();
                          })};
        world.provide<Container>(*this);
        world.provide<QueryProvider>(*this);
    }

    ~ContainerPlugin() override
    {
        std::vector<std::unique_ptr<StoreWorker>> stopping;
        const std::scoped_lock lock(mutex_);
        closing_ = true;
        active_.clear();
        stopping = release_unused();
    }

    void start() override
    {
        const std::scoped_lock lock(mutex_);
        for (const Value& entry : structure_settings_.entries()) {
            registry_.configure(entry);
        }
        for (const Value& entry : query_settings_.entries()) {
            const std::string& structure = entry.text();
            try {
                registry_.bind(next_bindings_, entry.key(), structure);
            } catch (const Error& error) {
                entry.fail(error.what());
            }
        }
        bindings_ = next_bindings_;
    }

private:
    void add_structure(std::string_view name,
                       std::function<StructureSetup(Fields&)> configure) override
    {
        const std::scoped_lock lock(mutex_);
        registry_.add_structure(name, std::move(configure));
    }

    void add_generic(GenericQueries configure) override
    {
        const std::scoped_lock lock(mutex_);
        registry_.add_generic(std::move(configure));
    }

    void add_composed(QueryPrototype query, std::vector<std::string> needs,
                      std::vector<std::string> optional_needs) override
    {
        const std::scoped_lock lock(mutex_);
        if (bindings_.contains(query.id)) {
            throw Error("two plugins answer " + query.id);
        }
        const QueryImplementation& implementation =
            registry_.add_composed(std::move(query), std::move(needs), std::move(optional_needs));
        bindings_[implementation.prototype->id] = next_bindings_[implementation.prototype->id] =
            &implementation;
    }

    void add_query_type(QueryType type) override
    {
        const std::scoped_lock lock(mutex_);
        registry_.add_query_type(std::move(type));
    }

    [[nodiscard]] std::shared_ptr<Workers> workers() const override { return workforce_; }
    [[nodiscard]] std::shared_ptr<Workers> new_workers() const override
    {
        return std::make_shared<Workforce>(workforce_->count());
    }

    [[nodiscard]] std::vector<QueryType> query_types() const override
    {
        const std::scoped_lock lock(mutex_);
        std::vector<QueryType> types;
        types.reserve(registry_.query_types().size());
        for (const auto& entry : registry_.query_types()) {
            types.push_back(entry.second);
        }
        return types;
    }

    Value survey() override
    {
        const std::scoped_lock lock(mutex_);
        return registry_.survey(bindings_);
    }

    [[nodiscard]] bool is_bound(std::string_view query) const override
    {
        const std::scoped_lock lock(mutex_);
        return std::ranges::any_of(
            bindings_, [&](const auto& binding) { return name_of(binding.first) == query; });
    }

    std::vector<StructureReport> report() override
    {
        const platform::MaskedFloatTraps masked;
        const std::scoped_lock lock(mutex_);
        std::vector<StructureReport> reports;
        registry_.for_each_structure([&](StructureInstance& structure) {
            const auto uses = [&](const auto& bound) {
                return bound.second->structure == &structure;
            };
            if (std::ranges::any_of(bindings_, uses)) {
                const Traversal& view = *structure.view_of(frame_);
                reports.push_back(
                    {structure.name(), structure.build_ms(), view.bytes(), view.statistics()});
                add_store_statistics(structure, reports.back().statistics);
            }
        });
        return reports;
    }

    void add_store_statistics(const StructureInstance& structure, Value& statistics) const
    {
        std::set<const Store::Version*> versions;
        for (const auto& [query_id, implementation] : bindings_) {
            if (implementation->structure == &structure && implementation->store != nullptr &&
                implementation->store->visible &&
                versions.insert(implementation->store->visible.get()).second) {
                const Value counted = implementation->store->visible->statistics();
                for (const Value& entry : counted.entries()) {
                    statistics.set(entry.key(), entry);
                }
            }
        }
    }

    void bind(std::string_view query, std::string_view structure) override
    {
        const std::scoped_lock lock(mutex_);
        registry_.bind(next_bindings_, query, structure);
        rebinding_ = true;
    }

    NamedQuery open(std::string_view name) override
    {
        const std::scoped_lock lock(mutex_);
        const auto found = registry_.query_types().find(name);
        if (found == registry_.query_types().end()) {
            std::vector<std::string> names;
            names.reserve(registry_.query_types().size());
            for (const auto& entry : registry_.query_types()) {
                names.push_back(entry.first);
            }
            throw Error(unknown_name("query", name, names));
        }
        return [read = found->second.open(world_)](const Value& request) {
            const platform::MaskedFloatTraps masked;
            Value answer;
            read(request)(&answer);
            return answer;
        };
    }

    void activate(std::string_view query_id) override
    {
        const std::scoped_lock lock(mutex_);
        std::set<std::string, std::less<>> needed;
        gather_needs(query_id, query_id, needed);
        std::set<std::string, std::less<>> wanted = needed;
        for (const std::string& each : needed) {
            for (const std::string& optional_need : bindings_.at(each)->optional_needs) {
                if (bindings_.contains(optional_need)) {
                    gather_needs(optional_need, query_id, wanted);
                }
            }
        }
        for (const std::string& each : wanted) {
            const QueryImplementation& implementation = *bindings_.at(each);
            if (implementation.structure != nullptr) {
                start_store(implementation, implementation.structure->view_of(frame_), frame_,
                            needed.contains(each));
            }
        }
        active_.merge(wanted);
        publish();
    }

    /// Adds a query and its required dependencies to `wanted`. Throws if one of them is not bound.
    void gather_needs(std::string_view query_id, std::string_view asked_for,
                      std::set<std::string, std::less<>>& wanted) const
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

    /// Starts an implementation's store, if it has one and none is running. If a required
    /// dependency `needed` it, this waits for the first version.
    void start_store(const QueryImplementation& implementation,
                     const std::shared_ptr<const Traversal>& geometry,
                     const std::shared_ptr<const Frame>& frame, bool needed)
    {
        StoreSlot* slot = implementation.store;
        if (slot == nullptr) {
            return;
        }
        if (slot->worker) {
            if (needed) {
                slot->worker->require_a_version();
            }
            return;
        }
        const std::string name(name_of(implementation.prototype->id));
        auto worker = std::make_unique<StoreWorker>(name, call_plugin("query", name, slot->make),
                                                    *workforce_, geometry, [this] {
                                                        const std::scoped_lock lock(mutex_);
                                                        publish();
                                                    });
        if (needed) {
            worker->require_a_version();
        }
        slot->worker = std::move(worker);
        slot->frame = frame;
    }

    std::shared_ptr<const void> prepare(const Mesh& mesh) override
    {
        std::vector<std::pair<std::string, std::shared_ptr<Structure>>> structures;
        {
            const std::scoped_lock lock(mutex_);
            registry_.for_each_structure([&](const StructureInstance& instance) {
                if (instance.structure()) {
                    structures.emplace_back(instance.name(), instance.structure());
                }
            });
        }
        // The pool is left to the writer, which could otherwise have to wait for a place in it.
        Workforce this_thread(1);
        auto kept = std::make_shared<std::pair<Mesh, std::vector<std::shared_ptr<const void>>>>();
        kept->first = mesh;
        for (const auto& each : structures) {
            kept->second.push_back(call_plugin(
                "structure", each.first, [&] { return each.second->prepare(mesh, this_thread); }));
        }
        return kept;
    }

    void collect() override
    {
        if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
            collect_retired();
        }
    }

    /// Frees the replaced snapshots that no reader holds, and has each store's worker free the
    /// versions that they held.
    void collect_retired()
    {
        feed_.collect();
        for (const StoreSlot& store : registry_.stores()) {
            if (store.worker) {
                store.worker->collect();
            }
        }
    }

    void stage(const Build& build)
    {
        const std::scoped_lock lock(mutex_);
        staged_frame_ = build.frame;
        staged_dt_ = build.dt;
        advance_structures();
    }

    void advance_structures()
    {
        struct Job {
            StructureInstance* structure;
            bool serves_only_stores = true;
        };
        std::vector<Job> jobs;
        for (const std::string& query_id : active_) {
            const QueryImplementation& implementation = *next_bindings_.at(query_id);
            StructureInstance* structure = implementation.structure;
            if (structure != nullptr && !structure->has_reached(*staged_frame_)) {
                const auto known = std::ranges::find(jobs, structure, &Job::structure);
                Job& job = known != jobs.end() ? *known : jobs.emplace_back(Job{structure});
                // A store that is yet to start would not have its structure catch up.
                job.serves_only_stores = job.serves_only_stores &&
                                         implementation.store != nullptr &&
                                         implementation.store->worker;
            }
        }
        if (jobs.empty()) {
            return;
        }
        changes_.find(*frame_, *staged_frame_, kernel_.has_only_updates());
        const bool several_build_trees =
            std::ranges::count(jobs, false, &Job::serves_only_stores) > 1;
        const bool is_heavy =
            rebinding_ || changes_.all().size() >= Workers::worth_waking ||
            (several_build_trees && changes_.new_triangles() >= Workers::worth_waking);
        workforce_->share(jobs.size(), is_heavy, [&](std::size_t i) {
            jobs[i].structure->advance(staged_frame_, changes_, staged_dt_,
                                       jobs[i].serves_only_stores);
        });
        changes_.trim(staged_frame_->object_count());
    }

    void commit() override
    {
        // Stopping a worker waits for it, and it may be waiting for the lock. So these are declared
        // before the lock, and destroyed after it is released.
        std::vector<std::unique_ptr<StoreWorker>> stopping;
        const std::scoped_lock lock(mutex_);
        try {
            // A query may have become active since the Build message.
            advance_structures();
            for (const std::string& query_id : active_) {
                const QueryImplementation& implementation = *next_bindings_.at(query_id);
                if (implementation.store != nullptr && !implementation.store->worker) {
                    start_store(implementation, implementation.structure->view(), staged_frame_,
                                true);
                }
            }
        } catch (...) {
            stopping = release_unused();
            throw;
        }

        frame_ = std::move(staged_frame_);
        if (std::exchange(rebinding_, false)) {
            bindings_ = next_bindings_;
        }
        for (const std::string& query_id : active_) {
            commit_binding(*bindings_.at(query_id));
        }
        edits_.clear();
        stopping = release_unused();
        publish();
        collect_retired();
    }

    /// Tells an implementation's structure and store that `frame_` has been accepted.
    void commit_binding(const QueryImplementation& implementation)
    {
        if (implementation.structure != nullptr) {
            implementation.structure->commit();
        }
        StoreSlot* store = implementation.store;
        if (store == nullptr || store->frame == frame_) {
            return;
        }
        const auto [boxes, drops_a_mesh] =
            edits_.difference(*store->frame, *frame_, *store->worker->store());
        // A version may keep the snapshot that it came from, and with it every mesh of that frame.
        // So when one is dropped, even a store that does not depend on it gets a new snapshot.
        if (!boxes.empty() || drops_a_mesh ||
            store->frame->resource_version() != frame_->resource_version()) {
            store->worker->submit(implementation.structure->view(), boxes,
                                  implementation.structure->structure());
        }
        store->frame = frame_;
    }

    /// Frees the structures that no active query is bound to. Returns the workers of the stores
    /// that none uses, for the caller to destroy once it has released the lock.
    [[nodiscard]] std::vector<std::unique_ptr<StoreWorker>> release_unused()
    {
        const auto in_use = [&](auto member, const auto* thing) {
            return std::ranges::any_of(active_, [&](const std::string& query_id) {
                return bindings_.at(query_id)->*member == thing;
            });
        };
        registry_.for_each_structure([&](StructureInstance& structure) {
            if (!in_use(&QueryImplementation::structure, &structure)) {
                structure.release();
            }
        });
        std::vector<std::unique_ptr<StoreWorker>> unused;
        for (StoreSlot& store : registry_.stores()) {
            if (store.worker && !in_use(&QueryImplementation::store, &store)) {
                unused.push_back(std::move(store.worker));
                store.frame.reset();
            }
        }
        return unused;
    }

    void publish()
    {
        // Each version is read once, so that queries which share a store see the same one.
        for (StoreSlot& slot : registry_.stores()) {
            slot.visible = slot.worker ? slot.worker->version() : nullptr;
        }
        std::vector<BoundQueries::Entry> entries;
        entries.reserve(active_.size());
        const auto is_answered = [&](const std::string& query_id) {
            return active_.contains(query_id) && bindings_.at(query_id)->can_answer();
        };
        for (const std::string& query_id : active_) {
            const QueryImplementation& implementation = *bindings_.at(query_id);
            if (implementation.can_answer()) {
                StructureInstance* structure = structure_under(implementation);
                entries.push_back(
                    {implementation.prototype,
                     structure != nullptr ? structure->view_of(frame_) : nullptr,
                     implementation.store != nullptr ? implementation.store->visible : nullptr,
                     std::ranges::all_of(implementation.optional_needs, is_answered)});
                ATRIUM_ASSERT(structure == nullptr ||
                              &entries.back().structure->frame() == frame_.get());
            }
        }
        // While closing, handles that outlive the world keep the last snapshot.
        if (!closing_) {
            feed_.publish(std::make_shared<const BoundQueries>(frame_, std::move(entries)));
        }
    }

    /// The structure of a query, or of a composed query's first required dependency.
    [[nodiscard]] StructureInstance*
    structure_under(const QueryImplementation& implementation) const
    {
        return implementation.needs.empty()
                   ? implementation.structure
                   : structure_under(*bindings_.at(implementation.needs.front()));
    }

    /// Only the writer destroys workers, so on its thread the result stays valid without the lock.
    [[nodiscard]] std::vector<StoreWorker*> running_stores()
    {
        const std::scoped_lock lock(mutex_);
        std::vector<StoreWorker*> running;
        for (const StoreSlot& store : registry_.stores()) {
            if (store.worker) {
                running.push_back(store.worker.get());
            }
        }
        return running;
    }

    void settle() override
    {
        for (StoreWorker* worker : running_stores()) {
            worker->wait();
            // A store with no version is only an optional dependency, so its failure is a warning.
            if (const auto failure = worker->failure(); failure && worker->version()) {
                static_cast<void>(worker->unreported_failure());
                throw Error(*failure);
            }
        }
        report_failures();
        announce();
        {
            const std::scoped_lock lock(mutex_);
            collect_retired();
        }
        std::ranges::for_each(running_stores(), &StoreWorker::wait);
    }

    void announce()
    {
        // A subscriber may rebind and build, which destroys a worker, so the stores are held here.
        std::vector<std::pair<std::shared_ptr<Store>, std::shared_ptr<const Store::Version>>>
            visible_versions;
        {
            const std::scoped_lock lock(mutex_);
            for (const StoreSlot& slot : registry_.stores()) {
                if (slot.worker && slot.visible) {
                    visible_versions.emplace_back(slot.worker->store(), slot.visible);
                }
            }
        }
        for (const auto& [store, version] : visible_versions) {
            store->announce(world_, *version);
        }
    }

    void report_failures()
    {
        std::vector<Warning> warnings;
        for (StoreWorker* worker : running_stores()) {
            if (const auto failure = worker->unreported_failure()) {
                warnings.push_back({*failure});
            }
        }
        for (const Warning& warning : warnings) {
            world_.send(warning);
        }
    }

    World& world_;
    KernelServices& kernel_;
    Value structure_settings_;
    Value query_settings_;
    /// Only the writer uses these, so they need no lock.
    EditLog edits_;
    ChangeList changes_;

    /// Guards everything below. It is recursive because binding a structure may load a plugin,
    /// whose constructor registers with the container.
    mutable std::recursive_mutex mutex_;
    SnapshotFeed& feed_;
    Registry registry_;
    std::shared_ptr<Workforce> workforce_;
    /// The bindings of the published frame, and those that the next build will have.
    Bindings bindings_;
    Bindings next_bindings_;
    bool rebinding_ = false;
    bool closing_ = false;
    /// The ids of the active queries.
    std::set<std::string, std::less<>> active_;
    /// The published frame, and the one between stage() and commit().
    std::shared_ptr<const Frame> frame_;
    std::shared_ptr<const Frame> staged_frame_;
    float staged_dt_ = 0;

    std::vector<Subscription> subscriptions_;
};

} // namespace
} // namespace atrium::cds

ATRIUM_PLUGIN(atrium::cds::ContainerPlugin)
