#pragma once

#include <filesystem>
#include <fstream>

#include "output_file.hpp"
#include "scene_playback.hpp"

namespace atrium::cli {

/// A CSV file of what the mixer is told of each source over time. It takes the place of any old one
/// at commit().
class TraceFile {
public:
    static constexpr int rows_per_second = 20;

    TraceFile(const std::filesystem::path& path, scene::SceneWorld& scene_world);

    /// Adds a row for each source that is playing, if that is due.
    void observe(const ScenePlayback& playback, double seconds);
    /// Throws if the file is not whole.
    void close();
    void commit() { output_.commit(); }

private:
    void require_written() const;

    const scene::SceneContent& content_;
    const Audio& audio_;
    OutputFile output_;
    std::ofstream file_;
    std::int64_t last_tick_ = -1;
};

} // namespace atrium::cli
