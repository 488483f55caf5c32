#include <bench/tune.hpp>

#include <algorithm>

#include <scene/yaml.hpp>

namespace atrium::bench {
namespace {

Value paths_from(const std::filesystem::path& folder, const Value& paths)
{
    Value moved = Value::list();
    for (const Value& path : paths.items()) {
        const bool is_absolute = std::filesystem::path(path.text()).is_absolute();
        moved.push(is_absolute ? path.text()
                               : std::filesystem::proximate(std::filesystem::absolute(path.path()),
                                                            std::filesystem::absolute(folder / "."))
                                     .string());
    }
    return moved;
}

} // namespace

std::string tuned_config(Value config, const Inventory& inventory, const Choice& choice,
                         const std::filesystem::path& folder)
{
    if (const Value* paths = config.find("plugin_path")) {
        Value moved = paths_from(folder, *paths);
        const Value plugins = config["plugins"];
        config.set("plugin_path", std::move(moved));
        config.set("plugins", plugins); // So that they still come last.
    }
    Value& container = config["plugins"]["cds_container"];
    for (const auto& binding : choice.bindings) {
        if (Value& settings = container["structures"][binding.second]; settings.is_null()) {
            container["structures"].set(binding.second, Value::map());
        }
    }
    // Later entries override earlier ones, so an `all` is worth keeping only for what is left over.
    const bool is_complete = std::ranges::all_of(inventory.queries, [&](const auto& entry) {
        return entry.second.structure.empty() || choice.bindings.contains(entry.first);
    });
    Value queries = Value::map();
    for (const Value& binding : container["queries"].entries()) {
        if (binding.key() != "all" || !is_complete) {
            queries.set(binding.key(), binding);
        }
    }
    for (const auto& [query, structure] : choice.bindings) {
        queries.set(query, structure);
    }
    container.set("queries", std::move(queries));
    return "# The bindings were chosen by `atrium tune`.\n" + scene::to_yaml(config);
}

} // namespace atrium::bench
