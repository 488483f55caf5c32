#pragma once

#include <imgui.h>

#include "../console.hpp"

namespace atrium::view {

/// The log, with a line to type in.
class ConsolePane {
public:
    explicit ConsolePane(Session& session) : console_(session), log_(session.editor.log()) {}

    [[nodiscard]] Console& console() { return console_; }
    [[nodiscard]] bool is_open() const { return is_open_; }
    void set_open(bool open);
    /// Whether keys that came now would be lost, since the line is still getting the focus.
    [[nodiscard]] bool is_focusing() const { return is_open_ && frames_to_focus_ > 0; }

    void show(ImVec2 place, ImVec2 size);

private:
    static int on_key(ImGuiInputTextCallbackData* data);

    Console console_;
    Log& log_;
    bool is_open_ = false;
    int frames_to_focus_ = 0;
    std::size_t lines_seen_ = 0;
    std::string line_;
    std::vector<std::string> history_;
    /// How far back in the history the line is from; 0 if it is new.
    std::size_t recalled_ = 0;
};

} // namespace atrium::view
