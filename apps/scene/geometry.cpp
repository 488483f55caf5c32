#include <scene/geometry.hpp>

#include <algorithm>

#include <scene/errors.hpp>

namespace atrium::scene {
namespace {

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
    std::vector<Vec3> vertices;
    for (const Value& vertex : vertex_list.items()) {
        vertices.push_back(vertex.vec3());
    }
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

[[noreturn]] void fail_second_geometry(const Value& second, const Value& first)
{
    second.fail("this object already has its geometry from `" + first.key() + "`");
}

Geometry read_with(const Importer& importer, const std::filesystem::path& file,
                   const Value& options)
{
    Imported imported = importer.read(file, options);
    return {std::move(imported.mesh), importer.role, std::move(imported.attach)};
}

} // namespace

Geometry GeometryReader::read(Fields& object)
{
    const Value* corners = object.optional("box");
    const Value* vertices = object.optional("vertices");
    const Value* triangles = object.optional("triangles");
    const Value* listed = vertices != nullptr ? vertices : triangles;
    if (corners == nullptr && listed == nullptr) {
        return read_imported(object);
    }
    if (corners != nullptr && listed != nullptr) {
        fail_second_geometry(*listed, *corners);
    }
    object.reject_unknown();
    if (corners != nullptr) {
        return {read_box(*corners)};
    }
    return {read_triangles(object.required("vertices"), object.required("triangles"))};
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
    const Importers* importers =
        with_location(object.map(), [&] { return &world_->service<Importers>(); });
    for (const Importer& importer : importers->all()) {
        keys += ", `" + importer.key + "`";
        if (const Value* named = object.optional(importer.key)) {
            if (file != nullptr) {
                fail_second_geometry(*named, *file);
            }
            chosen = &importer;
            file = named;
        }
    }
    if (chosen == nullptr) {
        object.reject_unknown();
        object.map().fail("an object needs `box`" + keys + ", or `vertices` and `triangles`");
    }
    Value options = Value::map();
    for (const std::string& key : chosen->options) {
        if (const Value* option = object.optional(key)) {
            options.set(key, *option);
        }
    }
    object.reject_unknown();
    return load(*chosen, *file, options);
}

Geometry GeometryReader::load(const Importer& importer, const Value& file, const Value& options)
{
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
        return found->geometry;
    }
    try {
        Geometry geometry = read_with(importer, path, options);
        versions.push_back({options, written, geometry});
        return geometry;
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
