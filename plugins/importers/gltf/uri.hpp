#pragma once

#include <filesystem>

#include "item.hpp"

namespace atrium::importers::gltf {

/// The bytes of a `data:` URI, or nothing if it is of another kind.
[[nodiscard]] std::optional<std::string> embedded_bytes(const Item& uri);

/// The file that a relative URI names. Throws if there is none, or if the URI has a scheme or is
/// absolute: nothing is ever fetched.
[[nodiscard]] std::filesystem::path linked_file(const Item& uri,
                                                const std::filesystem::path& folder);

/// The last part of a URI's path, decoded. It is empty for a `data:` URI.
[[nodiscard]] std::string file_name_in(std::string_view uri);

} // namespace atrium::importers::gltf
