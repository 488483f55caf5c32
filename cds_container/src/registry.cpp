#include "registry.hpp"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/case_conv.hpp>

#include <atrium/internal/plugin_call.hpp>

#include "counting_structure.hpp"

namespace atrium::cds {

void Registry::add_structure(std::string_view kind,
                              std::function<StructureSetup(Fields&)> configure)
{
    kinds_.insert_or_assign(std::string(kind), std::move(configure));
}

void Registry::add_generic(GenericQueries configure)
{
    for (ConfiguredStructure& structure : structures_) {
        Fields settings(structure.settings);
        add_implementations(structure, configure(settings, structure.setup));
    }
    generics_.push_back(std::move(configure));
}

const QueryImplementation& Registry::add_composed(QueryPrototype prototype, std::vector<std::string> needs,
                                     std::vector<std::string> wishes)
{
    return composed_.emplace_back(
        QueryImplementation{.prototype = std::make_shared<const QueryPrototype>(std::move(prototype)),
              .needs = std::move(needs),
              .wishes = std::move(wishes)});
}

void Registry::configure(const Value& entry)
{
    Fields settings(entry);
    const Value* plugin = settings.optional("plugin");
    const std::string& kind = plugin != nullptr ? plugin->text() : entry.key();
    try {
        kind_named(kind);
    } catch (const Error& error) {
        entry.fail(error.what());
    }
    set_up(entry.key(), kind, settings);
    settings.reject_unknown();
}

void Registry::bind(Bindings& bindings, std::string_view query, std::string_view structure)
{
    const auto& offers = structure_named(structure).implementations;
    // No structure may stand in for one, since other plugins may know it by a wider interface.
    const auto is_composed = [&](std::string_view name) {
        return std::ranges::any_of(
            composed_, [&](const QueryImplementation& offer) { return name_of(offer.prototype->id) == name; });
    };
    if (is_composed(query)) {
        throw Error(std::string(query) +
                    " has no structure of its own; bind the queries that it asks instead");
    }
    const auto is_named = [&](const auto& offer) {
        return query == "all" || name_of(offer.first) == query;
    };
    const auto named = std::ranges::find_if(offers, is_named);
    if (named == offers.end()) {
        std::vector<std::string> names;
        names.reserve(offers.size());
        for (const auto& offer : offers) {
            names.emplace_back(name_of(offer.first));
        }
        throw Error(unknown_name("query", query, names));
    }
    const StoreSlot* shared = named->second.store;
    for (const auto& offer : offers) {
        if ((is_named(offer) || (shared != nullptr && offer.second.store == shared)) &&
            !is_composed(name_of(offer.first))) {
            bindings[offer.first] = &offer.second;
        }
    }
}

void Registry::for_each_structure(FunctionRef<void(StructureInstance&)> visit)
{
    for (ConfiguredStructure& structure : structures_) {
        visit(structure.live);
    }
}

const std::function<StructureSetup(Fields&)>& Registry::kind_named(std::string_view kind)
{
    if (!kinds_.contains(kind) && !kernel_.load_plugin(kind)) {
        const std::vector<std::string> installed = kernel_.installed("structures");
        std::set<std::string> known(installed.begin(), installed.end());
        for (const ConfiguredStructure& structure : structures_) {
            known.insert(structure.live.name());
        }
        throw Error(unknown_name("structure", kind, std::vector(known.begin(), known.end())));
    }
    const auto found = kinds_.find(kind);
    if (found == kinds_.end()) {
        throw Error("plugin \"" + std::string(kind) + "\" adds no structure of that name");
    }
    return found->second;
}

Registry::ConfiguredStructure& Registry::set_up(std::string_view name, std::string_view kind,
                                         Fields& settings)
{
    const auto& configure_kind = kind_named(kind);
    std::vector<QuerySet> sets;
    const StructureSetup setup = call_plugin("structure", name, [&] {
        StructureSetup own = configure_kind(settings);
        for (const auto& generic : generics_) {
            sets.push_back(generic(settings, own));
        }
        return own;
    });
    ConfiguredStructure& structure = structures_.emplace_back(
        ConfiguredStructure{{std::string(name), count_visits_ ? counting(setup.make) : setup.make},
                   std::string(kind),
                   setup,
                   settings.map(),
                   settings.defaults()});
    if (!count_visits_) {
        for (const QuerySet& set : setup.native) {
            add_implementations(structure, set, true);
        }
    }
    for (QuerySet& set : sets) {
        add_implementations(structure, std::move(set));
    }
    return structure;
}

Registry::ConfiguredStructure& Registry::structure_named(std::string_view name)
{
    const auto found = std::ranges::find_if(
        structures_, [&](const ConfiguredStructure& structure) { return structure.live.name() == name; });
    if (found != structures_.end()) {
        return *found;
    }
    // Plugins' names are in lower case.
    if (const std::string lower = boost::to_lower_copy(std::string(name), std::locale::classic());
        lower != name && !kinds_.contains(name) && !kernel_.load_plugin(name)) {
        return structure_named(lower);
    }
    const Value none;
    Fields defaults(none);
    return set_up(name, name, defaults);
}

/// The first offer of an id stands, so a native query comes before a generic one.
void Registry::add_implementations(ConfiguredStructure& structure, QuerySet set, bool native)
{
    StoreSlot* store =
        set.make_store ? &stores_.emplace_back(StoreSlot{std::move(set.make_store)}) : nullptr;
    for (QueryPrototype& query : set.prototypes) {
        const auto shared = std::make_shared<const QueryPrototype>(std::move(query));
        structure.implementations.try_emplace(shared->id,
                                     QueryImplementation{shared, &structure.live, store, {}, {}, native});
    }
}

} // namespace atrium::cds
