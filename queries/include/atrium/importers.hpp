#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/fields.hpp>
#include <atrium/object.hpp>
#include <atrium/raster.hpp>

namespace atrium {

class World;

/// Does something to an object. It may be kept, and used in any world with the same materials.
using ObjectAction = std::function<void(World& world, ObjectId object)>;

struct Imported {
    Mesh mesh;
    /// If there is one, the importer's edits work on an object of this mesh once it has been
    /// called for that object.
    ObjectAction attach{};
};

/// An edit that only one importer's objects take, in requests and timelines.
struct ImporterEdit {
    std::string op;
    /// Reads the keys other than `op` and `name`.
    std::function<ObjectAction(Fields& keys)> read;
};

/// Reads one kind of geometry file.
struct Importer {
    /// The key by which a scene's object names such a file, as in `mesh: level.obj`.
    std::string key;
    /// In lower case, with the dot.
    std::vector<std::string> extensions;
    /// The other keys of an object that `read` understands.
    std::vector<std::string> options;
    /// An object's role, unless it is given another.
    Role role = Role::architecture;
    /// `options` is a map of some of those keys.
    std::function<Imported(const std::filesystem::path& file, const Value& options)> read;
    std::vector<ImporterEdit> edits{};
};

/// Turns files into meshes. Get it from World::service. For the writer's thread.
///
///     world.add({.mesh = world.service<Importers>().load("level.glb")});
class Importers {
public:
    static constexpr std::string_view id = "Importers/1";
    static constexpr std::string_view plugin = "importers";

    /// Reads a file with the importer that its extension calls for. `options` takes that importer's
    /// keys of a scene's object, such as `surfaces`. The mesh holds this world's material ids.
    [[nodiscard]] virtual Mesh load(const std::filesystem::path& file,
                                    const Value& options = {}) = 0;

    /// A picture's red channel times its opacity, from 0 to 1, for SoundFields::add.
    [[nodiscard]] virtual Raster load_field_map(const std::filesystem::path& file) = 0;

    /// Throws if its key, or the op of one of its edits, is taken. Where extensions clash, the
    /// later importer has them.
    virtual void add(Importer importer) = 0;

    // These two last until the next add().

    [[nodiscard]] virtual std::span<const Importer> all() const = 0;
    /// Goes by the extension, in any case, and throws if no importer has it.
    [[nodiscard]] virtual const Importer& for_file(const std::filesystem::path& file) const = 0;

protected:
    ~Importers() = default;
};

} // namespace atrium
