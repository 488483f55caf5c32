#pragma once

#include <scene/entries.hpp>

namespace atrium::scene {

/// The keys of a `paint` edit.
[[nodiscard]] PaintField read_paint(Fields& fields);

} // namespace atrium::scene
