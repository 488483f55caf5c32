#include "swarm.hpp"

#include <random>

#include <measure/scenes.hpp>
#include <measure/timing.hpp>

namespace atrium::measure {

std::vector<Rotation> random_rotations(std::size_t count)
{
    std::mt19937 random(2);
    std::normal_distribution<float> normal;
    std::vector<Rotation> all(count);
    for (Rotation& each : all) {
        each =
            Rotation{normal(random), normal(random), normal(random), normal(random)}.normalized();
    }
    return all;
}

Swarm::Swarm(const Box& within, std::size_t count, float side)
    : space(within), half_size(Vec3::Constant(side / 2))
{
    const std::vector<Rotation> rotations = random_rotations(count);
    cubes.reserve(count);
    // Not the seed of the rays, or each of those would start in a cube.
    for (const Ray& start : random_rays(space, count, 3)) {
        cubes.push_back({start.origin, start.direction * side, rotations[cubes.size()]});
    }
}

Swarm::Swarm(std::size_t count)
    : Swarm(Box(Vec3::Zero(), Vec3::Constant(3 * std::cbrt(static_cast<float>(count)))), count, 1)
{
}

void Swarm::step(std::size_t stride)
{
    for (std::size_t i = 0; i < cubes.size(); i += stride) {
        Cube& cube = cubes[i];
        cube.position += cube.velocity * dt;
        const Eigen::Array3f speed = cube.velocity.cwiseAbs();
        cube.velocity = (cube.position.array() < space.min().array()).select(speed, cube.velocity);
        cube.velocity = (cube.position.array() > space.max().array()).select(-speed, cube.velocity);
    }
}

SwarmWorld::SwarmWorld(const Swarm& swarm, int threads) : world(config_with_threads(threads))
{
    const Mesh mesh = swarm.mesh();
    ids_.reserve(swarm.cubes.size());
    for (const Swarm::Cube& cube : swarm.cubes) {
        ids_.push_back(
            world.add({.mesh = mesh, .position = cube.position, .rotation = cube.rotation}));
    }
    world.build();
}

void SwarmWorld::move(const Swarm& swarm, std::size_t stride)
{
    for (std::size_t i = 0; i < swarm.cubes.size(); i += stride) {
        world.update(ids_[i], {.position = swarm.cubes[i].position});
    }
    world.build(Swarm::dt);
}

void compare_pairs(const Benchmark& benchmark, Collision& collision, const PairSearch& search,
                   std::vector<CubePair> peer)
{
    std::vector<CubePair> listed;
    for (const auto& [a, b] : collision.pairs(search)) {
        listed.emplace_back(a.slot, b.slot);
    }
    std::ranges::sort(peer);
    std::vector<CubePair> differing;
    std::ranges::set_symmetric_difference(listed, peer, std::back_inserter(differing));
    const auto meets = [&](const CubePair& pair, float scale) {
        World world;
        for (const std::uint32_t slot : {pair.first, pair.second}) {
            const Object& object = *collision.frame().find(ObjectId{slot, 1});
            world.add({.mesh = object.mesh,
                       .position = object.position,
                       .rotation = object.rotation,
                       .scale = Vec3::Constant(slot == pair.first ? scale : 1),
                       .solid = object.solid});
        }
        world.build();
        auto of_these_two = world.query<Collision>();
        return !of_these_two.pairs(search).empty();
    };
    if (differing.size() <= 1 + peer.size() / 100) {
        std::erase_if(differing, [&](const CubePair& pair) {
            return meets(pair, 1.001F) && !meets(pair, 0.999F);
        });
    }
    benchmark.require_agreement(differing.size(), peer.size(), 0);
}

} // namespace atrium::measure
