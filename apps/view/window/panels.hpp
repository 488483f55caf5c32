#pragma once

#include <atrium/container.hpp>

#include "../session.hpp"

namespace atrium::view {

/// The tabs beside the view, and the overlays under them.
class Panels {
public:
    explicit Panels(Session& session)
        : session_(session), editor_(session.editor), preferences_(session.preferences)
    {
    }

    /// `frame_ms` is what the last frames' work took.
    void show(float frame_ms);

private:
    // panels.cpp
    void show_overlays();
    void show_view();
    void show_structures(float frame_ms);

    // sound_panel.cpp
    void show_source();
    void show_room();

    // edit_panel.cpp
    void show_tool();
    void show_painting();
    void show_selection();
    void show_object(const Value& entry);
    void show_material(const std::string& name);
    void show_source_keys(const Value& entry);
    [[nodiscard]] std::optional<std::string> choose_material(const char* label,
                                                             const std::string& shown);
    [[nodiscard]] std::optional<std::string> choose_sound(const std::string& shown);
    void choose_new_sound();
    /// After a widget. All that it changes while it is held is undone together.
    void change_if(bool changed, const std::string& what, FunctionRef<void(EditableScene&)> edit);

    Session& session_;
    Editor& editor_;
    Preferences& preferences_;
    Gesture gesture_ = 0;

    /// As they last were, so that the tab for a new one can come forward.
    Tool tool_ = Tool::select;
    std::string selected_;

    std::vector<StructureReport> reports_;
    double reported_at_ = -1;
};

} // namespace atrium::view
