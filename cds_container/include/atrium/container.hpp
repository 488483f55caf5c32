#pragma once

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

/// What a query answers from. All of it lasts until that query's next `attach`, but for `snapshot`,
/// which lasts for the call.
struct QueryInputs {
    /// Where a composed query gets its handles.
    const Snapshot& snapshot;
    /// The bound structure. A composed query gets that of the first query that it needs, and null
    /// if it needs none.
    const Traversal* structure;
    /// The latest version of the set's store; null if it has none.
    const Store::Version* store;
    /// Whether the snapshot answers all of a composed query's wishes.
    bool has_wishes;
};

/// One way to answer one type of query. The container clones it for each handle.
struct QueryPrototype {
    std::string id;
    std::function<std::unique_ptr<Query>()> clone;
    std::function<void(Query&, const QueryInputs&)> attach;
};

/// `Implementation` derives from a query's Interface, is made from `arguments`, and has a method
/// `attach(const QueryInputs&)`, which is called before the first answer from each snapshot.
template <class Implementation, class... Arguments>
[[nodiscard]] QueryPrototype prototype(Arguments... arguments)
{
    return {std::string(Implementation::Type::id),
            [arguments...] { return std::make_unique<Implementation>(arguments...); },
            [](Query& query, const QueryInputs& inputs) {
                static_cast<Implementation&>(query).attach(inputs);
            }};
}

/// Queries that come together. If they share a store, binding one of them binds them all.
struct QuerySet {
    std::vector<QueryPrototype> prototypes{};
    std::function<std::unique_ptr<Store>()> make_store{};
};

/// A structure with its settings read.
struct StructureSetup {
    /// Called when a query first needs the structure.
    std::function<std::unique_ptr<Structure>()> make;
    /// The queries that it answers in its own way. It gets the generic version of the rest.
    std::vector<QuerySet> native{};
    /// Whether it divides only the ground plan. If so, its rooms are those of a plan too.
    bool planar = false;
};

using GenericQueries =
    std::function<QuerySet(Fields& structure_settings, const StructureSetup& structure)>;

struct StructureReport {
    std::string name;
    /// Of its latest build.
    double build_ms = 0;
    std::size_t bytes = 0;
    /// Traversal::statistics, and those of its running stores. With the container's setting
    /// `count_visits`, also `nodes_visited` and `triangles_offered`, summed over all queries so
    /// far.
    Value statistics{};
};

/// A world's share of the machine's threads, as its setting `threads` has it. Any thread may use
/// it, and it may outlive its world.
class Workers {
public:
    /// Fewer triangles or edits than this are dealt with before another thread has woken.
    static constexpr std::size_t worth_waking = 1000;

    /// Counting the caller's.
    [[nodiscard]] virtual int count() const = 0;
    /// Does jobs 0 to `jobs` - 1, and throws what one of them threw. Waking a thread takes tens of
    /// microseconds. Calls may nest.
    virtual void share(std::size_t jobs, FunctionRef<void(std::size_t)> job) = 0;

protected:
    ~Workers() = default;
};

/// Where plugins register structures and queries, from their constructors. For the writer's thread.
class Container {
public:
    static constexpr std::string_view id = "Container/1";
    static constexpr std::string_view plugin = "cds_container";

    /// `name` is the plugin's. `configure` runs for each structure of this kind in a configuration.
    virtual void add_structure(std::string_view name,
                               std::function<StructureSetup(Fields& settings)> configure) = 0;

    /// Queries written against Traversal. `configure` runs for each structure, and may read keys of
    /// its own from that structure's settings.
    virtual void add_generic(GenericQueries configure) = 0;

    /// A query that asks other queries, whose ids are `needs`. It is bound from the start.
    /// `wishes` are those that it can do without. They become active with it if they are bound, and
    /// it does not wait for their stores.
    virtual void add_composed(QueryPrototype prototype, std::vector<std::string> needs,
                              std::vector<std::string> wishes = {}) = 0;

    /// Makes a type of query known by name; see make_query_type.
    virtual void add_query_type(QueryType type) = 0;

    /// For large builds and batches.
    [[nodiscard]] virtual std::shared_ptr<Workers> workers() const = 0;

    /// Sorted by name.
    [[nodiscard]] virtual std::vector<QueryType> query_types() const = 0;

    /// Loads every plugin that can be found, and says what there is. Each name maps to a map.
    ///
    /// - structures: {NAME: {plugin, settings: {KEY: DEFAULT}, native: [QUERY], queries: [QUERY]}}
    /// - queries: {NAME: {structure, needs: [QUERY], wishes: [QUERY], store}}
    /// - plugins: {NAME: {settings: {KEY: DEFAULT}} or {error}}
    ///
    /// A query's `structure` is null unless it is bound to one, and only a composed query `needs`
    /// others. `store` is null, or is the same text for the queries that share one.
    [[nodiscard]] virtual Value survey() = 0;

    /// Whether the query of this name has something to answer it, as of the last build.
    [[nodiscard]] virtual bool is_bound(std::string_view query) const = 0;

    /// Builds every structure that a query is bound to, if need be, and says what each costs.
    [[nodiscard]] virtual std::vector<StructureReport> report() = 0;

protected:
    ~Container() = default;
};

} // namespace atrium
