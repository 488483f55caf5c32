// The helper program atrium-assimp, which reads one mesh file with assimp and sends it to the
// importers plugin. Its arguments are the file, and the file's extension in lower case.
//
// None of assimp's post-processing is used. Its validation refuses whole files for faults that have
// no bearing on geometry, such as two lamps of one name, and its scaling loses a node's shear.

#include <algorithm>
#include <cstdio>
#include <set>

#include <assimp/DefaultIOSystem.h>
#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>

#include <atrium/error.hpp>

#include "bytes.hpp"
#include "caps.hpp"
#include "formats.hpp"
#include "meshes/mesh_file_bytes.hpp"
#include "scene.hpp"

namespace atrium::importers {
namespace {

/// The file that was asked for, as assimp is to see it.
struct Source {
    std::string name;
    std::string bytes;
};

/// Gives assimp the source from memory, and the files that it refers to from the disk. Each of
/// those raises the caps, since a small file may hold its geometry in large ones.
class SourceFiles final : public Assimp::DefaultIOSystem {
public:
    SourceFiles(const Source& source, std::uint64_t size) : source_(&source), size_(size) {}

    bool Exists(const char* name) const override
    {
        std::error_code ignored; // To open a pipe or a device could block.
        return name == source_->name || std::filesystem::is_regular_file(name, ignored);
    }

    Assimp::IOStream* Open(const char* name, const char* mode) override
    {
        if (name == source_->name) {
            return new Assimp::MemoryIOStream(
                reinterpret_cast<const std::uint8_t*>(source_->bytes.data()),
                source_->bytes.size());
        }
        if (!Exists(name)) {
            return nullptr;
        }
        if (opened_.insert(std::filesystem::canonical(name)).second) {
            size_ += capped_size(name);
            cap_helper(assimp_caps(size_));
        }
        return DefaultIOSystem::Open(name, mode);
    }

private:
    const Source* source_;
    std::uint64_t size_;
    std::set<std::filesystem::path> opened_;
};

void drop_blanks_at_line_ends(std::string& text)
{
    std::size_t kept = 0;
    for (const char letter : text) {
        while (letter == '\n' && kept > 0 &&
               (text[kept - 1] == ' ' || text[kept - 1] == '\t' || text[kept - 1] == '\r')) {
            --kept;
        }
        text[kept++] = letter;
    }
    text.resize(kept);
}

Source read_source(const std::filesystem::path& file, std::string_view extension)
{
    Source source = extension == ".ifczip"
                        ? Source{file.string() + ".ifc", zip_member(file, ".ifc")}
                        : Source{file.string(), read_bytes(file, max_mesh_bytes)};
    // Several of assimp's text readers fail on a byte-order mark, or on lines that end in CR alone.
    if (constexpr std::string_view mark = "\xEF\xBB\xBF"; source.bytes.starts_with(mark)) {
        source.bytes.erase(0, mark.size());
    }
    if (source.bytes.find_first_of(std::string_view("\n\0", 2)) == std::string::npos) {
        std::ranges::replace(source.bytes, '\r', '\n');
    }
    if (extension == ".dxf" || extension.starts_with(".ifc")) {
        drop_blanks_at_line_ends(source.bytes); // Those two readers compare whole lines.
    }
    return source;
}

/// The reader owns the scene.
const aiScene& read_scene(Assimp::Importer& reader, const Source& source)
{
    // A file of bones alone would otherwise be given a drawing of them.
    reader.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    const aiScene* scene = reader.ReadFile(source.name, 0);
    if (scene == nullptr) {
        throw Error(std::string("cannot read it as a mesh: ") + reader.GetErrorString());
    }
    if (scene->mRootNode == nullptr || !scene->HasMeshes()) {
        throw Error("it holds no triangles");
    }
    return *scene;
}

/// Assimp makes one node for each model, in the same order, and gives only those "IsNull". Its
/// other nodes hold pivots. From 5.4 on it puts the axes into the root's transform, which is left
/// out.
MeshFile fbx_mesh_file(const aiScene& scene, const FbxOutline& outline)
{
    std::size_t models = 0;
    MeshFile file = mesh_file_of(scene, outline.to_world, [&](const aiNode& node) {
        if (node.mMetaData == nullptr || !node.mMetaData->HasKey("IsNull")) {
            return true;
        }
        const std::size_t model = models++;
        return model >= outline.shown.size() || outline.shown[model];
    });
    if (models != outline.shown.size() && std::ranges::count(outline.shown, false) > 0) {
        throw Error("it is damaged: its hidden models cannot be told from the others");
    }
    if (std::ranges::all_of(file.nodes, [](const auto& node) { return node.primitives.empty(); })) {
        throw Error("all its meshes are hidden");
    }
    return file;
}

/// Spaces, openings and the like are not physical. Assimp starts a node's name with its IFC class.
bool is_ifc_solid(const aiNode& node)
{
    const std::string_view name = node.mName.C_Str();
    return !name.starts_with("IfcSpace_") && !name.starts_with("IfcOpening") &&
           !name.starts_with("IfcVirtualElement") && !name.starts_with("IfcAnnotation");
}

MeshFile read_in_helper(const std::filesystem::path& file, std::string_view extension)
{
    const std::uint64_t size = capped_size(file);
    cap_helper(assimp_caps(size));
    const Source source = read_source(file, extension);
    Assimp::Importer reader;
    reader.SetIOHandler(new SourceFiles(source, size));

    if (extension == ".fbx" || source.bytes.starts_with("Kaydara FBX") ||
        source.bytes.starts_with("; FBX")) {
        const FbxOutline outline = read_fbx_outline(source.bytes);
        return fbx_mesh_file(read_scene(reader, source), outline);
    }
    const bool is_ifc = extension.starts_with(".ifc") || source.bytes.starts_with("ISO-10303-21");
    Eigen::Affine3d to_world = Eigen::Affine3d::Identity();
    if (is_ifc) {
        to_world.scale(check_ifc(source.bytes));
    } else if (extension == ".3mf") {
        to_world = check_3mf(file);
    } else if (extension == ".off") {
        check_off(source.bytes);
    } else if (extension == ".dxf" && source.bytes.rfind("EOF") == std::string::npos) {
        throw Error("it is cut off: it lacks the EOF that ends a DXF file");
    }
    const aiScene& scene = read_scene(reader, source);
    return mesh_file_of(scene, to_world * transform_of(*scene.mRootNode),
                        [&](const aiNode& node) { return !is_ifc || is_ifc_solid(node); });
}

} // namespace
} // namespace atrium::importers

int main(int count, char** arguments)
{
    using namespace atrium::importers;
    if (count != 3) {
        std::fputs("This program is only for Atrium's importers plugin to run.\n", stderr);
        return 2;
    }
    answer_host([&] { return encode_mesh_file(read_in_helper(arguments[1], arguments[2])); });
}
