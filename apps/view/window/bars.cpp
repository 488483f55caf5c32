#include "bars.hpp"

#include <fmt/format.h>

#include "widgets.hpp"

namespace atrium::view {
namespace {

constexpr std::array<std::array<const char*, 2>, 15> key_help{{
    {"W A S D", "Walk; with Shift, run"},
    {"Right button, arrows", "Look around; in the plan, the button pans"},
    {"L", "Look with the mouse alone, until Esc"},
    {"Wheel", "Speed; in the plan, zoom"},
    {"Space, C", "Jump and crouch; in flight, rise and sink"},
    {"F", "Fly, or walk"},
    {"G", "Go to the pointer"},
    {"Tab", "Plan, or first person"},
    {"E", "Open or shut a door"},
    {"B", "Acoustics off and on, to compare"},
    {"1 to 8", "Tools"},
    {"R; Delete, Backspace", "Turn or delete the selection"},
    {"Ctrl+Z, Y, S", "Undo, redo, save"},
    {"F2 to F10", "Overlays"},
    {"` or /", "Console"},
}};

void next_in_group()
{
    ImGui::SameLine(0, 2);
}

void next_group()
{
    ImGui::SameLine(0, 16);
}

bool step_button(const char* label, const std::string& step, const char* key)
{
    ImGui::BeginDisabled(step.empty());
    const bool pressed = toggle(label, false, fmt::format("{} ({})", step, key));
    ImGui::EndDisabled();
    return pressed;
}

} // namespace

void Bars::show_toolbar()
{
    Preferences& preferences = session_.preferences;
    Editor& editor = session_.editor;
    for (std::size_t i = 0; i < tool_names.size(); ++i) {
        const auto tool = static_cast<Tool>(i);
        if (toggle(tool_names[i].title, session_.tools.tool == tool,
                   fmt::format("{} ({})", tool_names[i].hint, i + 1))) {
            session_.tools.tool = tool;
        }
        next_in_group();
    }
    const auto offer_switch = [](const char* label, bool& is_on, const char* hint) {
        is_on = toggle(label, is_on, hint) != is_on;
    };
    next_group();
    offer_switch("Plan", preferences.plan, "From above (Tab)");
    next_in_group();
    offer_switch("Fly", preferences.fly, "Through walls too (F)");
    next_in_group();
    offer_switch("Acoustics", preferences.acoustics, "Switch them off to compare (B)");
    next_group();
    if (step_button("Undo", editor.undoable(), "Ctrl+Z")) {
        editor.log().attempt([&] { editor.undo(); });
    }
    next_in_group();
    if (step_button("Redo", editor.redoable(), "Ctrl+Y")) {
        editor.log().attempt([&] { editor.redo(); });
    }
    next_in_group();
    if (toggle("Save", editor.is_modified(), "Ctrl+S")) {
        editor.log().attempt([&] { editor.save(); });
    }
    next_group();
    if (toggle("Console", console_.is_open(), "` or /")) {
        console_.set_open(!console_.is_open());
    }
    next_in_group();
    offer_switch("Help", shows_help, "F1");
}

void Bars::show_status()
{
    const Log& log = session_.editor.log();
    const double now = ImGui::GetTime();
    const std::size_t unseen =
        std::min(log.count() - std::exchange(lines_seen_, log.count()), log.lines().size());
    for (auto line = log.lines().end() - static_cast<std::ptrdiff_t>(unseen);
         line != log.lines().end(); ++line) {
        const bool is_urgent = line->kind == Log::Kind::warning || line->kind == Log::Kind::error;
        if (is_urgent || message_.kind == Log::Kind::note || now > message_until_ - 4) {
            message_ = {is_urgent ? line->kind : Log::Kind::note, line->text.substr(0, 400)};
            message_until_ = now + (is_urgent ? 8 : 4);
        }
    }

    const Vec3 eye = session_.walker.eye();
    const std::size_t rooms = session_.room_count();
    const std::string facts =
        fmt::format("{}{} room{}  ·  {:.1f}, {:.1f}, {:.1f}",
                    session_.editor.live().live_sources().is_silent() ? "no sound card  ·  " : "",
                    rooms, rooms == 1 ? "" : "s", eye.x(), eye.y(), eye.z());
    const ImVec2 corner = ImGui::GetWindowPos();
    const float facts_x =
        corner.x + ImGui::GetWindowWidth() - ImGui::CalcTextSize(facts.c_str()).x - 12;
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    canvas.AddText({facts_x, corner.y + 7}, ink(theme::quiet), facts.c_str());
    canvas.PushClipRect(corner, {facts_x - 16, corner.y + theme::status_height});
    const bool has_message = now < message_until_;
    canvas.AddText({corner.x + 12, corner.y + 7},
                   ink(has_message ? colour_of(message_.kind) : theme::quiet),
                   has_message ? message_.text.c_str()
                               : tool_names.at(static_cast<std::size_t>(session_.tools.tool)).hint);
    canvas.PopClipRect();
}

void Bars::show_help(ImVec2 middle)
{
    if (!shows_help) {
        return;
    }
    ImGui::SetNextWindowPos(middle, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::Begin("Keys", &shows_help,
                 ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse |
                     ImGuiWindowFlags_NoMove);
    for (const auto& [key, action] : key_help) {
        ImGui::TextUnformatted(key);
        ImGui::SameLine(170);
        ImGui::TextDisabled("%s", action);
    }
    ImGui::End();
}

bool Bars::confirm_closing(ImVec2 middle)
{
    constexpr const char* title = "Save before closing?";
    Editor& editor = session_.editor;
    if (std::exchange(session_.wants_to_close, false)) {
        // Asking twice, as with Ctrl-C in the terminal, is an answer.
        if (!editor.is_modified() || is_asking_) {
            return true;
        }
        editor.log().say("there are edits that are not saved; close again to discard them",
                         Log::Kind::warning);
        ImGui::OpenPopup(title);
    }
    ImGui::SetNextWindowPos(middle, ImGuiCond_Always, {0.5F, 0.5F});
    is_asking_ = ImGui::BeginPopupModal(
        title, nullptr, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove);
    if (!is_asking_) {
        return false;
    }
    ImGui::TextUnformatted("The scene has edits that are not saved.");
    bool closes = toggle("Save", true, "") && editor.log().attempt([&] { editor.save(); });
    ImGui::SameLine();
    closes = ImGui::Button("Discard") || closes;
    ImGui::SameLine();
    if (ImGui::Button("Keep working") || ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape))) {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
    return closes;
}

} // namespace atrium::view
