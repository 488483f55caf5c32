#pragma once

#include "live_scene.hpp"
#include "scene_file.hpp"
#include "scratch.hpp"

namespace atrium::view {

/// Names one drag or other continuous action. Changes with the same number, other than 0, are
/// undone together.
using Gesture = std::uint64_t;

/// A scene that is edited as it plays: its file, its history and its world. A call that throws
/// changes nothing.
class Editor {
public:
    Editor(Value config, const std::filesystem::path& file, Output output, Log& log);

    [[nodiscard]] const EditableScene& edited() const { return steps_[now_].edited; }
    [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
    [[nodiscard]] bool is_modified() const { return edited() != saved_; }
    [[nodiscard]] const Scratch& scratch() const { return scratch_; }
    [[nodiscard]] Log& log() const { return log_; }

    /// These last until `loads` changes.
    [[nodiscard]] LiveScene& live() { return *live_; }
    [[nodiscard]] World& world() { return live_->world(); }
    /// How many worlds it has made.
    [[nodiscard]] std::uint64_t loads() const { return loads_; }

    [[nodiscard]] Gesture new_gesture() { return ++gestures_; }
    /// The gesture of the present step.
    [[nodiscard]] Gesture gesture() const { return steps_[now_].gesture; }
    /// `what` names the step, as in "delete wall".
    void change(std::string what, FunctionRef<void(EditableScene&)> edit, Gesture gesture = 0);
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

    /// Saves to `target`, or by default to the scene's own file. If the scene would not load again,
    /// it is saved under another name beside that, and this throws.
    void save(const std::filesystem::path& target = {});
    /// Reads the file again. That can be undone, so no edit is lost.
    void reload();
    /// Call it a few times a second.
    void reload_if_changed();

    // The configuration is not part of the scene, and lasts until the viewer closes.

    void bind(const std::string& query, const std::string& structure);
    /// Takes what --set does, and makes a new world.
    void configure(const std::string& setting);

private:
    struct Step {
        std::string what;
        EditableScene edited;
        /// Which load of the file it descends from. Going to a step of another load makes a new
        /// world.
        std::uint64_t load = 0;
        Gesture gesture = 0;
    };

    void make_world(const Value& config, const Value& document);
    void push(Step step);
    void go_to(std::size_t step);
    /// Throws if another command would refuse it. Returns what is wrong with its bake, if anything.
    [[nodiscard]] std::string try_loading(const EditableScene& saving) const;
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
    EditableScene saved_;
    std::uint64_t load_on_disk_ = 0;
    Gesture gestures_ = 0;
};

} // namespace atrium::view
