#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

#include <atrium/value.hpp>

namespace atrium::view {

class Session;
struct Controls;

struct WindowOptions {
    /// Of the view, without the panels.
    int columns = 1000;
    int rows = 640;
    /// For a benchmark. It is called before each frame, with the seconds since the last, and may
    /// change the controls. Frames then come as fast as they can, until it returns false.
    std::function<bool(Session&, Controls&, double seconds)> pilot{};
};

/// Shows a scene until the window is closed. What the viewer says also goes to `echo`, unless that
/// is null. Throws if there is no display, or the scene cannot be loaded.
void run_window(const Value& config, const std::filesystem::path& scene,
                const WindowOptions& options, std::ostream* echo);

} // namespace atrium::view
