#include <cstdlib>
#include <random>
#include <thread>

#include <gmock/gmock.h>

#include <atrium/audio.hpp>
#include <atrium/collision.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/sound_fields.hpp>

#include "support/memory.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

/// Edits 200 places for objects, of which one in ten shapes rooms, within 8 m.
class Churn {
public:
    explicit Churn(World& world) : world_(world)
    {
        world.add({.mesh = inside_out(box({0, 0, 0}, {8, 3, 8}))});
        fields_.add("brook", {{MapPoint(0, 0), MapPoint(8, 8)}},
                    {32, 32, std::vector<float>(1024)});
        audio_.define("buzz", std::array{0.5F, 0.2F, -0.4F, -0.3F}, 8000);
        audio_.play({.sound = "buzz", .field = "brook"});
    }

    void edit()
    {
        const std::size_t place = random_() % objects_.size();
        ObjectId& id = objects_[place];
        const unsigned kind = random_() % 100;
        if (!id) {
            id = world_.add({.name = "an object with a name, " + std::to_string(place),
                             .mesh = mesh(),
                             .position = point(),
                             .role = place % 10 == 0 ? Role::architecture : Role::prop});
        } else if (kind < 70) {
            world_.update(id,
                          {.position = point(), .rotation = rotation_from_degrees(45 * point())});
        } else if (kind < 78) {
            world_.update(id, {.material = kind % 2 == 0 ? "wood" : "glass"});
        } else if (kind < 86) {
            world_.rebuild(id, mesh());
        } else if (kind < 96) {
            world_.remove(std::exchange(id, {}));
        } else if (kind < 98) {
            fields_.paint("brook", {.from = point().head<2>(), .radius = 1},
                          static_cast<float>(kind % 2));
        } else {
            SourceId& source = sources_[place % sources_.size()];
            audio_.stop(source);
            source = audio_.play({.sound = "buzz", .object = id, .loop = kind % 2 == 0});
            audio_.set_listener(point(), Vec3::UnitX());
        }
    }

private:
    Vec3 point()
    {
        std::uniform_real_distribution<float> share(0, 1);
        return {8 * share(random_), 3 * share(random_), 8 * share(random_)};
    }
    Mesh mesh() { return box(Vec3::Zero(), point() / 12 + Vec3::Constant(0.05F)); }

    World& world_;
    Audio& audio_ = world_.service<Audio>();
    SoundFields& fields_ = world_.service<SoundFields>();
    std::mt19937 random_;
    std::array<ObjectId, 200> objects_{};
    std::array<SourceId, 8> sources_{};
};

/// The room is closed, so a ray from within it always hits something that its frame has.
void keep_asking(const std::stop_token& stop, World& world, std::atomic<long>& answers)
{
    auto rays = world.query<RayShooting>();
    auto collision = world.query<Collision>();
    auto rooms = world.query<RegionLookup>();
    for (float turn = 0; !stop.stop_requested(); turn = std::fmod(turn + 1, 1000.0F)) {
        const auto hit = rays.closest({4, 1.5F, 4}, {std::cos(turn), 0.1F, std::sin(turn)});
        ASSERT_TRUE(hit && rays.frame().find(hit->object) != nullptr);
        for (const ObjectPair& pair : collision.pairs()) {
            ASSERT_NE(collision.frame().find(pair.b), nullptr);
        }
        std::ignore = rooms.at(hit->point);
        ++answers;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

/// ATRIUM_SOAK_EDITS in the environment makes it longer.
TEST(Soak, RandomEditsAmongReadersAndSoundLeaveMemoryFlat)
{
    const char* asked = std::getenv("ATRIUM_SOAK_EDITS"); // NOLINT(concurrency-mt-unsafe)
    const long edits = asked != nullptr ? std::stol(asked) : 10'000;
    World world;
    auto& audio = world.service<Audio>();
    audio.open_loopback(16000);
    Churn churn(world);
    world.build();

    std::atomic<long> answers = 0;
    std::atomic<long> blocks = 0;
    std::vector<std::jthread> threads;
    threads.emplace_back(keep_asking, std::ref(world), std::ref(answers));
    threads.emplace_back(keep_asking, std::ref(world), std::ref(answers));
    threads.emplace_back([&](const std::stop_token& stop) {
        for (Eigen::ArrayXf stereo(160); !stop.stop_requested(); ++blocks) {
            audio.mix({stereo.data(), 160});
            ASSERT_TRUE(stereo.allFinite());
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
    });

    std::array<double, 10> megabytes{};
    for (std::size_t tenth = 0; tenth < megabytes.size(); ++tenth) {
        world.bind("Collision",
                   std::array{"bvh", "kdtree", "octree", "quadtree", "bvh"}.at(tenth % 5));
        for (long edit = 1; edit <= edits / 10; ++edit) {
            churn.edit();
            if (edit % 50 == 0) {
                world.build(0.016F);
            }
        }
        world.settle();
        // Until the others have let go of what was before.
        for (const std::atomic<long>* count : {&answers, &blocks}) {
            for (const long start = *count; *count < start + 4 && !HasFailure();) {
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            }
        }
        world.build();
        megabytes[tenth] = megabytes_in_use();
    }
    threads.clear();
    std::cout << edits << " edits, " << answers << " readings and " << blocks
              << " blocks of sound; MB after each tenth: " << ::testing::PrintToString(megabytes)
              << '\n';
    // Caches of paths fill and are dropped, so a low of the second half is held to a high of the
    // first.
    EXPECT_LT(std::ranges::min(std::span(megabytes).last(5)),
              std::ranges::max(std::span(megabytes).first(5)) + 3);
}

} // namespace
} // namespace atrium::testing
