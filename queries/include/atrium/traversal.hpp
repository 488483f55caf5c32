#pragma once

/// @file
/// The interface between structures and queries. A structure that implements it gets every generic
/// query, and a query that is written against it runs on every structure.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <atrium/frame.hpp>
#include <atrium/function_ref.hpp>
#include <atrium/triangle_packet.hpp>
#include <atrium/value.hpp>

namespace atrium {

/// The space that a traversal searches: an axis-aligned box whose centre moves from `origin` to
/// `origin + limit * direction`. With no size it is a ray, and with no direction it is a box. A
/// visitor may lower `limit` and `half_size` as it finds things, and the rest of the traversal then
/// skips more.
struct Probe {
    /// Where the box's centre starts.
    Vec3 origin = Vec3::Zero();
    /// The direction in which it moves. It need not be normalised.
    Vec3 direction = Vec3::Zero();
    /// How far it moves, in multiples of `direction`.
    float limit = 0;
    /// Half of the box's length along each axis.
    Vec3 half_size = Vec3::Zero();
    /// An optional test, for a search of another shape. A structure may skip any box that it
    /// rejects. It must outlive the traversal.
    const FunctionRef<bool(const Box&)>* wanted = nullptr;
    /// An optional counter, to which a structure adds the number of nodes that it tests, for
    /// `atrium bench`.
    std::uint64_t* nodes_visited = nullptr;

    /// Makes a probe that stands still and covers all of `box`.
    [[nodiscard]] static Probe around(const Box& box)
    {
        // Rounding moves the centre, so measure from where it lands.
        const Vec3 centre = box.center();
        return {.origin = centre, .half_size = (box.max() - centre).cwiseMax(centre - box.min())};
    }
};

/// What a visitor returns.
enum class Visit : bool {
    stop, ///< Ends the traversal.
    more, ///< Asks for the next candidate.
};

/// A structure as of one build, reduced to what a query needs in order to run on any structure. It
/// is immutable, so any thread may use it.
///
/// Visitors get candidates: everything that the probe touches and perhaps more, perhaps more than
/// once, and as nearly front to back as the structure can cheaply manage. A visitor may start
/// another traversal. Each `visit_` function returns Visit::stop if its visitor did.
class Traversal {
public:
    /// Takes one candidate object, which lives as long as the frame.
    using ObjectVisitor = FunctionRef<Visit(const Object&)>;
    /// Takes the index of a mesh part, and a batch of candidate triangles in it. The span lasts
    /// only for the call.
    using TriangleVisitor =
        FunctionRef<Visit(std::uint32_t part, std::span<const std::uint32_t> triangles)>;
    /// Takes the index of a mesh part, and a packet of candidate triangles in it. The packet lasts
    /// only for the call.
    using PacketVisitor = FunctionRef<Visit(std::uint32_t part, const TrianglePacket& packet)>;
    /// Takes two candidate objects, in either order.
    using ObjectPairVisitor = FunctionRef<Visit(const Object&, const Object&)>;
    /// Takes the indices of a part and a triangle of one object, and then those of the other.
    using TrianglePairVisitor =
        FunctionRef<Visit(std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t)>;

    /// Keeps alive the frame that the structure was built for.
    explicit Traversal(std::shared_ptr<const Frame> frame) : frame_(std::move(frame)) {}
    Traversal(const Traversal&) = delete;
    Traversal& operator=(const Traversal&) = delete;
    /// Runs once no snapshot holds this version of the structure.
    virtual ~Traversal() = default;

    /// The objects that it holds. The reference lasts as long as the traversal.
    [[nodiscard]] const Frame& frame() const { return *frame_; }

    /// Visits the objects that a probe in world space may touch. Objects without triangles are
    /// never visited.
    virtual Visit visit_objects(const Probe& probe, ObjectVisitor visit) const = 0;
    /// Visits the triangles of one of this frame's objects that a probe may touch. The probe is in
    /// the space of the object's mesh.
    virtual Visit visit_triangles(const Object& object, const Probe& probe,
                                  TriangleVisitor visit) const = 0;

    /// Whether the structure stores packets. If not, a query whose test of one triangle is cheap
    /// does better with visit_triangles() than with visit_packets().
    [[nodiscard]] virtual bool stores_packets() const { return false; }

    /// Like visit_triangles(), for queries that test eight triangles at once. The default copies
    /// that function's candidates into packets. A structure that stores packets saves the copy.
    virtual Visit visit_packets(const Object& object, const Probe& probe, PacketVisitor visit) const
    {
        const auto parts = object.mesh.parts();
        const auto pack = [&](std::uint32_t part, std::span<const std::uint32_t> triangles) {
            for (std::size_t first = 0; first < triangles.size(); first += TrianglePacket::pairs) {
                TrianglePacket packet;
                for (std::size_t lane = 0; lane < TrianglePacket::pairs; ++lane) {
                    const std::size_t at = first + lane;
                    const std::uint32_t triangle = triangles[std::min(at, triangles.size() - 1)];
                    packet.set_alone(lane,
                                     at < triangles.size() ? triangle : TrianglePacket::no_triangle,
                                     parts[part]->corners(triangle));
                }
                if (visit(part, packet) == Visit::stop) {
                    return Visit::stop;
                }
            }
            return Visit::more;
        };
        return visit_triangles(object, probe, pack);
    }

    /// An optional shortcut: visits the objects that may be within a radius of a point, each once,
    /// roughly the nearest first. A visitor may lower the radius. The default returns nothing, and
    /// queries then use visit_objects().
    virtual std::optional<Visit> visit_nearest_objects(const Vec3& /*point*/,
                                                       const float& /*radius*/,
                                                       ObjectVisitor /*visit*/) const
    {
        return std::nullopt;
    }
    /// An optional shortcut: visits an object's triangles that are within a radius of a point,
    /// roughly the nearest first. Both are in the mesh's space, and a visitor may lower the radius.
    /// The default returns nothing, and queries then use visit_triangles().
    virtual std::optional<Visit> visit_nearest(const Object& /*object*/, const Vec3& /*point*/,
                                               const float& /*radius*/,
                                               TriangleVisitor /*visit*/) const
    {
        return std::nullopt;
    }
    /// An optional shortcut: visits each pair of objects whose padded bounds touch, once. The
    /// default returns nothing, and queries then use visit_objects().
    virtual std::optional<Visit> visit_object_pairs(ObjectPairVisitor /*visit*/) const
    {
        return std::nullopt;
    }
    /// An optional shortcut: visits the pairs of two objects' triangles that come within a margin
    /// of each other, in metres of world space. The default returns nothing, and queries then use
    /// visit_triangles().
    virtual std::optional<Visit> visit_triangle_pairs(const Object& /*a*/, const Object& /*b*/,
                                                      float /*margin*/,
                                                      TrianglePairVisitor /*visit*/) const
    {
        return std::nullopt;
    }

    /// The memory that the structure holds, not counting the kernel's meshes and objects.
    [[nodiscard]] virtual std::size_t bytes() const = 0;
    /// A map of whatever else the structure counts about itself, for reports.
    [[nodiscard]] virtual Value statistics() const { return Value::map(); }

private:
    std::shared_ptr<const Frame> frame_;
};

} // namespace atrium
