#pragma once

#include <atrium/toolkit/internal/matter.hpp>

#include "shape_search.hpp"

namespace atrium::generic {

/// A contact with one face, relative to the shape's centre.
struct FaceContact {
    FaceContact(const ShapeFace& touched, const Penetration& how) : face(touched), pressed(how) {}

    ShapeFace face;
    Penetration pressed;
};

/// Finds the contacts of a shape at rest. It owns scratch space, so it belongs to one thread.
class ContactFinder {
public:
    /// Returns them by the age of their objects, and the deepest first within each. The span lasts
    /// until the next call.
    [[nodiscard]] std::span<const FaceContact> find(const Traversal& geometry,
                                                    const ConvexShape& shape, ContactMode mode);

private:
    void gather(const Object& object, ShapeSearch& search);
    void add_exit(const Object& object);
    [[nodiscard]] std::optional<FaceContact> exit_within(const Object& object, double reach,
                                                         bool must_be_exposed);
    void choose(ContactMode mode);
    void add_any_exit();
    [[nodiscard]] bool is_real(FaceContact& contact);
    [[nodiscard]] double depth_along(Double3 normal, Double3 point) const;
    [[nodiscard]] bool is_internal_edge(const FaceContact& contact) const;
    Visit visit_faces(const Object& object, const Probe& probe,
                      ShapeSearch::FaceVisitor visit) const;
    [[nodiscard]] double burial_distance(const FaceContact& contact) const;
    [[nodiscard]] bool is_buried(const FaceContact& contact);
    [[nodiscard]] bool lies_behind(const FaceContact& contact, const FaceContact& other) const;
    void add_covered(FaceContact contact, std::size_t real_count);

    ShapeFilters filters_ = ShapeFilters::best();
    const Traversal* geometry_ = nullptr;
    const ConvexShape* shape_ = nullptr;
    /// Whether the shape's core reaches a face, or lies in matter.
    bool is_deep_ = false;
    std::size_t objects_touched_ = 0;
    toolkit::MatterFinder matter_;
    ClipScratch clipped_;
    std::vector<const Object*> objects_;
    /// One for each face that the shape touches, and for each way out of matter.
    std::vector<FaceContact> candidates_;
    std::vector<FaceContact> exits_;
    /// Candidates, in the order in which they are looked at.
    std::vector<FaceContact*> order_;
    std::vector<const FaceContact*> covered_;
    std::vector<FaceContact> found_;
};

} // namespace atrium::generic
