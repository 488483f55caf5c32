#pragma once

/// @file
/// The service that reads geometry files, and what a plugin needs in order to add a format.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/fields.hpp>
#include <atrium/object.hpp>
#include <atrium/raster.hpp>

namespace atrium {

class World;

/// A function that does something to an object. It may be kept, and used in any world that has the
/// same materials.
using ObjectAction = std::function<void(World& world, ObjectId object)>;

/// How the material for one of a file's names was chosen.
enum class MaterialChoice : std::uint8_t {
    pattern, ///< An entry of the `surfaces` option matched the name.
    name,    ///< The world has a material of that very name.
    guess,   ///< A word in the name, or in the name of its texture, suggested it.
    none,    ///< Nothing is known, so the faces get their object's material.
};

/// What became of the faces that have one of a file's own material names.
struct ImportedSurface {
    /// The name, in UTF-8.
    std::string name;
    /// It may be object_material. It is empty if the faces were dropped.
    std::optional<MaterialId> material;
    /// How the material was chosen.
    MaterialChoice by = MaterialChoice::none;
    /// The area of the faces, in square metres.
    double area = 0;
};

/// What an importer makes of one file.
struct Imported {
    /// The geometry, in metres with Y up.
    Mesh mesh;
    /// It may be empty. Otherwise, call it for each object that is made from this mesh, so that the
    /// importer's edits work on that object.
    ObjectAction attach{};
    /// The file's material names, the largest in area first, for `atrium info`. It may be empty.
    std::vector<ImportedSurface> surfaces{};
};

/// An edit, such as `set_voxel`, that requests and timelines can apply to one importer's objects.
struct ImporterEdit {
    /// The value of the `op` key that selects it.
    std::string op;
    /// Reads the edit's keys other than `op` and `name`, and returns the action that applies it.
    std::function<ObjectAction(Fields& keys)> read;
};

/// Describes how to read one kind of geometry file. Register it with Importers::add.
struct Importer {
    /// The key by which a scene's object names such a file, as in `mesh: level.obj`.
    std::string key;
    /// The file extensions that it reads, in lower case and with the dot.
    std::vector<std::string> extensions;
    /// The other keys of a scene's object that `read` understands.
    std::vector<std::string> options;
    /// The role that a scene's object gets unless it names another.
    Role role = Role::architecture;
    /// Reads a file, and throws an Error if it cannot. Its `options` is a map with some of those
    /// keys.
    std::function<Imported(const std::filesystem::path& file, const Value& options)> read;
    /// The edits that work on its objects, if there are any.
    std::vector<ImporterEdit> edits{};
};

/// Turns files into meshes. Get it from World::service, and use it on the writer's thread.
///
///     world.add({.mesh = world.service<Importers>().load("level.glb")});
class Importers {
public:
    /// The service's name, and the version of its interface.
    static constexpr std::string_view id = "Importers/2";
    /// The plugin that World::service loads if nothing provides the service yet.
    static constexpr std::string_view plugin = "importers";

    /// Reads a file with the importer for its extension. `options` takes the keys that a scene's
    /// object would give that importer, such as `surfaces`. The mesh holds this world's material
    /// ids. Throws an Error that names the file if it cannot be read.
    [[nodiscard]] virtual Mesh load(const std::filesystem::path& file,
                                    const Value& options = {}) = 0;

    /// Reads a PNG or JPEG picture as a map for SoundFields::add. Each value is the red channel
    /// times the opacity, from 0 to 1.
    [[nodiscard]] virtual Raster load_field_map(const std::filesystem::path& file) = 0;

    /// Registers an importer. Throws if its key, or the op of one of its edits, is taken. If two
    /// importers claim an extension, the later one gets it.
    virtual void add(Importer importer) = 0;

    /// Returns every importer, in the order in which they were added. The span lasts until the next
    /// add().
    [[nodiscard]] virtual std::span<const Importer> all() const = 0;
    /// Returns the importer for a file's extension, ignoring case, and throws if there is none. The
    /// reference lasts until the next add().
    [[nodiscard]] virtual const Importer& for_file(const std::filesystem::path& file) const = 0;

protected:
    /// The plugin owns the service, so a caller never destroys it.
    ~Importers() = default;
};

} // namespace atrium
