#pragma once

#include <span>
#include <string>
#include <vector>

#include <commands/scene_playback.hpp>

namespace atrium::demo {

/// Listens to a render, and notes each marked change in what the mixer reports.
class Commentary {
public:
    explicit Commentary(scene::SceneWorld& scene_world);

    /// A cli::MixObserver.
    void observe(const cli::ScenePlayback& playback, double seconds, std::span<const float> stereo);

    /// A table of the time, the level and what changed.
    [[nodiscard]] const std::string& text() const { return text_; }

private:
    enum class Audibility : std::uint8_t { nothing, hindered, clear };

    /// What was last said of a source.
    struct LastReport {
        Audibility audibility = Audibility::nothing;
        float loss_db = silence_db;
        /// 1 if it is sharp, and -1 if it is flat.
        int shift = 0;
    };

    void note_timeline(double seconds);
    void note_source(std::size_t index, const SourceState& state, const scene::Pose& pose);
    void note_path(const std::string& name, const SourceState& state, const scene::Pose& pose);
    void note_pitch(std::size_t index, float pitch);
    void note_other_room(const SourceState& state, const scene::Pose& pose);
    void note_reverb(const scene::Pose& pose);

    const scene::SceneContent& content_;
    Audio& audio_;
    /// For what the mixer does not report: the kinds of paths, and other rooms' decay.
    Acoustics acoustics_;
    std::string text_;
    std::vector<std::string> news_;
    std::vector<LastReport> reported_;
    std::size_t next_event_ = 0;
    std::string last_edited_;
    double last_edit_time_ = 0;
    float decay_s_ = -1;
    bool told_of_echo_ = false;
    double energy_ = 0;
    std::size_t samples_ = 0;
};

} // namespace atrium::demo
