#include "widgets.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace atrium::view {
namespace {

constexpr float label_width = 122;

} // namespace

void begin_pane(const char* name, ImVec2 place, ImVec2 size, ImGuiWindowFlags flags)
{
    ImGui::SetNextWindowPos(place);
    ImGui::SetNextWindowSize(size);
    ImGui::Begin(name, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                     ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoSavedSettings |
                     ImGuiWindowFlags_NoFocusOnAppearing);
}

void heading(const std::string& text)
{
    ImGui::Spacing();
    ImGui::PushFont(bold_font());
    note(text, theme::text);
    ImGui::PopFont();
}

void note(const std::string& text, Rgb colour)
{
    ImGui::PushStyleColor(ImGuiCol_Text, static_cast<ImU32>(ink(colour)));
    ImGui::PushTextWrapPos();
    ImGui::TextUnformatted(text.c_str());
    ImGui::PopTextWrapPos();
    ImGui::PopStyleColor();
}

void row(const char* label)
{
    ImGui::AlignTextToFramePadding();
    ImGui::TextDisabled("%s", label);
    ImGui::SameLine(label_width);
    ImGui::SetNextItemWidth(-1);
}

void tip(const std::string& text)
{
    if (ImGui::IsItemHovered() && !text.empty()) {
        ImGui::SetTooltip("%s", text.c_str());
    }
}

bool toggle(const char* label, bool is_on, const std::string& hint)
{
    ImGui::PushStyleColor(ImGuiCol_Button,
                          static_cast<ImU32>(ink(is_on ? theme::accent : theme::well)));
    ImGui::PushStyleColor(
        ImGuiCol_ButtonHovered,
        ImGui::GetColorU32(is_on ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered));
    const bool pressed = ImGui::Button(label);
    ImGui::PopStyleColor(2);
    tip(hint);
    return pressed;
}

std::optional<std::string> choose(const char* id, const std::string& shown,
                                  FunctionRef<std::vector<std::string>()> list)
{
    std::optional<std::string> chosen;
    ImGui::PushID(id);
    if (ImGui::BeginCombo("", shown.c_str(), ImGuiComboFlags_HeightLarge)) {
        for (const std::string& option : list()) {
            const ImVec2 place = ImGui::GetCursorScreenPos();
            ImGui::PushID(option.c_str());
            if (ImGui::Selectable("", option == shown)) {
                chosen = option;
            }
            ImGui::PopID();
            ImGui::GetWindowDrawList()->AddText(place, ink(theme::text), option.c_str());
        }
        ImGui::EndCombo();
    }
    ImGui::PopID();
    return chosen;
}

void band_bars(const Bands& values, float full, const char* format, Rgb colour)
{
    constexpr float side_width = 62;
    ImDrawList& canvas = *ImGui::GetWindowDrawList();
    for (std::size_t band = 0; band < values.size(); ++band) {
        const ImVec2 start = ImGui::GetCursorScreenPos();
        const float left = start.x + side_width;
        const float length = ImGui::GetContentRegionAvail().x - 2 * side_width;
        const float hertz = band_hertz[band];
        ImGui::TextDisabled(
            "%s", (hertz < 1000 ? fmt::format("{} Hz", hertz) : fmt::format("{} kHz", hertz / 1000))
                      .c_str());
        canvas.AddRectFilled({left, start.y + 2}, {left + length, start.y + 14}, ink(theme::well),
                             3);
        const float filled = length * std::clamp(values[band] / full, 0.0F, 1.0F);
        if (filled >= 1) {
            canvas.AddRectFilled({left, start.y + 2}, {left + filled, start.y + 14}, ink(colour),
                                 3);
        }
        const std::string text = fmt::format(fmt::runtime(format), values[band]);
        canvas.AddText({left + length + side_width - ImGui::CalcTextSize(text.c_str()).x, start.y},
                       ink(theme::text), text.c_str());
    }
}

Rgb colour_of(Log::Kind kind)
{
    constexpr std::array colours{theme::text, theme::warning, theme::error, Rgb{0x6CB2FF}};
    return colours.at(static_cast<std::size_t>(kind));
}

} // namespace atrium::view
