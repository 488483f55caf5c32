#pragma once

#include <atrium/collision.hpp>
#include <atrium/toolkit/internal/ray_hits.hpp>
#include <atrium/traversal.hpp>

#include "shape_filter.hpp"
#include "shape_triangle.hpp"

namespace atrium::generic {

/// A face of an object, relative to a shape's centre. Its corners run counter-clockwise as seen
/// from the front, even in a mirrored object.
struct ShapeFace {
    /// Returns nothing if the triangle is of air, or has no area.
    [[nodiscard]] static std::optional<ShapeFace> of(const toolkit::TriangleRef& which,
                                                     const toolkit::Corners& own, Double3 centre);

    [[nodiscard]] MaterialId material() const
    {
        return which.object->material_of(*which.mesh, which.triangle);
    }

    toolkit::TriangleRef which;
    ExactTriangle triangle;
};

/// Places a triangle of an object's own space relative to `centre`. Returns nothing if it has no
/// area there.
[[nodiscard]] std::optional<ExactTriangle> placed(const Object& object, const toolkit::Corners& own,
                                                  Double3 centre);

/// Finds the faces that a shape may touch, as it moves or at rest. The structure supplies packets
/// of triangles from the shape's bounding box, and the wide tests rule out nearly all that the
/// exact tests would.
class ShapeSearch {
public:
    using FaceVisitor = FunctionRef<Visit(const ShapeFace&)>;

    /// All three must outlive the search.
    ShapeSearch(const Traversal& geometry, const ConvexShape& shape, const ShapeFilters& filters,
                const Motion& motion = {});

    /// Visits the objects that the shape sees and may touch, perhaps more than once.
    template <class Visitor>
    void visit_objects(const Visitor& visit)
    {
        geometry_.visit_objects(probe_, [&](const Object& object) {
            return shape_.sees(object) ? visit(object) : Visit::more;
        });
    }
    /// Replaces `found` with those objects, each once, the oldest first.
    void find_objects(std::vector<const Object*>& found);
    /// Visits the faces of an object that the shape may touch, perhaps more than once.
    Visit visit_faces(const Object& object, FaceVisitor visit);

    /// In metres of travel. Whatever the shape meets later is skipped.
    [[nodiscard]] float limit() const { return probe_.limit; }
    void lower_limit(float limit) { probe_.limit = local_.limit = limit; }

private:
    void enter(const Object& object);

    const Traversal& geometry_;
    const ConvexShape& shape_;
    ShapeFilters::Filter filter_;
    /// The axes of the filter's frame.
    std::array<Double3, 3> axes_;
    Double3 direction_;
    FilterInput input_;
    Probe probe_;
    /// In the space of the object that is being searched.
    Probe local_;
};

} // namespace atrium::generic
