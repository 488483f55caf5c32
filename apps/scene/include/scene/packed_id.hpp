#pragma once

#include <cstdint>

// An ObjectId or a SourceId as one number, for other languages. No id is 0.

namespace atrium::scene {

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

} // namespace atrium::scene
