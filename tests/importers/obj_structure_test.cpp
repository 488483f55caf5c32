#include <gmock/gmock.h>

#include "meshes/mesh_file.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

TEST(ObjStructure, GroupsAreNodesWithinObjects)
{
    const ScratchFolder folder;
    const importers::MeshFile file = importers::read_obj(
        folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\ng yard\nf 1 2 3\n"
                              "o house\ng front door\nf 1 2 3\ng unused\ng\nf 1 2 3\n"
                              "g front door\nf 1 2 3\no shed\ng front door\nf 1 2 3\n"));
    std::vector<std::string> nodes;
    for (const importers::MeshFile::Node& node : file.nodes) {
        const std::string parent = node.parent ? file.nodes[*node.parent].name + "/" : "";
        nodes.push_back(parent + node.name + ":" + std::to_string(node.primitives.size()));
    }
    EXPECT_THAT(nodes, ::testing::ElementsAre(":1", "yard:1", "house:1", "house/front door:2",
                                              "shed:0", "shed/front door:1"));
}

TEST(ObjStructure, MaterialsGetTheirDiffuseTextures)
{
    const ScratchFolder folder;
    std::ignore = folder.write(
        "my walls.mtl", "\xEF\xBB\xBFnewmtl a #1\r\nmap_Bump no.png\r\n\tmap_Kd old oak.png\r\n"
                        "newmtl b\r\nmap_Kd -s 2 -2 1 -clamp on -o 1 maps\\brick.png\r\n");
    std::ignore = folder.write("more.mtl", "newmtl b\nmap_Kd no.png\nnewmtl c\nmap_kd 2 rugs.png");
    std::ignore = folder.write("empty.mtl", "");
    std::string text = "mtllib .\\my walls.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n";
    for (const char* const name : {"a #1", "b", "c", "d"}) {
        text.append("usemtl ").append(name).append("\nf 1 2 3\n");
    }
    text += "mtllib missing.mtl empty.mtl . more.mtl\n";
    const importers::MeshFile file = importers::read_obj(folder.write("a.obj", text));
    std::vector<std::string> textures(file.surfaces.size());
    std::ranges::transform(file.surfaces, textures.begin(), &importers::MeshFile::Surface::texture);
    EXPECT_THAT(textures,
                ::testing::ElementsAre("old oak.png", "maps\\brick.png", "2 rugs.png", ""));
}

} // namespace
} // namespace atrium::testing
