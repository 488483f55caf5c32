#include <bench/inventory.hpp>

#include <algorithm>

#include <atrium/container.hpp>
#include <atrium/region_lookup.hpp>

namespace atrium::bench {
namespace {

constexpr const char* rooms_query = "RegionLookup";

std::set<std::string> names_at(const Value& map, std::string_view key)
{
    std::set<std::string> names;
    if (const Value* list = map.find(key)) {
        for (const Value& name : list->items()) {
            names.insert(name.text());
        }
    }
    return names;
}

std::string text_at(const Value& map, std::string_view key)
{
    const Value* text = map.find(key);
    return text == nullptr || text->is_null() ? "" : text->text();
}

void gather_queries(const Value& surveyed, const std::string& name, Inventory& inventory)
{
    const auto [place, is_new] = inventory.queries.try_emplace(name);
    const Value* entry = surveyed.find(name);
    if (!is_new || entry == nullptr) {
        return;
    }
    Inventory::Query& query = place->second;
    query.store = text_at(*entry, "store");
    query.structure = text_at(*entry, "structure");
    const std::set<std::string> needs = names_at(*entry, "needs");
    if (needs.empty()) {
        query.answered_by = {name};
    }
    for (const std::string& need : needs) {
        gather_queries(surveyed, need, inventory);
        query.answered_by.merge(std::set(inventory.queries.at(need).answered_by));
    }
}

} // namespace

Inventory Inventory::of(const Value& config)
{
    World world(config);
    auto& container = world.service<Container>();
    // Taken first, since the survey loads plugins that this configuration's worlds will not have.
    const std::vector<QueryType> types = container.query_types();
    const Value survey = container.survey();

    Inventory inventory;
    for (const Value& structure : survey.find("structures")->entries()) {
        inventory.structures[structure.key()] = {names_at(structure, "queries"),
                                                 names_at(structure, "native")};
    }
    for (const QueryType& type : types) {
        gather_queries(*survey.find("queries"), type.name, inventory);
    }
    for (auto& [name, structure] : inventory.structures) {
        if (structure.offers.contains(rooms_query)) {
            world.bind(rooms_query, name);
            world.build();
            structure.plan_height = world.query<RegionLookup>().plan_height();
        }
    }
    return inventory;
}

bool Inventory::can_answer(const std::string& structure, const std::string& query) const
{
    return std::ranges::includes(structures.at(structure).offers, queries.at(query).answered_by);
}

std::set<std::string> Inventory::stores_of(const std::string& query) const
{
    std::set<std::string> stores;
    for (const std::string& name : queries.at(query).answered_by) {
        stores.insert(queries.at(name).store);
    }
    stores.erase("");
    return stores;
}

bool Inventory::asks_for_rooms(const std::string& query) const
{
    return queries.contains(rooms_query) &&
           stores_of(query).contains(queries.at(rooms_query).store);
}

bool Inventory::keeps_rooms(const std::string& structure) const
{
    const Structure& other = structures.at(structure);
    const std::string& bound = queries.at(rooms_query).structure;
    if (bound.empty() || bound == structure) {
        return !bound.empty() || !other.plan_height;
    }
    const Structure& configured = structures.at(bound);
    const bool has_own_method =
        other.native.contains(rooms_query) || configured.native.contains(rooms_query);
    return other.plan_height == configured.plan_height && !(other.plan_height && has_own_method);
}

} // namespace atrium::bench
