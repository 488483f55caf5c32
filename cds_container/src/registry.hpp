#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <atrium/container.hpp>
#include <atrium/internal/interface_versions.hpp>
#include <atrium/internal/query_provider.hpp>

#include "store_worker.hpp"
#include "structure_instance.hpp"

namespace atrium::cds {

/// Drops the version from an id: "RayShooting/1" gives "RayShooting".
[[nodiscard]] inline std::string_view name_of(std::string_view query_id)
{
    return query_id.substr(0, query_id.find('/'));
}

/// The store of one query set on one structure.
struct StoreSlot {
    std::function<std::unique_ptr<Store>()> make;
    /// It is null until a query needs the store. A thread that waits for it holds a copy.
    std::shared_ptr<StoreWorker> worker{};
    /// The latest frame whose changes the worker has been told of.
    std::shared_ptr<const Frame> frame{};
    /// The version in the latest snapshot.
    std::shared_ptr<const Store::Version> visible{};
    /// Why the store's latest update had failed, as of that snapshot.
    std::optional<std::string> failure{};
};

/// One way in which a query can be answered: by one structure, or, if it is composed, by asking
/// other queries. What it points to lasts as long as the registry.
struct QueryImplementation {
    std::shared_ptr<const QueryPrototype> prototype;
    StructureInstance* structure = nullptr;
    StoreSlot* store = nullptr;
    /// The ids of a composed query's required and optional dependencies.
    std::vector<std::string> needs{};
    std::vector<std::string> optional_needs{};
    /// Whether it is the structure's own, and not a generic query.
    bool native = false;
};

/// The implementation that answers each query, by the query's id.
using Bindings = std::map<std::string, const QueryImplementation*, std::less<>>;

/// What plugins have registered, the structures that are configured, and the queries that each of
/// those can answer. It has no lock of its own: the container calls it under one.
class Registry {
public:
    /// With `count_visits`, only generic queries are offered, and their traversals are counted.
    Registry(KernelServices& kernel, bool count_visits)
        : kernel_(kernel), count_visits_(count_visits)
    {
    }

    void add_structure(std::string_view kind, std::function<StructureSetup(Fields&)> configure);
    void add_generic(GenericQueries configure);
    const QueryImplementation& add_composed(QueryPrototype prototype,
                                            std::vector<std::string> needs,
                                            std::vector<std::string> optional_needs);
    void add_query_type(QueryType type);

    /// The registered query types, by name.
    [[nodiscard]] const std::map<std::string, QueryType, std::less<>>& query_types() const
    {
        return query_types_;
    }
    /// Whether users may see this query's name. Those that are private are composed, and have no
    /// query type.
    [[nodiscard]] bool is_public(std::string_view query_id) const;
    /// Throws an Error that says why this query has no binding. It is `asked_for`, or a dependency
    /// of that.
    [[noreturn]] void fail_unbound(std::string_view query_id, std::string_view asked_for) const;

    /// Sets up a structure from its entry in a configuration.
    void configure(const Value& entry);
    /// Binds a query's name, or "all", to a structure, which is set up with its defaults if no
    /// configuration listed it.
    void bind(Bindings& bindings, std::string_view query, std::string_view structure);

    /// See Container::survey.
    [[nodiscard]] Value survey(const Bindings& bindings);

    void for_each_structure(FunctionRef<void(StructureInstance&)> visit);
    [[nodiscard]] std::list<StoreSlot>& stores() { return stores_; }

private:
    struct ConfiguredStructure {
        StructureInstance instance;
        std::string kind;
        StructureSetup setup;
        Value settings;
        Value defaults;
        std::map<std::string, QueryImplementation, std::less<>> implementations{};
    };

    struct GenericPlugin {
        GenericQueries configure;
        /// Who registered it, as KernelServices::caller words that.
        std::string owner;
    };

    /// Returns the composed query of this name, or null.
    [[nodiscard]] const QueryImplementation* find_composed(std::string_view name) const;
    void record_versions(const QuerySet& set, std::string_view owner);
    /// Appends to `names` those of these queries, with each private one's dependencies in its
    /// place.
    void list_public(const std::vector<std::string>& query_ids, std::vector<std::string>& seen,
                     Value& names) const;
    [[nodiscard]] Value describe_query(const QueryImplementation& query, const Bindings& bindings,
                                       Value store) const;
    const std::function<StructureSetup(Fields&)>& kind_named(std::string_view kind);
    ConfiguredStructure& set_up(std::string_view name, std::string_view kind, Fields& settings);
    ConfiguredStructure& structure_named(std::string_view name);
    void add_implementations(ConfiguredStructure& structure, QuerySet set, bool native = false);

    KernelServices& kernel_;
    bool count_visits_;
    std::map<std::string, std::function<StructureSetup(Fields&)>, std::less<>> kinds_;
    std::vector<GenericPlugin> generics_;
    std::map<std::string, QueryType, std::less<>> query_types_;
    InterfaceVersions versions_;
    std::list<QueryImplementation> composed_;
    std::list<ConfiguredStructure> structures_;
    std::list<StoreSlot> stores_;
};

} // namespace atrium::cds
