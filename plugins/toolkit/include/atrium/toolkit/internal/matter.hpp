#pragma once

#include <span>
#include <vector>

#include <atrium/occlusion_ray.hpp>
#include <atrium/traversal.hpp>

namespace atrium::toolkit {

struct Line;

/// Tells matter from air, on any structure. It owns scratch space, so it belongs to one thread, and
/// a span that it returns lasts until its next call. Faces of `air` never make matter.
///
/// Along a line through a closed mesh, matter is where more faces have been entered than left,
/// within the mesh's bounds. In an open mesh, front and back faces pair like brackets, and a face
/// that is left over is a sheet. Both rules read the same from either end.
class MatterFinder {
public:
    using ObjectFilter = FunctionRef<bool(const Object&)>;

    /// OcclusionRay's answer, among the objects that the segment sees and `counts` accepts.
    /// A promise that it `starts_in_air` saves searching far beyond its ends, in terrain and in
    /// most closed meshes. A hill that it enters and does not leave may then read as a sheet.
    [[nodiscard]] std::span<const Layer> layers(const Traversal& geometry, const Segment& segment,
                                                ObjectFilter counts, bool starts_in_air = false);

    /// Whether a point is in this object's matter. For an open mesh, whether it lies between
    /// partners along one of the mesh's own axes.
    [[nodiscard]] bool contains(const Traversal& geometry, const Object& object, const Vec3& point);

    /// Whether a point is in the matter of any object that `counts` accepts.
    [[nodiscard]] bool in_matter(const Traversal& geometry, const Vec3& point, ObjectFilter counts);

private:
    struct Crossing {
        double distance;
        /// In the mesh's space; zero for the bounds of an inward mesh.
        Eigen::Vector3d normal;
        std::uint32_t part;
        std::uint32_t triangle;
        MaterialId material;
        bool front;
        bool paired = false;
    };
    /// A sheet if its ends are equal.
    struct MatterInterval {
        double enter;
        double exit;
        MaterialId material;
        MaterialId exit_material;
    };

    /// Adds the crossings within `reach` of the line's origin, one `way` (1 or -1), and perhaps
    /// others. Cuts `reach` to just past the nearest that is farther than `enough`.
    void add_crossings(const Traversal& geometry, const Object& object, const Line& line,
                       float sign, double& reach, double enough = infinity);
    /// Leaves those between two distances, each once.
    void keep_crossings(double from, double to);
    /// Finds the crossings so far behind and ahead of the line's origin.
    void collect(const Traversal& geometry, const Object& object, const Line& line,
                 double behind = infinity, double ahead = infinity);
    /// The same from a point in the air. In a closed mesh, what is still entered at `length` is
    /// left farther on.
    void collect_from_air(const Traversal& geometry, const Object& object, const Line& line,
                          double length);
    /// The same for open terrain, which may go on for kilometres. While fronts and backs take
    /// turns, it looks only so far beyond 0 and `length` as to find the partners of those between.
    void collect_from_ground(const Traversal& geometry, const Object& object, const Line& line,
                             double length);
    /// Whether a point in the mesh's space has the front of a face below it, and none above.
    [[nodiscard]] bool is_above_ground(const Traversal& geometry, const Object& object,
                                       const Eigen::Vector3d& local);
    /// Fills `intervals_` for the whole of the segment's line, which is in world space.
    void follow_segment(const Traversal& geometry, const Object& object, const Segment& segment,
                        Line line, double length, bool starts_in_air);
    /// Along the line. Returns the distance within which two of them are in one place.
    double sort_crossings(const Object& object, const Line& line);
    /// Fills `intervals_` from `crossings_`.
    void find_intervals(const Object& object, const Line& line);
    void close_at_bounds(const Object& object, const Line& line);
    void pair_crossings();
    void join_crossings(double tolerance);
    void add_interval(const MatterInterval& interval);

    std::vector<Crossing> crossings_;
    std::vector<Crossing*> open_;
    std::vector<MatterInterval> intervals_;
    std::vector<const Object*> objects_;
    std::vector<Layer> layers_;
};

} // namespace atrium::toolkit
