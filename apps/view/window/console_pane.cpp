#include "console_pane.hpp"

#include <imgui_stdlib.h>

#include "widgets.hpp"

namespace atrium::view {
namespace {

/// Dear ImGui moves the focus a frame after it is asked to, and takes keys a frame after that.
constexpr int focus_frames = 3;
/// Standard output has the whole of a longer line.
constexpr std::size_t most_shown = 1500;
constexpr std::size_t most_lines = 100;

} // namespace

void ConsolePane::set_open(bool open)
{
    is_open_ = open;
    frames_to_focus_ = focus_frames;
    lines_seen_ = 0;
}

void ConsolePane::show(ImVec2 place, ImVec2 size)
{
    if (!is_open_) {
        return;
    }
    begin_pane("console", place, size);
    ImGui::PushFont(fixed_font());
    ImGui::BeginChild("log", {0, -ImGui::GetFrameHeightWithSpacing()});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 2});
    const auto& lines = log_.lines();
    for (std::size_t i = lines.size() - std::min(lines.size(), most_lines); i < lines.size(); ++i) {
        const std::string& text = lines[i].text;
        note(text.size() > most_shown ? text.substr(0, most_shown) + "…" : text,
             colour_of(lines[i].kind));
    }
    ImGui::PopStyleVar();
    if (std::exchange(lines_seen_, log_.count()) != log_.count() || is_focusing()) {
        ImGui::SetScrollHereY(1);
    }
    ImGui::EndChild();

    if (frames_to_focus_ == focus_frames) {
        ImGui::SetKeyboardFocusHere();
    }
    frames_to_focus_ = std::max(frames_to_focus_ - 1, 0);
    ImGui::SetNextItemWidth(-1);
    constexpr ImGuiInputTextFlags flags =
        ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_CallbackHistory;
    if (ImGui::InputTextWithHint("##line", "A command, or a request in JSON. Try: help", &line_,
                                 flags, on_key, this)) {
        history_.push_back(std::exchange(line_, {}));
        recalled_ = 0;
        frames_to_focus_ = focus_frames;
        console_.run(history_.back());
    }
    ImGui::PopFont();
    ImGui::End();
}

int ConsolePane::on_key(ImGuiInputTextCallbackData* data)
{
    ConsolePane& pane = *static_cast<ConsolePane*>(data->UserData);
    pane.recalled_ = data->EventKey == ImGuiKey_UpArrow
                         ? std::min(pane.recalled_ + 1, pane.history_.size())
                         : std::max<std::size_t>(pane.recalled_, 1) - 1;
    data->DeleteChars(0, data->BufTextLen);
    if (pane.recalled_ > 0) {
        data->InsertChars(0, pane.history_[pane.history_.size() - pane.recalled_].c_str());
    }
    return 0;
}

} // namespace atrium::view
