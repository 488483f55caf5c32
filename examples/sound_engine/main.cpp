// Drives another sound engine, such as FMOD or Wwise, with Atrium's numbers. The game's thread
// edits the world while a second thread follows the sources, and prints what it would set.

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>

#include <atrium/acoustics.hpp>
#include <atrium/world.hpp>

namespace {

using namespace std::chrono_literals;
using atrium::Vec3;

/// Each source is an event in the engine. It should glide to these values, which are not smoothed.
void set_event(const char* name, const Vec3& source, const Vec3& ear,
               atrium::RegionId listeners_room, const atrium::Propagation& heard)
{
    // A new event starts only once there is an answer for it, or its beginning would be lost.
    if (heard.is_pending()) {
        return;
    }
    // The engine pans and fades the event by this position, which is as far off as the sound has
    // come. The loss is against the straight distance, so what that fade adds comes off it.
    const Vec3 position = ear + heard.length * heard.direction;
    const float faded_db =
        20 * std::log10(std::max(heard.length, 1.0F) / std::max((source - ear).norm(), 1.0F));
    const auto gain_db = [&](std::size_t band) {
        return faded_db - heard.loss_db[band] - atrium::air_db_per_metre[band] * heard.length;
    };
    std::printf("  event %s: position %.1f %.1f %.1f, spread %.0f deg, eq %.1f %.1f %.1f dB\n",
                name, position.x(), position.y(), position.z(), heard.width, gain_db(0), gain_db(1),
                gain_db(2));
    std::printf("    sends: %.1f dB to the listener's bus", 0 - heard.send_loss_db[1]);
    if (heard.next_room != atrium::no_region) {
        std::printf("; %.1f dB to that of room %u, next door", 0 - heard.next_room_loss_db,
                    heard.next_room);
    } else if (heard.room != listeners_room) {
        std::printf("; 0.0 dB to that of room %u, its own", heard.room);
    }
    std::printf("\n");
}

/// Each room that can be heard gets an auxiliary bus, with a reverb and then a panner.
void set_bus(const atrium::RoomReverb& room)
{
    const atrium::Reverb& reverb = room.reverb;
    const float decay = std::max(reverb.decay_s[1], 0.1F);
    std::printf("  bus of room %u: decay %.0f ms, high ratio %.2f, early delay %.0f ms, late delay "
                "%.0f ms, early share %.2f\n",
                room.room, 1000 * decay, reverb.decay_s[2] / decay,
                1000 * reverb.reflections_delay_s, 1000 * reverb.late_delay_s,
                reverb.reflections_share);
    std::printf("    wet %.1f dB, low shelf %.1f dB, high shelf %.1f dB, pan %.2f %.2f %.2f\n",
                reverb.wet_db, 0 - room.tilt_db[0], 0 - room.tilt_db[2], reverb.pan.x(),
                reverb.pan.y(), reverb.pan.z());
}

/// A handle belongs to one thread, and sees each build as it is published, with no lock.
void simulate(const std::stop_token& stop, atrium::Acoustics acoustics,
              std::atomic<int>& steps_to_report)
{
    constexpr auto step = 20ms;
    constexpr std::array names{"radio", "clock"};
    const std::array<atrium::FollowedSource, 2> sources{
        {{.id = 0, .place = {{11, 1.5F, 5}}}, {.id = 1, .place = {{1, 1.5F, 1}}}}};
    const Vec3 ear(2, 1.5F, 5);
    std::array<atrium::Propagation, 2> heard;
    while (!stop.stop_requested()) {
        acoustics.follow(sources, {ear}, std::chrono::duration<float>(step).count(), heard);
        const auto reverbs = acoustics.followed_reverbs(3);
        // A game would do this at every step.
        if (steps_to_report == 1) {
            for (std::size_t i = 0; i < sources.size(); ++i) {
                set_event(names[i], sources[i].place.position, ear, reverbs[0].room, heard[i]);
            }
            std::ranges::for_each(reverbs, set_bus);
        }
        if (steps_to_report > 0) {
            --steps_to_report;
        }
        std::this_thread::sleep_for(step);
    }
}

/// A carpeted study and a stone hall, with a door between them that stands open.
atrium::ObjectId build_house(atrium::World& world)
{
    const auto add = [&](const Vec3& min, const Vec3& max, const char* material) {
        world.add({.mesh = atrium::box(min, max), .material = material});
    };
    add({0, -0.3F, 0}, {4, 0, 6}, "carpet");
    add({0, 3, 0}, {4, 3.3F, 6}, "curtain");
    add({4, -0.3F, 0}, {14, 0, 6}, "stone");
    add({4, 3, 0}, {14, 3.3F, 6}, "stone");
    add({-0.3F, 0, 0}, {0, 3, 6}, "stone");
    add({14, 0, 0}, {14.3F, 3, 6}, "stone");
    add({0, 0, -0.3F}, {14, 3, 0}, "stone");
    add({0, 0, 6}, {14, 3, 6.3F}, "stone");
    add({4, 0, 0}, {4.3F, 3, 1}, "stone");
    add({4, 0, 2}, {4.3F, 3, 6}, "stone");
    add({4, 2.1F, 1}, {4.3F, 3, 2}, "stone");
    return world.add({.mesh = atrium::box({0, 0, 0}, {0.05F, 2.1F, 1}),
                      .material = "wood",
                      .position = {4.3F, 0, 1},
                      .rotation = atrium::rotation_from_degrees({0, 90, 0})});
}

} // namespace

int main()
{
    atrium::World world;
    const atrium::ObjectId door = build_house(world);
    world.build();

    std::atomic<int> steps_to_report = 0;
    const std::jthread simulation(simulate, world.query<atrium::Acoustics>(),
                                  std::ref(steps_to_report));
    // A game never waits like this. It is so that the report is of a world at rest.
    const auto report = [&](const char* title) {
        world.settle();
        std::puts(title);
        for (steps_to_report = 40; steps_to_report > 0;) {
            std::this_thread::sleep_for(10ms);
        }
    };

    report("door open");
    for (int degrees = 87; degrees >= 0; degrees -= 3) {
        world.update(
            door, {.rotation = atrium::rotation_from_degrees({0, static_cast<float>(degrees), 0})});
        world.build(1.0F / 60);
        std::this_thread::sleep_for(16ms);
    }
    report("door shut");
}
