#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <atrium/fields.hpp>

namespace atrium {

class World;

/// The base of every plugin. A world makes one of each, from `(World&, Fields& settings)`, and
/// destroys them in reverse order. Settings that the constructor leaves unread are an error.
class ATRIUM_API Plugin {
public:
    Plugin() = default;
    Plugin(const Plugin&) = delete;
    Plugin& operator=(const Plugin&) = delete;
    virtual ~Plugin() = default;

    /// Called once all the plugins of the configuration exist, or at once if they already do.
    virtual void start() {}
};

/// A plugin that the host links itself. It comes before any library of the same name.
struct LinkedPlugin {
    std::string name;
    std::function<std::unique_ptr<Plugin>(World&, Fields& settings)> create;
};

inline constexpr std::uint32_t plugin_abi_version = 1;

/// Equal for builds that lay out the standard library's types alike, whatever their compilers.
inline constexpr std::uint32_t standard_library_abi =
#if defined(_LIBCPP_ABI_VERSION)
    0x200 + _LIBCPP_ABI_VERSION;
#elif defined(_GLIBCXX_DEBUG)
    0x110 + _GLIBCXX_USE_CXX11_ABI;
#else
    0x100 + _GLIBCXX_USE_CXX11_ABI;
#endif

/// What a library's one entry point returns. `create` is called only if both numbers match.
struct PluginEntry {
    std::uint32_t abi_version;
    std::uint32_t standard_library;
    Plugin* (*create)(World&, Fields& settings);
};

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
