#pragma once

#include <filesystem>
#include <string>

namespace atrium::importers {

/// An OBJ file's text in the one form that assimp reads right. Left to itself, it skips a line that
/// is indented, follows a byte-order mark or holds a number such as ".5", and every later face then
/// joins the wrong vertices. Throws, with the line, for a vertex that is not three numbers.
[[nodiscard]] std::string tidy_obj_text(const std::filesystem::path& file);

} // namespace atrium::importers
