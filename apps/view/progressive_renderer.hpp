#pragma once

#include <atrium/function_ref.hpp>
#include <atrium/ray_tracer.hpp>

namespace atrium::view {

/// Spends about the same time on each frame. While the view changes, that sets the resolution. Once
/// it stands still, the picture is drawn again in bands, sharper and with ambient occlusion.
class ProgressiveRenderer {
public:
    /// All that the picture depends on.
    struct Inputs {
        Camera camera;
        /// Its `samples` are the most that are taken.
        RenderSettings settings;
        /// The most pixels.
        int columns = 0;
        int rows = 0;
        bool adapts = true;
        /// Any number that changes when the world does.
        std::uint64_t world = 0;

        friend bool operator==(const Inputs&, const Inputs&) = default;
    };
    /// Renders, and returns the seconds that it took.
    using Render = FunctionRef<double(const Camera&, const RenderSettings&, Picture&)>;

    /// The time budget for rays in each frame. More gives a sharper picture, and a lower frame
    /// rate.
    static constexpr double seconds_per_frame = 0.018;

    /// Returns whether the picture has changed.
    bool render_frame(const Inputs& inputs, Render render);
    /// Call it when rays may have become far slower, so that the next frame is a small one.
    void reset_timing() { seconds_per_pixel_ = 1; }

    [[nodiscard]] const Picture& picture() const { return picture_; }
    /// Whether there is nothing more to do until the inputs change.
    [[nodiscard]] bool is_finished() const { return sample_ >= inputs_.settings.samples; }

private:
    /// An empty picture with at most this many pixels, and the view's aspect ratio.
    [[nodiscard]] Picture blank(double pixels) const;
    [[nodiscard]] double affordable_pixels() const;
    void draw_whole(Render render);
    void enlarge();
    void refine_band(Render render);

    Inputs inputs_;
    Picture picture_;
    double seconds_per_pixel_ = 1;

    /// The sample that is being taken, and its next row; -1 before the first.
    int sample_ = -1;
    int row_ = 0;
    double seconds_per_row_ = 0;
    Picture band_;
    /// For each pixel, the sums of its samples' red, green and blue, packed in 20 bits each.
    std::vector<std::uint64_t> sums_;
};

} // namespace atrium::view
