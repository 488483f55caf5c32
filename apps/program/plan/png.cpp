#include <plan/png.hpp>

#include <algorithm>
#include <cmath>
#include <memory>

#include <librsvg/rsvg.h>

#include "canvas.hpp"

namespace atrium::plan {
namespace {

[[noreturn]] void fail_rendering(GError* error)
{
    const std::unique_ptr<GError, decltype(&g_error_free)> owned(error, g_error_free);
    throw Error(std::string("cannot make a PNG of the plan: ") + owned->message);
}

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

std::string png_of(cairo_surface_t* surface)
{
    std::string png;
    const auto append = [](void* bytes, const unsigned char* data, unsigned size) {
        static_cast<std::string*>(bytes)->append(data, data + size);
        return CAIRO_STATUS_SUCCESS;
    };
    if (const cairo_status_t status = cairo_surface_write_to_png_stream(surface, append, &png);
        status != CAIRO_STATUS_SUCCESS) {
        throw Error(std::string("cannot make a PNG of the plan: ") +
                    cairo_status_to_string(status));
    }
    return png;
}

} // namespace

std::string pixels_to_png(std::span<const Pixel> pixels, int columns)
{
    // Cairo's colours are multiplied by their opacity.
    std::vector<std::uint32_t> words;
    for (const Pixel& pixel : pixels) {
        const Eigen::Array4<std::uint32_t> bytes =
            (Pixel(255, pixel[0], pixel[1], pixel[2]) * pixel[3]).round().cast<std::uint32_t>();
        words.push_back(bytes[0] << 24U | bytes[1] << 16U | bytes[2] << 8U | bytes[3]);
    }
    const Surface surface(cairo_image_surface_create_for_data(
                              reinterpret_cast<unsigned char*>(words.data()), CAIRO_FORMAT_ARGB32,
                              columns, static_cast<int>(pixels.size()) / columns, 4 * columns),
                          cairo_surface_destroy);
    return png_of(surface.get());
}

std::string svg_to_png(const std::string& svg)
{
    constexpr double most_pixels = 8000;
    GError* error = nullptr;
    const std::unique_ptr<RsvgHandle, decltype(&g_object_unref)> picture(
        rsvg_handle_new_from_data(reinterpret_cast<const guint8*>(svg.data()), svg.size(), &error),
        g_object_unref);
    if (!picture) {
        fail_rendering(error);
    }
    RsvgRectangle page{};
    rsvg_handle_get_intrinsic_size_in_pixels(picture.get(), &page.width, &page.height);
    const double pixels_per_unit = std::min(1.5, most_pixels / std::max(page.width, page.height));
    page.width = std::round(page.width * pixels_per_unit);
    page.height = std::round(page.height * pixels_per_unit);

    const Surface surface(cairo_image_surface_create(CAIRO_FORMAT_ARGB32,
                                                     static_cast<int>(page.width),
                                                     static_cast<int>(page.height)),
                          cairo_surface_destroy);
    const std::unique_ptr<cairo_t, decltype(&cairo_destroy)> painter(cairo_create(surface.get()),
                                                                     cairo_destroy);
    if (rsvg_handle_render_document(picture.get(), painter.get(), &page, &error) == 0) {
        fail_rendering(error);
    }

    return png_of(surface.get());
}

} // namespace atrium::plan
