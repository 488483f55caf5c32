#include <atrium/proximity.hpp>
#include <measure/scenes.hpp>
#include <measure/timing.hpp>

#include "embree.hpp"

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

float embree_nearest(RTCScene scene, SharedArrays& mesh, const Vec3& point)
{
    const auto consider = [](RTCPointQueryFunctionArguments* found) {
        const auto& [vertices, triangles] = *static_cast<const SharedArrays*>(found->userPtr);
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
    RTCPointQuery query{point.x(), point.y(), point.z(), 0, infinity};
    RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(scene, &query, &context, consider, &mesh);
    return query.radius;
}

} // namespace

void nearest_row(Benchmark& benchmark, const TestScene& scene)
{
    if (!benchmark.wants("nearest")) {
        return;
    }
    World world(config_with_threads(1));
    world.add({.mesh = scene.mesh});
    world.build();
    auto proximity = world.query<Proximity>();
    const EmbreeDevice device;
    SharedArrays arrays(scene.mesh);
    EmbreeScene embree(device);
    embree.add(arrays);
    embree.commit();

    const std::vector<Ray> points =
        random_rays(scene.mesh.bounds(), benchmark.effort().rays / 5 + 1);
    std::vector<float> own;
    std::vector<float> peer;
    const auto own_turn = [&] {
        return time_rays(points, own, [&](const Ray& at) {
            return proximity.nearest(at.origin).value_or(Hit{}).distance;
        });
    };
    const auto peer_turn = [&] {
        return time_rays(points, peer, [&](const Ray& at) {
            return embree_nearest(embree.get(), arrays, at.origin);
        });
    };
    benchmark.compare("nearest", scene.name, own_turn, {{"Embree, point query", peer_turn}});
    compare_distances(benchmark, scene.mesh.bounds(), own, peer);
}

} // namespace atrium::measure
