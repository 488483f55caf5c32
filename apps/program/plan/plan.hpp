#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <plan/floor_plan.hpp>
#include <scene/scene_world.hpp>

namespace atrium::plan {

inline constexpr int all_storeys = 0;

struct PlanOptions {
    std::string title{};
    /// Where floors lie above one another, show the one below this height, not the listener's.
    std::optional<float> height{};
    /// Or this storey, counted from 1 at the bottom; or `all_storeys`, side by side.
    std::optional<int> storey{};
    /// By default, all of the scene but any ground that reaches far beyond the rest.
    std::optional<Area> area{};
    /// The time of the timeline to show. By default, the scene as it stands before that.
    std::optional<double> seconds{};
    /// The sources whose paths to the listener are drawn. By default, the loudest.
    std::optional<std::vector<std::string>> paths_of{};
    /// The source whose loudness colours the floor, in place of the rooms.
    std::optional<std::string> loudness_of{};
    /// Told the share of the work that is done.
    std::function<void(double)> progress = [](double) {};
};

/// The scene from above, as SVG. It leaves the world at `options.seconds`, if those are given.
[[nodiscard]] std::string draw_plan(scene::SceneWorld& scene_world, const PlanOptions& options);

} // namespace atrium::plan
