#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include <atrium/object.hpp>

// Packs an ObjectId or a SourceId into one number, for other languages. The null id becomes 0.

namespace atrium {

template <class Id>
[[nodiscard]] std::uint64_t packed(Id id)
{
    return id ? std::uint64_t{id.generation} << 32U | id.slot : 0;
}

template <class Id>
[[nodiscard]] Id unpacked(std::uint64_t number)
{
    return {static_cast<std::uint32_t>(number), static_cast<std::uint32_t>(number >> 32U)};
}

/// The name that requests and answers use for an object that has none, such as "#4294967296".
[[nodiscard]] inline std::string name_for(ObjectId id)
{
    return '#' + std::to_string(packed(id));
}

/// The reverse of name_for(). Returns the null id if the name does not have that form.
[[nodiscard]] inline ObjectId id_in(std::string_view name)
{
    std::uint64_t number = 0;
    const char* const end = name.data() + name.size();
    return name.starts_with('#') && std::from_chars(name.data() + 1, end, number).ptr == end
               ? unpacked<ObjectId>(number)
               : ObjectId();
}

} // namespace atrium
