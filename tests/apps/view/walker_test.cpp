#include "viewing.hpp"

namespace atrium::view {
namespace {

class Walking : public Viewing {
public:
    /// On a wide floor, facing +x from the origin.
    void open_yard(const std::string& objects)
    {
        open("objects:\n  - {name: ground, box: {min: [-20, -1, -20], max: [20, 0, 20]}}\n" +
             objects + "listener: {position: [0, 1.6, 0], facing: [1, 0, 0]}\n");
    }
    Vec3 walk(int frames, bool runs = false)
    {
        run(frames, {Vec3::UnitZ(), runs});
        run(30);
        return session->walker.eye();
    }
};

TEST_F(Walking, StopsAtAWallEvenAtARun)
{
    open_yard("  - {name: sheet, vertices: [[3, 0, -9], [3, 0, 9], [3, 9, 0]], triangles: [[0, 1, "
              "2]]}\n");
    session->preferences.speed = 30;
    const Vec3 eye = walk(20, true);
    EXPECT_NEAR(eye.x(), 3 - Walker::radius, 0.02);
    EXPECT_NEAR(eye.y(), 1.6, 0.002);
    EXPECT_NEAR(eye.z(), 0, 1e-3);
}

TEST_F(Walking, SlidesAlongAWallIntoItsCorner)
{
    open(hall + listener);
    session->walker.face({1, 0, 1});
    const Vec3 eye = walk(200);
    EXPECT_NEAR(eye.x(), 10 - Walker::radius, 0.03);
    EXPECT_NEAR(eye.z(), 4 - Walker::radius, 0.03);
    run(10, {Vec3::UnitZ()});
    EXPECT_EQ(session->walker.eye(), eye);
}

TEST_F(Walking, ClimbsStairsAndFallsFromTheirTop)
{
    std::string stairs;
    for (int step = 1; step <= 6; ++step) {
        stairs += "  - {name: step " + std::to_string(step) + ", box: {min: [" +
                  std::to_string(1 + 0.3 * step) + ", 0, -1], max: [6, " +
                  std::to_string(0.3 * step) + ", 1]}}\n";
    }
    open_yard(stairs);
    EXPECT_NEAR(walk(55).y(), 1.8 + 1.6, 0.01);
    const Vec3 below = walk(40);
    EXPECT_GT(below.x(), 7);
    EXPECT_NEAR(below.y(), 1.6, 0.01);
}

TEST_F(Walking, JumpsOntoATableAndCrouchesUnderABeam)
{
    open_yard("  - {name: table, box: {min: [2, 0, -1], max: [9, 0.7, 1]}}\n"
              "  - {name: beam, box: {min: [6, 2.1, -1], max: [7, 2.5, 1]}}\n");
    EXPECT_LT(walk(60).x(), 2);
    run(1, {{0, 1, 0}});
    const Vec3 eye = walk(120);
    EXPECT_NEAR(eye.y(), 2.3, 0.01);
    EXPECT_NEAR(eye.x(), 5.75, 0.1);
    run(9, {{0, -1, 1}});
    run(30);
    EXPECT_LT(session->walker.eye().y(), 2) << "there is no room to stand";
    EXPECT_NEAR(walk(15).y(), 2.3, 0.01);
}

TEST_F(Walking, FollowsASlopeAndHoversOverAVoid)
{
    open_yard("  - {name: ramp, vertices: [[1, 0, -9], [1, 0, 9], [21, 10, 0]], triangles: [[0, 1, "
              "2]]}\n");
    const Vec3 eye = walk(100);
    EXPECT_GT(eye.x(), 8);
    EXPECT_NEAR(eye.y(), 1.6 + (eye.x() - 1) / 2, 0.05);
    session->walker.place({50, 5, 0});
    EXPECT_NEAR(walk(10).y(), 5, 1e-4);
}

TEST_F(Walking, StepsOutOfAWallThatIsPutThere)
{
    open(hall + listener);
    say(R"({"op": "add", "name": "wall", "box": {"min": [1.95, 0, 0], "max": [2.15, 3, 4]}})");
    run(2);
    EXPECT_NEAR(session->walker.eye().x(), 1.95 - Walker::radius, 0.03);
}

TEST_F(Walking, FliesThroughWalls)
{
    open(hall + divider + listener);
    session->preferences.fly = true;
    run(30, {{0, 1, 1}});
    EXPECT_GT(session->walker.eye().x(), 5.2);
    EXPECT_GT(session->walker.eye().y(), 3.2);
}

TEST_F(Walking, StartsInTheLargestRoomIfThereIsNoListener)
{
    open(hall + "  - {name: divider, box: {min: [2, 0, 0], max: [2.2, 3, 4]}}\n");
    EXPECT_GT(session->walker.eye().x(), 2.5);
    EXPECT_NEAR(session->walker.eye().y(), 1.6, 0.01);
    EXPECT_FALSE(session->preferences.fly);
}

} // namespace
} // namespace atrium::view
