#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <atrium/container.hpp>
#include <atrium/internal/query_provider.hpp>

#include "structure_instance.hpp"
#include "store_worker.hpp"

namespace atrium::cds {

/// "RayShooting" for "RayShooting/1".
[[nodiscard]] inline std::string_view name_of(std::string_view query_id)
{
    return query_id.substr(0, query_id.find('/'));
}

/// The store of one query set on one structure.
struct StoreSlot {
    std::function<std::unique_ptr<Store>()> make;
    /// Null until a query needs it.
    std::unique_ptr<StoreWorker> worker{};
    /// The frame that the worker last heard of.
    std::shared_ptr<const Frame> frame{};
    /// The version in the latest snapshot.
    std::shared_ptr<const Store::Version> visible{};
};

/// One way in which a query can be answered. What it points to lasts as long as the registry.
struct QueryImplementation {
    std::shared_ptr<const QueryPrototype> prototype;
    StructureInstance* structure = nullptr;
    StoreSlot* store = nullptr;
    /// The ids of the queries that it asks.
    std::vector<std::string> needs{};
    std::vector<std::string> wishes{};
    bool native = false;

    /// Whether it has no store, or one with a version in the latest snapshot.
    [[nodiscard]] bool can_answer() const { return store == nullptr || store->visible; }
};

/// By query id.
using Bindings = std::map<std::string, const QueryImplementation*, std::less<>>;

/// What plugins have registered, the structures that are configured, and what each one offers.
class Registry {
public:
    /// With `count_visits`, only generic queries are offered, and their traversals are counted.
    Registry(KernelServices& kernel, bool count_visits)
        : kernel_(kernel), count_visits_(count_visits)
    {
    }

    void add_structure(std::string_view kind, std::function<StructureSetup(Fields&)> configure);
    void add_generic(GenericQueries configure);
    const QueryImplementation& add_composed(QueryPrototype prototype, std::vector<std::string> needs,
                              std::vector<std::string> wishes);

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
        StructureInstance live;
        std::string kind;
        StructureSetup setup;
        Value settings;
        Value defaults;
        std::map<std::string, QueryImplementation, std::less<>> offers{};
    };

    const std::function<StructureSetup(Fields&)>& kind_named(std::string_view kind);
    ConfiguredStructure& set_up(std::string_view name, std::string_view kind, Fields& settings);
    ConfiguredStructure& structure_named(std::string_view name);
    void add_implementations(ConfiguredStructure& structure, QuerySet set, bool native = false);

    KernelServices& kernel_;
    bool count_visits_;
    std::map<std::string, std::function<StructureSetup(Fields&)>, std::less<>> kinds_;
    std::vector<GenericQueries> generics_;
    std::list<QueryImplementation> composed_;
    std::list<ConfiguredStructure> structures_;
    std::list<StoreSlot> stores_;
};

} // namespace atrium::cds
