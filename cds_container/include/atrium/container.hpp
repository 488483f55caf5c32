#pragma once

/// @file
/// The service with which plugins register structures and queries.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/query_type.hpp>
#include <atrium/store.hpp>
#include <atrium/structure.hpp>
#include <atrium/world.hpp>

namespace atrium {

/// What a query answers from. `snapshot` lasts only for the call of `attach`, and the rest lasts
/// until that query's next `attach`.
struct QueryInputs {
    /// The snapshot that is being attached. A composed query gets its handles from it.
    const Snapshot& snapshot;
    /// The bound structure. A composed query gets that of the first query that it needs, and null
    /// if it needs none.
    const Traversal* structure;
    /// The latest version of the store of the query's QuerySet, or null if that has no store.
    const Store::Version* store;
    /// Whether the snapshot can answer all of a composed query's optional dependencies, its wishes.
    bool has_wishes;
};

/// One way to answer one type of query. The container clones it for each handle.
struct QueryPrototype {
    /// The query's name and interface version, such as "RayShooting/1".
    std::string id;
    /// Makes the object that answers for one handle.
    std::function<std::unique_ptr<Query>()> clone;
    /// Points an object from `clone` at a snapshot. It runs on the thread that uses the handle.
    std::function<void(Query&, const QueryInputs&)> attach;
};

/// Makes the prototype of a class. `Implementation` derives from a query's Interface, is
/// constructed from `arguments`, and has a method `attach(const QueryInputs&)`, which is called
/// before the first answer from each snapshot.
template <class Implementation, class... Arguments>
[[nodiscard]] QueryPrototype prototype(Arguments... arguments)
{
    return {std::string(Implementation::Type::id),
            [... arguments = std::move(arguments)] {
                return std::make_unique<Implementation>(arguments...);
            },
            [](Query& query, const QueryInputs& inputs) {
                static_cast<Implementation&>(query).attach(inputs);
            }};
}

/// Queries that are registered together. If they share a store, binding one of them binds them all.
struct QuerySet {
    /// One for each query.
    std::vector<QueryPrototype> prototypes{};
    /// Makes the derived data that these queries share. Leave it empty if they need none.
    std::function<std::unique_ptr<Store>()> make_store{};
};

/// A structure whose settings have been read, but which has not been made yet.
struct StructureSetup {
    /// Makes the structure. It is called when a query first needs it, and again after a failed
    /// build.
    std::function<std::unique_ptr<Structure>()> make;
    /// The queries that it answers in its own way. It gets the generic version of the rest.
    std::vector<QuerySet> native{};
    /// Whether it divides only the ground plan. If so, its rooms are those of a plan too.
    bool planar = false;
};

/// Returns the generic queries for one structure. It may read keys of its own from that structure's
/// settings.
using GenericQueries =
    std::function<QuerySet(Fields& structure_settings, const StructureSetup& structure)>;

/// What one structure costs; see Container::report().
struct StructureReport {
    /// The structure's name in the configuration.
    std::string name;
    /// How long its latest build took, in milliseconds.
    double build_ms = 0;
    /// The memory that it holds, as Traversal::bytes() gives it.
    std::size_t bytes = 0;
    /// A map of Traversal::statistics() and those of its running stores. With the container's
    /// setting `count_visits`, it also has `nodes_visited` and `triangles_offered`, summed over all
    /// queries so far.
    Value statistics{};
};

/// A world's thread pool, whose size is the setting `threads`. Any thread may use it, and it may
/// outlive its world.
class Workers {
public:
    /// The least number of triangles or edits that is worth sharing. The caller finishes fewer
    /// before another thread has woken.
    static constexpr std::size_t worth_waking = 1000;

    /// The number of threads, counting the caller's.
    [[nodiscard]] virtual int count() const = 0;
    /// Runs jobs 0 to `jobs` - 1 in parallel, waits for them, and throws what one of them threw.
    /// Waking a thread takes tens of microseconds. Calls may nest.
    virtual void share(std::size_t jobs, FunctionRef<void(std::size_t)> job) = 0;

protected:
    ~Workers() = default;
};

/// The service with which plugins register structures and queries, from their constructors. Use it
/// on the writer's thread.
///
/// A world has one version of each query. A plugin that was built against another is refused.
class Container {
public:
    /// The service's name and interface version.
    static constexpr std::string_view id = "Container/2";
    /// The plugin that provides it.
    static constexpr std::string_view plugin = "cds_container";

    /// Registers a kind of structure. `name` must be the plugin's own. `configure` reads the
    /// settings of each structure of this kind in a configuration.
    virtual void add_structure(std::string_view name,
                               std::function<StructureSetup(Fields& settings)> configure) = 0;

    /// Registers queries that are written against Traversal, and so run on any structure.
    /// `configure` runs once for each structure.
    virtual void add_generic(GenericQueries configure) = 0;

    /// Registers a composed query: one that asks other queries, and needs no binding of its own.
    ///
    /// `needs` are the ids of its required dependencies, and `wishes` those of its optional ones.
    /// An optional dependency becomes active with it if it is bound, but the composed query does
    /// not wait for its store; see QueryInputs::has_wishes.
    ///
    /// A composed query that has no QueryType is private. C++ that has its header can ask it, but
    /// it appears in no listing, and cannot be asked or bound by name.
    virtual void add_composed(QueryPrototype prototype, std::vector<std::string> needs,
                              std::vector<std::string> wishes = {}) = 0;

    /// Makes a type of query known by name; see make_query_type().
    virtual void add_query_type(QueryType type) = 0;

    /// The world's thread pool, for large builds and batches.
    [[nodiscard]] virtual std::shared_ptr<Workers> workers() const = 0;
    /// Another pool of the same size. Use one for work that is shared while a lock is held, if the
    /// jobs of the world's pool may be waiting for that lock.
    [[nodiscard]] virtual std::shared_ptr<Workers> new_workers() const = 0;

    /// The registered query types, sorted by name.
    [[nodiscard]] virtual std::vector<QueryType> query_types() const = 0;

    /// Loads every plugin that can be found, and says what there is. Each name maps to a map.
    ///
    /// - structures: {NAME: {plugin, settings: {KEY: DEFAULT}, native: [QUERY], queries: [QUERY]}}
    /// - queries: {NAME: {structure, needs: [QUERY], wishes: [QUERY], store}}
    /// - plugins: {NAME: {settings: {KEY: DEFAULT}} or {error}}
    ///
    /// A query's `structure` is null unless it is bound to one, and only a composed query `needs`
    /// others. `store` is null, or is the same text for the queries that share one. Private queries
    /// are left out, and where one is a dependency, its own dependencies stand in its place.
    [[nodiscard]] virtual Value survey() = 0;

    /// Whether the query of this name has something to answer it, as of the last build.
    [[nodiscard]] virtual bool is_bound(std::string_view query) const = 0;

    /// Builds every structure that a query is bound to, if need be, and says what each costs.
    [[nodiscard]] virtual std::vector<StructureReport> report() = 0;

protected:
    ~Container() = default;
};

} // namespace atrium
