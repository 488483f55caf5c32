#include "resources.hpp"

#include <algorithm>

#include <atrium/error.hpp>

#include "text.hpp"

namespace atrium {

std::size_t Resources::define(std::string_view type, std::string_view name,
                              std::shared_ptr<const void> resource)
{
    // Ids must fit a MaterialId, whose highest value is object_material.
    constexpr std::size_t most_of_a_type = 0xFFFF;
    if (name.empty()) {
        throw Error("a resource needs a name");
    }
    auto found = std::ranges::find(tables_, type, &Table::type);
    Table& list = found != tables_.end() ? *found : tables_.emplace_back(Table{std::string(type)});
    const std::size_t id = id_of(type, name).value_or(list.names.size());
    if (id == most_of_a_type) {
        throw Error("a world may have at most " + std::to_string(id) + " of " + list.type);
    }
    if (id == list.names.size()) {
        list.names.emplace_back(name);
        list.values.emplace_back();
        list.ids.emplace(lower_case(name), id);
    }
    list.values[id] = std::move(resource);
    ++version_;
    return id;
}

const Resources::Table* Resources::table(std::string_view type) const
{
    const auto found = std::ranges::find(tables_, type, &Table::type);
    return found == tables_.end() ? nullptr : &*found;
}

std::span<const std::string> Resources::names(std::string_view type) const
{
    const Table* list = table(type);
    return list != nullptr ? list->names : std::span<const std::string>();
}

std::optional<std::size_t> Resources::id_of(std::string_view type, std::string_view name) const
{
    if (const Table* list = table(type)) {
        if (const auto found = list->ids.find(lower_case(name)); found != list->ids.end()) {
            return found->second;
        }
    }
    return {};
}

const void* Resources::at(std::string_view type, std::size_t id) const
{
    const Table* list = table(type);
    if (list == nullptr || id >= list->values.size()) {
        throw Error("no " + std::string(type) + " has the id " + std::to_string(id));
    }
    return list->values[id].get();
}

} // namespace atrium
