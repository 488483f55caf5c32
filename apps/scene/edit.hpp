#pragma once

#include <string>
#include <variant>

#include <atrium/sound_fields.hpp>
#include <atrium/world.hpp>
#include <scene/geometry.hpp>

// An edit is one change to a world, written as a map with an `op`. Requests, timelines and a
// scene's `edits` share this form. Reading an edit loads its files, and applying it is quick.

namespace atrium::scene {

struct AddObject {
    ObjectSettings settings;
    /// See Imported::attach.
    ObjectAction attach{};
    /// Whether it is architecture from a mesh file, and has neither `units` nor `scale`.
    bool lacks_units = false;
    SharedSurfaces surfaces{};
};

struct UpdateObject {
    std::string name;
    ObjectUpdate update;
};

struct RebuildObject {
    std::string name;
    Mesh mesh;
    ObjectAction attach{};
};

/// An importer's own edit, such as `set_voxel`.
struct AlterObject {
    std::string name;
    ObjectAction action;
};

struct RemoveObject {
    std::string name;
};

struct PaintField { // NOLINT(bugprone-exception-escape): neither shape throws as it moves.
    std::string name;
    std::variant<Stroke, MapArea> shape;
    float strength = 1;
};

struct BindQuery {
    std::string query;
    std::string structure;
};

struct EndFrame {
    float dt = 0;
};

using Edit = std::variant<AddObject, UpdateObject, RebuildObject, AlterObject, RemoveObject,
                          PaintField, BindQuery, EndFrame>;

/// Throws, and changes nothing, if the world refuses the edit or has no object of that name.
/// EndFrame builds and settles. A store that then fails is only a Warning, since the build stands.
void apply_edit(World& world, const Edit& edit);

/// Throws, with a suggestion, if no object has this name.
[[nodiscard]] ObjectId id_of(const World& world, const std::string& name);

/// The name of the object that an edit changes, and a verb, such as {"door", "moves"}. Both are
/// empty for an edit that changes no object.
[[nodiscard]] std::pair<std::string, std::string> describe(const Edit& edit);

/// Reads edits for one world. A key that neither it nor its caller has read is an error.
class EditReader {
public:
    explicit EditReader(World& world) : world_(&world), geometry_(world) {}

    /// Reads a map with an `op`.
    [[nodiscard]] Edit read(Fields& fields);
    /// Reads an entry of a scene's `objects`.
    [[nodiscard]] AddObject read_object(Fields& fields);
    /// Reads a geometry file as an object that is named after the file.
    [[nodiscard]] AddObject read_file(const std::filesystem::path& file);

private:
    Edit read_importers_edit(const Value& op, Fields& fields);
    ObjectUpdate read_update(Fields& fields);

    World* world_;
    GeometryReader geometry_;
};

} // namespace atrium::scene
