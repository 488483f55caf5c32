#pragma once

#include <memory>
#include <string>

#include <SDL.h>
#include <imgui.h>

#include <atrium/ray_tracer.hpp>

namespace atrium::view {

/// SDL's video, for as long as this lives. Throws if there is no display.
class Display {
public:
    Display();
    ~Display();
    Display(const Display&) = delete;
    Display& operator=(const Display&) = delete;
};

/// A window with Dear ImGui in it, and a picture behind that.
class Screen {
public:
    Screen(const Display& display, int columns, int rows);
    ~Screen();
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;

    void set_title(const std::string& title);
    void set_picture(const Picture& picture);

    /// Ends Dear ImGui's frame. The picture is stretched over `view`.
    void end_frame(const SDL_Rect& view);

private:
    template <class Thing>
    using Owned = std::unique_ptr<Thing, void (*)(Thing*)>;

    void draw_interface();

    Owned<SDL_Window> window_;
    Owned<SDL_Renderer> renderer_;
    Owned<SDL_Texture> font_{nullptr, SDL_DestroyTexture};
    Owned<SDL_Texture> picture_{nullptr, SDL_DestroyTexture};
    SDL_Point picture_size_{};
    Owned<ImGuiContext> context_{ImGui::CreateContext(), ImGui::DestroyContext};
};

} // namespace atrium::view
