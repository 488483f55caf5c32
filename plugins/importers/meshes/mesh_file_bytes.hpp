#pragma once

#include <string>
#include <string_view>

#include "mesh_file.hpp"

namespace atrium::importers {

/// The form in which a MeshFile passes between processes. It is never stored, so it has no version
/// and is in the machine's byte order.
[[nodiscard]] std::string encode_mesh_file(const MeshFile& file);

/// Trusts nothing: throws if the bytes are not one whole MeshFile with every index in range.
[[nodiscard]] MeshFile decode_mesh_file(std::string_view bytes);

} // namespace atrium::importers
