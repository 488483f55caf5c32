#include <bench/inventory.hpp>

#include <algorithm>

#include <atrium/container.hpp>

namespace atrium::bench {
namespace {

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

} // namespace atrium::bench
