#pragma once

#include <filesystem>
#include <list>
#include <map>

#include "tiled_shapes.hpp"

namespace atrium::importers {

/// Reads objects and tiles, together with the templates and tilesets that they refer to. Each of
/// those is read once, when it is first needed, so a file that no wall uses may be missing.
class TiledLibrary {
public:
    /// The map's document must outlive this. Relative paths start from `folder`.
    TiledLibrary(TiledNode map, const std::filesystem::path& folder);
    TiledLibrary(const TiledLibrary&) = delete;
    TiledLibrary& operator=(const TiledLibrary&) = delete;
    ~TiledLibrary() = default;

    /// Reads an object of the map. Whatever it does not say itself comes from its template.
    [[nodiscard]] TiledObject object(TiledNode node);
    /// Looks up a global tile id of the map. If its tileset's file is missing, or the map names no
    /// tileset for it, the tile has no size and no shapes.
    [[nodiscard]] TileView tile(std::uint32_t id) { return tile(map_, id); }

    /// The tilesets that were looked for and not found.
    [[nodiscard]] std::vector<std::string> missing_tilesets() const;

private:
    /// An entry of a file's list of tilesets.
    struct Reference {
        TiledNode node;
        const Tileset* tileset = nullptr;
    };
    /// What gives a meaning to the paths and tile ids in one file.
    struct Scope {
        std::filesystem::path folder;
        /// The key is the first global id.
        std::map<std::uint32_t, Reference> tilesets{};
        /// Whether its objects are the collision shapes of tiles.
        bool is_tileset = false;

        void add(TiledNode tileset);
    };
    struct Template {
        nlohmann::json document;
        Scope scope;
    };

    TiledObject object(Scope& scope, TiledNode node);
    TileView tile(Scope& scope, std::uint32_t id);
    Template& template_at(const std::filesystem::path& file);
    const Tileset& tileset_of(const Scope& scope, TiledNode reference);
    Tileset read_tileset(TiledNode node, const std::filesystem::path& folder);

    Scope map_;
    std::map<std::filesystem::path, Template> templates_;
    std::map<std::filesystem::path, Tileset> external_;
    std::list<Tileset> embedded_;
    Tileset unknown_;
    /// The points of all the objects that have been read.
    std::size_t points_ = 0;
};

} // namespace atrium::importers
