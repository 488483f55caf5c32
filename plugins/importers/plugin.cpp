#include <algorithm>

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

#include "mesh_file.hpp"
#include "surfaces.hpp"

namespace atrium::importers {

class ImportersPlugin final : public Plugin, public Importers {
public:
    ImportersPlugin(World& world, Fields& /*settings*/) : importers_{mesh_importer(world)}
    {
        world.provide<Importers>(*this);
    }

    Mesh load(const std::filesystem::path& file, const Value& options) override
    {
        const Importer& importer = for_file(file);
        Fields fields(options);
        for (const std::string& key : importer.options) {
            std::ignore = fields.optional(key);
        }
        fields.reject_unknown();
        return importer.read(file, options.is_null() ? Value::map() : options);
    }

    void add(Importer importer) override
    {
        if (std::ranges::find(importers_, importer.key, &Importer::key) != importers_.end()) {
            throw Error("there is already an importer for the key \"" + importer.key + "\"");
        }
        importers_.push_back(std::move(importer));
    }

    [[nodiscard]] std::span<const Importer> all() const override { return importers_; }

    [[nodiscard]] const Importer& for_file(const std::filesystem::path& file) const override
    {
        const std::string extension = lower_case(file.extension().string());
        const auto found =
            std::find_if(importers_.rbegin(), importers_.rend(), [&](const Importer& importer) {
                return std::ranges::count(importer.extensions, extension) > 0;
            });
        if (found == importers_.rend()) {
            throw Error(file.string() + ": no importer reads \"" + extension +
                        "\" files; meshes may be .obj, .gltf, .glb, .fbx, .ifc, .ply, .stl and "
                        "whatever else assimp reads");
        }
        return *found;
    }

private:
    std::vector<Importer> importers_;
};

} // namespace atrium::importers

ATRIUM_PLUGIN(atrium::importers::ImportersPlugin)
