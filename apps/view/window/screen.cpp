#include "screen.hpp"

#include <backends/imgui_impl_sdl.h>

#include <atrium/detail/platform.hpp>
#include <atrium/error.hpp>

#include "theme.hpp"

namespace atrium::view {
namespace {

template <class Thing>
Thing* made(Thing* thing)
{
    if (thing == nullptr) {
        throw Error(std::string("cannot make the window: ") + SDL_GetError());
    }
    return thing;
}

} // namespace

Display::Display()
{
    const bool has_started = [] {
        // Each driver that finds no display says so.
        const platform::SilencedStderr silenced;
        return SDL_Init(SDL_INIT_VIDEO) == 0;
    }();
    // SDL then falls back on drivers that show nothing. They count only if asked for.
    const std::string_view driver = has_started ? SDL_GetCurrentVideoDriver() : "";
    const bool is_blind = driver == "offscreen" || driver == "dummy" || driver == "evdev";
    if (!has_started || (is_blind && SDL_GetHint(SDL_HINT_VIDEODRIVER) == nullptr)) {
        SDL_Quit();
        throw Error(
            "there is no display to open a window on; `atrium render` and `atrium map` write "
            "pictures to files");
    }
    // Without a GPU, OpenGL is slower than this. Environment variables of these names come first.
    SDL_SetHint(SDL_HINT_RENDER_DRIVER, "software");
    if (driver == "x11") {
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    }
}

Display::~Display()
{
    SDL_Quit();
}

Screen::Screen(const Display& /*display*/, int columns, int rows)
    : window_(made(SDL_CreateWindow("Atrium", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                    columns, rows, SDL_WINDOW_RESIZABLE)),
              SDL_DestroyWindow),
      renderer_(made(SDL_CreateRenderer(window_.get(), -1, 0)), SDL_DestroyRenderer)
{
    SDL_SetWindowMinimumSize(window_.get(), 640, 400);
    apply_theme();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    unsigned char* pixels = nullptr;
    SDL_Point size{};
    io.Fonts->GetTexDataAsRGBA32(&pixels, &size.x, &size.y);
    font_.reset(made(SDL_CreateTexture(renderer_.get(), SDL_PIXELFORMAT_RGBA32,
                                       SDL_TEXTUREACCESS_STATIC, size.x, size.y)));
    SDL_UpdateTexture(font_.get(), nullptr, pixels, 4 * size.x);
    SDL_SetTextureBlendMode(font_.get(), SDL_BLENDMODE_BLEND);
    ImGui_ImplSDL2_InitForSDLRenderer(window_.get());
}

Screen::~Screen()
{
    ImGui_ImplSDL2_Shutdown();
}

void Screen::set_title(const std::string& title)
{
    if (title != SDL_GetWindowTitle(window_.get())) {
        SDL_SetWindowTitle(window_.get(), title.c_str());
    }
}

void Screen::set_picture(const Picture& picture)
{
    if (picture.columns != picture_size_.x || picture.rows != picture_size_.y) {
        picture_.reset(
            made(SDL_CreateTexture(renderer_.get(), SDL_PIXELFORMAT_RGB888,
                                   SDL_TEXTUREACCESS_STREAMING, picture.columns, picture.rows)));
        picture_size_ = {picture.columns, picture.rows};
        SDL_SetTextureScaleMode(picture_.get(), SDL_ScaleModeLinear);
    }
    SDL_UpdateTexture(picture_.get(), nullptr, picture.pixels.data(), 4 * picture.columns);
}

void Screen::end_frame(const SDL_Rect& view)
{
    ImGui::Render();
    SDL_RenderSetClipRect(renderer_.get(), nullptr);
    SDL_SetRenderDrawColor(renderer_.get(), theme::panel >> 16U, theme::panel >> 8U & 255U,
                           theme::panel & 255U, 255);
    SDL_RenderClear(renderer_.get());
    if (picture_) {
        SDL_RenderCopy(renderer_.get(), picture_.get(), nullptr, &view);
    }
    draw_interface();
    SDL_RenderPresent(renderer_.get());
}

void Screen::draw_interface()
{
    const ImDrawData& data = *ImGui::GetDrawData();
    for (const ImDrawList* list : std::span(data.CmdLists, data.CmdListsCount)) {
        const ImDrawVert* first = list->VtxBuffer.Data;
        for (const ImDrawCmd& command : list->CmdBuffer) {
            const Eigen::Vector4i edges = Eigen::Vector4f(&command.ClipRect.x).cast<int>();
            const SDL_Rect clip{edges[0], edges[1], edges[2] - edges[0], edges[3] - edges[1]};
            if (command.ElemCount == 0 || SDL_RectEmpty(&clip) == SDL_TRUE) {
                continue;
            }
            constexpr int stride = sizeof(ImDrawVert);
            SDL_RenderSetClipRect(renderer_.get(), &clip);
            SDL_RenderGeometryRaw(renderer_.get(), font_.get(), &first->pos.x, stride,
                                  reinterpret_cast<const SDL_Color*>(&first->col), stride,
                                  &first->uv.x, stride, list->VtxBuffer.Size,
                                  list->IdxBuffer.Data + command.IdxOffset,
                                  static_cast<int>(command.ElemCount), sizeof(ImDrawIdx));
        }
    }
}

} // namespace atrium::view
