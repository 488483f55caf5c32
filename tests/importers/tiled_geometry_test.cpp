#include <numbers>

#include "grid_files.hpp"

// Where Tiled puts things. The expected places follow from its format's reference and its renderer.

namespace atrium::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* square_grid = R"(tilewidth="16" tileheight="16")";
constexpr const char* diamond_grid = R"(orientation="isometric" tilewidth="32" tileheight="16")";
constexpr const char* no_slabs = "surfaces: {floor: none, ceiling: none}";
/// A quarter of a 16 x 16 tile's width and half of its height, at the top left.
constexpr const char* corner_tile =
    R"(<tile id="0"><objectgroup><object width="4" height="8"/></objectgroup></tile>)";

std::string wall_objects(const std::string& objects, const std::string& attributes = "")
{
    return R"(<objectgroup name="walls" )" + attributes + ">" + objects + "</objectgroup>";
}

/// The layer has 2 x 2 cells.
std::string wall_tiles(const std::string& ids, const std::string& attributes = "")
{
    return R"(<layer name="walls" )" + attributes + R"(><data encoding="csv">)" + ids +
           "</data></layer>";
}

std::string tileset_with(const std::string& content, const std::string& attributes = "",
                         const std::string& size = square_grid)
{
    return R"(<tileset firstgid="1" )" + size + " " + attributes + ">" + content + "</tileset>";
}

std::string map_with(const std::string& content, const std::string& grid = square_grid)
{
    return R"(<map width="2" height="2" )" + grid + ">" + content + "</map>";
}

/// Matches a mesh by the bounds of its plan.
auto spans(double left, double top, double right, double bottom)
{
    const auto plan = [](const Mesh& mesh) {
        const Box& box = mesh.bounds();
        return std::vector<double>{box.min().x(), box.min().z(), box.max().x(), box.max().z()};
    };
    return ::testing::ResultOf(plan, ::testing::Pointwise(::testing::DoubleNear(1e-4),
                                                          std::vector{left, top, right, bottom}));
}

class TiledGeometry : public GridFile {
public:
    Mesh walls(const std::string& content, const std::string& grid = square_grid,
               const std::string& options = "")
    {
        return load("a.tmx", map_with(content, grid), options + "\n" + no_slabs);
    }

    Mesh json_walls(const std::string& members)
    {
        return load("a.tmj",
                    R"({"width": 2, "height": 2, "tilewidth": 16, "tileheight": 16, )" + members +
                        "}",
                    no_slabs);
    }

    void write(const std::string& name, const std::string& content) const
    {
        std::filesystem::create_directories((folder.path() / name).parent_path());
        std::ignore = folder.write(name, content);
    }

    static double area_of(const Mesh& mesh) { return volume_of(mesh) / 3; }
};

TEST_F(TiledGeometry, OffsetsOfGroupsAndLayersAddUp)
{
    const auto grouped = [](const std::string& layer) {
        return R"(<group offsetx="16" offsety="-32">)" + layer + "</group>";
    };
    EXPECT_THAT(walls(grouped(wall_tiles("1,0,0,0", R"(offsetx="32")"))), spans(3, -2, 4, -1));
    EXPECT_THAT(walls(grouped(wall_tiles("1,0,0,0", R"(offsetx="4")"))), spans(1.25, -2, 2.25, -1));
    EXPECT_THAT(walls(grouped(wall_objects(R"(<object width="8" height="8"/>)", R"(offsety="8")"))),
                spans(1, -1.5, 1.5, -1));
    EXPECT_THAT(json_walls(R"("layers": [{"type": "group", "offsetx": 16, "layers": [
                    {"name": "walls", "offsety": 4, "data": [1, 0, 0, 0]}]}])"),
                spans(1, 0.25, 2, 1.25));
    // Straight down the screen is along both axes of an isometric grid.
    EXPECT_THAT(walls(wall_tiles("1,0,0,0", R"(offsety="16")"), diamond_grid), spans(1, 1, 2, 2));
    // The floor follows the walls.
    EXPECT_THAT(load("a.tmx", map_with(wall_tiles("1,0,0,0", R"(offsetx="64")")),
                     "surfaces: {ceiling: none}"),
                spans(0, 0, 5, 2));
    EXPECT_THAT(through({3.4F, 1, 0.3F}, {3.4F, -1, 0.3F}), ::testing::SizeIs(1));
    EXPECT_EQ(warnings, "");
}

TEST_F(TiledGeometry, AnInstanceTakesWhatItLacksFromItsTemplate)
{
    write("t/a.tx", R"(<template><object width="32" height="16" rotation="90"><ellipse/></object>
                       </template>)");
    write("t/a.tj", R"({"object": {"width": 32, "height": 16, "rotation": 90, "ellipse": true}})");
    for (const std::string file : {"t/a.tx", "t/a.tj"}) {
        const std::string start = R"(<object x="16" template=")" + file + "\" ";
        const auto instance = [&](const std::string& rest) {
            return walls(wall_objects(start + rest));
        };
        EXPECT_THAT(instance("/>"), spans(0, 0, 1, 2));
        EXPECT_NEAR(area_of(instance("/>")), std::numbers::pi / 2, 0.02);
        EXPECT_THAT(instance(R"(rotation="0" width="8" height="8"/>)"), spans(1, 0, 1.5, 0.5));
        EXPECT_NEAR(area_of(instance(R"(><polygon points="0,0 16,0 0,16"/></object>)")), 0.5, 1e-5);
        EXPECT_THAT(json_walls(R"("layers": [{"type": "objectgroup", "name": "walls", "objects": [
                                  {"x": 16, "template": ")" +
                               file + R"("}]}])"),
                    spans(0, 0, 1, 2));
    }
}

TEST_F(TiledGeometry, ATemplateHasATilesetOfItsOwn)
{
    write("sets/big.tsx", R"(<tileset tilewidth="32" tileheight="48" objectalignment="topleft"/>)");
    write("t/a.tx", R"(<template><tileset firstgid="1" source="../sets/big.tsx"/><object gid="1"/>
                       </template>)");
    EXPECT_THAT(walls(tileset_with("") + wall_objects(R"(<object template="t/a.tx"/>)")),
                spans(0, 0, 2, 3));
    EXPECT_THAT(walls(tileset_with("") + wall_objects(R"(<object template="t/a.tx" gid="1"/>)")),
                spans(0, -1, 1, 0));
}

TEST_F(TiledGeometry, ATilesetPlacesItsTileObjects)
{
    const std::string crate = wall_objects(R"(<object gid="1" width="32" height="16"/>)");
    const auto aligned = [&](const std::string& point) {
        return walls(tileset_with("", "objectalignment=\"" + point + '"') + crate);
    };
    EXPECT_THAT(aligned("unspecified"), spans(0, -1, 2, 0));
    EXPECT_THAT(aligned("top"), spans(-1, 0, 1, 1));
    EXPECT_THAT(aligned("right"), spans(-2, -0.5, 0, 0.5));
    EXPECT_THAT(aligned("bottomright"), spans(-2, -1, 0, 0));
    // The offset is scaled with the picture.
    EXPECT_THAT(walls(tileset_with(R"(<tileoffset x="4" y="8"/>)") + crate),
                spans(0.5, -0.5, 2.5, 0.5));
    EXPECT_THAT(walls(tileset_with("", R"(fillmode="preserve-aspect-fit")") + crate),
                spans(0.5, -1, 1.5, 0));
    EXPECT_THAT(walls(tileset_with("", R"(objectalignment="center")") +
                      wall_objects(R"(<object gid="1" width="32" height="16" rotation="90"/>)")),
                spans(-0.5, -1, 0.5, 1));

    const std::string pictures = tileset_with(
        R"(<tile id="0"><image width="64" height="32"/></tile>
           <tile id="7" width="8" height="4"><image width="64" height="32"/></tile>)");
    EXPECT_THAT(walls(pictures + wall_objects(R"(<object gid="1"/>)")), spans(0, -2, 4, 0));
    EXPECT_THAT(walls(pictures + wall_objects(R"(<object gid="8"/>)")), spans(0, -0.25, 0.5, 0));
}

TEST_F(TiledGeometry, CollisionShapesFollowTheFlipsOfTheirTile)
{
    const auto flipped = [&](std::uint32_t flags) {
        return walls(tileset_with(corner_tile) +
                     wall_tiles(std::to_string(flags << 28U | 1U) + ",0,0,0"));
    };
    EXPECT_THAT(flipped(0), spans(0, 0, 0.25, 0.5));
    EXPECT_THAT(flipped(8), spans(0.75, 0, 1, 0.5));
    EXPECT_THAT(flipped(4), spans(0, 0.5, 0.25, 1));
    EXPECT_THAT(flipped(2), spans(0, 0, 0.5, 0.25));
    // Diagonally and then horizontally, which is a quarter turn clockwise.
    EXPECT_THAT(flipped(10), spans(0.5, 0, 1, 0.25));
    EXPECT_THAT(walls(tileset_with(corner_tile) +
                      wall_objects(R"(<object gid="2147483649" y="32" width="32" height="32"/>)")),
                spans(1.5, 0, 2, 1));
}

TEST_F(TiledGeometry, CollisionShapesFollowTheSizeAndOffsetOfTheirPicture)
{
    const std::string tall = R"(tilewidth="16" tileheight="32")";
    const std::string tile = wall_tiles("1,0,0,0");
    EXPECT_THAT(walls(tileset_with(corner_tile, "", tall) + tile), spans(0, -1, 0.25, -0.5));
    EXPECT_THAT(walls(tileset_with(corner_tile, "", tall) + wall_tiles("536870913,0,0,0")),
                spans(0, 0, 0.5, 0.25));
    EXPECT_THAT(walls(tileset_with(corner_tile, R"(tilerendersize="grid")", tall) + tile),
                spans(0, 0, 0.25, 0.25));
    EXPECT_THAT(walls(tileset_with(R"(<tileoffset x="8"/>)" + std::string(corner_tile)) + tile),
                spans(0.5, 0, 0.75, 0.5));
    EXPECT_THAT(walls(tileset_with(R"(<grid orientation="isometric" width="32" height="16"/>)" +
                                       std::string(corner_tile),
                                   "", R"(tilewidth="32" tileheight="64")") +
                          wall_tiles("0,1,0,0"),
                      diamond_grid),
                spans(1, 0, 1.25, 0.5));
}

TEST_F(TiledGeometry, TilesetsReadAlikeInEveryForm)
{
    const std::string shapes = R"("objectgroup": {"objects": [{"width": 4, "height": 8}]})";
    const std::string size = R"("tilewidth": 16, "tileheight": 16, )";
    write("a.tsx", tileset_with(corner_tile));
    write("a.tsj", "{" + size + R"("tiles": [{"id": 0, )" + shapes + "}]}");
    const std::vector<std::string> forms{R"("source": "a.tsx")", R"("source": "a.tsj")",
                                         size + R"("tiles": {"0": {)" + shapes + "}}"};
    for (const std::string& form : forms) {
        EXPECT_THAT(json_walls(R"("tilesets": [{"firstgid": 1}, {"firstgid": 5, )" + form +
                               R"(}], "layers": [{"name": "walls", "data": [5, 0, 0, 0]}])"),
                    spans(0, 0, 0.25, 0.5))
            << form;
    }
    EXPECT_THAT(walls(R"(<tileset firstgid="5" source="a.tsj"/>)" + wall_tiles("5,0,0,0")),
                spans(0, 0, 0.25, 0.5));
}

TEST_F(TiledGeometry, TheUserChoosesWhetherCollisionShapesCount)
{
    const std::string content = tileset_with(corner_tile) + wall_tiles("1,2,0,0") +
                                wall_objects(R"(<object gid="1" y="64"/><object gid="2" y="96"/>)");
    EXPECT_NEAR(area_of(walls(content)), 2.25, 1e-5);
    EXPECT_NEAR(area_of(walls(content, square_grid, "tile_shapes: only")), 0.25, 1e-5);
    EXPECT_NEAR(area_of(walls(content, square_grid, "tile_shapes: ignore")), 4, 1e-5);
}

TEST_F(TiledGeometry, ShapesOfNeighbouringTilesJoin)
{
    const auto pair_of = [&](const std::string& height) {
        return walls(tileset_with(R"(<tile id="0"><objectgroup><object width="16" height=")" +
                                  height + R"("/></objectgroup></tile>)") +
                     wall_tiles("1,1,0,0"));
    };
    EXPECT_EQ(pair_of("4").triangle_count(), 2 * 12 - 4);
    EXPECT_EQ(pair_of("16").triangle_count(), walls(wall_tiles("1,1,0,0")).triangle_count());
}

TEST_F(TiledGeometry, OnlyTheFilesThatWallsUseAreLookedFor)
{
    const std::string absent = R"(<tileset firstgid="1" source="absent.tsx"/>)";
    const std::string instance = R"(<object template="absent.tx"/>)";
    walls(absent + R"(<objectgroup name="props"><object gid="1"/>)" + instance + "</objectgroup>" +
          wall_objects(R"(<object width="8" height="8"/>)"));
    walls(absent + wall_tiles("1,0,0,0"), square_grid, "tile_shapes: ignore");
    EXPECT_EQ(warnings, "");
    EXPECT_THAT(walls(absent + wall_tiles("1,0,0,0")), spans(0, 0, 1, 1));
    EXPECT_THAT(warnings, HasSubstr("absent.tsx"));

    EXPECT_THAT([&] { walls(absent + wall_tiles("1,0,0,0"), square_grid, "tile_shapes: only"); },
                refuses("a.tmx", "absent.tsx"));
    EXPECT_THAT([&] { walls(absent + wall_objects(R"(<object gid="1"/>)")); },
                refuses("no size", "absent.tsx"));
    EXPECT_THAT([&] { walls(wall_objects(instance)); }, refuses("a.tmx", "walls", "absent.tx"));
    write("absent.tsx", "<tileset><tile");
    EXPECT_THAT([&] { walls(absent + wall_tiles("1,0,0,0")); }, refuses("absent.tsx", "cut off"));
}

TEST_F(TiledGeometry, ATileCannotBeItsOwnCollisionShape)
{
    write("a.tx",
          R"(<template><tileset firstgid="1" source="a.tsx"/><object gid="1"/></template>)");
    write("a.tsx",
          tileset_with(R"(<tile><objectgroup><object template="a.tx"/></objectgroup></tile>)"));
    EXPECT_THAT([&] { walls(wall_objects(R"(<object template="a.tx"/>)")); },
                refuses("a.tsx", "itself a tile"));
}

TEST_F(TiledGeometry, ACapsuleIsRoundAtItsShortSides)
{
    const Mesh lying = walls(wall_objects(R"(<object width="64" height="32"><capsule/></object>)"));
    EXPECT_THAT(lying, spans(0, 0, 4, 2));
    EXPECT_NEAR(area_of(lying), 4 + std::numbers::pi, 0.04);
    const Mesh standing = json_walls(R"("layers": [{"type": "objectgroup", "name": "walls",
        "objects": [{"width": 32, "height": 64, "capsule": true}]}])");
    EXPECT_THAT(standing, spans(0, 0, 2, 4));
    EXPECT_NEAR(area_of(standing), area_of(lying), 1e-4);
}

TEST_F(TiledGeometry, APolygonMayCrossItself)
{
    const auto polygon = [&](const std::string& points) {
        return walls(wall_objects("<object><polygon points=\"" + points + "\"/></object>"));
    };
    EXPECT_NEAR(area_of(polygon("0,0 32,32 32,0 0,32")), 2, 1e-5);
    EXPECT_EQ(material_at({0.2F, 1, 0.9F}), "concrete");
    EXPECT_EQ(material_at({1.8F, 1, 0.9F}), "concrete");
    // A wall round a room, whose ends overlap.
    EXPECT_NEAR(area_of(polygon("0,0 64,0 64,64 4,64 4,8 16,8 16,48 48,48 48,16 0,16")), 11.25,
                1e-5);
    EXPECT_EQ(material_at({2.1F, 1, 2.2F}), "");
}

TEST_F(TiledGeometry, IsometricObjectsAreSizedAndTurnedOnTheScreen)
{
    EXPECT_THAT(walls(wall_objects(R"(<object x="16" width="32" height="16"/>)"), diamond_grid),
                spans(1, 0, 3, 1));
    EXPECT_THAT(walls(wall_objects(R"(<object x="64" y="64" rotation="90">
                                      <polyline points="0,0 32,32"/></object>)"),
                      diamond_grid),
                spans(3, 4, 4, 5));
    // A tall picture stands on one cell.
    const Mesh tree = walls(
        wall_objects(R"(<object gid="1" x="32" y="32" width="32" height="80"/>)"), diamond_grid);
    EXPECT_THAT(tree, spans(1, 1, 2, 2));
    EXPECT_NEAR(area_of(tree), 1, 1e-5);
}

TEST_F(TiledGeometry, AnObliqueGridIsSquareOnTheGround)
{
    const std::string grid = R"(orientation="oblique" skewx="8" )" + std::string(square_grid);
    EXPECT_THAT(walls(wall_tiles("0,0,0,1"), grid), spans(1, 1, 2, 2));
    EXPECT_THAT(walls(wall_objects(R"(<object y="16" width="16" height="16"/>)"), grid),
                spans(0, 1, 1, 2));
    EXPECT_THAT(walls(wall_tiles("1,0,0,0", R"(offsety="16")"), grid), spans(-0.5, 1, 0.5, 2));
}

TEST_F(TiledGeometry, StaggeredCellsAreSquaresOnTheirCorners)
{
    constexpr double half = std::numbers::sqrt2 / 2;
    const auto cells = [&](const std::string& ids, const std::string& stagger) {
        return walls(wall_tiles(ids),
                     R"(orientation="staggered" tilewidth="32" tileheight="16" )" + stagger);
    };
    EXPECT_THAT(cells("0,0,1,0", ""), spans(half, half, 3 * half, 3 * half));
    EXPECT_THAT(cells("0,0,1,0", R"(staggerindex="even")"), spans(0, half, 2 * half, 3 * half));
    EXPECT_THAT(cells("0,0,0,1", R"(staggeraxis="x")"), spans(half, 3 * half, 3 * half, 5 * half));
    EXPECT_NEAR(area_of(cells("1,1,1,1", "")), 4, 1e-5);
}

TEST_F(TiledGeometry, HexagonsAreOneTileApartAndShareNoSides)
{
    constexpr double side = 1 / std::numbers::sqrt3;
    const std::string hexagons = R"(orientation="hexagonal" tilewidth="32" tileheight="32" )";
    const std::string grid = hexagons + R"(hexsidelength="16")";
    EXPECT_THAT(walls(wall_tiles("0,0,0,1"), grid), spans(1.5, 1.5 * side, 2.5, 3.5 * side));
    EXPECT_THAT(walls(wall_tiles("1,0,0,0"), grid + R"( staggeraxis="x" staggerindex="even")"),
                spans(0, 0.5, 2 * side, 1.5));
    // Objects are in pixels of the screen.
    EXPECT_THAT(walls(wall_objects(R"(<object x="32" width="32" height="32"/>)"), grid),
                spans(1, 0, 2, 2 * side));
    // Two layers fill the same four cells, which meet along five sides.
    const Mesh all = walls(wall_tiles("1,1,1,1") + wall_tiles("1,1,1,1"), grid);
    EXPECT_NEAR(area_of(all), 4 * 1.5 * side, 1e-5);
    EXPECT_EQ(all.triangle_count(), 4 * 8 + 2 * (4 * 6 - 2 * 5));
    EXPECT_THAT(load("a.tmx", map_with(wall_tiles("0,0,0,0"), grid)), spans(0, 0, 2.5, 3.5 * side));
    EXPECT_THAT([&] { walls("", hexagons + R"(hexsidelength="40")"); }, refuses("hexsidelength"));

    // The two flags turn a line, from the centre to the right, by 60 and 120 degrees.
    const std::string spoke = tileset_with(
        R"(<tile><objectgroup><object x="16" y="16"><polyline points="0,0 16,0"/></object>
           </objectgroup></tile>)",
        "", R"(tilewidth="32" tileheight="32")");
    EXPECT_THAT(walls(spoke + wall_tiles("536870913,0,0,0"), grid),
                spans(0.5, side, 0.75, side + 0.5));
    EXPECT_THAT(walls(spoke + wall_tiles("805306369,0,0,0"), grid), spans(0, side, 0.5, side));
}

TEST_F(TiledGeometry, HandlesDamageAnywhere)
{
    expect_damage_is_handled(
        "a.tmx",
        map_with(tileset_with(corner_tile) + wall_tiles("1,2,0,0", R"(offsetx="3")") +
                     wall_objects(R"(<object gid="1" rotation="30"/>)"),
                 R"(orientation="hexagonal" hexsidelength="8" )" + std::string(square_grid)));
}

} // namespace
} // namespace atrium::testing
