#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "gltf_files.hpp"

namespace atrium::testing {
namespace {

/// Starts as an uneven grid of squares, uncompressed, whose faces are in `plain`.
class CompressedGltf : public Gltf {
public:
    CompressedGltf()
    {
        constexpr std::uint32_t side = 5;
        for (std::uint32_t i = 0; i < side * side; ++i) {
            for (const std::uint32_t coordinate : {i % side, i * i % 3, i / side}) {
                points.push_back(static_cast<float>(coordinate));
            }
            if (i % side + 1 < side && i / side + 1 < side) {
                indices.insert(indices.end(), {i, i + side, i + 1, i + 1, i + side, i + side + 1});
            }
        }
        primitive()["attributes"]["POSITION"] = add("VEC3", points);
        primitive()["indices"] = add("SCALAR", indices);
        plain = faces();
    }

    /// Gives a view compressed data, and moves the view itself to a buffer that has no data.
    void pack_view(std::size_t view, const std::string& extension,
                   const std::vector<unsigned char>& packed, const Json& format)
    {
        const std::size_t source = add_view(bytes_of(packed));
        Json packing = document["bufferViews"][source];
        packing.update(format);
        document["bufferViews"][view]["extensions"] = {{extension, packing}};
        document["bufferViews"][view]["buffer"] = 1;
        document["buffers"][1]["byteLength"] = data.size();
        document["extensionsRequired"] = {extension};
    }

    template <class Number>
    void pack_attributes(std::size_t view, const std::string& extension,
                         const std::vector<Number>& numbers, std::size_t width,
                         const std::string& filter = "NONE")
    {
        const std::size_t count = numbers.size() / width;
        const std::size_t stride = width * sizeof(Number);
        std::vector<unsigned char> packed(meshopt_encodeVertexBufferBound(count, stride));
        packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), numbers.data(),
                                                 count, stride));
        pack_view(
            view, extension, packed,
            {{"mode", "ATTRIBUTES"}, {"count", count}, {"byteStride", stride}, {"filter", filter}});
    }

    void pack_indices(const std::string& extension, const std::string& mode)
    {
        std::vector<unsigned char> packed(64 + 8 * indices.size());
        packed.resize(mode == "TRIANGLES"
                          ? meshopt_encodeIndexBuffer(packed.data(), packed.size(), indices.data(),
                                                      indices.size())
                          : meshopt_encodeIndexSequence(packed.data(), packed.size(),
                                                        indices.data(), indices.size()));
        pack_view(2, extension, packed,
                  {{"mode", mode}, {"count", indices.size()}, {"byteStride", 4}});
    }

    /// Replaces the grid with Draco data, in which every vertex also follows joint 1.
    void pack_with_draco(int method, bool with_metadata = false)
    {
        const int count = static_cast<int>(indices.size() / 3);
        draco::TriangleSoupMeshBuilder builder;
        builder.Start(count);
        builder.AddAttribute(draco::GeometryAttribute::GENERIC, 4, draco::DT_UINT16);
        builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
        builder.AddAttribute(draco::GeometryAttribute::GENERIC, 4, draco::DT_UINT8);
        const std::array<std::uint16_t, 4> joints{0, 1, 0, 0};
        const std::array<std::uint8_t, 4> weights{0, 255, 0, 0};
        for (int i = 0; i < count; ++i) {
            const draco::FaceIndex face(i);
            builder.SetAttributeValuesForFace(0, face, &joints, &joints, &joints);
            builder.SetAttributeValuesForFace(1, face, &points[3 * indices[3 * i]],
                                              &points[3 * indices[3 * i + 1]],
                                              &points[3 * indices[3 * i + 2]]);
            builder.SetAttributeValuesForFace(2, face, &weights, &weights, &weights);
        }
        const auto mesh = builder.Finalize();
        if (with_metadata) {
            auto metadata = std::make_unique<draco::GeometryMetadata>();
            metadata->AddEntryString("name", "grid");
            mesh->AddMetadata(std::move(metadata));
        }
        draco::Encoder encoder;
        encoder.SetEncodingMethod(method);
        encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 16);
        draco::EncoderBuffer packed;
        ASSERT_TRUE(encoder.EncodeMeshToBuffer(*mesh, &packed).ok());

        document["accessors"][1].erase("bufferView");
        document["accessors"][2].erase("bufferView");
        set("/accessors/3", R"({"componentType": 5123, "type": "VEC4", "count": 25})");
        set("/accessors/4",
            R"({"componentType": 5121, "type": "VEC4", "count": 25, "normalized": true})");
        set("/extensionsRequired", R"(["KHR_draco_mesh_compression"])");
        primitive()["attributes"].update({{"JOINTS_0", 3}, {"WEIGHTS_0", 4}});
        primitive()["extensions"]["KHR_draco_mesh_compression"] = {
            {"bufferView", add_view({packed.data(), packed.size()})},
            {"attributes", {{"JOINTS_0", 0}, {"POSITION", 1}, {"WEIGHTS_0", 2}}}};
    }

    std::vector<float> points;
    std::vector<std::uint32_t> indices;
    std::vector<Corners> plain;
};

TEST_F(CompressedGltf, DecodesMeshoptInEachMode)
{
    for (const std::string extension : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
        pack_attributes(1, extension, points, 3);
        for (const std::string mode : {"TRIANGLES", "INDICES"}) {
            pack_indices(extension, mode);
            EXPECT_EQ(faces(), plain) << extension << " " << mode;
        }
    }
}

TEST_F(CompressedGltf, AppliesMeshoptFilters)
{
    const std::string extension = "EXT_meshopt_compression";
    const std::vector<float> turn{0, 1, 0, 0};
    document["nodes"][0]["rotation"] = turn;
    const std::vector<Corners> turned = faces();
    document["nodes"][0].erase("rotation");

    // The top byte is a power of two, and the rest is multiplied by it.
    std::vector<std::uint32_t> exponential(points.size());
    std::ranges::transform(points, exponential.begin(), [](float number) {
        return 0xFE000000U | static_cast<std::uint32_t>(4 * number);
    });
    pack_attributes(1, extension, exponential, 3, "EXPONENTIAL");
    std::vector<std::int16_t> quaternion(4);
    meshopt_encodeFilterQuat(quaternion.data(), 1, 8, 16, turn.data());
    document["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["ROTATION"] =
        add("VEC4", quaternion, true);
    pack_attributes(document["bufferViews"].size() - 1, extension, quaternion, 4, "QUATERNION");
    EXPECT_EQ(faces(), turned);
}

TEST_F(CompressedGltf, RefusesMeshoptThatItCannotDecodeUnlessThereIsAFallback)
{
    pack_attributes(1, "KHR_meshopt_compression", points, 3);
    pack_indices("KHR_meshopt_compression", "TRIANGLES");
    const std::string packing = "/bufferViews/1/extensions/KHR_meshopt_compression/";
    expect_refusal(packing + "count", "1000000", "cannot hold");
    expect_refusal(packing + "count", "4000000000", "the limit for one of its size");
    expect_refusal(packing + "byteLength", "40", "cut off");
    expect_refusal(packing + "byteStride", "6", "stride");
    expect_refusal(packing + "mode", R"("TRIANGLES")", "TRIANGLES");
    expect_refusal(packing + "filter", R"("QUATERNION")", "QUATERNION");
    expect_damage_is_handled();

    // The low half of the first byte is the version of the encoding.
    data[document[Json::json_pointer(packing + "byteOffset")].get<std::size_t>()] = '\xAF';
    EXPECT_THAT(loading(), refuses("KHR_meshopt_compression", "too old"));
    std::ignore = folder.write("fallback.bin", data);
    set("/buffers/1/uri", R"("fallback.bin")");
    EXPECT_EQ(faces(), plain);
}

TEST_F(CompressedGltf, DecodesDracoByEitherMethod)
{
    for (const int method : {draco::MESH_SEQUENTIAL_ENCODING, draco::MESH_EDGEBREAKER_ENCODING}) {
        for (const bool with_metadata : {false, true}) {
            pack_with_draco(method, with_metadata);
            EXPECT_EQ(faces(), plain) << method << " " << with_metadata;
        }
    }
}

TEST_F(CompressedGltf, SkinsAndMorphsDracoData)
{
    set("/nodes/0/translation", "[1, 2, 3]");
    const std::vector<Corners> moved = faces();
    pack_with_draco(draco::MESH_EDGEBREAKER_ENCODING);
    set("/nodes", R"([{"mesh": 0, "skin": 0, "weights": [1]}, {"translation": [0, 1, 2]}])");
    set("/skins", R"([{"joints": [0, 1]}])");
    primitive()["targets"][0]["POSITION"] = add("VEC3", std::vector<float>(points.size(), 1));
    EXPECT_EQ(faces(), moved);
}

TEST_F(CompressedGltf, RefusesDamagedDraco)
{
    for (const int method : {draco::MESH_SEQUENTIAL_ENCODING, draco::MESH_EDGEBREAKER_ENCODING}) {
        pack_with_draco(method);
        const std::string view =
            "/bufferViews/" + std::to_string(document["bufferViews"].size() - 1);
        const std::string packing = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/";
        expect_refusal(view + "/byteLength", "40", "cut off or damaged");
        expect_refusal(packing + "bufferView", "0", "not a Draco mesh");
        expect_refusal(packing + "attributes/POSITION", "0", "not an attribute of 3 numbers");
        expect_refusal(packing + "attributes/POSITION", "7", "not an attribute of 3 numbers");
        expect_refusal("/accessors/2/count", "3", "more faces");
        expect_damage_is_handled();
    }
}

} // namespace
} // namespace atrium::testing
