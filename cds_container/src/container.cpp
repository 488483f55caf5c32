// The container: it keeps the structures and stores of the active queries up to date, and publishes
// them with each frame as one snapshot.
//
// How the files fit together:
// - Registry (registry.*, survey.cpp) holds what plugins have registered, and resolves names.
// - ChangeList says what differs between two frames, and StructureInstance builds one structure
//   from that.
// - RunningStores starts and feeds the stores. EditLog says which boxes changed, and StoreWorker
//   passes those to a store on its own thread.
// - ActiveQueries starts what a query needs when it is first asked for, and publishes snapshots.
// - BoundQueries is what a snapshot holds, and Workforce is the thread pool.
//
// A build is a two-phase commit. On the Build message, stage() builds the structures for the new
// frame, which changes nothing that readers see. If no subscriber has thrown, the kernel calls
// commit(), which switches to the new frame and bindings and publishes them.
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
#include <atrium/store_failure.hpp>

#include "active_queries.hpp"
#include "registry.hpp"
#include "running_stores.hpp"
#include "workforce.hpp"

namespace atrium::cds {
namespace {

/// The limit of the setting `threads`. It is only there to catch a mistyped number.
constexpr int max_threads = 1024;

class ContainerPlugin final : public Plugin, Container, QueryProvider, StoreStatus {
public:
    ContainerPlugin(World& world, Fields& settings)
        : world_(world), kernel_(world.service<KernelServices>()), feed_(kernel_.feed()),
          registry_(kernel_, settings.boolean("count_visits", false)),
          workforce_(std::make_shared<Workforce>(
              static_cast<int>(settings.integer("threads", 0, {0, max_threads})))),
          stores_(world, mutex_, registry_.stores(), *workforce_,
                  [this](StoreWorker::Cause cause) {
                      active_.publish();
                      // A world that is only asked, and never built, has no writer to free old
                      // versions.
                      if (cause == StoreWorker::Cause::wake) {
                          collect_retired();
                      }
                  }),
          active_(mutex_, registry_, stores_, feed_, bindings_, frame_)
    {
        if (const Value* structures = settings.optional("structures")) {
            structure_settings_ = *structures;
        }
        if (const Value* queries = settings.optional("queries")) {
            query_settings_ = *queries;
        }
        subscriptions_ = {
            world.subscribe<Build>([this](const Build& build) { stage(build); }),
            world.subscribe<Built>([this](const Built& /*built*/) { stores_.announce(); })};
        world.provide<Container>(*this);
        world.provide<QueryProvider>(*this);
        world.provide<StoreStatus>(*this);
    }

    ~ContainerPlugin() override
    {
        RunningStores::Stopped stopping;
        const std::scoped_lock lock(mutex_);
        stopping = active_.close();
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
        // Opening activates the query, which must not be done under the lock.
        return [this, name = std::string(name),
                read = query_type(name).open(world_)](const Value& request) {
            const platform::MaskedFloatTraps masked;
            require_working(name);
            Value answer;
            read(request)(&answer);
            return answer;
        };
    }

    [[nodiscard]] QueryType query_type(std::string_view name) const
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
        return found->second;
    }

    void require_working(std::string_view query) const override { active_.require_working(query); }
    void activate(std::string_view query_id) override { active_.activate(query_id); }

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
        stores_.collect();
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
        for (const auto& [query_id, activations] : active_.activations()) {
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
        RunningStores::Stopped stopping;
        const std::scoped_lock lock(mutex_);
        try {
            // A query may have become active since the Build message.
            advance_structures();
            start_rebound_stores();
        } catch (...) {
            stopping = active_.release_unused();
            throw;
        }

        frame_ = std::move(staged_frame_);
        if (std::exchange(rebinding_, false)) {
            bindings_ = next_bindings_;
        }
        for (const auto& [query_id, activations] : active_.activations()) {
            const QueryImplementation& implementation = *bindings_.at(query_id);
            if (implementation.structure != nullptr) {
                implementation.structure->commit();
            }
            stores_.submit(implementation, frame_);
        }
        stores_.end_frame();
        stopping = active_.release_unused();
        active_.publish();
        collect_retired();
    }

    /// Starts the stores that active queries are about to be bound to. A query that has answers
    /// must keep having them, so this waits for its new store. If that fails, the new bindings are
    /// withdrawn, or every later build would fail too.
    void start_rebound_stores()
    {
        for (const auto& [query_id, activations] : active_.activations()) {
            const QueryImplementation& next = *next_bindings_.at(query_id);
            if (next.store == nullptr || &next == bindings_.at(query_id)) {
                continue;
            }
            try {
                stores_.start(next, next.structure->view(), staged_frame_);
                if (active_.is_answered(query_id)) {
                    next.store->worker->wait_for_first();
                    next.store->worker->throw_if_refused();
                }
            } catch (const Error& error) {
                next_bindings_ = bindings_;
                rebinding_ = false;
                throw Error("cannot bind " + std::string(name_of(query_id)) + " to \"" +
                            next.structure->name() + "\": " + error.what());
            }
        }
    }

    void settle() override
    {
        stores_.wait();
        stores_.announce();
        {
            const std::scoped_lock lock(mutex_);
            collect_retired();
        }
        stores_.wait();
        stores_.require_none_stale();
    }

    World& world_;
    KernelServices& kernel_;
    Value structure_settings_;
    Value query_settings_;
    /// Only the writer uses it, so it needs no lock.
    ChangeList changes_;

    /// Guards everything below. It is recursive because binding a structure may load a plugin,
    /// whose constructor registers with the container.
    mutable std::recursive_mutex mutex_;
    SnapshotFeed& feed_;
    Registry registry_;
    std::shared_ptr<Workforce> workforce_;
    RunningStores stores_;
    /// The bindings of the published frame, and those that the next build will have.
    Bindings bindings_;
    Bindings next_bindings_;
    bool rebinding_ = false;
    /// The published frame, and the one between stage() and commit().
    std::shared_ptr<const Frame> frame_;
    std::shared_ptr<const Frame> staged_frame_;
    float staged_dt_ = 0;
    ActiveQueries active_;

    std::vector<Subscription> subscriptions_;
};

} // namespace
} // namespace atrium::cds

ATRIUM_PLUGIN(atrium::cds::ContainerPlugin)
