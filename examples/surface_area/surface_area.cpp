// A new type of query. It is written against Traversal, and thereby runs on every structure.

#include "surface_area.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include <atrium/container.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/search.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>

namespace example {
namespace {

using namespace atrium;
using toolkit::Point;

/// The signed area that a disc around the origin shares with the triangle from there to `a` and
/// `b`: a smaller triangle where the edge is inside the disc, and a sector where it is outside.
double area_under_edge(const Point& a, const Point& b, const Point& normal, double radius_squared)
{
    const auto sector = [&](const Point& from, const Point& to) {
        return radius_squared * std::atan2(normal.dot(from.cross(to)), from.dot(to)) / 2;
    };
    const Point edge = b - a;
    const double nearest = -a.dot(edge) / edge.squaredNorm();
    const double half_chord = std::sqrt(
        std::max(radius_squared - (a + nearest * edge).squaredNorm(), 0.0) / edge.squaredNorm());
    const double enter = std::clamp(nearest - half_chord, 0.0, 1.0);
    const double leave = std::clamp(nearest + half_chord, 0.0, 1.0);
    return (enter > 0 ? sector(a, a + enter * edge) : 0) +
           (leave - enter) * normal.dot(a.cross(edge)) / 2 +
           (leave < 1 ? sector(a + leave * edge, b) : 0);
}

double area_within(const toolkit::PreciseTriangle& corners, const Point& center, double radius)
{
    const Point normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
    if (normal.isZero() ||
        (toolkit::point_at(corners, toolkit::nearest_weights(corners, center)) - center).norm() >=
            radius) {
        return 0;
    }
    // The triangle's plane cuts the sphere in a disc.
    const double height = normal.dot(center - corners[0]);
    const Point middle = center - height * normal;
    double area = 0;
    for (std::size_t i = 0; i < 3; ++i) {
        area += area_under_edge(corners[i] - middle, corners[(i + 1) % 3] - middle, normal,
                                radius * radius - height * height);
    }
    return area;
}

class GenericSurfaceArea final : public SurfaceArea::Interface {
public:
    void attach(const QueryInputs& inputs) { geometry_ = inputs.structure; }

    std::span<const MaterialArea> within(const Sphere& sphere) override
    {
        if (!(sphere.center.array().abs() <= max_coordinate).all() || !(sphere.radius > 0)) {
            return {};
        }
        const float radius = std::min(sphere.radius, 4 * max_coordinate);
        const Box bounds =
            toolkit::padded(toolkit::grown(Box(sphere.center), Vec3::Constant(radius)));

        // Both searches sort what they find, so the sums round alike on every structure.
        std::map<MaterialId, double> sums;
        toolkit::find_objects(*geometry_, Probe::around(bounds), objects_);
        for (const Object* object : objects_) {
            if (!toolkit::sees(sphere.layers, {}, *object)) {
                continue;
            }
            triangles_.clear();
            toolkit::find_triangles(*geometry_, *object, bounds, triangles_);
            for (const toolkit::WorldTriangle& found : triangles_) {
                const MeshPart& part = *object->mesh.parts()[found.part];
                sums[found.material] +=
                    area_within(toolkit::world_triangle(*object, part, found.triangle),
                                sphere.center.cast<double>(), radius);
            }
        }

        areas_.clear();
        for (const auto& [material, area] : sums) {
            if (material != air_material && area > 0) {
                areas_.push_back({material, area});
            }
        }
        return areas_;
    }

private:
    // Each handle has a query of its own, so scratch space needs no lock.
    const Traversal* geometry_ = nullptr;
    std::vector<const Object*> objects_;
    std::vector<toolkit::WorldTriangle> triangles_;
    std::vector<MaterialArea> areas_;
};

Question read_request(SurfaceArea& query, Fields& request)
{
    const Sphere sphere{
        request.required("center").vec3(),
        static_cast<float>(request.required("radius").number({0, max_coordinate})),
        static_cast<LayerMask>(request.integer("layers", all_layers, {0, all_layers}))};
    const auto describe = [&query](std::span<const MaterialArea> found) {
        Value areas = Value::map();
        for (const auto& [material, square_metres] : found) {
            areas.set(query.frame().material_name(material), square_metres);
        }
        return Value::map({{"areas", std::move(areas)}});
    };
    return question([&query, sphere] { return query.within(sphere); }, describe);
}

Value sample_request(Sampler& sampler)
{
    return Value::map(
        {{"center", sampler.point()}, {"radius", std::min(sampler.length(0.2F), max_coordinate)}});
}

class SurfaceAreaPlugin final : public Plugin {
public:
    SurfaceAreaPlugin(World& world, Fields& /*settings*/)
    {
        auto& container = world.service<Container>();
        container.add_generic([](Fields& /*settings*/, const StructureSetup& /*structure*/) {
            return QuerySet{{prototype<GenericSurfaceArea>()}};
        });
        container.add_query_type(make_query_type<SurfaceArea>(read_request, sample_request));
    }
};

} // namespace
} // namespace example

ATRIUM_PLUGIN(example::SurfaceAreaPlugin)
