#include <fmt/format.h>

#include "../overlays.hpp"
#include "../palette.hpp"
#include "panels.hpp"
#include "widgets.hpp"

namespace atrium::view {
namespace {

/// Of a direction, as the walker would say it.
std::string bearing_text(const Walker& walker, const Vec3& direction)
{
    const float degrees =
        std::atan2(direction.dot(walker.right()), direction.dot(walker.forward())) * 180 /
        std::numbers::pi_v<float>;
    return std::abs(degrees) < 3 ? "ahead"
                                 : fmt::format("{:.0f}° to the {}", std::abs(degrees),
                                               degrees > 0 ? "right" : "left");
}

} // namespace

void Panels::show_source()
{
    LiveSources& live_sources = editor_.live().live_sources();
    const auto found = live_sources.find(session_.tools.chosen_source);
    if (found == live_sources.all().end()) {
        heading("No sources");
        note("Choose the Source tool, and click where one should be.");
        return;
    }
    const LiveSources::Key& key = found->first;
    ImGui::Spacing();
    ImGui::SetNextItemWidth(-58);
    const auto chosen = choose("source", key.name, [&] {
        std::vector<std::string> names;
        std::ranges::transform(live_sources.all(), std::back_inserter(names),
                               [](const auto& entry) { return entry.first.name; });
        return names;
    });
    if (chosen) {
        session_.tools.chosen_source = *chosen;
    }
    ImGui::SameLine();
    if (toggle("Play", false, "From its beginning")) {
        live_sources.replay(key);
    }

    const SourceState state = live_sources.audio().state(found->second.id);
    if (state.playback == Playback::ended) {
        note("It is not playing.");
    } else {
        note(key.is_field ? "Lost on the way from its loudest part"
                          : "Lost on the way, besides distance");
        band_bars(state.heard.loss_db, 60, "{:.1f} dB", palette::source);
        note(fmt::format("Comes {:.1f} m, from {}{}", state.heard.length,
                         bearing_text(session_.walker, state.heard.direction),
                         state.has_voice ? "" : "; too faint for a voice"),
             theme::text);
    }
    const auto paths = session_.chosen_paths();
    for (const SoundWorker::Path& path : paths.first(std::min<std::size_t>(paths.size(), 3))) {
        const auto kind = static_cast<std::size_t>(path.kind);
        note(path_names.at(kind), palette::paths.at(kind));
        ImGui::SameLine(116);
        note(fmt::format("{:.1f} m", path.length));
        ImGui::SameLine(176);
        note(fmt::format("{:.0f} dB", fmt::join(path.loss_db, " / ")));
    }
}

void Panels::show_room()
{
    const std::optional<RegionLookup>& rooms = session_.queries().rooms;
    const std::optional<Region> room = session_.queries().room_at(session_.walker.eye());
    if (!room) {
        heading(rooms ? "In matter" : "Here");
    } else if (room->outside) {
        heading("Outside");
    } else {
        heading(fmt::format("Room {}, {:.0f} {}", room->id, room->volume + room->area,
                            room->area > 0 ? "m²" : "m³"));
    }
    const Reverb reverb = editor_.live().live_sources().audio().reverb();
    if (reverb.wet_db <= -silence_db) {
        note("No reverb.");
    } else {
        note("Time to decay by 60 dB");
        band_bars(reverb.decay_s, std::max(2.0F, std::ceil(std::ranges::max(reverb.decay_s))),
                  "{:.2f} s", palette::reverb);
        note(fmt::format("Wet {:.0f} dB, first reflections at {:.0f} ms", reverb.wet_db,
                         1000 * reverb.reflections_delay_s),
             theme::text);
    }
    if (reverb.echo.loss_db < silence_db) {
        note(fmt::format("An echo from {:.0f} m, {}", reverb.echo.distance,
                         bearing_text(session_.walker, reverb.echo.direction)),
             theme::text);
    }
}

} // namespace atrium::view
