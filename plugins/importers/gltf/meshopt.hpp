#pragma once

#include "item.hpp"

namespace atrium::importers::gltf {

/// Decompresses a buffer view whose EXT_ or KHR_meshopt_compression object is `packing`. Returns
/// nothing if the library does not know the version of the encoding, and throws if it is damaged.
[[nodiscard]] std::optional<std::string> meshopt_decoded(std::string_view packed,
                                                         const Item& packing);

} // namespace atrium::importers::gltf
