#include <scene/geometry.hpp>

#include <algorithm>

#include <atrium/hulls.hpp>
#include <scene/errors.hpp>

namespace atrium::scene {
namespace {

/// How many distinct shapes are remembered for sharing. A scene repeats a few, while requests may
/// make new ones without end.
constexpr std::size_t shared_shapes = 64;

template <class Service>
Service& service_for(const Value& cause, World& world)
{
    return *with_location(cause, [&] { return &world.service<Service>(); });
}

std::vector<Vec3> read_points(const Value& list)
{
    std::vector<Vec3> points;
    for (const Value& point : list.items()) {
        points.push_back(point.vec3());
    }
    return points;
}

/// Reads a `sphere`, a `capsule` or a `cylinder`.
Mesh read_round(const Value& shape)
{
    Fields fields(shape);
    const auto radius = static_cast<float>(fields.required("radius").number());
    const Vec3 half_axis =
        shape.key() == "sphere" ? Vec3::Zero() : fields.required("half_axis").vec3();
    fields.reject_unknown();
    return with_location(shape, [&] {
        return shape.key() == "cylinder" ? cylinder(radius, half_axis) : capsule(radius, half_axis);
    });
}

Mesh read_hull(const Value& list, World& world)
{
    if (list.kind() != Value::Kind::list) {
        list.fail("expected a list of points, or the path of a mesh file");
    }
    const std::vector<Vec3> points = read_points(list);
    return with_location(list, [&] { return world.service<Hulls>().of(points); });
}

Mesh read_box(const Value& corners)
{
    Fields fields(corners);
    const Vec3 min = fields.required("min").vec3();
    const Vec3 max = fields.required("max").vec3();
    fields.reject_unknown();
    return with_location(corners, [&] { return box(min, max); });
}

Mesh read_triangles(const Value& vertex_list, const Value& triangle_list)
{
    std::vector<Vec3> vertices = read_points(vertex_list);
    std::vector<Triangle> triangles;
    for (const Value& item : triangle_list.items()) {
        if (item.items().size() != 3) {
            item.fail("a triangle is a list of three vertex indices");
        }
        Triangle& triangle = triangles.emplace_back();
        for (std::size_t corner = 0; corner < 3; ++corner) {
            triangle[corner] =
                item.items()[corner].integer({0, std::numeric_limits<std::uint32_t>::max()});
            if (triangle[corner] >= vertices.size()) {
                item.fail("a triangle names vertex " + std::to_string(triangle[corner]) +
                          ", but there are " + std::to_string(vertices.size()) +
                          " vertices, counted from 0");
            }
        }
    }
    return {std::move(vertices), std::move(triangles)};
}

/// Sets `chosen` to `given`, unless that is null. An object may have only one geometry.
void choose_geometry(const Value*& chosen, const Value* given)
{
    if (given != nullptr && chosen != nullptr) {
        given->fail("this object already has its geometry from `" + chosen->key() + "`");
    }
    chosen = given != nullptr ? given : chosen;
}

Geometry read_with(const Importer& importer, const std::filesystem::path& file,
                   const Value& options)
{
    Imported imported = importer.read(file, options);
    Geometry geometry{std::move(imported.mesh), importer.role, std::move(imported.attach)};
    if (!imported.surfaces.empty()) {
        geometry.surfaces =
            std::make_shared<const std::vector<ImportedSurface>>(std::move(imported.surfaces));
    }
    return geometry;
}

} // namespace

Geometry GeometryReader::read(Fields& object)
{
    const Value* given = nullptr;
    for (const char* key : {"box", "sphere", "capsule", "cylinder", "hull"}) {
        choose_geometry(given, object.optional(key));
    }
    const Value* vertices = object.optional("vertices");
    const Value* triangles = object.optional("triangles");
    choose_geometry(given, vertices != nullptr ? vertices : triangles);
    if (given == nullptr) {
        return read_imported(object);
    }
    if (given->key() == "hull" && given->kind() == Value::Kind::text) {
        return {read_hull_of_file(*given, object)};
    }
    object.reject_unknown();
    if (given == vertices || given == triangles) {
        return {read_triangles(object.required("vertices"), object.required("triangles"))};
    }
    return {given->key() == "box" ? read_box(*given) : read_shared(*given)};
}

Mesh GeometryReader::read_shared(const Value& shape)
{
    const auto found = std::ranges::find_if(made_, [&](const Made& made) {
        return made.shape.key() == shape.key() && made.shape == shape;
    });
    if (found != made_.end()) {
        return found->mesh;
    }
    Mesh mesh = shape.key() == "hull" ? read_hull(shape, *world_) : read_round(shape);
    if (made_.size() == shared_shapes) {
        made_.erase(made_.begin());
    }
    made_.push_back({shape, mesh});
    return mesh;
}

Mesh GeometryReader::read_hull_of_file(const Value& file, Fields& object)
{
    const Importers& importers = service_for<Importers>(file, *world_);
    const std::filesystem::path path = file.path();
    Loaded& loaded =
        load(*with_location(file, [&] { return &importers.for_file(path); }), file, object);
    if (loaded.hull.triangle_count() == 0) {
        loaded.hull =
            with_location(file, [&] { return world_->service<Hulls>().of(loaded.geometry.mesh); });
    }
    return loaded.hull;
}

Geometry GeometryReader::read_file(const std::filesystem::path& file)
{
    return read_with(world_->service<Importers>().for_file(file), file, Value::map());
}

Geometry GeometryReader::read_imported(Fields& object)
{
    const Importer* chosen = nullptr;
    const Value* file = nullptr;
    std::string keys;
    for (const Importer& importer : service_for<Importers>(object.map(), *world_).all()) {
        keys += ", `" + importer.key + "`";
        if (const Value* named = object.optional(importer.key)) {
            choose_geometry(file, named);
            chosen = &importer;
        }
    }
    if (chosen == nullptr) {
        object.reject_unknown();
        object.map().fail("an object needs `box`, `sphere`, `capsule`, `cylinder`, `hull`" + keys +
                          ", or `vertices` and `triangles`");
    }
    return load(*chosen, *file, object).geometry;
}

GeometryReader::Loaded& GeometryReader::load(const Importer& importer, const Value& file,
                                             Fields& object)
{
    Value options = Value::map();
    for (const std::string& key : importer.options) {
        if (const Value* option = object.optional(key)) {
            options.set(key, *option);
        }
    }
    object.reject_unknown();
    const std::filesystem::path path = file.path();
    std::error_code problem;
    const auto written = std::filesystem::last_write_time(path, problem);
    if (problem) {
        file.fail("cannot open " + path.string() + ": " + problem.message() + suggest_file(path));
    }
    std::vector<Loaded>& versions =
        loaded_[{importer.key, std::filesystem::weakly_canonical(path)}];
    // A file that has changed on disk is read again.
    std::erase_if(versions, [&](const Loaded& each) { return each.written != written; });
    if (const auto found = std::ranges::find(versions, options, &Loaded::options);
        found != versions.end()) {
        return *found;
    }
    try {
        versions.push_back({options, written, read_with(importer, path, options)});
        return versions.back();
    } catch (const Error& error) {
        // An error in the imported file starts with that file's name, and needs the scene's line
        // added. An error in an option has its line already.
        if (std::string_view(error.what()).starts_with(path.string())) {
            file.fail(error.what());
        }
        throw;
    }
}

} // namespace atrium::scene
