#pragma once

/// @file
/// What a plugin derives from, and how a shared library announces one.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <atrium/fields.hpp>

namespace atrium {

class World;

/// The base class of every plugin. A world constructs one of each from `(World&, Fields&
/// settings)`, and destroys them in reverse order. A setting that the constructor does not read is
/// reported as an error.
class ATRIUM_API Plugin {
public:
    Plugin() = default;
    Plugin(const Plugin&) = delete;
    Plugin& operator=(const Plugin&) = delete;
    /// Runs when the world is destroyed, while the plugins that were made before this one still
    /// exist.
    virtual ~Plugin() = default;

    /// Called once all the plugins of the configuration exist. For a plugin that is loaded later,
    /// it is called straight after the constructor.
    virtual void start() {}
};

/// A plugin that is linked into the host program. Give it to World's constructor. It takes
/// precedence over a library of the same name.
struct LinkedPlugin {
    /// The name by which a configuration asks for it.
    std::string name;
    /// Constructs the plugin, when it is first needed.
    std::function<std::unique_ptr<Plugin>(World&, Fields& settings)> create;
};

/// The version of the binary interface between the kernel and its plugins. A plugin that was built
/// for another is refused by name, with the advice to rebuild it.
inline constexpr std::uint32_t plugin_abi_version = 2;

/// Identifies how the C++ standard library lays out its types. It is equal for builds that can
/// share those types, whatever their compilers.
inline constexpr std::uint32_t standard_library_abi =
#ifdef _LIBCPP_ABI_VERSION
    0x200 + _LIBCPP_ABI_VERSION;
#elif defined(_GLIBCXX_DEBUG)
    0x110 + _GLIBCXX_USE_CXX11_ABI;
#else
    0x100 + _GLIBCXX_USE_CXX11_ABI;
#endif

/// What a plugin library's entry point returns. ATRIUM_PLUGIN() fills it in.
struct PluginEntry {
    /// The plugin_abi_version that the library was built with.
    std::uint32_t abi_version;
    /// The standard_library_abi that the library was built with.
    std::uint32_t standard_library;
    /// Constructs the plugin with `new`, for the world to own. It is called only if both numbers
    /// match the kernel's.
    Plugin* (*create)(World&, Fields& settings);
};

/// The entry for the plugin class `Type`.
template <class Type>
inline constexpr PluginEntry plugin_entry{
    plugin_abi_version, standard_library_abi,
    [](World& world, Fields& settings) -> Plugin* { return new Type(world, settings); }};

} // namespace atrium

/// Makes a shared library the plugin of class `Type`. Write it once, outside any namespace.
#define ATRIUM_PLUGIN(Type)                                                                        \
    extern "C" ATRIUM_API const ::atrium::PluginEntry* atrium_plugin()                             \
    {                                                                                              \
        return &::atrium::plugin_entry<Type>;                                                      \
    }
