// The rows of building a world and of refitting it, and of the memory that it takes.

#include "embree.hpp"
#include "jolt_stage.hpp"

namespace atrium::measure {
namespace {

/// A wave runs through the mesh, a hundredth of its size high.
void sway(const MeshPart& part, int frame, std::span<Vec3> vertices)
{
    const float size = part.bounds.diagonal().norm();
    std::ranges::transform(part.vertices, vertices.begin(), [&](const Vec3& rest) -> Vec3 {
        const float phase = 10 * rest.sum() / size + 0.1F * static_cast<float>(frame);
        return rest + Vec3(std::sin(phase), std::cos(phase), 0) * (size / 200);
    });
}

/// What each library takes to hold a stage's scene.
struct WorldBytes {
    explicit WorldBytes(Stage& stage)
        : own(world_bytes(stage.scene)), jolt(stage.peer<JoltStage>().world.bytes())
    {
    }

    double own;
    double jolt;
};

} // namespace

/// From arrays that the caller has to the first answer. Atrium's time includes making each Mesh.
void build_row(Benchmark& benchmark, Stage& stage)
{
    const TestScene& scene = stage.scene;
    const Ray first = stage.rays(1).front();
    const EmbreeDevice device(stage);
    EmbreeArrays arrays(scene);
    std::optional<TestWorld> world;
    std::optional<EmbreeWorld> embree;
    const auto own = [&] {
        world.emplace();
        TestScene given = scene;
        std::vector<std::pair<Mesh*, MeshPart>> parts{{&given.mesh, *scene.mesh.parts().front()}};
        for (Mesh& mesh : given.prop_meshes) {
            parts.emplace_back(&mesh, *mesh.parts().front());
        }
        return processor_seconds_for([&] {
            for (auto& [mesh, part] : parts) {
                *mesh = Mesh(std::move(part.vertices), std::move(part.triangles));
            }
            world->fill(given);
            static_cast<void>(world->shooting.closest(first));
        });
    };
    const auto peer = [&] {
        embree.reset();
        return processor_seconds_for([&] {
            for (std::uint32_t number = 0; number < scene.props.size(); ++number) {
                arrays.set(number, scene.props[number]);
            }
            static_cast<void>(embree_closest(embree.emplace(device, arrays).get(), first));
        });
    };
    benchmark.compare("", own, {{EmbreeSettings().name, peer}});
    compare_worlds(benchmark, stage, world->shooting, *embree);
}

/// Of the level alone. Atrium's time includes making the Mesh, with its own copy of the triangles.
void refit_row(Benchmark& benchmark, Stage& stage)
{
    const TestScene level{stage.scene.name, stage.scene.mesh};
    const MeshPart& part = *level.mesh.parts().front();
    TestWorld own;
    const ObjectId id = own.world.add({.mesh = level.mesh});
    own.build();
    const EmbreeDevice device(stage);
    EmbreeArrays arrays(level);
    EmbreeWorld embree(
        device, arrays,
        {"Embree, refit", RTC_BUILD_QUALITY_LOW, true, RTC_SCENE_FLAG_DYNAMIC, true});

    int frame = 0;
    const auto own_turn = [&] {
        std::vector<Vec3> vertices(part.vertices.size());
        sway(part, ++frame, vertices);
        return processor_seconds_for([&] {
            own.world.rebuild(id, Mesh(std::move(vertices), part.triangles));
            own.build();
        });
    };
    const auto peer_turn = [&] {
        sway(part, frame, arrays.level.vertices);
        return processor_seconds_for([&] { embree.update_level(); });
    };
    benchmark.compare("", own_turn, {{embree.name(), peer_turn}});
    compare_worlds(benchmark, stage, own.shooting, embree);
}

void bytes_row(Benchmark& benchmark, Stage& stage)
{
    const WorldBytes& bytes = stage.peer<WorldBytes>();
    benchmark.add("", "Jolt", bytes.own, bytes.jolt);
}

void frame_bytes_row(Benchmark& benchmark, Stage& stage)
{
    // Embree maps its trees' memory without the allocator, so its own count is used.
    const EmbreeDevice device(stage);
    const EmbreeArrays arrays(stage.scene);
    const EmbreeWorld embree(device, arrays);
    const WorldBytes& bytes = stage.peer<WorldBytes>();
    benchmark.add("", "Embree and Jolt", bytes.own, bytes.jolt + device.bytes() + arrays.bytes());
}

} // namespace atrium::measure
