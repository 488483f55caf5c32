#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <sound/sound_geometry.hpp>

namespace atrium::sound::acoustics {

[[nodiscard]] float length_of(std::span<const Vec3> points);
/// Returns the point that is `distance` from `from` toward `to`, but not beyond it.
[[nodiscard]] Vec3 toward(const Vec3& from, const Vec3& to, float distance);

/// Shapes polylines with a few rays each, whatever the meshes that they pass. See rough_paths.cpp.
class RoughPaths {
public:
    explicit RoughPaths(SoundRays& rays) : rays_(rays) {}

    /// Sets the objects of the two ends, which block nothing.
    void ignore(const std::array<ObjectId, 2>& objects) { ignored_ = objects; }
    /// The rays that have been cast so far.
    [[nodiscard]] std::uint64_t work() const { return work_; }

    [[nodiscard]] bool is_free(const Vec3& from, const Vec3& to);
    /// Sets `hits` to all the faces between two points, the nearest first.
    void find_hits(const Vec3& from, const Vec3& to, std::vector<Hit>& hits);
    /// Returns two points by which a free way leads over all that is between the ends.
    [[nodiscard]] std::optional<std::array<Vec3, 2>> over_the_top(const Vec3& from, const Vec3& to);
    /// Shortens a polyline between its first and last points. A blocked leg is dropped or kept, but
    /// no new one is made. Corners are located to `tolerance` metres, which must be positive.
    void tighten(std::vector<Vec3>& points, float tolerance);

private:
    [[nodiscard]] std::optional<Hit> first_hit(const Vec3& from, const Vec3& to);
    /// A free way up from an end, as an offset. It leans if something hangs right over the end.
    [[nodiscard]] Vec3 riser_at(const Vec3& end);
    /// One pass from the first point to the last. It leaves the points in reverse order.
    void cut_corners(std::vector<Vec3>& points);
    /// Moves each bend up or down, and sideways, toward the line between its neighbours.
    void slide_bends(std::vector<Vec3>& points);

    SoundRays& rays_;
    std::array<ObjectId, 2> ignored_;
    std::uint64_t work_ = 0;
    float tolerance_ = 1;
    std::vector<Vec3> kept_;
};

} // namespace atrium::sound::acoustics
