#include "plugin_host.hpp"

#include <algorithm>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>

#include <atrium/error.hpp>
#include <atrium/internal/plugin_call.hpp>

#include "text.hpp"

namespace atrium {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view library_prefix = "lib";

std::vector<std::string> plugins_in(const fs::path& folder)
{
    std::vector<std::string> names;
    std::error_code no_such_folder;
    for (const auto& file : fs::directory_iterator(folder, no_such_folder)) {
        const std::string stem = file.path().stem().string();
        if (file.path().extension() == boost::dll::shared_library::suffix() &&
            stem.starts_with(library_prefix)) {
            names.push_back(stem.substr(library_prefix.size()));
        }
    }
    std::ranges::sort(names);
    return names;
}

const PluginEntry& open_library(const fs::path& file)
{
    // A library is never unloaded, since snapshots, handles and exceptions that run its code may
    // outlive the world.
    const auto mode = static_cast<boost::dll::load_mode::type>(RTLD_NOW | RTLD_NODELETE);
    boost::dll::shared_library library;
    try {
        library.load(fs::absolute(file), mode);
    } catch (const std::system_error& error) {
        throw Error(file.string() + " cannot be loaded as a plugin: " + error.what());
    }
    constexpr const char* entry_point = "atrium_plugin";
    if (!library.has(entry_point)) {
        throw Error(file.string() + " is not an Atrium plugin: it lacks ATRIUM_PLUGIN(...)");
    }
    const PluginEntry& entry = *library.get<const PluginEntry*()>(entry_point)();
    if (entry.abi_version != plugin_abi_version) {
        throw Error(file.string() + " was built for plugin ABI " +
                    std::to_string(entry.abi_version) + ", but this Atrium has ABI " +
                    std::to_string(plugin_abi_version) + "; rebuild it");
    }
    if (entry.standard_library != standard_library_abi) {
        throw Error(file.string() + " was built with another C++ standard library ABI than " +
                    "Atrium's; rebuild it with the same library and _GLIBCXX settings");
    }
    return entry;
}

} // namespace

fs::path installed_folder()
{
    return fs::absolute(boost::dll::this_line_location()).parent_path() / "atrium";
}

std::vector<std::string> installed_plugins(std::string_view folder)
{
    return plugins_in(installed_folder() / folder);
}

PluginHost::PluginHost(World& world, const Value& config, std::vector<LinkedPlugin> linked)
    : world_(world), linked_(std::move(linked))
{
    Fields fields(config);
    if (const Value* version = fields.optional("version");
        version != nullptr && version->number() != 1) {
        version->fail("this Atrium reads configurations of version 1 only");
    }
    if (const Value* folders = fields.optional("plugin_path")) {
        for (const Value& folder : folders->items()) {
            search_path_.push_back(fs::absolute(folder.path()));
        }
    }
    if (const Value* plugins = fields.optional("plugins")) {
        settings_ = *plugins;
    }
    fields.reject_unknown();
    for (const char* folder : {"", "structures", "standard"}) {
        search_path_.push_back(installed_folder() / folder);
    }
}

void PluginHost::load_configured()
{
    for (const std::string& name : installed_plugins("standard")) {
        load(name);
    }
    for (const Value& entry : settings_.entries()) {
        if (!load(entry.key())) {
            entry.fail(unknown_name("plugin", entry.key(), available()));
        }
    }
    started_ = true;
    // NOLINTNEXTLINE(modernize-loop-convert): they may load more, which start themselves.
    for (std::size_t i = 0, count = loaded_.size(); i < count; ++i) {
        call_plugin("plugin", std::string(loaded_[i].name), [&] { loaded_[i].plugin->start(); });
    }
}

bool PluginHost::load(std::string_view name)
{
    const std::string wanted(name);
    if (std::ranges::find(loaded_, wanted, &Loaded::name) != loaded_.end()) {
        return true;
    }
    if (std::ranges::find(loading_, wanted) != loading_.end()) {
        throw Error("plugin " + in_quotes(wanted) + " needs itself in order to load");
    }
    const Factory create = find_factory(wanted);
    if (!create) {
        return false;
    }

    const Value none;
    const Value* own_settings = settings_.find(wanted);
    Fields settings(own_settings != nullptr ? *own_settings : none);
    std::unique_ptr<Plugin> plugin;
    loading_.push_back(wanted);
    try {
        call_plugin("plugin", wanted, [&] {
            plugin = create(world_, settings);
            settings.reject_unknown();
            if (started_) {
                plugin->start();
            }
        });
    } catch (...) {
        loading_.pop_back();
        withdraw_services(wanted);
        throw;
    }
    loading_.pop_back();
    loaded_.push_back({wanted, std::move(plugin), settings.defaults()});
    return true;
}

void PluginHost::unload_all()
{
    while (!loaded_.empty()) {
        loaded_.back().plugin.reset();
        withdraw_services(loaded_.back().name);
        loaded_.pop_back();
    }
}

void PluginHost::add_service(std::string_view id, void* service)
{
    const Service entry{service, loading_.empty() ? "" : loading_.back()};
    if (!services_.emplace(id, entry).second) {
        throw Error("the service " + in_quotes(id) + " is provided twice");
    }
}

void* PluginHost::service(std::string_view id, std::string_view plugin)
{
    if (!services_.contains(id) && !load(plugin)) {
        throw Error("the service " + in_quotes(id) + " needs the plugin " + in_quotes(plugin) +
                    ", which is not in plugin_path or " + installed_folder().string());
    }
    const auto found = services_.find(id);
    if (found == services_.end()) {
        throw Error("plugin " + in_quotes(plugin) + " does not provide " + in_quotes(id));
    }
    return found->second.interface;
}

PluginHost::Factory PluginHost::find_factory(std::string_view name) const
{
    if (const auto found = std::ranges::find(linked_, name, &LinkedPlugin::name);
        found != linked_.end()) {
        return found->create;
    }
    const std::string file_name =
        std::string(library_prefix).append(name) + boost::dll::shared_library::suffix().string();
    for (const fs::path& folder : search_path_) {
        if (std::error_code unreachable; fs::exists(folder / file_name, unreachable)) {
            return [create = open_library(folder / file_name).create](World& world, Fields& keys) {
                return std::unique_ptr<Plugin>(create(world, keys));
            };
        }
    }
    return {};
}

std::vector<std::string> PluginHost::available() const
{
    std::vector<std::string> names;
    names.reserve(linked_.size());
    for (const LinkedPlugin& plugin : linked_) {
        names.push_back(plugin.name);
    }
    for (const fs::path& folder : search_path_) {
        std::ranges::copy(plugins_in(folder), std::back_inserter(names));
    }
    return names;
}

Value PluginHost::defaults_of(std::string_view loaded_plugin) const
{
    return std::ranges::find(loaded_, loaded_plugin, &Loaded::name)->defaults;
}

void PluginHost::withdraw_services(const std::string& provider)
{
    std::erase_if(services_, [&](const auto& entry) { return entry.second.provider == provider; });
}

} // namespace atrium
