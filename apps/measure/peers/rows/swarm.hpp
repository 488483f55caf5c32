#pragma once

#include <vector>

#include <atrium/collision.hpp>

#include "benchmark.hpp"

namespace atrium::measure {

[[nodiscard]] std::vector<Rotation> random_rotations(std::size_t count);

/// Cubes that are turned at random, drift by their own side each second, and bounce off the walls
/// of their space.
struct Swarm {
    static constexpr float dt = 1.0F / 60;

    struct Cube {
        Vec3 position;
        Vec3 velocity;
        Rotation rotation;
    };

    Swarm(const Box& within, std::size_t count, float side);
    /// Makes one-metre cubes, one to every 27 cubic metres.
    explicit Swarm(std::size_t count);

    /// Moves every `stride`th cube on by a frame.
    void step(std::size_t stride = 1);
    [[nodiscard]] Mesh mesh() const { return box(-half_size, half_size); }

    Box space;
    Vec3 half_size;
    std::vector<Cube> cubes;
};

/// A swarm in Atrium, whose cubes have the first slots.
class SwarmWorld {
public:
    explicit SwarmWorld(const Swarm& swarm, int threads = 1);

    void move(const Swarm& swarm, std::size_t stride = 1);

    World world;

private:
    std::vector<ObjectId> ids_;
};

/// Two cubes by their numbers, the lower first.
using CubePair = std::pair<std::uint32_t, std::uint32_t>;

/// The two lists may differ only in pairs that barely touch: those for which scaling the first cube
/// by a thousandth changes the answer.
void compare_pairs(const Benchmark& benchmark, Collision& collision, const PairSearch& search,
                   std::vector<CubePair> peer);

} // namespace atrium::measure
