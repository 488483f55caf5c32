#pragma once

#include <SDL.h>

#include "bars.hpp"

namespace atrium::view {

/// Turns keys and the mouse into what they do to a session, where Dear ImGui does not want them.
class Input {
public:
    Input(Session& session, Bars& bars, ConsolePane& console)
        : session_(session), bars_(bars), console_(console)
    {
    }

    /// Begins Dear ImGui's frame. Returns whether there were any events.
    bool begin_frame();
    /// Within that frame. `view` is where the picture is.
    void act(const SDL_Rect& view, float dt);

    /// Whether Esc or a request to close is among the events that wait.
    [[nodiscard]] static bool is_asked_to_stop();

    [[nodiscard]] const Controls& controls() const { return controls_; }
    /// None if the mouse is not over the view.
    [[nodiscard]] std::optional<Pointer> pointer() const;
    [[nodiscard]] bool has_crosshair() const { return is_locked_ && !session_.preferences.plan; }

private:
    void gather();
    void note_state(const SDL_Event& event);
    void on_event(const SDL_Event& event);
    void on_button(const SDL_MouseButtonEvent& button);
    void on_motion(const SDL_MouseMotionEvent& motion);
    void on_wheel(float notches);
    void on_key(const SDL_Keysym& key);
    void on_shortcut(const SDL_Keysym& key);
    void on_escape();
    void end_drag();
    void read_held_keys(float dt);
    void go_to_pointer();
    [[nodiscard]] Pointer pointer_anywhere() const;
    [[nodiscard]] bool is_over_view() const;
    [[nodiscard]] bool is_typing() const;
    [[nodiscard]] bool holds_shift() const
    {
        return held_[SDL_SCANCODE_LSHIFT] || held_[SDL_SCANCODE_RSHIFT];
    }

    Session& session_;
    Bars& bars_;
    ConsolePane& console_;
    std::vector<SDL_Event> events_;
    SDL_Rect view_{};
    // As of the last event that was taken. SDL's own state is that of the last to have come.
    SDL_Point mouse_{-1, -1};
    std::array<bool, 2> buttons_{};
    std::array<bool, SDL_NUM_SCANCODES> held_{};
    int frames_to_wait_ = 0;
    Controls controls_;
    bool has_just_opened_ = false;
    bool is_dragging_ = false;
    /// With the right button, or for as long as it is locked.
    bool is_looking_ = false;
    bool is_locked_ = false;
};

} // namespace atrium::view
