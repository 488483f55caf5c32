#include <atrium/ray_shooting.hpp>
#include <atrium/terrains.hpp>

#include "grid_files.hpp"

namespace atrium::testing {
namespace {

/// Of one row, or of that row twice. `type` is 0 for grey, 2 for colour and 6 for that with alpha.
std::string png_of_row(const std::vector<unsigned>& samples, int bits, int type,
                       std::size_t rows = 2, const std::string& transparent = "")
{
    const auto chunk = [](const std::string& name, const std::string& data) {
        const std::string covered = name + data;
        const auto* bytes = reinterpret_cast<const Bytef*>(covered.data());
        return big_endian(data.size(), 4) + covered +
               big_endian(crc32(0, bytes, covered.size()), 4);
    };
    std::string row(1, '\0');
    for (const unsigned sample : samples) {
        row += big_endian(sample, bits / 8);
    }
    const std::size_t columns = samples.size() / (type == 0 ? 1 : 3 + type / 4);
    return "\x89PNG\r\n\x1a\n" +
           chunk("IHDR", big_endian(columns, 4) + big_endian(rows, 4) + big_endian(bits, 1) +
                             big_endian(type, 1) + std::string(3, '\0')) +
           (transparent.empty() ? "" : chunk("tRNS", transparent)) +
           chunk("IDAT", deflated(row + row, "zlib")) + chunk("IEND", "");
}

class HeightMaps : public ::testing::Test {
public:
    ObjectId add(const char* name, const std::string& bytes, const char* options = "{}")
    {
        return terrains.add({}, folder.write(name, bytes), Value::parse(options, "options"));
    }

    ScratchFolder folder;
    World world;
    Terrains& terrains = world.service<Terrains>();
};

TEST_F(HeightMaps, KeepTheNumbersOfEveryKindOfFile)
{
    const std::vector<std::pair<ObjectId, float>> loaded{
        {add("a.png", png_of_row({0, 7, 255}, 8, 0)), 255},
        {add("b.PNG", png_of_row({0, 7, 65535}, 16, 0)), 65535},
        {add("c.png", png_of_row({0, 1, 1, 7, 1, 1, 200, 1, 1}, 8, 2)), 200},
        {add("d.png", png_of_row({0, 1, 1, 0, 7, 1, 1, 9, 300, 1, 1, 0}, 16, 6)), 300},
        {add("e.R16", std::string(8, '\0') + std::string("\7\0\1\2", 4), "{size: [3, 2]}"), 513},
        {add("f.r16", std::string(8, '\0') + std::string("\7\0\1\2", 4) + std::string(6, '\0')),
         513}};
    for (const auto& [land, last] : loaded) {
        EXPECT_EQ(terrains.at(land, 1, 1), 7);
        EXPECT_EQ(terrains.at(land, 2, 1), last);
        EXPECT_EQ(world.find(land)->role, Role::terrain);
    }
}

TEST_F(HeightMaps, AreToldFromRawMeshesByTheirContent)
{
    const auto importer_of = [&](const char* name, const std::string& bytes) {
        return world.service<Importers>().for_file(folder.write(name, bytes)).key;
    };
    EXPECT_EQ(importer_of("a.RAW", std::string(18, '\5')), "terrain");
    EXPECT_EQ(importer_of("b.raw", std::string(18, '1')), "terrain");
    EXPECT_EQ(importer_of("c.raw", "wall\r\n0 0 0 1 0 0 0 1.5 0\r\n"), "mesh");
    EXPECT_EQ(importer_of("d.jpg", "any"), "terrain");
}

TEST_F(HeightMaps, FaceUpAtTheirScale)
{
    add("a.png", png_of_row({0, 100, 100}, 8, 0), "{spacing: [10, 4], height_scale: 0.1}");
    world.build();
    auto rays = world.query<RayShooting>();
    const auto hit = rays.closest({5, 50, 3.9F}, -Vec3::UnitY());
    EXPECT_FLOAT_EQ(hit->point.y(), 5);
    EXPECT_TRUE(hit->normal.isApprox(Vec3(-1, 1, 0).normalized()));
    EXPECT_FALSE(rays.closest({5, 50, 4.1F}, -Vec3::UnitY()));
}

TEST_F(HeightMaps, AnEditMeshesOnlyItsChunksAndGivesWhatAFreshMapWould)
{
    Raster heights{100, 65, std::vector<float>(6500, 1)};
    const ObjectId land = terrains.add({}, heights, {1, 2});
    Box changed;
    const Subscription subscription = world.subscribe<ObjectRebuilt>(
        [&](const ObjectRebuilt& message) { changed = message.changed; });
    for (const auto& [column, row, chunks] :
         {std::array{5, 5, 1}, {31, 32, 4}, {98, 64, 1}, {0, 0, 1}}) {
        const Mesh before = world.find(land)->mesh;
        terrains.set(land, column, row, {2, 1, {8, -3}});
        heights.values[row * 100 + column] = 8;
        heights.values[row * 100 + column + 1] = -3;
        const Mesh after = world.find(land)->mesh;
        const Mesh fresh = world.find(terrains.add({}, heights, {1, 2}))->mesh;
        int made = 0;
        for (std::size_t i = 0; i < fresh.parts().size(); ++i) {
            EXPECT_EQ(after.parts()[i]->vertices, fresh.parts()[i]->vertices);
            made += after.parts()[i] != before.parts()[i] ? 1 : 0;
        }
        EXPECT_EQ(made, chunks);
        EXPECT_TRUE(changed.contains(Eigen::Vector3i(column + 1, -3, 2 * row).cast<float>()));
        EXPECT_LT(changed.sizes().x(), 3.1F);
    }
}

TEST_F(HeightMaps, BadOnesAreRefusedByName)
{
    const std::string good = png_of_row({1, 2, 3}, 8, 0);
    EXPECT_THAT([&] { add("a.png", "no picture"); }, refuses("a.png", "not a PNG"));
    const std::string tga_head("\0\0\3\0\0\0\0\0\0\0\0\0\2\0\2\0\x08\0", 18);
    EXPECT_THAT([&] { add("a.tga", tga_head + "x"); }, refuses("a.tga", "not a PNG or JPEG"));
    EXPECT_THAT([&] { add("a.png", good.substr(0, 45)); }, refuses("a.png", "damaged"));
    EXPECT_THAT([&] { add("a.png", png_of_row({1}, 8, 0)); }, refuses("a.png", "2 by 2"));
    EXPECT_THAT([&] { add("a.png", png_of_row({1, 2, 3}, 8, 0, 9'000'000)); }, refuses("limit"));
    EXPECT_THAT([&] { add("a.r16", std::string(12, 'x')); }, refuses("a.r16", "12 bytes", "size"));
    EXPECT_THAT([&] { add("a.r16", std::string(12, 'x'), "{size: [2, 2]}"); }, refuses("2 by 2"));
    EXPECT_THAT([&] { add("a.png", good, "{spacing: [1, 0]}"); }, refuses("spacing"));
    EXPECT_THAT([&] { add("a.png", good, "{heigt_scale: 2}"); }, refuses("height_scale"));

    const ObjectId land = add("a.png", good);
    EXPECT_THAT([&] { terrains.set(land, 2, 0, {2, 1, {9, 9}}); }, refuses("[3, 0]", "[2, 1]"));
    EXPECT_THAT([&] { terrains.set(land, 1, 0, {2, 1, {9, infinity}}); }, refuses("finite"));
    EXPECT_EQ(terrains.at(land, 1, 0), 2);
    world.rebuild(land, box({0, 0, 0}, {1, 1, 1}));
    EXPECT_THAT([&] { terrains.set(land, 0, 0, {1, 1, {0}}); }, refuses("not a height map"));
}

TEST_F(HeightMaps, AFieldsMapIsItsRedTimesItsOpacity)
{
    const auto strengths = [&](const std::string& png) {
        return world.service<Importers>().load_field_map(folder.write("map.png", png)).values;
    };
    using ::testing::ElementsAre;
    EXPECT_THAT(strengths(png_of_row({255, 0, 0, 0, 255, 255}, 8, 2)), ElementsAre(1, 0, 1, 0));
    EXPECT_THAT(strengths(png_of_row({255, 0, 0, 0, 255, 0, 0, 51}, 8, 6)),
                ElementsAre(0, 0.2F, 0, 0.2F));
    EXPECT_THAT(strengths(png_of_row({255, 51}, 8, 0, 2, big_endian(255, 2))),
                ElementsAre(0, 0.2F, 0, 0.2F));
    EXPECT_THAT(strengths(png_of_row({65535}, 16, 0)), ElementsAre(1, 1));
}

} // namespace
} // namespace atrium::testing
