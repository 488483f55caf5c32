#include "canvas.hpp"

#include <algorithm>
#include <memory>
#include <sstream>

#include <fmt/core.h>
#include <glib.h>

namespace atrium::plan {
namespace {

void set_number(pugi::xml_node node, const char* name, float value)
{
    node.append_attribute(name) = fmt::format("{:.1f}", value).c_str();
}

void set_area(pugi::xml_node node, const Area& area)
{
    set_number(node, "x", area.min().x());
    set_number(node, "y", area.min().y());
    set_number(node, "width", area.sizes().x());
    set_number(node, "height", area.sizes().y());
}

/// XML cannot hold control characters or broken UTF-8, however they are escaped.
std::u32string printable_characters(std::string_view text)
{
    const std::unique_ptr<char, decltype(&g_free)> valid(
        g_utf8_make_valid(text.empty() ? "" : text.data(), std::ssize(text)), g_free);
    std::u32string characters;
    for (const char* at = valid.get(); *at != '\0'; at = g_utf8_find_next_char(at, nullptr)) {
        const char32_t character = g_utf8_get_char(at);
        characters +=
            character < U' ' || character == 0xFFFE || character == 0xFFFF ? U' ' : character;
    }
    return characters;
}

std::string printable_text(std::string_view text)
{
    std::string printable;
    for (const char32_t character : printable_characters(text)) {
        std::array<char, 6> bytes{};
        printable.append(bytes.data(), g_unichar_to_utf8(character, bytes.data()));
    }
    return printable;
}

} // namespace

Canvas Canvas::viewport(const Area& area)
{
    const pugi::xml_node part = node_.append_child("svg");
    set_area(part, area);
    return Canvas(part);
}

Canvas Canvas::moved(const Point& origin)
{
    pugi::xml_node part = node_.append_child("g");
    part.append_attribute("transform") =
        fmt::format("translate({:.0f} {:.0f})", origin.x(), origin.y()).c_str();
    return Canvas(part);
}

void Canvas::lines(std::span<const Line> lines, const Style& style)
{
    // XML readers refuse an attribute of many megabytes. Filled rings must stay together.
    constexpr std::size_t longest_outline = 1'000'000;
    const bool filled = style.fill != "none";
    std::string data;
    for (const Line& line : lines) {
        char command = 'M';
        for (const Point& point : line) {
            data +=
                fmt::format("{}{:.1f} {:.1f}", std::exchange(command, 'L'), point.x(), point.y());
        }
        data += filled ? "Z" : "";
        if (&line == &lines.back() || (!filled && data.size() > longest_outline)) {
            shape("path", style).append_attribute("d") = std::exchange(data, {}).c_str();
        }
    }
}

void Canvas::rectangle(const Area& area, const Style& style)
{
    set_area(shape("rect", style), area);
}

void Canvas::circle(const Point& center, float radius, const Style& style)
{
    const pugi::xml_node node = shape("circle", style);
    set_number(node, "cx", center.x());
    set_number(node, "cy", center.y());
    set_number(node, "r", radius);
}

void Canvas::picture(std::span<const Pixel> pixels, int columns, float side)
{
    const std::string png = pixels_to_png(pixels, columns);
    const std::unique_ptr<char, decltype(&g_free)> text(
        g_base64_encode(reinterpret_cast<const guchar*>(png.data()), png.size()), g_free);
    pugi::xml_node node = node_.append_child("image");
    const Eigen::Vector2i size(columns, static_cast<int>(pixels.size()) / columns);
    set_area(node, {Point::Zero(), side * size.cast<float>()});
    node.append_attribute("href") = (std::string("data:image/png;base64,") + text.get()).c_str();
}

void Canvas::text(const Point& at, std::string_view text, const Font& font)
{
    pugi::xml_node node =
        shape("text", {.fill = font.colour, .stroke = font.halo ? "#ffffff" : "none", .width = 3});
    set_number(node, "x", at.x());
    set_number(node, "y", at.y());
    set_number(node, "font-size", font.size);
    node.append_attribute("text-anchor") = font.anchor;
    if (font.bold) {
        node.append_attribute("font-weight") = "bold";
    }
    if (font.halo) {
        node.append_attribute("paint-order") = "stroke";
        node.append_attribute("stroke-opacity") = "0.8";
    }
    node.text() = printable_text(text).c_str();
}

pugi::xml_node Canvas::shape(const char* name, const Style& style)
{
    pugi::xml_node node = node_.append_child(name);
    node.append_attribute("fill") = style.fill.c_str();
    if (style.stroke != "none") {
        node.append_attribute("stroke") = style.stroke.c_str();
        set_number(node, "stroke-width", style.width);
    }
    if (style.opacity < 1) {
        set_number(node, "fill-opacity", style.opacity);
    }
    if (!style.dashes.empty()) {
        node.append_attribute("stroke-dasharray") = style.dashes.c_str();
    }
    return node;
}

std::string Page::finish(const Point& size)
{
    pugi::xml_node paper = root_.prepend_child("rect");
    paper.append_attribute("width") = "100%";
    paper.append_attribute("height") = "100%";
    paper.append_attribute("fill") = "#ffffff";
    root_.append_attribute("xmlns") = "http://www.w3.org/2000/svg";
    root_.append_attribute("width") = size.x();
    root_.append_attribute("height") = size.y();
    root_.append_attribute("viewBox") = fmt::format("0 0 {} {}", size.x(), size.y()).c_str();
    root_.append_attribute("font-family") = "DejaVu Sans, Verdana, sans-serif";
    root_.append_attribute("fill-rule") = "evenodd";
    root_.append_attribute("stroke-linecap") = "round";
    root_.append_attribute("stroke-linejoin") = "round";

    std::ostringstream text;
    document_.save(text, " ");
    return text.str();
}

float text_width(std::string_view text, float size)
{
    float ems = 0;
    for (const char32_t character : printable_characters(text)) {
        ems += g_unichar_iswide(character) != 0 ? 1.0F : 0.62F;
    }
    return ems * size;
}

} // namespace atrium::plan
