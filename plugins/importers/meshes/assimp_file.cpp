// Has a mesh file read by the program in the folder assimp/. Assimp crashes, hangs or uses up the
// memory on some files, so it never runs in the host.

#include "mesh_file.hpp"

#include <atrium/internal/lower_case.hpp>

#include "assimp/caps.hpp"
#include "helper_process.hpp"
#include "mesh_file_bytes.hpp"

namespace atrium::importers {

MeshFile read_with_assimp(const std::filesystem::path& file)
{
    // The helper caps its own processor time. This is for one that is blocked, so it leaves room
    // for a busy machine and a slow disk.
    const std::chrono::seconds patience = 15 * assimp_caps(capped_size(file)).time;
    return decode_mesh_file(run_helper(program_beside_plugin("atrium-assimp"),
                                       {file.string(), lower_case(file.extension().string())},
                                       patience));
}

std::vector<std::string> assimp_extensions()
{
    // Those of assimp 5.2. To ask the helper would start a process whenever the plugin loads.
    return {".3d",     ".3ds",     ".3mf",       ".ac",      ".ac3d", ".acc",  ".amf",  ".ase",
            ".ask",    ".assbin",  ".b3d",       ".blend",   ".bsp",  ".bvh",  ".cob",  ".csm",
            ".dae",    ".dxf",     ".enff",      ".fbx",     ".glb",  ".gltf", ".hmp",  ".ifc",
            ".ifczip", ".iqm",     ".irr",       ".irrmesh", ".lwo",  ".lws",  ".lxo",  ".md2",
            ".md3",    ".md5anim", ".md5camera", ".md5mesh", ".mdc",  ".mdl",  ".mesh", ".mot",
            ".ms3d",   ".ndo",     ".nff",       ".obj",     ".off",  ".ogex", ".pk3",  ".ply",
            ".pmx",    ".prj",     ".q3o",       ".q3s",     ".raw",  ".scn",  ".sib",  ".smd",
            ".step",   ".stl",     ".stp",       ".ter",     ".uc",   ".vta",  ".x",    ".x3d",
            ".x3db",   ".xgl",     ".xml",       ".zae",     ".zgl"};
}

} // namespace atrium::importers
