#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <atrium/function_ref.hpp>
#include <atrium/internal/interface_versions.hpp>
#include <atrium/plugin.hpp>

namespace atrium {

/// The absolute path of the folder of installed plugins, which lies beside the kernel's library.
[[nodiscard]] const std::filesystem::path& installed_folder();

/// The sorted names of the plugins in one of its subfolders.
[[nodiscard]] std::vector<std::string> installed_plugins(std::string_view folder);

/// Finds, checks, makes and owns one world's plugins, and keeps the services that they provide. It
/// is for the writer's thread, except for caller().
class PluginHost {
public:
    PluginHost(World& world, Value config, std::vector<LinkedPlugin> linked);

    /// Loads the standard plugins and those that the configuration names, then starts them.
    void load_configured();
    /// Loads a plugin unless it is loaded. Returns false if there is no plugin of that name.
    bool load(std::string_view name);
    /// Destroys the plugins in reverse order. The world must still be able to answer their calls.
    void unload_all();

    [[nodiscard]] std::vector<std::string> available() const;
    [[nodiscard]] Value defaults_of(std::string_view loaded_plugin) const;
    /// See KernelServices::caller.
    [[nodiscard]] std::string caller() const;
    /// The versions of the services, messages and resources in this world.
    [[nodiscard]] InterfaceVersions& versions() { return versions_; }

    void add_service(std::string_view id, void* service);
    [[nodiscard]] void* service(std::string_view id, std::string_view plugin);

private:
    using Factory = decltype(LinkedPlugin::create);

    struct LoadedPlugin {
        std::string name;
        std::unique_ptr<Plugin> plugin;
        Value defaults;
    };
    struct Service {
        void* interface;
        std::string provider;
    };

    [[nodiscard]] Factory find_factory(std::string_view name) const;
    /// Runs a plugin's constructor or start(), with that plugin as the caller of what it calls.
    void run_as(const std::string& name, FunctionRef<void()> work);
    void withdraw_services(const std::string& provider);

    World& world_;
    Value settings_;
    std::vector<LinkedPlugin> linked_;
    std::vector<std::filesystem::path> search_path_;
    std::vector<LoadedPlugin> loaded_;
    /// The plugins whose constructors or start() are running, the innermost last.
    std::vector<std::string> loading_;
    /// The thread that runs them, or no thread if there are none.
    std::atomic<std::thread::id> loading_thread_;
    InterfaceVersions versions_;
    std::map<std::string, Service, std::less<>> services_;
    bool started_ = false;
};

} // namespace atrium
