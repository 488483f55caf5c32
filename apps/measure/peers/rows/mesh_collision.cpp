#include <numeric>
#include <random>

#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>

#include <atrium/collision.hpp>
#include <measure/scenes.hpp>
#include <measure/timing.hpp>

#include "benchmark.hpp"
#include "swarm.hpp"

namespace atrium::measure {
namespace {

using Model = fcl::BVHModel<fcl::OBBRSSd>;

std::shared_ptr<Model> fcl_model(const MeshPart& mesh)
{
    std::vector<fcl::Vector3d> vertices;
    std::vector<fcl::Triangle> triangles;
    vertices.reserve(mesh.vertices.size());
    triangles.reserve(mesh.triangles.size());
    for (const Vec3& vertex : mesh.vertices) {
        vertices.emplace_back(vertex.cast<double>());
    }
    for (const auto& [a, b, c] : mesh.triangles) {
        triangles.emplace_back(a, b, c);
    }
    auto model = std::make_shared<Model>();
    model->beginModel(static_cast<int>(triangles.size()), static_cast<int>(vertices.size()));
    model->addSubModel(vertices, triangles);
    model->endModel();
    return model;
}

/// A mesh at rest, and copies of it in random poses. All are surfaces alone, as FCL's are.
class Poses {
public:
    Poses(const Mesh& mesh, std::size_t count)
        : bounds_(mesh.bounds()), still_(world_.add({.mesh = mesh, .solid = false})),
          ways_(random_rays(Box(Vec3::Zero(), Vec3::Ones()), count))
    {
        for (const Rotation& turn : random_rotations(count)) {
            posed_.push_back(world_.add({.mesh = mesh, .rotation = turn, .solid = false}));
        }
        // By bisection, so far apart that about half touch.
        float reach = 2 * bounds_.diagonal().norm();
        for (float step = reach / 2; step > reach / 200; step /= 2) {
            scatter(reach);
            const std::vector<bool> touching = collide();
            reach += 2 * std::ranges::count(touching, true) > std::ssize(touching) ? step : -step;
        }
    }

    [[nodiscard]] std::vector<bool> collide()
    {
        std::vector<bool> touching;
        touching.reserve(posed_.size());
        for (const ObjectId id : posed_) {
            touching.push_back(collision_.collide(still_, id));
        }
        return touching;
    }

    [[nodiscard]] std::vector<fcl::Transform3d> transforms() const
    {
        std::vector<fcl::Transform3d> all(posed_.size(), fcl::Transform3d::Identity());
        for (std::size_t i = 0; i < all.size(); ++i) {
            all[i].linear() = world_.find(posed_[i])->linear.cast<double>();
            all[i].translation() = world_.find(posed_[i])->position.cast<double>();
        }
        return all;
    }

private:
    void scatter(float reach)
    {
        for (std::size_t i = 0; i < posed_.size(); ++i) {
            const Vec3 centre = bounds_.center() + ways_[i].direction * ways_[i].origin.x() * reach;
            world_.update(posed_[i],
                          {.position = centre - world_.find(posed_[i])->linear * bounds_.center()});
        }
        world_.build();
    }

    Box bounds_;
    World world_{config_with_threads(1)};
    Collision collision_ = world_.query<Collision>();
    ObjectId still_;
    std::vector<Ray> ways_;
    std::vector<ObjectId> posed_;
};

} // namespace

void mesh_collision_row(Benchmark& benchmark, const TestScene& scene)
{
    if (!benchmark.wants("mesh_collision")) {
        return;
    }
    const std::size_t count = benchmark.effort().rays / 100 + 1;
    Poses poses(scene.mesh, count);
    const auto model = fcl_model(*scene.mesh.parts().front());
    const fcl::CollisionObjectd still(model);
    std::vector<fcl::CollisionObjectd> posed(count, still);
    const auto transforms = poses.transforms();
    for (std::size_t i = 0; i < count; ++i) {
        posed[i].setTransform(transforms[i]);
    }

    std::vector<bool> own;
    std::vector<bool> peer(count);
    const auto each = static_cast<double>(count);
    const auto own_turn = [&] { return seconds_for([&] { own = poses.collide(); }) / each; };
    const auto peer_turn = [&] {
        const fcl::CollisionRequestd first_contact;
        return seconds_for([&] {
                   for (std::size_t i = 0; i < count; ++i) {
                       fcl::CollisionResultd result;
                       peer[i] = fcl::collide(&still, &posed[i], first_contact, result) > 0;
                   }
               }) /
               each;
    };
    const std::size_t per_cent = 100 * std::ranges::count(poses.collide(), true) / count;
    benchmark.compare("mesh_collision", scene.name, own_turn,
                      {{"FCL, OBBRSS; " + std::to_string(per_cent) + "% touch", peer_turn}});
    benchmark.require_agreement(std::transform_reduce(own.begin(), own.end(), peer.begin(), 0U,
                                                      std::plus<>(), std::not_equal_to<>()),
                                count, count / 1000);
}

} // namespace atrium::measure
