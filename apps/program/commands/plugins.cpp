#include "plugins.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <atrium/container.hpp>
#include <scene/json.hpp>

namespace atrium::cli {
namespace {

const Value& field_of(const Value& map, std::string_view key)
{
    static const Value none;
    const Value* value = map.find(key);
    return value != nullptr ? *value : none;
}

std::vector<std::string> texts_of(const Value& list)
{
    std::vector<std::string> texts;
    std::ranges::transform(list.items(), std::back_inserter(texts), &Value::text);
    return texts;
}

std::vector<std::string> settings_of(const Value& owner)
{
    std::vector<std::string> lines;
    for (const Value& setting : field_of(owner, "settings").entries()) {
        lines.push_back(setting.key() +
                        (setting.is_null() ? " (unset)" : ": " + scene::to_json(setting)));
    }
    return lines;
}

std::vector<std::string> about_structure(const Value& structure)
{
    std::vector<std::string> lines = settings_of(structure);
    if (const Value& plugin = field_of(structure, "plugin"); plugin.text() != structure.key()) {
        lines.insert(lines.begin(), "plugin: " + plugin.text());
    }
    if (const auto native = texts_of(field_of(structure, "native")); !native.empty()) {
        lines.push_back(fmt::format("has its own {}", fmt::join(native, ", ")));
    }
    return lines;
}

std::vector<std::string> about_query(const Value& query)
{
    if (const auto needs = texts_of(field_of(query, "needs")); !needs.empty()) {
        std::vector lines{fmt::format("asks {}", fmt::join(needs, ", "))};
        if (const auto wishes = texts_of(field_of(query, "wishes")); !wishes.empty()) {
            lines.push_back(fmt::format("also uses {}, and does without until they are ready",
                                        fmt::join(wishes, ", ")));
        }
        return lines;
    }
    const Value& structure = field_of(query, "structure");
    return {structure.is_null() ? "not bound" : "bound to " + structure.text()};
}

std::vector<std::string> about_plugin(const Value& plugin)
{
    const Value& error = field_of(plugin, "error");
    return error.is_null() ? settings_of(plugin) : std::vector{"cannot be loaded: " + error.text()};
}

std::string listing(const char* title, const Value& entries,
                    std::vector<std::string> (*about)(const Value&))
{
    std::string text = fmt::format("{}\n", title);
    for (const Value& entry : entries.entries()) {
        const std::vector<std::string> lines = about(entry);
        text += lines.empty() ? fmt::format("  {}\n", entry.key())
                              : fmt::format("  {:<17} {}\n", entry.key(),
                                            fmt::join(lines, "\n" + std::string(20, ' ')));
    }
    return text;
}

} // namespace

Value survey_plugins(const Value& config)
{
    World world(config);
    return world.service<Container>().survey();
}

std::string plugins_text(const Value& survey)
{
    return listing("Structures", field_of(survey, "structures"), about_structure) + '\n' +
           listing("Queries", field_of(survey, "queries"), about_query) + '\n' +
           listing("Plugins", field_of(survey, "plugins"), about_plugin);
}

std::string locate_plugin(const std::filesystem::path& plugin, Value& config)
{
    if (plugin.extension() != ".so" && !plugin.has_parent_path()) {
        return plugin.string();
    }
    const std::string stem = plugin.stem().string();
    if (plugin.extension() != ".so" || !stem.starts_with("lib")) {
        throw Error(plugin.string() + ": a plugin's file is named libNAME.so");
    }
    if (!std::filesystem::is_regular_file(plugin)) {
        throw Error(plugin.string() + ": there is no such file");
    }
    Value folders = Value::list({std::filesystem::absolute(plugin).parent_path().string()});
    for (const Value& folder : field_of(config, "plugin_path").items()) {
        folders.push(folder);
    }
    config.set("plugin_path", std::move(folders));
    return stem.substr(3);
}

} // namespace atrium::cli
