// Compares the flow of reverb among rooms with the textbook energy balance, solved as a dense
// system from the rooms' true sizes.

#include <algorithm>
#include <numbers>

#include <Eigen/LU>
#include <gmock/gmock.h>

#include <atrium/acoustics.hpp>

#include "scenes.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

constexpr float hard_lining = 0.02F;
constexpr float dead_lining = 0.8F;

/// Square rooms in rows, with a doorway in the middle of some of the walls between them.
class RoomGrid {
public:
    using Doorway = std::pair<int, int>;

    /// `linings` gives each room's absorption, row by row. A doorway names two rooms that adjoin.
    RoomGrid(int columns, std::vector<float> linings, std::vector<Doorway> doorways)
        : columns_(columns), linings_(std::move(linings)), doorways_(std::move(doorways))
    {
        for (int room = 0; room < count(); ++room) {
            build_room(room);
        }
        world_.build();
        world_.settle();
    }

    [[nodiscard]] Vec3 middle_of(int room) const
    {
        const int row = room / columns_;
        return {pitch * static_cast<float>(room % columns_), door_height / 2,
                pitch * static_cast<float>(row)};
    }

    /// What the product gives, once it has caught up.
    struct Heard {
        Propagation source;
        /// The other room's reverb that the source feeds, with the send taken off its level.
        RoomReverb tail;
    };
    [[nodiscard]] Heard hear(const Vec3& source, const Vec3& listener)
    {
        auto acoustics = world_.query<Acoustics>();
        const FollowedSource followed{1, {source}};
        Heard heard;
        for (int step = 0; step < 20; ++step) {
            acoustics.follow({&followed, 1}, {listener}, 0.1F, {&heard.source, 1});
            const bool is_next = heard.source.next_room != no_region;
            // With one reverb besides the listener's, it has to be the one that the source feeds.
            for (const RoomReverb& each : acoustics.followed_reverbs(2).subspan(1)) {
                if (each.room == (is_next ? heard.source.next_room : heard.source.room)) {
                    heard.tail = each;
                    heard.tail.reverb.wet_db -= is_next ? heard.source.next_room_loss_db : 0;
                }
            }
        }
        heard.source.paths = {};
        return heard;
    }
    [[nodiscard]] RegionId id_of(int room)
    {
        return acoustics_.propagate({middle_of(room)}, {middle_of(room)}).room;
    }

    /// The textbook's send to the listener's reverb, for a source in the middle of its room.
    [[nodiscard]] double send_loss_db(int source, int listener) const
    {
        const Eigen::MatrixXd response = balance().inverse();
        return -10 * std::log10((response * powers_from(source))[listener] /
                                response(listener, listener));
    }

    /// The textbook's level of the other rooms' fields, as they are seen through the doorways from
    /// the middle of the listener's room. It is relative to the direct sound at 1 m.
    [[nodiscard]] double tail_db(int source, int listener) const
    {
        const Eigen::VectorXd irradiance = balance().inverse() * powers_from(source);
        double sum = 0;
        for (const int room : neighbours_of(listener)) {
            sum += doorway_share() * irradiance[room];
        }
        return 10 * std::log10(16 * std::numbers::pi * sum);
    }

private:
    static constexpr float side = 8;
    static constexpr float height = 3;
    static constexpr float wall = 0.1F;
    static constexpr float pitch = side + 2 * wall;
    static constexpr float door_width = 1.5F;
    static constexpr float door_height = 2;
    static constexpr double door_area = door_width * door_height;

    [[nodiscard]] int count() const { return static_cast<int>(linings_.size()); }

    [[nodiscard]] std::vector<int> neighbours_of(int room) const
    {
        std::vector<int> rooms;
        for (const auto& [one, other] : doorways_) {
            if (one == room || other == room) {
                rooms.push_back(one + other - room);
            }
        }
        return rooms;
    }

    /// The share of the sphere that a doorway fills, from the middle of a room.
    [[nodiscard]] static double doorway_share()
    {
        return std::asin(door_area / std::hypot(door_width, side) / std::hypot(door_height, side)) /
               std::numbers::pi;
    }

    [[nodiscard]] Eigen::MatrixXd balance() const
    {
        const double air = 4 * side * side * height * air_db_per_metre[1] * std::numbers::ln10 / 10;
        Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(count(), count());
        for (int room = 0; room < count(); ++room) {
            double surface = 2 * side * side + 4 * side * height;
            for (const int other : neighbours_of(room)) {
                surface -= door_area;
                matrix(room, room) += door_area;
                matrix(room, other) -= door_area;
            }
            matrix(room, room) += surface * linings_[room] / (1 - linings_[room]) + air;
        }
        return matrix;
    }

    [[nodiscard]] Eigen::VectorXd powers_from(int source) const
    {
        Eigen::VectorXd powers = Eigen::VectorXd::Unit(count(), source);
        for (const int room : neighbours_of(source)) {
            powers[room] += doorway_share();
            powers[source] -= doorway_share();
        }
        return powers;
    }

    void build_room(int room)
    {
        const std::string name = "lining " + std::to_string(room);
        Material lining = absorbing(linings_[room]);
        lining.loss_db = {70, 80, 90};
        world_.define(name, lining);
        const Vec3 middle = middle_of(room);
        const auto add = [&](const Vec3& one, const Vec3& other) {
            world_.add({.mesh = box(one.cwiseMin(other), one.cwiseMax(other)),
                        .material = name,
                        .position = {middle.x(), 0, middle.z()}});
        };
        constexpr float half = pitch / 2;
        add({-half, -0.2F, -half}, {half, 0, half});
        add({-half, height, -half}, {half, height + 0.2F, half});
        for (const Vec3& out : {Vec3(1, 0, 0), Vec3(-1, 0, 0), Vec3(0, 0, 1), Vec3(0, 0, -1)}) {
            const Vec3 along = out.cross(Vec3::UnitY());
            const auto add_part = [&](float from, float to, float bottom) {
                add(out * side / 2 + along * from + Vec3::UnitY() * bottom,
                    out * half + along * to + Vec3::UnitY() * height);
            };
            const bool is_open = std::ranges::any_of(neighbours_of(room), [&](int other) {
                return (middle_of(other) - middle).dot(out) > side;
            });
            add_part(-half, -door_width / 2, 0);
            add_part(door_width / 2, half, 0);
            add_part(-door_width / 2, door_width / 2, is_open ? door_height : 0);
        }
    }

    int columns_;
    std::vector<float> linings_;
    std::vector<Doorway> doorways_;
    World world_;
    Acoustics acoustics_ = world_.query<Acoustics>();
};

/// Checks both of a source's reverbs against the textbook, and returns what is heard.
RoomGrid::Heard expect_balance(RoomGrid& grid, int source, int listener)
{
    SCOPED_TRACE("from room " + std::to_string(source) + " to " + std::to_string(listener));
    const RoomGrid::Heard heard =
        grid.hear(grid.middle_of(source) + Vec3(0, 0.3F, 0), grid.middle_of(listener));
    if (source != listener) {
        EXPECT_NEAR(heard.source.send_loss_db[1], grid.send_loss_db(source, listener), 1);
    }
    EXPECT_NEAR(heard.tail.reverb.wet_db, grid.tail_db(source, listener), 1.5);
    return heard;
}

TEST(ReverbAmongRooms, FlowsBothWaysAlongAChain)
{
    RoomGrid grid(5, std::vector(5, hard_lining), {{0, 1}, {1, 2}, {2, 3}, {3, 4}});
    for (int source = 0; source < 5; ++source) {
        expect_balance(grid, source, 0);
    }
}

TEST(ReverbAmongRooms, FlowsBothWaysRoundALoop)
{
    RoomGrid grid(3, std::vector(6, hard_lining), {{0, 1}, {1, 2}, {2, 5}, {5, 4}, {4, 3}, {3, 0}});
    for (int source = 0; source < 6; ++source) {
        expect_balance(grid, source, 0);
    }
}

TEST(ReverbAmongRooms, FlowsThroughAFloorOfManyLoops)
{
    constexpr int columns = 4;
    std::vector<RoomGrid::Doorway> doorways;
    for (int room = 0; room < columns * columns; ++room) {
        if (room % columns > 0) {
            doorways.emplace_back(room - 1, room);
        }
        if (room >= columns) {
            doorways.emplace_back(room - columns, room);
        }
    }
    RoomGrid grid(columns, std::vector(std::size_t{columns} * columns, hard_lining), doorways);
    for (const int source : {1, 5, 6, 10, 15}) {
        expect_balance(grid, source, 1);
    }
}

TEST(ReverbAmongRooms, ASourceInADeadRoomRingsEveryHallRoundIt)
{
    std::vector linings(6, hard_lining);
    linings[1] = dead_lining;
    std::vector<RoomGrid::Doorway> doorways;
    for (const int hall : {0, 2, 4}) {
        doorways.emplace_back(1, hall);
        RoomGrid grid(3, linings, doorways);
        EXPECT_GT(expect_balance(grid, 1, 1).tail.reverb.decay_s[1], 2);
    }
}

TEST(ReverbAmongRooms, AHallBetweenTwoDeadRoomsGivesItsTailToASourceInEither)
{
    RoomGrid grid(3, {dead_lining, hard_lining, dead_lining}, {{0, 1}, {1, 2}});
    for (const int source : {0, 2}) {
        const RoomGrid::Heard heard = expect_balance(grid, source, 0);
        EXPECT_EQ(heard.tail.room, grid.id_of(1));
        EXPECT_GT(heard.tail.reverb.decay_s[1], 2);
    }
    EXPECT_EQ(expect_balance(grid, 1, 0).source.next_room, no_region);
}

TEST(ReverbAmongRooms, TheTailIsAsLoudWhicheverOfTwoHallsCarriesIt)
{
    RoomGrid grid(3, {hard_lining, dead_lining, hard_lining}, {{0, 1}, {1, 2}});
    const Vec3 ear = grid.middle_of(1);
    const RoomGrid::Heard left = grid.hear(ear + Vec3(-0.3F, 0, 1), ear);
    const RoomGrid::Heard right = grid.hear(ear + Vec3(0.3F, 0, 1), ear);
    EXPECT_EQ(left.tail.room, grid.id_of(0));
    EXPECT_EQ(right.tail.room, grid.id_of(2));
    EXPECT_NEAR(left.tail.reverb.wet_db, grid.tail_db(1, 1), 1.5);
    EXPECT_NEAR(right.tail.reverb.wet_db, grid.tail_db(1, 1), 1.5);
}

TEST(ReverbAmongRooms, AClapOutdoorsRingsTheHallWhoseDoorwayItIsBefore)
{
    World world;
    const auto slabs = add_room(world, {10, 3, 10}, absorbing(hard_lining));
    world.remove(slabs[1]);
    add_pierced_wall(world, 10, {0, 4.5F}, {2, 5.5F});
    world.build();
    auto acoustics = world.query<Acoustics>();
    world.settle();
    const FollowedSource source{1, {{13.2F, 1, 5}}};
    Propagation heard;
    std::span<const RoomReverb> reverbs;
    for (int step = 0; step < 10; ++step) {
        acoustics.follow({&source, 1}, {{14, 1, 6}}, 0.1F, {&heard, 1});
        reverbs = acoustics.followed_reverbs();
    }
    ASSERT_EQ(reverbs.size(), 2U);
    EXPECT_EQ(reverbs[1].room, heard.next_room);
    EXPECT_GT(reverbs[1].reverb.decay_s[1], 2);
    // A doorway of 2 square metres, from 3 m.
    EXPECT_NEAR(heard.next_room_loss_db, -10 * std::log10(2 / (4 * std::numbers::pi * 9)), 1);
}

} // namespace
} // namespace atrium::testing
