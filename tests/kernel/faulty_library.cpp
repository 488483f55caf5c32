// Stands for a library built against other headers, so it declares the entry point for itself.

#include <cstdint>
#include <cstdlib>

#ifdef FAULT_other_library
#include <atrium/plugin.hpp>
#endif

#ifdef FAULT_missing_symbol
extern "C" void atrium_function_of_another_release();
#endif

struct ForeignEntry {
    std::uint32_t abi_version;
    std::uint32_t standard_library;
    void (*create)();
};

#ifndef FAULT_no_entry
extern "C" __attribute__((visibility("default"))) const ForeignEntry* atrium_plugin()
{
#ifdef FAULT_old_abi
    static constexpr ForeignEntry entry{0, 0, std::abort};
#elif defined(FAULT_missing_symbol)
    static constexpr ForeignEntry entry{0, 0, atrium_function_of_another_release};
#else
    static constexpr ForeignEntry entry{atrium::plugin_abi_version, 0, std::abort};
#endif
    return &entry;
}
#endif
