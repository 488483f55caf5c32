#include <deque>

#include <atrium/proximity.hpp>

#include "embree.hpp"
#include "pairs.hpp"

namespace atrium::measure {
namespace {

/// The offset from a point to a triangle whose corners are given as offsets from it. Embree leaves
/// this to its caller. It is the usual test of Voronoi regions, which leaves as soon as it can.
Vec3 offset_to_triangle(const Vec3& a, const Vec3& b, const Vec3& c)
{
    const Vec3 ab = b - a;
    const Vec3 ac = c - a;
    const Eigen::Vector2f at_a(-ab.dot(a), -ac.dot(a));
    if (at_a[0] <= 0 && at_a[1] <= 0) {
        return a;
    }
    const Eigen::Vector2f at_b(-ab.dot(b), -ac.dot(b));
    if (at_b[0] >= 0 && at_b[1] <= at_b[0]) {
        return b;
    }
    const Eigen::Vector2f at_c(-ab.dot(c), -ac.dot(c));
    if (at_c[1] >= 0 && at_c[0] <= at_c[1]) {
        return c;
    }
    const float share_c = at_a[0] * at_b[1] - at_b[0] * at_a[1];
    if (share_c <= 0 && at_a[0] >= 0 && at_b[0] <= 0) {
        return a + ab * (at_a[0] / (at_a[0] - at_b[0]));
    }
    const float share_b = at_c[0] * at_a[1] - at_a[0] * at_c[1];
    if (share_b <= 0 && at_a[1] >= 0 && at_c[1] <= 0) {
        return a + ac * (at_a[1] / (at_a[1] - at_c[1]));
    }
    const float share_a = at_b[0] * at_c[1] - at_c[0] * at_b[1];
    const float past_b = at_b[1] - at_b[0];
    const float before_c = at_c[0] - at_c[1];
    if (share_a <= 0 && past_b >= 0 && before_c >= 0) {
        return b + (c - b) * (past_b / (past_b + before_c));
    }
    return a + (ab * share_b + ac * share_c) / (share_a + share_b + share_c);
}

/// Returns the radius that the search ends with.
float point_query(RTCScene scene, const Vec3& point, float radius, RTCPointQueryFunction visit,
                  void* user)
{
    RTCPointQuery query{point.x(), point.y(), point.z(), 0, radius};
    RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(scene, &query, &context, visit, user);
    return query.radius;
}

/// One mesh in a scene of its own.
class NearestMesh {
public:
    NearestMesh(const EmbreeDevice& device, const Mesh& mesh, const EmbreeSettings& settings)
        : arrays_({"", mesh}), world_(device, arrays_, settings)
    {
    }

    /// The distance to the mesh, or `radius` if that is less.
    [[nodiscard]] float distance(const Vec3& point, float radius)
    {
        const auto consider = [](RTCPointQueryFunctionArguments* found) {
            const auto& [vertices, triangles] =
                *static_cast<EmbreeArrays::Triangles*>(found->userPtr);
            RTCPointQuery& query = *found->query;
            const Vec3 from(query.x, query.y, query.z);
            const auto& [a, b, c] = triangles[found->primID];
            const float squared =
                offset_to_triangle(vertices[a] - from, vertices[b] - from, vertices[c] - from)
                    .squaredNorm();
            const bool is_nearer = squared < query.radius * query.radius;
            if (is_nearer) {
                query.radius = std::sqrt(squared);
            }
            return is_nearer;
        };
        return point_query(world_.get(), point, radius, consider, &arrays_.level);
    }

private:
    EmbreeArrays arrays_;
    EmbreeWorld world_;
};

/// Finds the nearest objects. The props' bounds are user geometry, from which each prop's mesh is
/// searched with a radius of its own. A query through instances would have one radius for all, and
/// so would test every triangle of each object but the farthest.
class EmbreeNearest {
public:
    EmbreeNearest(const EmbreeDevice& device, const TestScene& scene,
                  const EmbreeSettings& settings)
        : name(settings.name), scene_(scene), arrays_(scene), level_(device, scene.mesh, settings),
          props_(rtcNewScene(device.get()), rtcReleaseScene)
    {
        for (const Mesh& mesh : scene.prop_meshes) {
            meshes_.emplace_back(device, mesh, settings);
        }
        const auto bound = [](const RTCBoundsFunctionArguments* asked) {
            const TestScene& all = static_cast<EmbreeNearest*>(asked->geometryUserPtr)->scene_;
            const Prop& prop = all.props[asked->primID];
            const Box bounds = bounds_of(prop, all.prop_meshes[prop.mesh].bounds());
            *asked->bounds_o = {bounds.min().x(), bounds.min().y(), bounds.min().z(), 0,
                                bounds.max().x(), bounds.max().y(), bounds.max().z(), 0};
        };
        RTCGeometry geometry = rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_USER);
        rtcSetGeometryUserPrimitiveCount(geometry, scene.props.size());
        rtcSetGeometryUserData(geometry, this);
        rtcSetGeometryBoundsFunction(geometry, bound, this);
        attach_geometry(props_.get(), geometry);
        rtcCommitScene(props_.get());
    }

    /// The distance to the farthest of the `count` nearest objects.
    [[nodiscard]] float farthest(const Vec3& point, std::size_t count)
    {
        if (scene_.props.empty()) {
            return level_.distance(point, infinity);
        }
        nearest_.assign(count, infinity);
        nearest_.front() = level_.distance(point, infinity);
        const auto visit = [](RTCPointQueryFunctionArguments* found) {
            return static_cast<EmbreeNearest*>(found->userPtr)
                ->consider(found->primID, *found->query);
        };
        return point_query(props_.get(), point, nearest_.back(), visit, this);
    }

    const std::string name;

private:
    /// Returns whether the prop is among the nearest so far.
    bool consider(std::uint32_t number, RTCPointQuery& query)
    {
        const auto& transform = arrays_.transforms[number];
        const Vec3 local = transform.leftCols<3>().transpose() *
                           (Vec3(query.x, query.y, query.z) - transform.col(3));
        const float distance = meshes_[arrays_.mesh_numbers[number]].distance(local, query.radius);
        if (distance >= query.radius) {
            return false;
        }
        nearest_.pop_back();
        nearest_.insert(std::ranges::upper_bound(nearest_, distance), distance);
        query.radius = nearest_.back();
        return true;
    }

    const TestScene& scene_;
    EmbreeArrays arrays_;
    NearestMesh level_;
    std::deque<NearestMesh> meshes_;
    OwnedScene props_;
    /// The distances of the nearest objects so far, in order.
    std::vector<float> nearest_;
};

} // namespace

void nearest_row(Benchmark& benchmark, Stage& stage)
{
    auto proximity = stage.own().world.query<Proximity>();
    const EmbreeDevice device(stage);
    EmbreeNearest medium(device, stage.scene, {"Embree, medium", RTC_BUILD_QUALITY_MEDIUM});
    EmbreeNearest high(device, stage.scene, {"Embree, high", RTC_BUILD_QUALITY_HIGH});
    // The answer that is compared is the distance to the farthest of the objects.
    const auto compare = [&](const std::string& work, std::size_t count) {
        const std::vector<Ray> from = stage.rays(benchmark.requests(10 * count));
        std::vector<float> own;
        std::vector<float> peer;
        const auto own_turn = [&] {
            return time_rays(from, own, [&](const Ray& at) {
                const auto found = proximity.around({.point = at.origin, .count = count});
                return found.size() == count ? found.back().distance : infinity;
            });
        };
        const auto method = [&](EmbreeNearest& embree) {
            return PeerMethod{embree.name, [&] {
                                  return time_rays(from, peer, [&](const Ray& at) {
                                      return embree.farthest(at.origin, count);
                                  });
                              }};
        };
        benchmark.compare(work, own_turn, {method(medium), method(high)});
        compare_distances(benchmark, stage, own, peer);
    };
    compare("point", 1);
    if (!stage.scene.props.empty()) {
        compare("8 objects", 8);
    }
}

} // namespace atrium::measure
