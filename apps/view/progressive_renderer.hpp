#pragma once

#include <atrium/function_ref.hpp>
#include <atrium/ray_tracer.hpp>

namespace atrium::view {

/// Spends about the same time on each frame. While the view changes, that sets the resolution. Once
/// it stands still, the picture is drawn again in bands, sharper and with ambient occlusion.
class Film {
public:
    /// All that the picture depends on.
    struct Subject {
        Camera camera;
        /// Its `samples` are the most that are taken.
        RenderSettings settings;
        /// The most pixels.
        int columns = 0;
        int rows = 0;
        bool adapts = true;
        /// Any number that changes when the world does.
        std::uint64_t world = 0;

        friend bool operator==(const Subject&, const Subject&) = default;
    };
    /// Renders, and returns the seconds that it took.
    using Render = FunctionRef<double(const Camera&, const RenderSettings&, Picture&)>;

    static constexpr double seconds_a_frame = 0.018;

    /// Returns whether the picture has changed.
    bool expose(const Subject& subject, Render render);
    /// For when rays may have become far slower.
    void forget_speed() { seconds_a_pixel_ = 1; }

    [[nodiscard]] const Picture& picture() const { return picture_; }
    /// Whether there is nothing more to do until the subject changes.
    [[nodiscard]] bool is_finished() const { return sample_ >= subject_.settings.samples; }

private:
    /// Of this many pixels at most, and the subject's shape.
    [[nodiscard]] Picture blank(double pixels) const;
    [[nodiscard]] double affordable_pixels() const;
    void draw_whole(Render render);
    void enlarge();
    void refine_band(Render render);

    Subject subject_;
    Picture picture_;
    double seconds_a_pixel_ = 1;

    /// The sample that is being taken, and its next row; -1 before the first.
    int sample_ = -1;
    int row_ = 0;
    double seconds_a_row_ = 0;
    Picture band_;
    /// Red, green and blue, of 20 bits each.
    std::vector<std::uint64_t> sums_;
};

} // namespace atrium::view
