#include <numeric>

#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>

#include <atrium/collision.hpp>

#include "benchmark.hpp"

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
          ways_(random_rays(Box(Vec3::Zero(), Vec3::Ones()), count)), positions_(count)
    {
        Random random(2);
        for (std::size_t i = 0; i < count; ++i) {
            const Rotation& turn = turns_.emplace_back(random.rotation());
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
            all[i].linear() = turns_[i].toRotationMatrix().cast<double>();
            all[i].translation() = positions_[i].cast<double>();
        }
        return all;
    }

private:
    void scatter(float reach)
    {
        for (std::size_t i = 0; i < posed_.size(); ++i) {
            const Vec3 centre = bounds_.center() + ways_[i].direction * ways_[i].origin.x() * reach;
            positions_[i] = centre - turns_[i] * bounds_.center();
            world_.update(posed_[i], {.position = positions_[i]});
        }
        world_.build();
    }

    Box bounds_;
    World world_{config_with_threads(1)};
    Collision collision_ = world_.query<Collision>();
    ObjectId still_;
    std::vector<Ray> ways_;
    std::vector<Vec3> positions_;
    std::vector<Rotation> turns_;
    std::vector<ObjectId> posed_;
};

} // namespace

void mesh_collision_row(Benchmark& benchmark, Stage& stage)
{
    const TestScene& scene = stage.scene;
    const Mesh mesh = scene.props.empty()
                          ? scene.mesh
                          : std::ranges::max(scene.prop_meshes, {}, &Mesh::triangle_count);
    const std::size_t count = benchmark.requests(100);
    Poses poses(mesh, count);
    const auto model = fcl_model(*mesh.parts().front());
    const fcl::CollisionObjectd still(model);
    std::vector<fcl::CollisionObjectd> posed(count, still);
    const auto transforms = poses.transforms();
    for (std::size_t i = 0; i < count; ++i) {
        posed[i].setTransform(transforms[i]);
    }

    std::vector<bool> own;
    std::vector<bool> peer(count);
    const auto peer_turn = timed(count, [&] {
        const fcl::CollisionRequestd first_contact;
        for (std::size_t i = 0; i < count; ++i) {
            fcl::CollisionResultd result;
            peer[i] = fcl::collide(&still, &posed[i], first_contact, result) > 0;
        }
    });
    benchmark.compare("", timed(count, [&] { own = poses.collide(); }),
                      {{"FCL, OBBRSS", peer_turn}});
    benchmark.add_figure("share_touching",
                         static_cast<double>(std::ranges::count(own, true)) / count);
    benchmark.require_agreement(std::transform_reduce(own.begin(), own.end(), peer.begin(), 0U,
                                                      std::plus<>(), std::not_equal_to<>()),
                                count, 1e-3);
}

} // namespace atrium::measure
