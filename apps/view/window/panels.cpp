#include "panels.hpp"

#include <fmt/format.h>

#include <commands/render.hpp>

#include "widgets.hpp"

namespace atrium::view {
namespace {

constexpr float overlays_height = 186;

void tab(const char* title, bool comes_forward, FunctionRef<void()> show)
{
    if (ImGui::BeginTabItem(title, nullptr, comes_forward ? ImGuiTabItemFlags_SetSelected : 0)) {
        ImGui::BeginChild(title, {0, -overlays_height});
        show();
        ImGui::EndChild();
        ImGui::EndTabItem();
    }
}

void second_column()
{
    ImGui::SameLine(150);
}

std::string bytes_text(std::size_t bytes)
{
    return bytes < 1'000'000 ? fmt::format("{} kB", (bytes + 500) / 1000)
                             : fmt::format("{:.1f} MB", static_cast<double>(bytes) / 1e6);
}

} // namespace

void Panels::show(float frame_ms)
{
    const Selection& selection = session_.tools.selection;
    const bool is_new = std::exchange(selected_, selection.name) != selection.name;
    const bool has_new_tool =
        std::exchange(tool_, session_.tools.tool) != tool_ && tool_ != Tool::select;
    if (ImGui::BeginTabBar("tabs")) {
        tab("Sound", is_new && selection.kind == Selection::Kind::source, [&] {
            show_source();
            show_room();
        });
        tab("Edit", has_new_tool || (is_new && selection.kind == Selection::Kind::object), [&] {
            show_tool();
            show_selection();
        });
        tab("View", false, [&] { show_view(); });
        tab("Structures", false, [&] { show_structures(frame_ms); });
        ImGui::EndTabBar();
    }
    ImGui::Separator();
    show_overlays();
}

void Panels::show_overlays()
{
    heading("Overlays");
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {3, 3});
    for (std::size_t i = 0; i < overlay_names.size(); ++i) {
        if (i % 2 == 1) {
            second_column();
        }
        ImGui::Checkbox(overlay_names[i].title, &(preferences_.overlays.*overlay_names[i].shown));
        tip(fmt::format("F{}", i + 2));
    }
    ImGui::PopStyleVar();
}

void Panels::show_view()
{
    heading("Picture");
    row("Colour by");
    int colouring = static_cast<int>(preferences_.colouring);
    ImGui::Combo("##colouring", &colouring, cli::colouring_names.data(),
                 cli::colouring_names.size());
    preferences_.colouring = static_cast<Colouring>(colouring);
    row("Field of view");
    ImGui::SliderFloat("##fov", &preferences_.fov, 30, 110, "%.0f°", ImGuiSliderFlags_AlwaysClamp);
    row("Resolution");
    ImGui::SliderFloat("##resolution", &preferences_.resolution, 0.1F, 1, "%.2f",
                       ImGuiSliderFlags_AlwaysClamp);
    ImGui::Checkbox("Shadows", &preferences_.shadows);
    second_column();
    ImGui::Checkbox("Reflections", &preferences_.reflections);
    ImGui::Checkbox("Occlusion", &preferences_.occlusion);
    tip("Ambient occlusion, while standing still");
    second_column();
    ImGui::Checkbox("Metre grid", &preferences_.grid);
    ImGui::Checkbox("Lower the resolution to stay smooth", &preferences_.adaptive);
    ImGui::Checkbox("Collisions include walls", &preferences_.marks_walls);
    tip("Walls that meet are touching, so most of a building turns yellow");

    heading("Walking");
    row("Speed");
    ImGui::SliderFloat("##speed", &preferences_.speed, least_speed, most_speed, "%.1f m/s",
                       ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
}

void Panels::show_structures(float frame_ms)
{
    const auto structures = [&] { return session_.structures(); };
    // A copy, since a choice changes them.
    for (const Session::Binding& binding : std::vector(session_.bindings())) {
        row(binding.query.c_str());
        if (const auto chosen = choose(binding.query.c_str(), binding.structure, structures)) {
            editor_.log().attempt([&] { session_.bind(binding.query, *chosen); });
            reported_at_ = -1;
        }
    }
    row("Cells of");
    if (const auto chosen =
            choose("cells", preferences_.cells.empty() ? "RayShooting's" : preferences_.cells,
                   structures)) {
        preferences_.cells = *chosen;
        preferences_.overlays.cells = true;
    }

    if (ImGui::GetTime() - reported_at_ > 0.5) {
        reported_at_ = ImGui::GetTime();
        editor_.log().attempt([&] { reports_ = editor_.world().service<Container>().report(); });
    }
    if (ImGui::BeginTable("costs", 3)) {
        for (const char* title : {"Structure", "Last build", "Memory"}) {
            ImGui::TableSetupColumn(title);
        }
        ImGui::TableHeadersRow();
        for (const StructureReport& report : reports_) {
            for (const std::string& cell : {report.name, fmt::format("{:.3f} ms", report.build_ms),
                                            bytes_text(report.bytes)}) {
                ImGui::TableNextColumn();
                ImGui::TextUnformatted(cell.c_str());
            }
        }
        ImGui::EndTable();
    }
    note(fmt::format("{} × {} pixels, {:.0f} ms a frame", session_.picture().columns,
                     session_.picture().rows, frame_ms));
}

} // namespace atrium::view
