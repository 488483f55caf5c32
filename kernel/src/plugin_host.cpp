#include "plugin_host.hpp"

#include <algorithm>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>
#include <atrium/internal/plugin_call.hpp>
#include <atrium/internal/query_provider.hpp>

#include "text.hpp"

namespace atrium {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view library_prefix = "lib";

std::string library_file_name(std::string_view plugin)
{
    return std::string(library_prefix).append(plugin) +
           boost::dll::shared_library::suffix().string();
}

/// The loader knows the kernel's library by the path at which it found it, which may be relative,
/// and may be a symbolic link. Plugins beside the link are preferred, as in a tree of links that a
/// package manager has made. Otherwise they lie beside the real file.
fs::path find_installed_folder()
{
    std::error_code ignored; // A folder that cannot be found is reported when a world needs it.
    const fs::path library = fs::absolute(boost::dll::this_line_location(ignored), ignored);
    const fs::path beside = fs::weakly_canonical(library.parent_path(), ignored) / "atrium";
    return fs::exists(beside / library_file_name(QueryProvider::plugin), ignored)
               ? beside
               : fs::weakly_canonical(library, ignored).parent_path() / "atrium";
}

/// The folder is found as the library loads, before the host can change its working folder.
[[maybe_unused]] const fs::path& folder_at_load = installed_folder();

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
        library.load(file, mode);
    } catch (const std::system_error& error) {
        // A plugin of another version may fail here already, on a symbol that the kernel lacks.
        throw Error(file.string() + " cannot be loaded as a plugin: " + error.what() +
                    ". If it was built for another version of Atrium, rebuild it");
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

const fs::path& installed_folder()
{
    static const fs::path folder = find_installed_folder();
    return folder;
}

std::vector<std::string> installed_plugins(std::string_view folder)
{
    return plugins_in(installed_folder() / folder);
}

PluginHost::PluginHost(World& world, Value config, std::vector<LinkedPlugin> linked)
    : world_(world), linked_(std::move(linked))
{
    // A plugin that loads on first use reads its settings later, perhaps in another working folder.
    std::error_code no_working_folder;
    config.anchor_paths(fs::current_path(no_working_folder));
    Fields fields(config);
    if (const Value* version = fields.optional("version");
        version != nullptr && version->number() != 1) {
        version->fail("this Atrium reads configurations of version 1 only");
    }
    if (const Value* folders = fields.optional("plugin_path")) {
        for (const Value& folder : folders->items()) {
            search_path_.push_back(folder.path());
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
        run_as(std::string(loaded_[i].name), [&] { loaded_[i].plugin->start(); });
    }
}

bool PluginHost::load(std::string_view name)
{
    const std::string wanted(name);
    if (std::ranges::find(loaded_, wanted, &LoadedPlugin::name) != loaded_.end()) {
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
    try {
        run_as(wanted, [&] {
            plugin = create(world_, settings);
            settings.reject_unknown();
            if (started_) {
                plugin->start();
            }
        });
    } catch (...) {
        withdraw_services(wanted);
        throw;
    }
    loaded_.push_back({wanted, std::move(plugin), settings.defaults()});
    return true;
}

void PluginHost::run_as(const std::string& name, FunctionRef<void()> work)
{
    loading_.push_back(name);
    const std::thread::id outer_thread = loading_thread_.exchange(std::this_thread::get_id());
    const auto leave = [&] {
        loading_thread_ = outer_thread;
        loading_.pop_back();
    };
    try {
        call_plugin("plugin", name, work);
    } catch (...) {
        leave();
        throw;
    }
    leave();
}

std::string PluginHost::caller() const
{
    return loading_thread_.load() == std::this_thread::get_id()
               ? "plugin " + in_quotes(loading_.back())
               : "the caller";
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
    versions_.record(id, caller());
    const Service entry{service, loading_.empty() ? "" : loading_.back()};
    if (!services_.emplace(id, entry).second) {
        throw Error("the service " + in_quotes(id) + " is provided twice");
    }
}

void* PluginHost::service(std::string_view id, std::string_view plugin)
{
    if (!services_.contains(id)) {
        const bool has_plugin = load(plugin);
        if (!services_.contains(id)) {
            versions_.check(id, caller());
            throw Error(has_plugin
                            ? "plugin " + in_quotes(plugin) + " does not provide " + in_quotes(id)
                            : "the service " + in_quotes(id) + " needs the plugin " +
                                  in_quotes(plugin) + ", which is not in plugin_path or " +
                                  installed_folder().string());
        }
    }
    return services_.find(id)->second.interface;
}

PluginHost::Factory PluginHost::find_factory(std::string_view name) const
{
    if (const auto found = std::ranges::find(linked_, name, &LinkedPlugin::name);
        found != linked_.end()) {
        return found->create;
    }
    const std::string file_name = library_file_name(name);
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
    const auto found = std::ranges::find(loaded_, loaded_plugin, &LoadedPlugin::name);
    ATRIUM_ASSERT(found != loaded_.end());
    return found->defaults;
}

void PluginHost::withdraw_services(const std::string& provider)
{
    std::erase_if(services_, [&](const auto& entry) { return entry.second.provider == provider; });
}

} // namespace atrium
