#include "trace_file.hpp"

#include <cerrno>
#include <cmath>

#include <fmt/core.h>

namespace atrium::cli {
namespace {

constexpr std::string_view source_columns =
    "source,x,y,z,loss_250_db,loss_1000_db,loss_5000_db,direction_x,direction_y,direction_z,"
    "width_deg,length_m,room,send_loss_250_db,send_loss_1000_db,send_loss_5000_db,pitch,voice";
constexpr std::string_view listener_columns =
    "listener_x,listener_y,listener_z,decay_250_s,decay_1000_s,decay_5000_s,wet_db,"
    "reflections_delay_s,late_delay_s,pan_x,pan_y,pan_z,echo_distance_m,echo_loss_db";

/// Quotes text for a CSV cell. A spreadsheet runs a formula even in quotes, unless an apostrophe
/// comes first, so such text gets one. So does text that begins with an apostrophe, so that a
/// reader may always drop the first.
std::string text_cell(std::string_view text)
{
    const bool guarded =
        !text.empty() && std::string_view("=+-@' \t\r\n").find(text[0]) != std::string_view::npos;
    std::string cell = guarded ? "\"'" : "\"";
    for (const char character : text) {
        cell.append(character == '"' ? 2 : 1, character);
    }
    return cell + '"';
}

template <class Three>
std::string three_cells(const Three& numbers, int decimals)
{
    return fmt::format("{0:.{3}f},{1:.{3}f},{2:.{3}f}", numbers[0], numbers[1], numbers[2],
                       decimals);
}

std::string source_cells(std::string_view name, const SourceState& state)
{
    const Propagation& heard = state.heard;
    return fmt::format("{},{},{},{},{:.1f},{:.3f},{},{},{:.4f},{:d}", text_cell(name),
                       three_cells(state.position, 3), three_cells(heard.loss_db, 2),
                       three_cells(heard.direction, 4), heard.width, heard.length, heard.room,
                       three_cells(heard.send_loss_db, 2), state.pitch, state.has_voice);
}

std::string listener_cells(const Vec3& position, const Reverb& reverb)
{
    return fmt::format("{},{},{:.2f},{:.4f},{:.4f},{},{:.2f},{:.2f}", three_cells(position, 3),
                       three_cells(reverb.decay_s, 3), reverb.wet_db, reverb.reflections_delay_s,
                       reverb.late_delay_s, three_cells(reverb.pan, 3), reverb.echo.distance,
                       reverb.echo.loss_db);
}

/// In live play, a source that has just started has only the defaults.
bool has_been_simulated(const SourceState& state, const Vec3& ear)
{
    return state.has_voice || state.heard.length > 0 || state.heard.loss_db != Bands{} ||
           state.position == ear;
}

} // namespace

TraceFile::TraceFile(const std::filesystem::path& path, scene::SceneWorld& scene_world)
    : content_(scene_world.content()), audio_(scene_world.world().service<Audio>()), output_(path),
      file_(output_.temporary_path(), std::ios::binary)
{
    file_ << "time_s," << source_columns << ',' << listener_columns << '\n';
    require_written();
}

void TraceFile::observe(const ScenePlayback& playback, double seconds)
{
    const auto tick = static_cast<std::int64_t>(seconds * rows_per_second + 1e-6);
    if (tick == std::exchange(last_tick_, tick)) {
        return;
    }
    const Vec3 ear = content_.listener.at(seconds).position;
    const std::string listener = listener_cells(ear, audio_.reverb());
    const auto add_row = [&](const std::string& source) {
        file_ << fmt::format("{:.3f},{},{}\n", seconds, source, listener);
    };
    bool any_plays = false;
    for (std::size_t i = 0; i < content_.sources.size(); ++i) {
        if (const SourceState state = audio_.state(playback.source_id(i));
            state.playback == Playback::playing && has_been_simulated(state, ear)) {
            add_row(source_cells(content_.sources[i].name, state));
            any_plays = true;
        }
    }
    if (!any_plays) {
        add_row(std::string(std::ranges::count(source_columns, ','), ','));
    }
    require_written();
}

void TraceFile::close()
{
    file_.close();
    require_written();
}

void TraceFile::require_written() const
{
    if (!file_) {
        output_.fail(std::generic_category().message(errno));
    }
}

} // namespace atrium::cli
