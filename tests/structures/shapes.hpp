#pragma once

#include <numbers>
#include <random>

#include <atrium/mesh.hpp>

namespace atrium::testing {

class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}

    float between(float low, float high)
    {
        return std::uniform_real_distribution(low, high)(engine_);
    }
    std::size_t below(std::size_t count) { return engine_() % count; }
    bool one_in(std::size_t count) { return below(count) == 0; }
    Vec3 within(float reach)
    {
        return {between(-reach, reach), between(-reach, reach), between(-reach, reach)};
    }
    /// On a grid of half metres, where faces, edges and rays often coincide.
    Vec3 on_grid(float reach) { return (within(reach) * 2).array().round() / 2; }

private:
    std::mt19937 engine_;
};

/// A closed, lumpy ball of radius 1 to 1.2, of which every point can be seen from the centre.
inline Mesh lumpy_ball(Dice& dice, std::uint32_t rings)
{
    const std::uint32_t sides = 2 * rings;
    std::vector<Vec3> vertices{{0, 1, 0}, {0, -1, 0}};
    std::vector<Triangle> triangles;
    const auto at = [&](std::uint32_t ring, std::uint32_t side) {
        return ring == 0 || ring == rings ? ring / rings : 2 + (ring - 1) * sides + side % sides;
    };
    for (std::uint32_t ring = 0; ring < rings; ++ring) {
        for (std::uint32_t side = 0; side < sides; ++side) {
            const float down = std::numbers::pi_v<float> * ring / rings;
            const float around = std::numbers::pi_v<float> * side / rings;
            if (ring > 0) {
                const Vec3 unit(std::sin(down) * std::cos(around), std::cos(down),
                                std::sin(down) * std::sin(around));
                vertices.emplace_back(unit * dice.between(1, 1.2F));
            }
            triangles.push_back({at(ring, side), at(ring, side + 1), at(ring + 1, side)});
            triangles.push_back({at(ring + 1, side), at(ring, side + 1), at(ring + 1, side + 1)});
        }
    }
    return {vertices, triangles};
}

/// The same triangles, with each vertex moved by up to `reach` along each axis.
inline Mesh shaken(const Mesh& mesh, Dice& dice, float reach)
{
    std::vector<Mesh> parts;
    for (const auto& part : mesh.parts()) {
        std::vector<Vec3> vertices = part->vertices;
        for (Vec3& vertex : vertices) {
            vertex += dice.within(reach);
        }
        parts.emplace_back(vertices, part->triangles, part->materials);
    }
    return Mesh::join(parts);
}

/// Triangles of all sizes, among them slivers, copies and some without area.
inline Mesh triangle_soup(Dice& dice, std::uint32_t count)
{
    std::vector<Vec3> vertices;
    std::vector<Triangle> triangles;
    std::vector<MaterialId> materials;
    for (std::uint32_t i = 0; i < count; ++i) {
        const Vec3 first = dice.on_grid(3);
        const float size = std::pow(10.0F, dice.between(-3, 0.7F));
        const Vec3 edge = dice.one_in(2) ? dice.on_grid(2) : dice.within(size);
        vertices.insert(
            vertices.end(),
            {first, first + edge, first + (dice.one_in(8) ? Vec3(2 * edge) : dice.within(size))});
        triangles.push_back(i > 0 && dice.one_in(10) ? triangles.back()
                                                     : Triangle{3 * i, 3 * i + 1, 3 * i + 2});
        materials.push_back(dice.one_in(4) ? static_cast<MaterialId>(dice.below(4))
                                           : object_material);
    }
    return {vertices, triangles, materials};
}

} // namespace atrium::testing
