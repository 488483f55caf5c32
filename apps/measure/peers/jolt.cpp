// Jolt as a peer. It is put together from the parts of a PhysicsSystem that find collisions: the
// body manager, the broad phase and the narrow phase. So it pays for no simulation, and can move
// bodies in batches as its simulation does.

#include "jolt.hpp"

// This has to come before Jolt's other headers.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Geometry/GJKClosestPoint.h>
#include <Jolt/Geometry/OrientedBox.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Body/BodyLockInterface.h>
#include <Jolt/Physics/Body/BodyPair.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseQuadTree.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/NarrowPhaseQuery.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/RegisterTypes.h>

#include <measure/timing.hpp>

namespace atrium::measure {
namespace {

using JoltShape = JPH::RefConst<JPH::Shape>;
using SupportMode = JPH::ConvexShape::ESupportMode;

/// The level and the props each have a tree of the broad phase.
constexpr JPH::ObjectLayer level_layer = 0;
constexpr JPH::ObjectLayer prop_layer = 1;

/// Jolt's global tables.
struct Library {
    Library()
    {
        JPH::RegisterDefaultAllocator();
        JPH::Factory::sInstance = &factory.emplace();
        JPH::RegisterTypes();
    }
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library() { JPH::UnregisterTypes(); }

    std::optional<JPH::Factory> factory;
};

JPH::Vec3 to_jolt(const Vec3& vector)
{
    return {vector.x(), vector.y(), vector.z()};
}

JPH::Quat to_jolt(const Rotation& turn)
{
    return {turn.x(), turn.y(), turn.z(), turn.w()};
}

JoltShape created(const JPH::ShapeSettings& settings)
{
    const JPH::ShapeSettings::ShapeResult result = settings.Create();
    if (result.HasError()) {
        throw Error(std::string("Jolt refuses a shape: ") + result.GetError().c_str());
    }
    return result.Get().GetPtr();
}

JoltShape mesh_shape(const MeshPart& part)
{
    JPH::VertexList vertices;
    JPH::IndexedTriangleList triangles;
    for (const Vec3& vertex : part.vertices) {
        vertices.emplace_back(vertex.x(), vertex.y(), vertex.z());
    }
    for (const auto& [a, b, c] : part.triangles) {
        triangles.emplace_back(a, b, c, 0);
    }
    return created(JPH::MeshShapeSettings(std::move(vertices), std::move(triangles)));
}

JoltShape prop_shape(const Mesh& mesh)
{
    const MeshPart& part = *mesh.parts().front();
    if (!mesh.convex()) {
        return mesh_shape(part);
    }
    const auto is_corner = [&](const Vec3& vertex) {
        return vertex.cwiseAbs() == part.bounds.max();
    };
    if (part.triangles.size() == 12 && std::ranges::all_of(part.vertices, is_corner)) {
        return new JPH::BoxShape(to_jolt(part.bounds.max()));
    }
    JPH::Array<JPH::Vec3> points;
    for (const Vec3& vertex : part.vertices) {
        points.push_back(to_jolt(vertex));
    }
    return created(JPH::ConvexHullShapeSettings(points));
}

/// A capsule must be upright.
JoltShape query_shape(float radius, const Vec3& half_axis, const Vec3& half_size = Vec3::Zero())
{
    if (radius == 0) {
        return new JPH::BoxShape(to_jolt(half_size));
    }
    if (half_axis.y() == 0) {
        return new JPH::SphereShape(radius);
    }
    return new JPH::CapsuleShape(half_axis.y(), radius);
}

JPH::EBackFaceMode back_faces(JoltMethod method)
{
    return method.culls ? JPH::EBackFaceMode::IgnoreBackFaces
                        : JPH::EBackFaceMode::CollideWithBackFaces;
}

/// It spares Jolt the work of mending normals at the edges between triangles.
JPH::CollideShapeSettings collide_settings(JoltMethod method)
{
    JPH::CollideShapeSettings settings;
    settings.mActiveEdgeMode = JPH::EActiveEdgeMode::CollideWithAll;
    settings.mBackFaceMode = back_faces(method);
    return settings;
}

/// Hands each result to a function.
template <class Base, class Visit>
class Calling final : public Base {
public:
    explicit Calling(const Visit& visit) : visit_(visit) {}
    void AddHit(const typename Base::ResultType& result) override { visit_(result); }

private:
    const Visit& visit_;
};

/// Says whether a convex shape touches others. Jolt's own queries would also find a depth.
class Toucher {
public:
    Toucher(const JPH::Shape& shape, JPH::Mat44Arg pose)
        : shape_(shape), pose_(pose), inverse_(pose.InversedRotationTranslation()),
          // GJK takes a sphere as a point and a distance, and all else as its whole hull.
          support_(*support_of(shape,
                               shape.GetSubType() == JPH::EShapeSubType::Sphere
                                   ? SupportMode::ExcludeConvexRadius
                                   : SupportMode::IncludeConvexRadius,
                               buffer_))
    {
    }

    [[nodiscard]] bool touches_convex(const JPH::Body& body) const
    {
        const JPH::Shape& other = *body.GetShape();
        const JPH::Mat44 relative = inverse_ * body.GetCenterOfMassTransform();
        if (is_box(shape_) && is_box(other)) {
            return JPH::OrientedBox(relative, half_size(other))
                .Overlaps(JPH::AABox(-half_size(shape_), half_size(shape_)));
        }
        JPH::ConvexShape::SupportBuffer buffer;
        const auto* support = support_of(other, SupportMode::IncludeConvexRadius, buffer);
        return touches(JPH::TransformedConvexObject(relative, *support), relative.GetTranslation());
    }

    /// `bounds` are those of this shape, in the world.
    [[nodiscard]] bool touches_mesh(const JPH::Body& body, const JPH::AABox& bounds,
                                    JoltMethod method) const
    {
        if (!method.alternative) {
            // Both are put near the origin, as Jolt's own queries do for precision.
            const JPH::Vec3 shift = -pose_.GetTranslation();
            JPH::AnyHitCollisionCollector<JPH::CollideShapeCollector> any;
            JPH::CollisionDispatch::sCollideShapeVsShape(
                &shape_, body.GetShape(), JPH::Vec3::sOne(), JPH::Vec3::sOne(),
                pose_.PostTranslated(shift), body.GetCenterOfMassTransform().PostTranslated(shift),
                {}, {}, collide_settings(method), any);
            return any.HadHit();
        }
        constexpr int at_a_time = JPH::Shape::cGetTrianglesMinTrianglesRequested;
        std::array<JPH::Float3, std::size_t{3} * at_a_time> corners;
        JPH::Shape::GetTrianglesContext context;
        body.GetShape()->GetTrianglesStart(context, bounds, body.GetCenterOfMassPosition(),
                                           body.GetRotation(), JPH::Vec3::sOne());
        while (const int count =
                   body.GetShape()->GetTrianglesNext(context, at_a_time, corners.data())) {
            for (int i = 0; i < 3 * count; i += 3) {
                const auto local = [&](int at) { return inverse_ * JPH::Vec3(corners[i + at]); };
                if (touches(JPH::TriangleConvexSupport(local(0), local(1), local(2)), local(0))) {
                    return true;
                }
            }
        }
        return false;
    }

private:
    static const JPH::ConvexShape::Support* support_of(const JPH::Shape& shape, SupportMode mode,
                                                       JPH::ConvexShape::SupportBuffer& buffer)
    {
        return static_cast<const JPH::ConvexShape&>(shape).GetSupportFunction(mode, buffer,
                                                                              JPH::Vec3::sOne());
    }
    static bool is_box(const JPH::Shape& shape)
    {
        return shape.GetSubType() == JPH::EShapeSubType::Box;
    }
    static JPH::Vec3 half_size(const JPH::Shape& box)
    {
        return static_cast<const JPH::BoxShape&>(box).GetHalfExtent();
    }

    /// `inside` is any point of the other, in this shape's space.
    template <class Convex>
    [[nodiscard]] bool touches(const Convex& other, JPH::Vec3 inside) const
    {
        constexpr float tolerance = JPH::cDefaultCollisionTolerance;
        const float squared_radius = JPH::Square(support_.GetConvexRadius());
        JPH::GJKClosestPoint gjk;
        JPH::Vec3 axis = -inside;
        if (inside.LengthSq() <= squared_radius) {
            return true;
        }
        if (squared_radius == 0) {
            return gjk.Intersects(support_, other, tolerance, axis);
        }
        JPH::Vec3 here;
        JPH::Vec3 there;
        return gjk.GetClosestPoints(support_, other, tolerance, squared_radius, axis, here,
                                    there) <= squared_radius;
    }

    const JPH::Shape& shape_;
    JPH::Mat44 pose_;
    JPH::Mat44 inverse_;
    JPH::ConvexShape::SupportBuffer buffer_;
    const JPH::ConvexShape::Support& support_;
};

} // namespace

struct JoltWorld::Parts {
    Parts(const TestScene& scene, Props kind) : props(kind), ids(scene.props.size())
    {
        layers.MapObjectToBroadPhaseLayer(level_layer, JPH::BroadPhaseLayer(level_layer));
        layers.MapObjectToBroadPhaseLayer(prop_layer, JPH::BroadPhaseLayer(prop_layer));
        const auto count = static_cast<std::uint32_t>(scene.props.size());
        // Jolt sizes its pool of nodes by this, and a tiny pool cannot hold two empty trees.
        bodies.Init(std::max(count + 1, 16U), 1, layers);
        broad_phase.Init(&bodies, layers);
        narrow_phase.Init(no_locks, broad_phase);
        for (const Mesh& mesh : scene.prop_meshes) {
            shapes.push_back(prop_shape(mesh));
        }
        std::vector<JPH::BodyID> added;
        for (std::uint32_t number = 0; number < count; ++number) {
            added.push_back(create(number, scene.props[number]));
        }
        if (scene.mesh.triangle_count() > 0) {
            added.push_back(
                create(count, {mesh_shape(*scene.mesh.parts().front()), JPH::Vec3::sZero(),
                               JPH::Quat::sIdentity(), JPH::EMotionType::Static, level_layer}));
        }
        insert(added);
        if (props == Props::active) {
            bodies.ActivateBodies(ids.data(), static_cast<int>(count));
        }
        broad_phase.Optimize();
    }

    JPH::BodyID create(std::uint32_t number, JPH::BodyCreationSettings settings)
    {
        settings.mUserData = number;
        JPH::Body* body = bodies.AllocateBody(settings);
        bodies.AddBody(body);
        return body->GetID();
    }

    JPH::BodyID create(std::uint32_t number, const Prop& prop)
    {
        JPH::BodyCreationSettings settings(
            shapes[prop.mesh], to_jolt(prop.position), to_jolt(prop.rotation),
            props == Props::active ? JPH::EMotionType::Dynamic : JPH::EMotionType::Static,
            prop_layer);
        return ids[number] = create(number, std::move(settings));
    }

    void insert(std::vector<JPH::BodyID>& added)
    {
        const auto count = static_cast<int>(added.size());
        broad_phase.AddBodiesFinalize(added.data(), count,
                                      broad_phase.AddBodiesPrepare(added.data(), count));
    }

    [[nodiscard]] std::uint32_t number(JPH::BodyID id) const
    {
        return static_cast<std::uint32_t>(bodies.GetBody(id).GetUserData());
    }

    Props props;
    JPH::BroadPhaseLayerInterfaceTable layers{2, 2};
    JPH::BodyManager bodies;
    JPH::BroadPhaseQuadTree broad_phase;
    JPH::BodyLockInterfaceNoLock no_locks{bodies};
    JPH::NarrowPhaseQuery narrow_phase;
    std::vector<JoltShape> shapes;
    /// Of the props, by their numbers.
    std::vector<JPH::BodyID> ids;
    std::vector<JPH::BodyID> batch;
};

JoltWorld::JoltWorld(const TestScene& scene, Props props)
{
    static const Library library;
    const double start = heap_bytes();
    parts_ = std::make_unique<Parts>(scene, props);
    bytes_ = heap_bytes() - start - static_cast<double>(std::span(parts_->ids).size_bytes());
}

JoltWorld::~JoltWorld() = default;

void JoltWorld::apply(const Edits& edits)
{
    std::vector<JPH::BodyID>& batch = parts_->batch;
    JPH::BroadPhaseQuadTree& broad_phase = parts_->broad_phase;
    const auto count = static_cast<int>(edits.props.size());
    batch.clear();
    for (const auto& [number, prop] : edits.props) {
        batch.push_back(parts_->ids[number]);
        if (!edits.replaces) {
            parts_->bodies.GetBody(batch.back())
                .SetPositionAndRotationInternal(to_jolt(prop.position), to_jolt(prop.rotation),
                                                false);
        }
    }
    if (edits.replaces) {
        broad_phase.RemoveBodies(batch.data(), count);
        parts_->bodies.DestroyBodies(batch.data(), count);
        std::ranges::transform(edits.props, batch.begin(), [&](const Edits::Edit& edit) {
            return parts_->create(edit.number, edit.prop);
        });
        parts_->insert(batch);
    } else {
        broad_phase.NotifyBodiesAABBChanged(batch.data(), count, false);
    }
    broad_phase.FrameSync();
    broad_phase.LockModifications();
    broad_phase.UpdateFinalize(broad_phase.UpdatePrepare());
    broad_phase.UnlockModifications();
}

void JoltWorld::closest(std::span<const Ray> rays, std::span<float> distances) const
{
    std::ranges::transform(rays, distances.begin(), [&](const Ray& ray) {
        JPH::RayCastResult hit;
        const JPH::RRayCast cast(to_jolt(ray.origin), to_jolt(ray.direction) * ray.max_distance);
        return parts_->narrow_phase.CastRay(cast, hit) ? hit.mFraction * ray.max_distance
                                                       : infinity;
    });
}

void JoltWorld::sweep(std::span<const Sweep> sweeps, JoltMethod method,
                      std::span<float> distances) const
{
    const JoltShape shape =
        query_shape(sweeps.front().radius, sweeps.front().half_axis, sweeps.front().half_size);
    JPH::ShapeCastSettings settings;
    settings.mActiveEdgeMode = JPH::EActiveEdgeMode::CollideWithAll;
    settings.mBackFaceModeTriangles = back_faces(method);
    // Otherwise a shape that starts in a prop could leave it.
    settings.mBackFaceModeConvex = JPH::EBackFaceMode::CollideWithBackFaces;
    settings.mUseShrunkenShapeAndConvexRadius = method.alternative;
    JPH::ClosestHitCollisionCollector<JPH::CastShapeCollector> first;
    std::ranges::transform(sweeps, distances.begin(), [&](const Sweep& sweep) {
        const JPH::Vec3 from = to_jolt(sweep.from);
        const JPH::Vec3 way = to_jolt(sweep.to) - from;
        const JPH::RShapeCast cast(shape, JPH::Vec3::sOne(),
                                   JPH::Mat44::sRotationTranslation(to_jolt(sweep.rotation), from),
                                   way);
        first.Reset();
        parts_->narrow_phase.CastShape(cast, settings, from, first);
        return first.HadHit() ? first.mHit.mFraction * way.Length() : infinity;
    });
}

void JoltWorld::contacts(std::span<const Capsule> capsules, JoltMethod method,
                         std::vector<Touch>& found) const
{
    const JoltShape shape = query_shape(capsules.front().radius, capsules.front().half_axis);
    const JPH::CollideShapeSettings settings = collide_settings(method);
    JPH::ClosestHitPerBodyCollisionCollector<JPH::CollideShapeCollector> deepest;
    found.clear();
    for (std::uint32_t i = 0; i < capsules.size(); ++i) {
        const JPH::Vec3 centre = to_jolt(capsules[i].center);
        deepest.Reset();
        parts_->narrow_phase.CollideShape(
            shape, JPH::Vec3::sOne(), JPH::Mat44::sTranslation(centre), settings, centre, deepest);
        for (const JPH::CollideShapeResult& hit : deepest.mHits) {
            found.push_back({i, parts_->number(hit.mBodyID2), hit.mPenetrationDepth});
        }
    }
}

void JoltWorld::overlaps(std::span<const Shape> shapes, JoltMethod method,
                         std::vector<Touch>& found) const
{
    const auto* sphere = std::get_if<Capsule>(&shapes.front());
    const JoltShape shape =
        sphere != nullptr
            ? query_shape(sphere->radius, sphere->half_axis)
            : query_shape(0, Vec3::Zero(), std::get<OrientedBox>(shapes.front()).half_size);
    found.clear();
    for (std::uint32_t i = 0; i < shapes.size(); ++i) {
        const auto* box = std::get_if<OrientedBox>(&shapes[i]);
        const JPH::Mat44 pose =
            box != nullptr
                ? JPH::Mat44::sRotationTranslation(to_jolt(box->rotation), to_jolt(box->center))
                : JPH::Mat44::sTranslation(to_jolt(std::get<Capsule>(shapes[i]).center));
        const JPH::AABox bounds = shape->GetWorldSpaceBounds(pose, JPH::Vec3::sOne());
        const Toucher toucher(*shape, pose);
        const auto test = [&](JPH::BodyID id) {
            const JPH::Body& body = parts_->bodies.GetBody(id);
            if (body.GetShape()->GetType() == JPH::EShapeType::Convex
                    ? toucher.touches_convex(body)
                    : toucher.touches_mesh(body, bounds, method)) {
                found.push_back({i, parts_->number(id)});
            }
        };
        Calling<JPH::CollideShapeBodyCollector, decltype(test)> near(test);
        if (box != nullptr) {
            parts_->broad_phase.CollideOrientedBox(JPH::OrientedBox(pose, to_jolt(box->half_size)),
                                                   near, {}, {});
        } else {
            parts_->broad_phase.CollideSphere(pose.GetTranslation(), sphere->radius, near, {}, {});
        }
    }
}

void JoltWorld::pairs(std::vector<std::pair<std::uint32_t, std::uint32_t>>& found) const
{
    found.clear();
    const auto test = [&](const JPH::BodyPair& pair) {
        const JPH::Body& body = parts_->bodies.GetBody(pair.mBodyA);
        if (Toucher(*body.GetShape(), body.GetCenterOfMassTransform())
                .touches_convex(parts_->bodies.GetBody(pair.mBodyB))) {
            found.emplace_back(
                std::minmax({parts_->number(pair.mBodyA), parts_->number(pair.mBodyB)}));
        }
    };
    Calling<JPH::BodyPairCollector, decltype(test)> near(test);
    parts_->batch = parts_->ids;
    parts_->broad_phase.FindCollidingPairs(parts_->batch.data(),
                                           static_cast<int>(parts_->ids.size()), 0, {}, {}, near);
}

} // namespace atrium::measure
