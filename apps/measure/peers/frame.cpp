#include <BulletCollision/Gimpact/btBoxCollision.h>

#include <measure/scenes.hpp>
#include <measure/timing.hpp>

#include "swarm_peers.hpp"

namespace atrium::measure {
namespace {

constexpr std::size_t prop_count = 1'000;
constexpr std::size_t rays_a_frame = 10'000;

/// Bullet's trees and its tests of boxes, for whether things touch. A btCollisionWorld would also
/// make contact points, which takes more time and memory.
class BulletLevel {
public:
    BulletLevel(SharedArrays& level, const Swarm& swarm)
        : triangles_(static_cast<int>(level.triangles.size()),
                     reinterpret_cast<int*>(level.triangles.data()), sizeof(Triangle),
                     static_cast<int>(level.vertices.size()) - 1, level.vertices.front().data(),
                     sizeof(Vec3)),
          props_(swarm, false)
    {
        cube_.m_max = to_bullet(swarm.half_size);
        cube_.m_min = -cube_.m_max;
    }

    /// The level is numbered after the props.
    const std::vector<CubePair>& move(const Swarm& swarm)
    {
        const std::vector<Swarm::Cube>& cubes = swarm.cubes;
        pairs_.clear();
        for (const auto& [a, b] : props_.move(swarm)) {
            BT_BOX_BOX_TRANSFORM_CACHE between;
            between.calc_from_homogenic(transform_of(cubes[a]), transform_of(cubes[b]));
            if (cube_.overlapping_trans_cache(cube_, between, true)) {
                pairs_.emplace_back(a, b);
            }
        }
        for (std::uint32_t i = 0; i < cubes.size(); ++i) {
            const btTransform placed = transform_of(cubes[i]);
            btAABB bounds = cube_;
            bounds.appy_transform(placed);
            OverlapCallback toucher(cube_, placed.inverse());
            shape_.processAllTriangles(&toucher, bounds.m_min, bounds.m_max);
            if (toucher.touches) {
                pairs_.emplace_back(i, cubes.size());
            }
        }
        return pairs_;
    }

private:
    struct OverlapCallback final : btTriangleCallback {
        OverlapCallback(const btAABB& shape, const btTransform& into) : cube(shape), to_cube(into)
        {
        }

        void processTriangle(btVector3* corners, int /*part*/, int /*index*/) override
        {
            if (touches) {
                return;
            }
            const btVector3 a = to_cube(corners[0]);
            const btVector3 b = to_cube(corners[1]);
            const btVector3 c = to_cube(corners[2]);
            const btVector3 normal = (b - a).cross(c - a).safeNormalize();
            touches = cube.has_collision(btAABB(a, b, c)) &&
                      cube.collide_triangle_exact(
                          a, b, c, btVector4(normal.x(), normal.y(), normal.z(), normal.dot(a)));
        }

        const btAABB& cube;
        btTransform to_cube;
        bool touches = false;
    };

    static btTransform transform_of(const Swarm::Cube& cube)
    {
        const Rotation& turn = cube.rotation;
        return btTransform(btQuaternion(turn.x(), turn.y(), turn.z(), turn.w()),
                           to_bullet(cube.position));
    }

    btTriangleIndexVertexArray triangles_;
    btBvhTriangleMeshShape shape_{&triangles_, true};
    btAABB cube_;
    BulletSwarm props_;
    std::vector<CubePair> pairs_;
};

/// With the level in a static scene of its own, which keeps none of its builder's scratch space.
double embree_bytes_apart(const SharedArrays& level, const Swarm& swarm)
{
    const EmbreeDevice device;
    EmbreeScene still(device);
    still.add(level);
    still.commit();
    EmbreeSwarm moving(device, swarm);
    moving.move(swarm);
    return device.bytes();
}

} // namespace

void frame_rows(Benchmark& benchmark, const TestScene& scene)
{
    if (!benchmark.wants("frame") && !benchmark.wants("frame_bytes")) {
        return;
    }
    const MeshPart& level = *scene.mesh.parts().front();
    // The props fill a hundredth of the level's bounds.
    const Vec3 sizes = level.bounds.sizes().cwiseMax(level.bounds.diagonal().norm() / 100);
    Swarm swarm(level.bounds, prop_count, std::cbrt(sizes.prod() / 100 / prop_count));
    const std::vector<Ray> rays = random_rays(level.bounds, rays_a_frame);
    std::vector<float> own_distances(rays.size());
    std::vector<float> peer_distances(rays.size());
    // Memory is weighed once this many frames have filled each side's buffers.
    constexpr int first_frames = 4;
    const EmbreeDevice device;

    double start = heap_bytes();
    SwarmWorld own(swarm);
    own.world.add({.mesh = Mesh(level.vertices, level.triangles), .solid = false});
    auto shooting = own.world.query<RayShooting>();
    auto collision = own.world.query<Collision>();
    const TimedRun own_rays = own_batches(shooting, rays, Wanted::closest, own_distances);
    const auto own_frame = [&] {
        swarm.step();
        const double moving = seconds_for([&] {
            own.move(swarm);
            static_cast<void>(collision.pairs());
        });
        return moving + own_rays() * rays_a_frame;
    };
    for (int frame = 0; frame < first_frames; ++frame) {
        own_frame();
    }
    const double own_bytes = heap_bytes() - start;

    // Embree maps its trees' memory without the allocator, so its own count is used for all its
    // memory.
    start = heap_bytes();
    SharedArrays arrays(scene.mesh);
    BulletLevel bullet(arrays, swarm);
    for (int frame = 0; frame < first_frames; ++frame) {
        bullet.move(swarm);
    }
    const double bullet_bytes = heap_bytes() - start;
    EmbreeSwarm embree(device, swarm);
    embree.scene().add(arrays);
    embree.move(swarm);
    const double peer_bytes =
        bullet_bytes + std::min(device.bytes(), embree_bytes_apart(arrays, swarm));

    const std::vector<CubePair>* peer_pairs = nullptr;
    std::vector<PeerMethod> methods =
        embree_batches(embree.scene(), rays, Wanted::closest, peer_distances);
    for (PeerMethod& way : methods) {
        way.name = "Bullet and " + way.name;
        way.turn = [&, trace = way.turn] {
            const double moving = seconds_for([&] {
                embree.move(swarm);
                peer_pairs = &bullet.move(swarm);
            });
            return moving + trace() * rays_a_frame;
        };
    }
    benchmark.compare("frame", scene.name, own_frame, methods);
    compare_distances(benchmark, level.bounds, own_distances, peer_distances);
    compare_pairs(benchmark, collision, {}, *peer_pairs);
    benchmark.add({"frame_bytes", scene.name, "Bullet and Embree", own_bytes, peer_bytes});
}

} // namespace atrium::measure
