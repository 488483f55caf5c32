#pragma once

#include <iosfwd>

#include <scene/scene_world.hpp>

namespace atrium::cli {

/// Answers each line of `requests` with one line, and repeats each error on `messages` with its
/// line number. Returns whether every request was accepted.
[[nodiscard]] bool answer_requests(scene::SceneWorld& scene_world, std::istream& requests,
                                   std::ostream& answers, std::ostream& messages);

} // namespace atrium::cli
