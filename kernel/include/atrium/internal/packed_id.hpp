#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include <atrium/object.hpp>

// An ObjectId or a SourceId as one number, for other languages. No id is 0.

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

/// What an object that has no name goes by in requests and answers.
[[nodiscard]] inline std::string name_for(ObjectId id)
{
    return '#' + std::to_string(packed(id));
}

/// Null unless the name has that form.
[[nodiscard]] inline ObjectId id_in(std::string_view name)
{
    std::uint64_t number = 0;
    const char* const end = name.data() + name.size();
    return name.starts_with('#') && std::from_chars(name.data() + 1, end, number).ptr == end
               ? unpacked<ObjectId>(number)
               : ObjectId();
}

} // namespace atrium
