#include "swarm.hpp"

#include "../timing.hpp"

namespace atrium::peers {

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

std::span<const Swarm::Cube> Swarm::step(std::size_t moving)
{
    const std::span moved = std::span(cubes).first(moving);
    for (Cube& cube : moved) {
        cube.position += cube.velocity * dt;
        const Eigen::Array3f speed = cube.velocity.cwiseAbs();
        cube.velocity = (cube.position.array() < space.min().array()).select(speed, cube.velocity);
        cube.velocity = (cube.position.array() > space.max().array()).select(-speed, cube.velocity);
    }
    return moved;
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

void SwarmWorld::move(std::span<const Swarm::Cube> moved)
{
    for (std::size_t i = 0; i < moved.size(); ++i) {
        world.update(ids_[i], {.position = moved[i].position});
    }
    world.build(Swarm::dt);
}

void compare_pairs(const Contest& contest, std::span<const ObjectPair> own,
                   std::vector<CubePair> peer)
{
    std::vector<CubePair> listed;
    for (const auto& [a, b] : own) {
        listed.emplace_back(a.slot, b.slot);
    }
    std::ranges::sort(peer);
    std::vector<CubePair> differing;
    std::ranges::set_symmetric_difference(listed, peer, std::back_inserter(differing));
    contest.require_agreement(differing.size(), peer.size(), peer.size() / 500);
}

} // namespace atrium::peers
