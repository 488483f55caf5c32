#include "input.hpp"

#include <backends/imgui_impl_sdl.h>
#include <fmt/format.h>

namespace atrium::view {
namespace {

constexpr float degrees_per_pixel = 0.18F;
constexpr float degrees_per_second = 110;

/// Dear ImGui sees only the state at each frame, so it would miss one of these that was let go of
/// within the same frame.
bool needs_its_own_frame(const SDL_Event& event)
{
    if (event.type == SDL_KEYDOWN || event.type == SDL_KEYUP) {
        const SDL_Keysym& key = event.key.keysym;
        const bool types =
            key.sym >= SDLK_SPACE && key.sym < SDLK_DELETE && (key.mod & KMOD_CTRL) == 0;
        return !types || key.sym == SDLK_BACKQUOTE || key.sym == SDLK_SLASH;
    }
    return event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP;
}

bool peep(SDL_Event& event, SDL_eventaction action)
{
    return SDL_PeepEvents(&event, 1, action, SDL_FIRSTEVENT, SDL_LASTEVENT) == 1;
}

} // namespace

bool Input::begin_frame()
{
    events_.clear();
    const bool waits = console_.is_focusing() || frames_to_wait_ > 0;
    frames_to_wait_ = std::max(frames_to_wait_ - 1, 0);
    if (!waits) {
        gather();
    }
    ImGui_ImplSDL2_NewFrame();
    ImGuiIO& io = ImGui::GetIO();
    io.MousePos = {static_cast<float>(mouse_.x), static_cast<float>(mouse_.y)};
    std::ranges::copy(buttons_, std::begin(io.MouseDown));
    ImGui::NewFrame();
    return waits || !events_.empty();
}

void Input::gather()
{
    SDL_PumpEvents();
    for (SDL_Event event; peep(event, SDL_PEEKEVENT);) {
        // Some widgets take a click only if they were under the mouse a frame before.
        if (event.type == SDL_MOUSEBUTTONDOWN && !events_.empty()) {
            break;
        }
        peep(event, SDL_GETEVENT);
        // The key that has opened the console is not typed into it.
        if (!std::exchange(has_just_opened_, false) || event.type != SDL_TEXTINPUT) {
            ImGui_ImplSDL2_ProcessEvent(&event);
            note_state(event);
            events_.push_back(event);
        }
        if (needs_its_own_frame(event)) {
            break;
        }
    }
}

void Input::note_state(const SDL_Event& event)
{
    const bool is_free = SDL_GetRelativeMouseMode() == SDL_FALSE;
    if (event.type == SDL_MOUSEMOTION && is_free) {
        mouse_ = {event.motion.x, event.motion.y};
    } else if (event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP) {
        mouse_ = is_free ? SDL_Point{event.button.x, event.button.y} : mouse_;
        buttons_[event.button.button == SDL_BUTTON_LEFT ? 0 : 1] =
            event.type == SDL_MOUSEBUTTONDOWN;
        // What a click opens takes that long to be laid out.
        frames_to_wait_ = event.type == SDL_MOUSEBUTTONUP ? 2 : 0;
    } else if (event.type == SDL_KEYDOWN || event.type == SDL_KEYUP) {
        held_.at(event.key.keysym.scancode) = event.type == SDL_KEYDOWN;
    }
}

void Input::act(const SDL_Rect& view, float dt)
{
    view_ = view;
    Log& log = session_.editor.log();
    for (const SDL_Event& event : events_) {
        log.attempt([&] { on_event(event); });
    }
    if (is_dragging_) {
        is_dragging_ =
            log.attempt([&] { session_.tools.drag(session_.queries(), pointer_anywhere()); });
    }
    read_held_keys(dt);

    const bool holds_mouse = (is_looking_ || is_locked_) && !session_.preferences.plan;
    SDL_SetRelativeMouseMode(holds_mouse ? SDL_TRUE : SDL_FALSE);
    ImGui::GetIO().ConfigFlags = holds_mouse ? ImGuiConfigFlags_NoMouse : ImGuiConfigFlags_None;
}

bool Input::is_asked_to_stop()
{
    SDL_PumpEvents();
    std::array<SDL_Event, 64> keys{};
    const int count =
        SDL_PeepEvents(keys.data(), keys.size(), SDL_PEEKEVENT, SDL_KEYDOWN, SDL_KEYDOWN);
    return SDL_HasEvent(SDL_QUIT) == SDL_TRUE ||
           std::any_of(keys.begin(), keys.begin() + std::max(count, 0),
                       [](const SDL_Event& event) { return event.key.keysym.sym == SDLK_ESCAPE; });
}

std::optional<Pointer> Input::pointer() const
{
    return is_dragging_ || has_crosshair() || (is_over_view() && !is_looking_)
               ? std::optional(pointer_anywhere())
               : std::nullopt;
}

void Input::on_event(const SDL_Event& event)
{
    switch (event.type) {
    case SDL_QUIT:
        session_.wants_to_close = true;
        is_locked_ = false;
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        on_button(event.button);
        break;
    case SDL_MOUSEMOTION:
        on_motion(event.motion);
        break;
    case SDL_MOUSEWHEEL:
        on_wheel(event.wheel.preciseY);
        break;
    case SDL_KEYDOWN:
        if (event.key.repeat == 0 || (event.key.keysym.mod & KMOD_CTRL) != 0) {
            on_key(event.key.keysym);
        }
        break;
    case SDL_DROPFILE: {
        const std::unique_ptr<char, decltype(&SDL_free)> file(event.drop.file, SDL_free);
        if (console_.console().run(std::string("set sound ") + file.get())) {
            session_.tools.tool = Tool::source;
        }
        break;
    }
    default:
        break;
    }
}

void Input::on_button(const SDL_MouseButtonEvent& button)
{
    const bool is_pressed = button.state == SDL_PRESSED;
    const bool counts = is_pressed && (is_over_view() || has_crosshair());
    if (button.button != SDL_BUTTON_LEFT) {
        is_looking_ = counts;
    } else if (counts) {
        session_.tools.press(session_.queries(), pointer_anywhere());
        is_dragging_ = true;
    } else if (!is_pressed && std::exchange(is_dragging_, false)) {
        session_.tools.release(session_.queries(), pointer_anywhere());
    }
}

void Input::on_motion(const SDL_MouseMotionEvent& motion)
{
    const Eigen::Vector2f move = Eigen::Vector2i(motion.xrel, motion.yrel).cast<float>();
    const bool is_plan = session_.preferences.plan;
    if (is_plan && is_looking_) {
        session_.pan -= Vec3(move.x(), 0, move.y()) * pointer_anywhere().lens.pixel_metres(0);
    }
    if (!is_plan && (is_looking_ || is_locked_)) {
        session_.walker.turn(move.x() * degrees_per_pixel, -move.y() * degrees_per_pixel);
    }
}

void Input::on_wheel(float notches)
{
    if (!is_over_view() && !has_crosshair()) {
        return;
    }
    Preferences& preferences = session_.preferences;
    const float factor = std::pow(1.2F, notches);
    if (!preferences.plan) {
        preferences.speed = std::clamp(preferences.speed * factor, least_speed, most_speed);
        session_.editor.log().say(fmt::format("Speed: {:.3g} m/s", preferences.speed));
        return;
    }
    // What is under the pointer stays there.
    const auto pointed_at = [&] {
        const Pointer now = pointer_anywhere();
        return now.lens.ray(now.pixel).origin;
    };
    const Vec3 before = pointed_at();
    preferences.plan_metres =
        std::clamp(preferences.plan_metres / factor, least_plan_metres, most_plan_metres);
    session_.pan += before - pointed_at();
}

void Input::on_key(const SDL_Keysym& key)
{
    if (key.sym == SDLK_ESCAPE) {
        on_escape();
    } else if (key.sym == SDLK_BACKQUOTE || (key.sym == SDLK_SLASH && !is_typing())) {
        console_.set_open(!console_.is_open());
        has_just_opened_ = true;
        is_locked_ = false;
    } else if (key.sym == SDLK_F1) {
        bars_.shows_help = !bars_.shows_help;
    } else if (key.sym >= SDLK_F2 && key.sym < SDLK_F2 + static_cast<int>(overlay_names.size())) {
        bool& shown = session_.preferences.overlays.*overlay_names.at(key.sym - SDLK_F2).shown;
        shown = !shown;
    } else if (!is_typing()) {
        on_shortcut(key);
    }
}

void Input::on_shortcut(const SDL_Keysym& key)
{
    Preferences& preferences = session_.preferences;
    const bool shift = (key.mod & KMOD_SHIFT) != 0;
    if ((key.mod & KMOD_CTRL) != 0) {
        if (key.sym == SDLK_s) {
            session_.editor.save();
        } else if (key.sym == SDLK_z || key.sym == SDLK_y) {
            end_drag();
            key.sym == SDLK_z && !shift ? session_.editor.undo() : session_.editor.redo();
        }
        return;
    }
    if (key.scancode >= SDL_SCANCODE_1 && key.scancode <= SDL_SCANCODE_8 && !is_dragging_) {
        session_.tools.tool = static_cast<Tool>(key.scancode - SDL_SCANCODE_1);
    }
    switch (key.sym) {
    case SDLK_TAB:
        preferences.plan = !preferences.plan;
        end_drag();
        break;
    case SDLK_f:
        preferences.fly = !preferences.fly;
        break;
    case SDLK_b:
        preferences.acoustics = !preferences.acoustics;
        break;
    case SDLK_l:
        is_locked_ = !is_locked_;
        break;
    case SDLK_g:
        go_to_pointer();
        break;
    case SDLK_e:
        session_.tools.toggle_door(session_.queries(), pointer_anywhere(), session_.walker.eye());
        break;
    case SDLK_r:
        session_.tools.turn_selection(shift ? -15 : 15);
        break;
    case SDLK_DELETE:
    case SDLK_BACKSPACE:
        session_.tools.delete_selection();
        break;
    default:
        break;
    }
}

/// Backs out of one thing at a time.
void Input::on_escape()
{
    if (console_.is_open()) {
        console_.set_open(false);
    } else if (is_locked_ || bars_.shows_help || is_dragging_) {
        is_locked_ = bars_.shows_help = false;
        end_drag();
    } else {
        session_.tools.tool = Tool::select;
        session_.tools.selection = {};
    }
}

void Input::end_drag()
{
    is_dragging_ = false;
    session_.tools.cancel();
}

void Input::read_held_keys(float dt)
{
    const bool counts = !is_typing() && !held_[SDL_SCANCODE_LCTRL] && !held_[SDL_SCANCODE_RCTRL];
    const auto axis = [&](SDL_Scancode more, SDL_Scancode less) {
        return counts ? static_cast<float>(held_[more]) - static_cast<float>(held_[less]) : 0;
    };
    controls_ = {{axis(SDL_SCANCODE_D, SDL_SCANCODE_A), axis(SDL_SCANCODE_SPACE, SDL_SCANCODE_C),
                  axis(SDL_SCANCODE_W, SDL_SCANCODE_S)},
                 holds_shift()};
    const float right = axis(SDL_SCANCODE_RIGHT, SDL_SCANCODE_LEFT);
    const float up = axis(SDL_SCANCODE_UP, SDL_SCANCODE_DOWN);
    if (right != 0 || up != 0) {
        session_.walker.turn(right * degrees_per_second * dt, up * degrees_per_second * dt / 2);
    }
}

void Input::go_to_pointer()
{
    if (const std::optional<Vec3> floor = pointer_anywhere().floor(session_.queries())) {
        session_.walker.place(*floor + Vec3(0, Walker::eye_height, 0));
        session_.pan.setZero();
    }
}

Pointer Input::pointer_anywhere() const
{
    const Lens::Pixel pixel = has_crosshair() ? Lens::Pixel(view_.w, view_.h) / 2
                                              : Lens::Pixel(mouse_.x - view_.x, mouse_.y - view_.y);
    return {Lens(session_.camera(), view_.w, view_.h), pixel, holds_shift()};
}

bool Input::is_over_view() const
{
    return SDL_PointInRect(&mouse_, &view_) == SDL_TRUE && !ImGui::GetIO().WantCaptureMouse;
}

bool Input::is_typing() const
{
    return console_.is_focusing() || ImGui::GetIO().WantTextInput ||
           ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
}

} // namespace atrium::view
