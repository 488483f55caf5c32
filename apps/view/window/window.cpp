// The viewer's main loop: it reads input, steps the Session, and shows its picture among the
// panels. When nothing changes, it waits for events, so that an idle viewer leaves the processor
// alone.

#include "window.hpp"

#include <chrono>

#include "annotations.hpp"
#include "input.hpp"
#include "panels.hpp"
#include "screen.hpp"
#include "widgets.hpp"

namespace atrium::view {
namespace {

using Clock = std::chrono::steady_clock;

/// Seconds. A frame's time step is clamped to this, so that a stall does not make the walker leap.
constexpr float longest_step = 0.1F;
/// This caps the rate at about 60 frames a second.
constexpr float shortest_frame_ms = 16;
/// At rest, only the panels' numbers change.
constexpr float resting_frame_ms = 100;
/// Dear ImGui takes a few frames to settle after an event.
constexpr int frames_to_rest = 5;

class Window {
public:
    Window(const Display& display, Session& session, const WindowOptions& options)
        : session_(session), options_(options),
          screen_(display, options.columns + static_cast<int>(theme::panel_width),
                  options.rows + static_cast<int>(theme::toolbar_height + theme::status_height))
    {
        session.show_progress = [this](double share) {
            screen_.set_title(std::to_string(static_cast<int>(100 * share)) +
                              "% done; Esc cancels - Atrium");
            if (Input::is_asked_to_stop()) {
                throw Error("cancelled");
            }
        };
    }

    void run()
    {
        int quiet_frames = 0;
        for (Clock::time_point last = Clock::now(); is_open_;) {
            const Clock::time_point start = Clock::now();
            const double seconds =
                std::chrono::duration<double>(start - std::exchange(last, start)).count();
            const bool had_events = input_.begin_frame();
            const bool has_changed = show_frame(seconds);
            quiet_frames =
                had_events || has_changed || !session_.is_at_rest() ? 0 : quiet_frames + 1;

            const float work_ms =
                std::chrono::duration<float, std::milli>(Clock::now() - start).count();
            frame_ms_ += (work_ms - frame_ms_) / 8;
            if (!options_.pilot) {
                SDL_Delay(static_cast<Uint32>(std::max(shortest_frame_ms - work_ms, 0.0F)));
            }
            if (!options_.pilot && quiet_frames >= frames_to_rest &&
                input_.controls().move.isZero(0)) {
                SDL_WaitEventTimeout(nullptr, static_cast<int>(resting_frame_ms));
            }
        }
    }

private:
    /// Returns whether the picture has changed.
    bool show_frame(double seconds)
    {
        const float dt = std::min(static_cast<float>(seconds), longest_step);
        const ImVec2 whole = ImGui::GetIO().DisplaySize;
        const ImVec2 size(std::max(whole.x - theme::panel_width, 1.0F),
                          std::max(whole.y - theme::toolbar_height - theme::status_height, 1.0F));
        const SDL_Rect view{0, static_cast<int>(theme::toolbar_height), static_cast<int>(size.x),
                            static_cast<int>(size.y)};

        input_.act(view, dt);
        Controls controls = input_.controls();
        is_open_ = !options_.pilot || options_.pilot(session_, controls, seconds);
        session_.step(controls, dt);
        show_interface(whole, size);
        bool has_changed = false;
        session_.editor.log().attempt(
            [&] { has_changed = session_.draw(view.w, view.h, input_.pointer()); });
        if (has_changed) {
            screen_.set_picture(session_.picture());
        }
        annotate(session_, view, input_.has_crosshair());
        const Editor& editor = session_.editor;
        screen_.set_title((editor.is_modified() ? "*" : "") + editor.path().filename().string() +
                          " - Atrium");
        screen_.end_frame(view);
        return has_changed;
    }

    void show_interface(ImVec2 whole, ImVec2 view)
    {
        // The window is cleared to the panels' colour, which spares a software renderer the work.
        constexpr ImGuiWindowFlags bar = ImGuiWindowFlags_NoBackground |
                                         ImGuiWindowFlags_NoScrollbar |
                                         ImGuiWindowFlags_NoBringToFrontOnFocus;
        const float bottom = theme::toolbar_height + view.y;
        begin_pane("toolbar", {0, 0}, {whole.x, theme::toolbar_height}, bar);
        bars_.show_toolbar();
        ImGui::End();
        begin_pane("panels", {view.x, theme::toolbar_height}, {theme::panel_width, view.y}, bar);
        panels_.show(frame_ms_);
        ImGui::End();
        const float console_height = std::round(view.y * 0.45F);
        console_.show({0, bottom - console_height}, {view.x, console_height});
        begin_pane("status", {0, bottom}, {whole.x, theme::status_height}, bar);
        bars_.show_status();
        ImGui::End();
        const ImVec2 middle(view.x / 2, theme::toolbar_height + view.y / 2);
        bars_.show_help(middle);
        is_open_ = !bars_.confirm_closing(middle) && is_open_;
    }

    Session& session_;
    const WindowOptions& options_;
    Screen screen_;
    ConsolePane console_{session_};
    Bars bars_{session_, console_};
    Panels panels_{session_};
    Input input_{session_, bars_, console_};
    bool is_open_ = true;
    float frame_ms_ = 0;
};

} // namespace

void run_window(const Value& config, const std::filesystem::path& scene,
                const WindowOptions& options, std::ostream* echo)
{
    const Display display;
    Log log(echo);
    Session session(config, scene, Output::sound_card, log);
    log.say("Walk with W, A, S and D, and look with the right button held. F1 lists the keys.");
    Window(display, session, options).run();
}

} // namespace atrium::view
