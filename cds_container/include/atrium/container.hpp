#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/store.hpp>
#include <atrium/structure.hpp>
#include <atrium/world.hpp>

namespace atrium {

/// What a query answers from. All of it lasts until that query's next `attach`, but for `snapshot`,
/// which lasts for the call.
struct QueryInputs {
    /// Where a composed query gets its handles.
    const Snapshot& snapshot;
    /// The bound structure; null for a composed query.
    const Traversal* structure;
    /// The latest version of the set's store; null if it has none.
    const Store::Version* store;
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
    std::vector<QueryPrototype> native{};
};

struct StructureReport {
    std::string name;
    /// Of its latest build.
    double build_ms = 0;
    std::size_t bytes = 0;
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
    virtual void add_generic(std::function<QuerySet(Fields& structure_settings)> configure) = 0;

    /// A query that asks other queries, whose ids are `needs`. It is bound from the start.
    virtual void add_composed(QueryPrototype prototype, std::vector<std::string> needs) = 0;

    /// Makes a type of query known by name, which is its id less the version. `answer` reads a
    /// request, with a handle that is pinned to the latest snapshot; keys that it leaves unread are
    /// an error.
    template <class Type>
    void add_query_type(Value (*answer)(Type& query, Fields& request))
    {
        add_named(Type::id, [answer](World& world) -> NamedQuery {
            return [answer, &world,
                    query = std::make_shared<Type>(world.query<Type>())](const Value& map) {
                query->pin(world.snapshot());
                Fields request(map);
                Value result = answer(*query, request);
                request.reject_unknown();
                return result;
            };
        });
    }

    /// Whether the query of this name has something to answer it, as of the last build.
    [[nodiscard]] virtual bool is_bound(std::string_view query) const = 0;

    /// Builds every structure that a query is bound to, if need be, and says what each costs.
    [[nodiscard]] virtual std::vector<StructureReport> report() = 0;

protected:
    ~Container() = default;

private:
    virtual void add_named(std::string_view query_id, std::function<NamedQuery(World&)> open) = 0;
};

} // namespace atrium
