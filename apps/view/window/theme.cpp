#include "theme.hpp"

#include <array>
#include <memory>

#include <fontconfig/fontconfig.h>

#include <atrium/error.hpp>

namespace atrium::view {
namespace {

void add_font(const char* name, float pixels)
{
    using Pattern = std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)>;
    const Pattern wanted(FcNameParse(reinterpret_cast<const FcChar8*>(name)), FcPatternDestroy);
    FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
    FcDefaultSubstitute(wanted.get());
    FcResult result{};
    const Pattern found(FcFontMatch(nullptr, wanted.get(), &result), FcPatternDestroy);
    FcChar8* file = nullptr;
    if (!found || FcPatternGetString(found.get(), FC_FILE, 0, &file) != FcResultMatch) {
        throw Error("the window needs a font; install DejaVu Sans");
    }
    // Latin, Greek and Cyrillic, and punctuation.
    static constexpr std::array<ImWchar, 7> ranges{0x20, 0x17F, 0x370, 0x4FF, 0x2010, 0x2027, 0};
    ImFontConfig config;
    // Glyphs on whole pixels are sharp, and need no filtering from a software renderer.
    config.OversampleH = 1;
    config.PixelSnapH = true;
    ImGui::GetIO().Fonts->AddFontFromFileTTF(reinterpret_cast<const char*>(file), pixels, &config,
                                             ranges.data());
}

} // namespace

void apply_theme()
{
    add_font("DejaVu Sans", 15);
    add_font("DejaVu Sans:bold", 15);
    add_font("DejaVu Sans Mono", 14);

    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowPadding = {12, 9};
    style.FramePadding = {8, 5};
    style.ItemSpacing = {7, 6};
    style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = style.PopupRounding = style.TabRounding = 4;
    style.AntiAliasedLinesUseTex = false;
    const auto paint = [&](Rgb colour, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) {
            style.Colors[part] = ink(colour);
        }
    };
    paint(theme::text, {ImGuiCol_Text});
    paint(theme::quiet, {ImGuiCol_TextDisabled});
    paint(theme::panel, {ImGuiCol_WindowBg, ImGuiCol_ScrollbarBg, ImGuiCol_Tab});
    paint(0x232731, {ImGuiCol_PopupBg});
    paint(theme::well, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator,
                        ImGuiCol_TitleBgActive, ImGuiCol_TableHeaderBg});
    paint(0x39404F,
          {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
           ImGuiCol_HeaderHovered, ImGuiCol_TabHovered, ImGuiCol_Border, ImGuiCol_ScrollbarGrab});
    paint(theme::accent, {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive,
                          ImGuiCol_TabActive, ImGuiCol_SliderGrab});
    paint(0x6CB2FF, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive});
    style.Colors[ImGuiCol_ModalWindowDimBg] = ink(0, 120);
}

ImFont* bold_font()
{
    return ImGui::GetIO().Fonts->Fonts[1];
}

ImFont* fixed_font()
{
    return ImGui::GetIO().Fonts->Fonts[2];
}

} // namespace atrium::view
