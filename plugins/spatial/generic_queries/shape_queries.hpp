#pragma once

#include "contact_finder.hpp"

namespace atrium::generic {

/// Answers Collision's sweeps, contacts and overlaps. It owns scratch space, so it belongs to one
/// thread, and a span that it returns lasts until its next call.
class ShapeQueries {
public:
    [[nodiscard]] Hit sweep(const Traversal& geometry, const Sweep& sweep);
    [[nodiscard]] std::span<const Contact> contacts(const Traversal& geometry, const Shape& shape,
                                                    ContactMode mode);
    [[nodiscard]] std::span<const ObjectId> overlaps(const Traversal& geometry, const Shape& shape);

private:
    [[nodiscard]] Hit describe(const ShapeFace& face, Double3 point, Double3 normal) const;
    [[nodiscard]] bool touches(const Object& object, ShapeSearch& search) const;
    [[nodiscard]] bool lies_in(const Traversal& geometry, const Object& object);

    ShapeFilters filters_ = ShapeFilters::best();
    ConvexShape shape_;
    ContactFinder finder_;
    toolkit::MatterFinder matter_;
    ClipScratch clipped_;
    std::vector<const Object*> objects_;
    std::vector<Contact> contacts_;
    std::vector<ObjectId> overlaps_;
};

} // namespace atrium::generic
