#pragma once

#include <string>
#include <variant>

#include <atrium/sound_fields.hpp>
#include <atrium/world.hpp>
#include <scene/geometry.hpp>

namespace atrium::scene {

struct AddObject {
    ObjectSettings settings;
    /// See Imported::attach.
    ObjectAction attach{};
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

/// A request or a timeline entry with its files loaded, so that applying it is quick.
using Edit = std::variant<AddObject, UpdateObject, RebuildObject, AlterObject, RemoveObject,
                          PaintField, BindQuery, EndFrame>;

/// Throws, and changes nothing, if the world refuses the edit or has no object of that name.
/// EndFrame builds and settles.
void apply_edit(World& world, const Edit& edit);

/// Throws if there is none, with a guess at what was meant.
[[nodiscard]] ObjectId id_of(const World& world, const std::string& name);

/// The object that an edit changes and what it does, such as {"door", "moves"}; or two empty texts.
[[nodiscard]] std::pair<std::string, std::string> describe(const Edit& edit);

/// Reads edits for one world. Each reader rejects the keys that nothing has asked for.
class EditReader {
public:
    explicit EditReader(World& world) : world_(&world), geometry_(world) {}

    /// A map with an `op`.
    [[nodiscard]] Edit read(Fields& fields);
    /// An entry of a scene's `objects`.
    [[nodiscard]] AddObject read_object(Fields& fields);
    /// A geometry file, as an object that is named after it.
    [[nodiscard]] AddObject read_file(const std::filesystem::path& file);

private:
    Edit read_importers_edit(const Value& op, Fields& fields);
    ObjectUpdate read_update(Fields& fields);

    World* world_;
    GeometryReader geometry_;
};

} // namespace atrium::scene
