#pragma once

#include "live_scene.hpp"
#include "scene_file.hpp"
#include "scratch.hpp"

namespace atrium::view {

/// Changes with the same number, other than 0, are undone together.
using Gesture = std::uint64_t;

/// A scene that is edited as it plays: its file, its history and its world. A call that throws
/// changes nothing.
class Editor {
public:
    Editor(Value config, const std::filesystem::path& file, Output output, Log& log);

    [[nodiscard]] const Draft& draft() const { return steps_[now_].draft; }
    [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
    [[nodiscard]] bool is_modified() const { return draft() != saved_; }
    [[nodiscard]] const Scratch& scratch() const { return scratch_; }
    [[nodiscard]] Log& log() const { return log_; }

    /// These last until `loads` changes.
    [[nodiscard]] LiveScene& live() { return *live_; }
    [[nodiscard]] World& world() { return live_->world(); }
    /// How many worlds it has made.
    [[nodiscard]] std::uint64_t loads() const { return loads_; }

    [[nodiscard]] Gesture new_gesture() { return ++gestures_; }
    /// Of the step that stands.
    [[nodiscard]] Gesture gesture() const { return steps_[now_].gesture; }
    /// `what` names the step, as in "delete wall".
    void change(std::string what, FunctionRef<void(Draft&)> edit, Gesture gesture = 0);
    void remove_object(const std::string& name);
    void remove_source(const std::string& name);

    /// The names of the steps that `undo` and `redo` would take; empty if there is none.
    [[nodiscard]] std::string undoable() const { return now_ > 0 ? steps_[now_].what : ""; }
    [[nodiscard]] std::string redoable() const
    {
        return now_ + 1 < steps_.size() ? steps_[now_ + 1].what : "";
    }
    void undo();
    void redo();

    /// With no name, to its own file. A scene that would not load is put beside that, and it
    /// throws.
    void save(const std::filesystem::path& target = {});
    /// It can be undone, so no edit is lost to it.
    void reload();
    /// Call it a few times a second.
    void reload_if_changed();

    // The configuration is not part of the scene, and lasts until the viewer closes.

    void bind(const std::string& query, const std::string& structure);
    /// As --set. It makes a new world.
    void configure(const std::string& setting);

private:
    struct Step {
        std::string what;
        Draft draft;
        /// Which reading of the file it comes from. Going to another's makes a new world.
        std::uint64_t reading = 0;
        Gesture gesture = 0;
    };

    void make_world(const Value& config, const Value& document);
    void push(Step step);
    void go_to(std::size_t step);
    /// Throws if another command would refuse it. Returns what is wrong with its bake, if anything.
    [[nodiscard]] std::string try_loading(const Draft& saving) const;
    void report_removal(const std::string& name, std::size_t events);

    Value config_;
    Output output_;
    Log& log_;
    SceneFile file_;
    Scratch scratch_;
    std::unique_ptr<LiveScene> live_;
    std::uint64_t loads_ = 0;
    std::vector<Step> steps_;
    std::size_t now_ = 0;
    Draft saved_;
    std::uint64_t reading_on_disk_ = 0;
    Gesture gestures_ = 0;
};

} // namespace atrium::view
