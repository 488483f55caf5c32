// Registry::survey, which describes every structure, query and plugin that can be loaded.

#include <algorithm>
#include <set>

#include "registry.hpp"

namespace atrium::cds {
namespace {

/// The names of those of a structure's queries that `accepts` returns true for.
template <class Implementations, class Predicate>
Value names_among(const Implementations& implementations, const Predicate& accepts)
{
    Value names = Value::list();
    for (const auto& [id, implementation] : implementations) {
        if (accepts(implementation)) {
            names.push(std::string(name_of(id)));
        }
    }
    return names;
}

} // namespace

void Registry::list_public(const std::vector<std::string>& query_ids,
                           std::vector<std::string>& seen, Value& names) const
{
    for (const std::string& id : query_ids) {
        if (std::ranges::find(seen, id) != seen.end()) {
            continue;
        }
        seen.push_back(id);
        if (is_public(id)) {
            names.push(std::string(name_of(id)));
        } else if (const QueryImplementation* hidden = find_composed(name_of(id))) {
            list_public(hidden->needs, seen, names);
        }
    }
}

Value Registry::describe_query(const QueryImplementation& query, const Bindings& bindings,
                               Value store) const
{
    const auto bound = bindings.find(query.prototype->id);
    const StructureInstance* structure =
        bound != bindings.end() ? bound->second->structure : nullptr;
    Value facts =
        Value::map({{"structure", structure != nullptr ? Value(structure->name()) : Value()},
                    {"needs", Value::list()},
                    {"wishes", Value::list()},
                    {"store", std::move(store)}});
    std::vector<std::string> seen;
    list_public(query.needs, seen, facts["needs"]);
    list_public(query.optional_needs, seen, facts["wishes"]);
    return facts;
}

Value Registry::survey(const Bindings& bindings)
{
    Value plugins = Value::map();
    const std::vector<std::string> available = kernel_.available();
    for (const std::string& name : std::set(available.begin(), available.end())) {
        try {
            kernel_.load_plugin(name);
            if (kinds_.contains(name)) {
                structure_named(name);
            } else {
                plugins.set(name, Value::map({{"settings", kernel_.defaults_of(name)}}));
            }
        } catch (const Error& error) {
            plugins.set(name, Value::map({{"error", error.what()}}));
        }
    }

    Value structures = Value::map();
    Value queries = Value::map();
    for (const ConfiguredStructure& structure : structures_) {
        Value settings = Value::map();
        for (const Value& setting : structure.defaults.entries()) {
            if (setting.key() != "plugin") {
                settings.set(setting.key(), setting);
            }
        }
        const auto is_listed = [&](const QueryImplementation& query) {
            return is_public(query.prototype->id);
        };
        const auto is_native = [&](const QueryImplementation& query) {
            return query.native && is_listed(query);
        };
        structures.set(
            structure.instance.name(),
            Value::map({{"plugin", structure.kind},
                        {"settings", std::move(settings)},
                        {"native", names_among(structure.implementations, is_native)},
                        {"queries", names_among(structure.implementations, is_listed)}}));
        for (const auto& [id, query] : structure.implementations) {
            if (!is_listed(query)) {
                continue;
            }
            // A store is named after the first of the queries that share it.
            const StoreSlot* store = query.store;
            const Value sharing = names_among(structure.implementations, [&](const auto& other) {
                return other.store == store && is_listed(other);
            });
            queries.set(name_of(id),
                        describe_query(query, bindings,
                                       store != nullptr ? sharing.items().front() : Value()));
        }
    }
    for (const QueryImplementation& query : composed_) {
        if (is_public(query.prototype->id)) {
            queries.set(name_of(query.prototype->id), describe_query(query, bindings, {}));
        }
    }
    return Value::map({{"structures", std::move(structures)},
                       {"queries", std::move(queries)},
                       {"plugins", std::move(plugins)}});
}

} // namespace atrium::cds
