#pragma once

#include <span>
#include <vector>

#include <atrium/occlusion_ray.hpp>
#include <atrium/traversal.hpp>

namespace atrium::toolkit {

struct Line;

/// Tells matter from air, on any structure. It owns scratch space, so it belongs to one thread, and
/// a span that it returns lasts until its next call.
///
/// It casts a line through each object, collects the faces that the line crosses, and sorts them:
/// - In a closed mesh, matter is where the line has entered more faces than it has left (the
///   winding number), within the mesh's bounds.
/// - In an open mesh, the line is in matter from a front face until the matching back face. A face
///   with no match is a sheet, which has its material's thickness.
///
/// Both rules give the same answer from either end of the line. Faces of `air` never make matter.
class MatterFinder {
public:
    using ObjectFilter = FunctionRef<bool(const Object&)>;

    /// Which of an open mesh's own axes to look along.
    enum class Axes : std::uint8_t { all, only_y };

    /// OcclusionRay's answer, among the objects that the segment sees and `counts` accepts.
    ///
    /// `starts_in_air` is a promise that saves searching far beyond the segment's ends, in terrain
    /// and in most closed meshes. A hill that the segment enters and does not leave may then be
    /// reported as a sheet.
    [[nodiscard]] std::span<const Layer> layers(const Traversal& geometry, const Segment& segment,
                                                ObjectFilter counts, bool starts_in_air = false);

    /// Whether a point is in this object's matter. In an open mesh it is if it lies between a
    /// matching front and back face along one of the mesh's own axes.
    [[nodiscard]] bool contains(const Traversal& geometry, const Object& object, const Vec3& point,
                                Axes axes = Axes::all);

    /// Whether a point is in the matter of any object that `counts` accepts.
    [[nodiscard]] bool in_matter(const Traversal& geometry, const Vec3& point, ObjectFilter counts);

private:
    /// Where the line passes through a face.
    struct Crossing {
        double distance;
        /// The face's normal in the mesh's space. It is zero for the bounds of an inward-facing
        /// mesh.
        Eigen::Vector3d normal;
        std::uint32_t part;
        std::uint32_t triangle;
        MaterialId material;
        bool front;
        bool paired = false;
    };
    /// A stretch of the line that is in matter. It is a sheet if its ends are equal.
    struct MatterInterval {
        double enter;
        double exit;
        MaterialId material;
        MaterialId exit_material;
    };

    /// Adds the crossings within `reach` of the line's origin, and perhaps others. It searches
    /// ahead if `sign` is 1, and behind if it is -1. Once it finds a crossing farther than
    /// `enough`, it lowers `reach` to just past that one.
    void add_crossings(const Traversal& geometry, const Object& object, const Line& line,
                       float sign, double& reach, double enough = infinity);
    /// Keeps only the crossings between two distances, each once.
    void keep_crossings(double from, double to);
    /// Replaces `crossings_` with those up to these distances behind and ahead of the line's
    /// origin.
    void collect(const Traversal& geometry, const Object& object, const Line& line,
                 double behind = infinity, double ahead = infinity);
    /// Like collect(), from a point that is known to be in the air. If the line is still inside a
    /// closed mesh where the search ends, exits are made up beyond `length`.
    void collect_from_air(const Traversal& geometry, const Object& object, const Line& line,
                          double length);
    /// Like collect(), for open terrain, which may go on for kilometres. As long as front and back
    /// faces alternate, it looks only far enough beyond 0 and `length` to match the faces between
    /// them.
    void collect_from_ground(const Traversal& geometry, const Object& object, const Line& line,
                             double length);
    /// Replaces `crossings_` with all those ahead of the line's origin, or behind it if `sign` is
    /// -1.
    void collect_half(const Traversal& geometry, const Object& object, const Line& line,
                      float sign);
    /// Whether that half of the line leaves matter that it has not entered. If not, the origin is
    /// in the air, and the other half need not be searched.
    [[nodiscard]] bool leaves_matter(const Traversal& geometry, const Object& object,
                                     const Line& line, float sign);
    /// Whether a point in the mesh's space has the front of a face below it, and none above.
    [[nodiscard]] bool is_above_ground(const Traversal& geometry, const Object& object,
                                       const Eigen::Vector3d& local);
    /// Fills `intervals_` for the whole of the segment's line, which is in world space.
    void follow_segment(const Traversal& geometry, const Object& object, const Segment& segment,
                        Line line, double length, bool starts_in_air);
    /// Sorts the crossings along the line. Returns the distance within which two of them coincide.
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

/// The thickness with which a layer counts as a wall, given the start and the unit direction of its
/// segment. The rock round an inward mesh ends at the bounds only by convention, and thins to
/// nothing where a face comes near them. There it counts as no thinner than a sheet.
[[nodiscard]] float wall_thickness(const Frame& frame, const Layer& layer, const Vec3& from,
                                   const Vec3& direction);

} // namespace atrium::toolkit
