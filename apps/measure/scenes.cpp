#include <measure/scenes.hpp>

#include <cmath>
#include <random>

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

namespace atrium::measure {

Mesh flattened(std::span<const Mesh> meshes)
{
    const Mesh mesh = Mesh::join(meshes);
    std::vector<Vec3> vertices;
    std::vector<Triangle> triangles;
    for (const auto& part : mesh.parts()) {
        const auto base = static_cast<std::uint32_t>(vertices.size());
        vertices.insert(vertices.end(), part->vertices.begin(), part->vertices.end());
        for (const auto& [a, b, c] : part->triangles) {
            triangles.push_back({base + a, base + b, base + c});
        }
    }
    return {std::move(vertices), std::move(triangles)};
}

Mesh grid(std::uint32_t columns, std::uint32_t rows,
          FunctionRef<Vec3(std::uint32_t, std::uint32_t)> vertex)
{
    std::vector<Vec3> vertices;
    std::vector<Triangle> triangles;
    for (std::uint32_t row = 0; row < rows; ++row) {
        for (std::uint32_t column = 0; column < columns; ++column) {
            vertices.push_back(vertex(column, row));
            if (const std::uint32_t here = row * columns + column; row > 0 && column > 0) {
                triangles.push_back({here - columns - 1, here - 1, here});
                triangles.push_back({here - columns - 1, here, here - columns});
            }
        }
    }
    return {std::move(vertices), std::move(triangles)};
}

Mesh offices()
{
    std::mt19937 random(1);
    std::uniform_real_distribution<float> share(0, 1);
    std::vector<Mesh> boxes;
    for (int room = 0; room < 4 * 10 * 10; ++room) {
        const Vec3 corner =
            Eigen::Vector3i(room % 10 * 5, room / 100 * 3, room / 10 % 10 * 4).cast<float>();
        for (const Vec3& size : {Vec3(5, 0.2F, 4), Vec3(4, 3, 0.1F), Vec3(0.1F, 3, 3)}) {
            boxes.push_back(box(corner, corner + size));
        }
        for (int piece = 0; piece < 8; ++piece) {
            const Vec3 foot = corner + Vec3{4 * share(random), 0.2F, 3 * share(random)};
            boxes.push_back(box(foot, foot + Vec3{share(random), share(random), share(random)}));
        }
    }
    return flattened(boxes);
}

Mesh hills(std::uint32_t side)
{
    return grid(side, side, [](std::uint32_t column, std::uint32_t row) {
        const auto x = static_cast<float>(column);
        const auto z = static_cast<float>(row);
        return Vec3(x, 20 * std::sin(x / 31) * std::cos(z / 43) + 3 * std::sin((x + 2 * z) / 7), z);
    });
}

std::vector<Mesh> walls_around(const Box& air, float thickness)
{
    std::vector<Mesh> walls;
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        Box wall(air.min().array() - thickness, air.max().array() + thickness);
        if (side % 2 == 0) {
            wall.max()[axis] = air.min()[axis];
        } else {
            wall.min()[axis] = air.max()[axis];
        }
        walls.push_back(box(wall.min(), wall.max()));
    }
    return walls;
}

std::vector<ObjectSettings> hut_walls()
{
    constexpr float thickness = 0.2F;
    const Box air(Vec3::Constant(thickness), Vec3(5.4F, 3.4F, 4.4F).array() - thickness);
    std::vector<ObjectSettings> hut;
    for (const Mesh& wall : walls_around(air, thickness)) {
        hut.push_back({.mesh = wall});
    }
    return hut;
}

Vec3 offset_of_copy(const Box& level, int copy)
{
    const Vec3 place = Eigen::Vector3i(copy % 5, 0, copy / 5).cast<float>();
    return place.cwiseProduct(level.sizes() + Vec3::Ones());
}

std::vector<Ray> random_rays(const Box& bounds, std::size_t count, unsigned seed)
{
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> share(0, 1);
    std::normal_distribution<float> normal;
    std::vector<Ray> rays(count);
    for (Ray& ray : rays) {
        ray.origin = bounds.min() +
                     bounds.sizes().cwiseProduct(Vec3{share(random), share(random), share(random)});
        ray.direction = Vec3{normal(random), normal(random), normal(random)}.normalized();
    }
    return rays;
}

Value config_with_threads(int threads)
{
    Value config = default_config();
    config["plugins"]["cds_container"].set("threads", threads);
    return config;
}

Value import_options(const std::filesystem::path& file)
{
    if (file.extension() != ".png") {
        return {};
    }
    const Value facts = Value::load(std::filesystem::path(file).replace_extension(".json"));
    Fields fields(facts);
    return Value::map({{"spacing", Value::list({fields.required("metres_per_pixel_x"),
                                                fields.required("metres_per_pixel_y")})},
                       {"height_scale", fields.required("metres_per_value")}});
}

std::vector<TestScene> load_scenes(std::span<const std::filesystem::path> files)
{
    if (files.empty()) {
        return {{"offices", offices()}, {"hills", hills(400)}};
    }
    World world;
    std::vector<TestScene> scenes;
    for (const std::filesystem::path& file : files) {
        const Mesh mesh = world.service<Importers>().load(file, import_options(file));
        scenes.push_back({file.stem().string(), flattened({&mesh, 1})});
        if (scenes.back().mesh.triangle_count() == 0) {
            throw Error(file.string() + " has no triangles");
        }
    }
    return scenes;
}

} // namespace atrium::measure
