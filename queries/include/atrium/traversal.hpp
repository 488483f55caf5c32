#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <atrium/frame.hpp>
#include <atrium/function_ref.hpp>
#include <atrium/value.hpp>

namespace atrium {

/// The space that a traversal searches: a box whose centre moves from `origin` to
/// `origin + limit * direction`. With no size it is a ray, and with no direction a box.
/// A visitor may lower `limit` and `half_size` as it finds things.
struct Probe {
    Vec3 origin = Vec3::Zero();
    /// Of any length.
    Vec3 direction = Vec3::Zero();
    float limit = 0;
    Vec3 half_size = Vec3::Zero();
    /// Optional, for a search of another shape: a structure may skip any box that this rejects.
    const FunctionRef<bool(const Box&)>* wanted = nullptr;
    /// Optional. A structure adds the number of nodes that it tests, for `atrium bench`.
    std::uint64_t* nodes_visited = nullptr;

    [[nodiscard]] static Probe around(const Box& box)
    {
        // Rounding moves the centre, so measure from where it lands.
        const Vec3 centre = box.center();
        return {.origin = centre, .half_size = (box.max() - centre).cwiseMax(centre - box.min())};
    }
};

/// What a visitor returns.
enum class Visit : bool { stop, more };

/// A structure as of one build, and all that a query needs in order to run on any structure.
/// Immutable, so any thread may use it.
///
/// Visitors get candidates: everything that the probe touches and perhaps more, perhaps more than
/// once, and as near to front to back as the structure can cheaply manage. Calls may nest. Both
/// return `stop` if the visitor did.
class Traversal {
public:
    using ObjectVisitor = FunctionRef<Visit(const Object&)>;
    using TriangleVisitor =
        FunctionRef<Visit(std::uint32_t part, std::span<const std::uint32_t> triangles)>;
    using ObjectPairVisitor = FunctionRef<Visit(const Object&, const Object&)>;
    /// Takes a part and a triangle of one object, and then of another.
    using TrianglePairVisitor =
        FunctionRef<Visit(std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t)>;

    explicit Traversal(std::shared_ptr<const Frame> frame) : frame_(std::move(frame)) {}
    Traversal(const Traversal&) = delete;
    Traversal& operator=(const Traversal&) = delete;
    virtual ~Traversal() = default;

    [[nodiscard]] const Frame& frame() const { return *frame_; }

    /// `probe` is in world space. Objects without triangles are never visited.
    virtual Visit visit_objects(const Probe& probe, ObjectVisitor visit) const = 0;
    /// `object` is one of this frame's, and `probe` is in its mesh's space.
    virtual Visit visit_triangles(const Object& object, const Probe& probe,
                                  TriangleVisitor visit) const = 0;

    // Shortcuts that a structure may offer. Where it returns nothing, queries do without.

    /// Visits the triangles within `radius` of a point, the nearest about first. Both are in the
    /// mesh's space, and a visitor may lower the radius.
    virtual std::optional<Visit> visit_nearest(const Object& /*object*/, const Vec3& /*point*/,
                                               const float& /*radius*/,
                                               TriangleVisitor /*visit*/) const
    {
        return std::nullopt;
    }
    /// Visits the pairs of objects whose padded bounds touch, each once.
    virtual std::optional<Visit> visit_object_pairs(ObjectPairVisitor /*visit*/) const
    {
        return std::nullopt;
    }
    /// Visits the pairs of two objects' triangles that come within `margin` in world space.
    virtual std::optional<Visit> visit_triangle_pairs(const Object& /*a*/, const Object& /*b*/,
                                                      float /*margin*/,
                                                      TrianglePairVisitor /*visit*/) const
    {
        return std::nullopt;
    }

    /// The memory that the structure holds, beyond the kernel's meshes and objects.
    [[nodiscard]] virtual std::size_t bytes() const = 0;
    /// A map of whatever else the structure counts about itself, for reports.
    [[nodiscard]] virtual Value statistics() const { return Value::map(); }

private:
    std::shared_ptr<const Frame> frame_;
};

} // namespace atrium
