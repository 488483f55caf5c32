#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

namespace atrium::scene {

struct Geometry {
    Mesh mesh;
    /// For an object that names no role.
    Role role = Role::architecture;
    /// See Imported::attach.
    ObjectAction attach{};
};

/// Reads an object's `box`, its `vertices` and `triangles`, or whichever key an importer has
/// registered. Objects made from one file with the same options share a mesh.
class GeometryReader {
public:
    explicit GeometryReader(World& world) : world_(&world) {}

    /// Call it after asking for the object's other keys, since it rejects those left over.
    [[nodiscard]] Geometry read(Fields& object);

    /// A file with no options, by its extension.
    [[nodiscard]] Geometry read_file(const std::filesystem::path& file);

private:
    struct Loaded {
        std::filesystem::file_time_type written;
        Geometry geometry;
    };

    Geometry read_imported(Fields& object);
    Geometry load(const Importer& importer, const Value& file, const Value& options);

    World* world_;
    std::map<std::string, Loaded> loaded_;
};

} // namespace atrium::scene
