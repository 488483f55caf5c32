#include "configure.hpp"

#include <algorithm>

#include <atrium/world.hpp>

namespace atrium::cli {
namespace {

/// Follows a path of keys, and returns null if any of them is missing.
const Value* find_nested(const Value& root, std::initializer_list<std::string_view> keys)
{
    const Value* value = &root;
    for (const std::string_view key : keys) {
        value = value != nullptr ? value->find(key) : nullptr;
    }
    return value;
}

/// Whether the configuration lists a structure of this name, or binds a query to one.
bool names_structure(const Value& config, const std::string& name)
{
    if (find_nested(config, {"plugins", "cds_container", "structures", name}) != nullptr) {
        return true;
    }
    const Value* queries = find_nested(config, {"plugins", "cds_container", "queries"});
    return queries != nullptr && std::ranges::any_of(queries->entries(), [&](const Value& bound) {
               return !bound.is_null() && bound.text() == name;
           });
}

/// NAME is a structure if the configuration has one of that name, and otherwise a plugin.
void apply_setting(Value& config, const std::string& setting)
{
    const std::size_t dot = setting.find('.');
    const std::size_t equals = setting.find('=');
    const std::string name = setting.substr(0, dot);
    Value& owner = names_structure(config, name)
                       ? config["plugins"]["cds_container"]["structures"][name]
                       : config["plugins"][name];
    owner.set(setting.substr(dot + 1, equals - dot - 1),
              Value::parse(setting.substr(equals + 1), "--set " + setting.substr(0, equals)));
}

} // namespace

std::string binding_problem(const std::string& binding)
{
    const std::size_t equals = binding.find('=');
    const bool right = equals != std::string::npos && equals > 0 && equals + 1 < binding.size();
    return right ? "" : "\"" + binding + "\" is not QUERY=STRUCTURE, as in RayShooting=octree";
}

std::string setting_problem(const std::string& setting)
{
    const std::size_t dot = setting.find('.');
    const std::size_t equals = setting.find('=');
    const bool right = equals != std::string::npos && dot > 0 && dot < equals && dot + 1 < equals &&
                       equals + 1 < setting.size();
    return right ? "" : "\"" + setting + "\" is not NAME.KEY=VALUE, as in octree.cell_size=0.5";
}

void apply_options(Value& config, const std::vector<std::string>& bindings,
                   const std::vector<std::string>& settings)
{
    // The defaults are filled in first, so that a binding changes them and does not replace them.
    config = with_default_bindings(config);
    for (const std::string& binding : bindings) {
        const std::size_t equals = binding.find('=');
        config["plugins"]["cds_container"]["queries"].set(binding.substr(0, equals),
                                                          binding.substr(equals + 1));
    }
    for (const std::string& setting : settings) {
        apply_setting(config, setting);
    }
}

Value configure(const ConfigOptions& options)
{
    Value config = options.file.empty() ? default_config() : Value::load(options.file);
    apply_options(config, options.bindings, options.settings);
    return config;
}

} // namespace atrium::cli
