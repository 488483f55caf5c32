#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

namespace atrium::scene {

struct Geometry {
    Mesh mesh;
    /// The role of an object that gives none.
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

    /// Reads a file with no options, choosing the importer by its extension.
    [[nodiscard]] Geometry read_file(const std::filesystem::path& file);

private:
    /// A file that has been imported with these options.
    struct Loaded {
        Value options;
        std::filesystem::file_time_type written;
        Geometry geometry;
    };

    Geometry read_imported(Fields& object);
    Geometry load(const Importer& importer, const Value& file, const Value& options);

    World* world_;
    /// By the importer's key and the file's canonical path.
    std::map<std::pair<std::string, std::filesystem::path>, std::vector<Loaded>> loaded_;
};

} // namespace atrium::scene
