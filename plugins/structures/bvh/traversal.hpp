#pragma once

#include "routines.hpp"

namespace atrium::bvh {

class BvhTraversal final : public Traversal {
public:
    BvhTraversal(std::shared_ptr<const Frame> frame, Trees trees, std::size_t top_bytes)
        : Traversal(std::move(frame)), trees_(std::move(trees)), top_bytes_(top_bytes)
    {
    }

    [[nodiscard]] const Trees& trees() const { return trees_; }

    Visit visit_objects(const Probe& probe, ObjectVisitor visit) const override
    {
        return routines_.objects(trees_, probe, visit);
    }

    Visit visit_triangles(const Object& object, const Probe& probe,
                          TriangleVisitor visit) const override
    {
        return object.bounds.isEmpty()
                   ? Visit::more
                   : routines_.triangles(trees_.instances.shape(object.id.slot), probe, visit);
    }

    [[nodiscard]] bool stores_packets() const override { return true; }

    Visit visit_packets(const Object& object, const Probe& probe,
                        PacketVisitor visit) const override
    {
        return object.bounds.isEmpty()
                   ? Visit::more
                   : routines_.packets(trees_.instances.shape(object.id.slot), probe, visit);
    }

    std::optional<Visit> visit_nearest_objects(const Vec3& point, const float& radius,
                                               ObjectVisitor visit) const override
    {
        return routines_.nearest_objects(trees_, point, radius, visit);
    }

    std::optional<Visit> visit_nearest(const Object& object, const Vec3& point, const float& radius,
                                       TriangleVisitor visit) const override
    {
        return object.bounds.isEmpty() ? Visit::more
                                       : routines_.nearest(trees_.instances.shape(object.id.slot),
                                                           point, radius, visit);
    }

    std::optional<Visit> visit_object_pairs(ObjectPairVisitor visit) const override
    {
        return routines_.object_pairs(trees_, visit);
    }

    std::optional<Visit> visit_triangle_pairs(const Object& a, const Object& b, float margin,
                                              TrianglePairVisitor visit) const override
    {
        return a.bounds.isEmpty() || b.bounds.isEmpty()
                   ? Visit::more
                   : routines_.triangle_pairs(trees_, a, b, margin, visit);
    }

    [[nodiscard]] std::size_t bytes() const override
    {
        return top_bytes_ + trees_.instances.bytes();
    }

private:
    SearchRoutines routines_ = SearchRoutines::best();
    Trees trees_;
    std::size_t top_bytes_;
};

} // namespace atrium::bvh
