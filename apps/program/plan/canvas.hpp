#pragma once

#include <span>
#include <string>
#include <string_view>

#include <pugixml.hpp>

#include "section.hpp"

namespace atrium::plan {

struct Style {
    std::string fill = "none";
    std::string stroke = "none";
    float width = 1;
    std::string dashes{};
    /// The opacity of the fill.
    float opacity = 1;
};

struct Font {
    float size = 13;
    std::string colour = "#2b303b";
    bool bold = false;
    /// start, middle or end.
    const char* anchor = "start";
    /// A pale rim that keeps text legible over lines.
    bool halo = false;
};

/// Red, green and blue up to 255, and opacity up to 1.
using Pixel = Eigen::Array4f;

/// The bytes of a PNG file. Pixels go row after row.
[[nodiscard]] std::string pixels_to_png(std::span<const Pixel> pixels, int columns);

/// An SVG element to draw in.
class Canvas {
public:
    explicit Canvas(pugi::xml_node node) : node_(node) {}

    /// A part with its own origin. What is drawn beyond its size is cut off.
    [[nodiscard]] Canvas viewport(const Area& area);

    /// A part with its own origin.
    [[nodiscard]] Canvas moved(const Point& origin);

    /// Lines are closed if the style fills them.
    void lines(std::span<const Line> lines, const Style& style);
    void line(const Line& line, const Style& style) { lines({&line, 1}, style); }
    void rectangle(const Area& area, const Style& style);
    void circle(const Point& center, float radius, const Style& style);
    /// From the origin on, with pixels of this `side`.
    void picture(std::span<const Pixel> pixels, int columns, float side);
    /// `at` is on the baseline. Whatever `text` holds, it stays text.
    void text(const Point& at, std::string_view text, const Font& font);

private:
    pugi::xml_node shape(const char* name, const Style& style);

    pugi::xml_node node_;
};

/// An SVG document on white paper.
class Page {
public:
    [[nodiscard]] Canvas canvas() { return Canvas(root_); }
    /// Returns the SVG text. The size is given last, since it depends on what was drawn.
    [[nodiscard]] std::string finish(const Point& size);

private:
    pugi::xml_document document_;
    pugi::xml_node root_ = document_.append_child("svg");
};

/// An overestimate, since whatever shows the SVG chooses the font.
[[nodiscard]] float text_width(std::string_view text, float size);

} // namespace atrium::plan
