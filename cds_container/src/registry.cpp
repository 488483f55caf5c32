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
    std::string owner = kernel_.caller();
    for (ConfiguredStructure& structure : structures_) {
        Fields settings(structure.settings);
        QuerySet set = configure(settings, structure.setup);
        record_versions(set, owner);
        add_implementations(structure, std::move(set));
    }
    generics_.push_back({std::move(configure), std::move(owner)});
}

const QueryImplementation& Registry::add_composed(QueryPrototype prototype,
                                                  std::vector<std::string> needs,
                                                  std::vector<std::string> optional_needs)
{
    const std::string owner = kernel_.caller();
    versions_.record(prototype.id, owner);
    for (const auto* ids : {&needs, &optional_needs}) {
        for (const std::string& id : *ids) {
            versions_.record(id, owner);
        }
    }
    return composed_.emplace_back(QueryImplementation{
        .prototype = std::make_shared<const QueryPrototype>(std::move(prototype)),
        .needs = std::move(needs),
        .optional_needs = std::move(optional_needs)});
}

void Registry::add_query_type(QueryType type)
{
    // Hosts call it directly, with no handle to mask their floating-point exceptions.
    if (type.sample) {
        type.sample = [sample = std::move(type.sample)](Sampler& sampler) {
            const platform::MaskedFloatTraps masked;
            return sample(sampler);
        };
    }
    query_types_.insert_or_assign(std::string(type.name), std::move(type));
}

void Registry::record_versions(const QuerySet& set, std::string_view owner)
{
    for (const QueryPrototype& query : set.prototypes) {
        versions_.record(query.id, owner);
    }
}

const QueryImplementation* Registry::find_composed(std::string_view name) const
{
    const auto found = std::ranges::find_if(composed_, [&](const QueryImplementation& query) {
        return name_of(query.prototype->id) == name;
    });
    return found == composed_.end() ? nullptr : &*found;
}

bool Registry::is_public(std::string_view query_id) const
{
    const auto implements = [&](const ConfiguredStructure& structure) {
        return structure.implementations.contains(query_id);
    };
    const std::string_view name = name_of(query_id);
    return query_types_.contains(name) ||
           (find_composed(name) == nullptr && std::ranges::any_of(structures_, implements));
}

void Registry::fail_unbound(std::string_view query_id, std::string_view asked_for) const
{
    versions_.check(query_id, kernel_.caller());
    const std::string name(name_of(query_id));
    const std::string asker(name_of(asked_for));
    const bool names_asker = query_id != asked_for && is_public(asked_for);
    if (query_id != asked_for && !is_public(query_id)) {
        throw Error((names_asker ? asker : "this query") + " needs " + std::string(query_id) +
                    ", which no loaded plugin provides; load the plugin that does, or restore the "
                    "standard one that a plugin of the same name replaces");
    }
    throw Error((names_asker ? asker + ": " : "") + name +
                " is not bound to a structure; add it to the configuration's queries, or bind it "
                "and build");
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
    const auto& implementations = structure_named(structure).implementations;
    if (find_composed(query) != nullptr && query_types_.contains(query)) {
        throw Error(std::string(query) +
                    " has no structure of its own; bind the queries that it asks instead");
    }
    // No structure may stand in for a composed query, even if it implements the same id.
    std::vector<std::string> names;
    const QueryImplementation* named = nullptr;
    for (const auto& [id, implementation] : implementations) {
        if (find_composed(name_of(id)) == nullptr) {
            names.emplace_back(name_of(id));
            named = query == "all" || name_of(id) == query ? &implementation : named;
        }
    }
    if (named == nullptr) {
        throw Error(unknown_name("query", query, names));
    }
    for (const auto& [id, implementation] : implementations) {
        const bool shares_store = named->store != nullptr && implementation.store == named->store;
        if ((query == "all" || &implementation == named || shares_store) &&
            find_composed(name_of(id)) == nullptr) {
            bindings[id] = &implementation;
        }
    }
}

void Registry::for_each_structure(FunctionRef<void(StructureInstance&)> visit)
{
    for (ConfiguredStructure& structure : structures_) {
        visit(structure.instance);
    }
}

const std::function<StructureSetup(Fields&)>& Registry::kind_named(std::string_view kind)
{
    if (!kinds_.contains(kind) && !kernel_.load_plugin(kind)) {
        const std::vector<std::string> installed = kernel_.installed("structures");
        std::set<std::string> known(installed.begin(), installed.end());
        for (const ConfiguredStructure& structure : structures_) {
            known.insert(structure.instance.name());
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
        for (const GenericPlugin& generic : generics_) {
            record_versions(sets.emplace_back(generic.configure(settings, own)), generic.owner);
        }
        for (const QuerySet& set : own.native) {
            record_versions(set, "plugin \"" + std::string(kind) + '"');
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
    const auto found = std::ranges::find_if(structures_, [&](const ConfiguredStructure& structure) {
        return structure.instance.name() == name;
    });
    if (found != structures_.end()) {
        return *found;
    }
    // Plugins' names are in lower case, so "BVH" means bvh unless something has that very name.
    if (const std::string lower = boost::to_lower_copy(std::string(name), std::locale::classic());
        lower != name && !kinds_.contains(name) && !kernel_.load_plugin(name)) {
        return structure_named(lower);
    }
    const Value none;
    Fields defaults(none);
    return set_up(name, name, defaults);
}

/// The first implementation of an id stands, which is how a native query wins over a generic one.
void Registry::add_implementations(ConfiguredStructure& structure, QuerySet set, bool native)
{
    StoreSlot* store =
        set.make_store ? &stores_.emplace_back(StoreSlot{std::move(set.make_store)}) : nullptr;
    for (QueryPrototype& query : set.prototypes) {
        const auto shared = std::make_shared<const QueryPrototype>(std::move(query));
        structure.implementations.try_emplace(
            shared->id, QueryImplementation{shared, &structure.instance, store, {}, {}, native});
    }
}

} // namespace atrium::cds
