#include <algorithm>
#include <set>

#include "registry.hpp"

namespace atrium::cds {
namespace {

/// The names of those of a structure's offers that `counts` accepts.
template <class Offers, class Counts>
Value names_among(const Offers& offers, const Counts& counts)
{
    Value names = Value::list();
    for (const auto& [id, offer] : offers) {
        if (counts(offer)) {
            names.push(std::string(name_of(id)));
        }
    }
    return names;
}

Value names_of(const std::vector<std::string>& query_ids)
{
    Value names = Value::list();
    for (const std::string& id : query_ids) {
        names.push(std::string(name_of(id)));
    }
    return names;
}

Value describe_query(const QueryImplementation& offer, const Bindings& bindings, Value store)
{
    const auto bound = bindings.find(offer.prototype->id);
    const StructureInstance* structure = bound != bindings.end() ? bound->second->structure : nullptr;
    return Value::map({{"structure", structure != nullptr ? Value(structure->name()) : Value()},
                       {"needs", names_of(offer.needs)},
                       {"wishes", names_of(offer.wishes)},
                       {"store", std::move(store)}});
}

} // namespace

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
        structures.set(
            structure.live.name(),
            Value::map({{"plugin", structure.kind},
                        {"settings", std::move(settings)},
                        {"native", names_among(structure.implementations,
                                               [](const QueryImplementation& offer) { return offer.native; })},
                        {"queries", names_among(structure.implementations,
                                                [](const QueryImplementation& /*offer*/) { return true; })}}));
        for (const auto& entry : structure.implementations) {
            const StoreSlot* store = entry.second.store;
            // A store goes by the first of its queries.
            const Value sharing = names_among(
                structure.implementations, [&](const QueryImplementation& other) { return other.store == store; });
            queries.set(name_of(entry.first),
                        describe_query(entry.second, bindings,
                                       store != nullptr ? sharing.items().front() : Value()));
        }
    }
    for (const QueryImplementation& offer : composed_) {
        queries.set(name_of(offer.prototype->id), describe_query(offer, bindings, {}));
    }
    return Value::map({{"structures", std::move(structures)},
                       {"queries", std::move(queries)},
                       {"plugins", std::move(plugins)}});
}

} // namespace atrium::cds
