// Stands for a library built against other headers, so it declares the entry point for itself.

#include <cstdint>
#include <cstdlib>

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
#else
    static constexpr ForeignEntry entry{1, 0, std::abort};
#endif
    return &entry;
}
#endif
