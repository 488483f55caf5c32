#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

namespace atrium::scene {

/// See Imported::surfaces. Objects that share a mesh share this too. It is null if there are none.
using SharedSurfaces = std::shared_ptr<const std::vector<ImportedSurface>>;

struct Geometry {
    Mesh mesh;
    /// The role of an object that gives none.
    Role role = Role::architecture;
    /// See Imported::attach.
    ObjectAction attach{};
    SharedSurfaces surfaces{};
};

/// Reads an object's shape, its `vertices` and `triangles`, or whichever key an importer has
/// registered. Objects made from one file with the same options share a mesh, and so do equal round
/// shapes and hulls.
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
        /// Its convex hull, once that has been asked for.
        Mesh hull{};
    };
    /// The mesh of a round shape, or of the hull of some points.
    struct Made {
        /// The shape's entry, with its key.
        Value shape;
        Mesh mesh;
    };

    Mesh read_shared(const Value& shape);
    Mesh read_hull_of_file(const Value& file, Fields& object);
    Geometry read_imported(Fields& object);
    /// Reads the importer's options from `object`, and rejects the keys that are left over.
    Loaded& load(const Importer& importer, const Value& file, Fields& object);

    World* world_;
    /// By the importer's key and the file's canonical path.
    std::map<std::pair<std::string, std::filesystem::path>, std::vector<Loaded>> loaded_;
    /// The shapes that were made last, the oldest first.
    std::vector<Made> made_;
};

} // namespace atrium::scene
