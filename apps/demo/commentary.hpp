#pragma once

#include <span>
#include <string>
#include <vector>

#include <cli/performance.hpp>

namespace atrium::demo {

/// Listens to a render, and notes each marked change in what the mixer reports.
class Commentary {
public:
    explicit Commentary(scene::Stage& stage);

    /// A cli::MixObserver.
    void observe(const cli::Performance& performance, double seconds,
                 std::span<const float> stereo);

    /// A table of time, level and news.
    [[nodiscard]] const std::string& text() const { return text_; }

private:
    enum class Hearing : std::uint8_t { nothing, muffled, clear };

    void note_edits(double seconds, std::vector<std::string>& news);
    void note_source(std::size_t index, const SourceState& state, const scene::Pose& pose,
                     std::vector<std::string>& news);
    void note_reverb(std::vector<std::string>& news);

    const scene::Scene& scene_;
    Audio& audio_;
    std::string text_;
    std::vector<Hearing> hearings_;
    std::size_t next_event_ = 0;
    std::string last_edited_;
    double last_edit_time_ = 0;
    float decay_s_ = -1;
    double energy_ = 0;
    std::size_t samples_ = 0;
};

} // namespace atrium::demo
