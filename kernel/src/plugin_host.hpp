#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <atrium/plugin.hpp>

namespace atrium {

/// The folder of installed plugins, which lies beside the kernel's library.
[[nodiscard]] std::filesystem::path installed_folder();

/// The names of the plugins in one folder of those, sorted.
[[nodiscard]] std::vector<std::string> installed_plugins(std::string_view folder);

/// Finds, checks, makes and owns one world's plugins, and keeps the services that they provide.
class PluginHost {
public:
    PluginHost(World& world, const Value& config, std::vector<LinkedPlugin> linked);

    /// Loads the standard plugins and those that the configuration names, then starts them.
    void load_configured();
    /// Does nothing if it is loaded already. False if there is no plugin of that name.
    bool load(std::string_view name);
    /// The last first, while the world can still answer them.
    void unload_all();

    [[nodiscard]] std::vector<std::string> available() const;
    [[nodiscard]] Value defaults_of(std::string_view loaded_plugin) const;

    void add_service(std::string_view id, void* service);
    [[nodiscard]] void* service(std::string_view id, std::string_view plugin);

private:
    using Factory = decltype(LinkedPlugin::create);

    struct Loaded {
        std::string name;
        std::unique_ptr<Plugin> plugin;
        Value defaults;
    };
    struct Service {
        void* interface;
        std::string provider;
    };

    [[nodiscard]] Factory find_factory(std::string_view name) const;
    void withdraw_services(const std::string& provider);

    World& world_;
    Value settings_;
    std::vector<LinkedPlugin> linked_;
    std::vector<std::filesystem::path> search_path_;
    std::vector<Loaded> loaded_;
    /// The plugins whose constructors are running, the innermost last.
    std::vector<std::string> loading_;
    std::map<std::string, Service, std::less<>> services_;
    bool started_ = false;
};

} // namespace atrium
