#include <measure/motion.hpp>

#include <cmath>

#include <atrium/collision.hpp>
#include <measure/random.hpp>
#include <measure/timing.hpp>

namespace atrium::measure {
namespace {

/// Every `stride`th prop, after so many seconds of its velocity and spin.
Edits moved(const TestScene& scene, std::size_t stride, float seconds)
{
    Edits edits;
    edits.props.reserve(scene.props.size() / stride + 1);
    for (std::uint32_t number = 0; number < scene.props.size(); number += stride) {
        Prop prop = scene.props[number];
        prop.position += seconds * prop.velocity;
        const float half_angle = seconds * prop.spin / 2;
        prop.rotation = Rotation(std::cos(half_angle), 0, std::sin(half_angle), 0) * prop.rotation;
        edits.props.push_back({number, prop});
    }
    return edits;
}

} // namespace

Motion drift(const TestScene& scene, std::size_t stride)
{
    Box space;
    for (const Prop& prop : scene.props) {
        space.extend(prop.position);
    }
    return [&scene, stride, space](std::size_t frame) {
        Edits edits = moved(scene, stride, frame_seconds * (frame + 1));
        for (auto& [number, prop] : edits.props) {
            for (int axis = 0; axis < 3; ++axis) {
                const float low = space.min()[axis];
                const float there_and_back = 2 * (space.max()[axis] - low);
                prop.position[axis] =
                    low + std::abs(std::remainder(prop.position[axis] - low, there_and_back));
            }
        }
        return edits;
    };
}

Motion swing(const TestScene& scene, std::size_t stride)
{
    return [&scene, stride](std::size_t frame) {
        constexpr float reach = 0.3F;
        return moved(scene, stride, reach * std::sin(frame_seconds * (frame + 1) / reach));
    };
}

Motion turnover(const TestScene& scene, std::size_t stride)
{
    return [&scene, stride](std::size_t frame) {
        const std::size_t count = scene.props.size() / stride;
        Random random(frame);
        Edits edits{.replaces = true};
        for (std::size_t i = frame * count; i < (frame + 1) * count; ++i) {
            Prop prop = scene.props[random.below(scene.props.size())];
            prop.position += random.heading() / 2;
            prop.rotation = random.rotation();
            edits.props.push_back({static_cast<std::uint32_t>(i % scene.props.size()), prop});
        }
        return edits;
    };
}

void TestWorld::fill(const TestScene& scene)
{
    meshes_ = scene.prop_meshes;
    const auto count = static_cast<std::uint32_t>(scene.props.size());
    ids_.resize(count + 1);
    numbers_.resize(count + 1);
    for (std::uint32_t number = 0; number < count; ++number) {
        add(number, scene.props[number]);
    }
    if (scene.mesh.triangle_count() > 0) {
        add(count, {.mesh = scene.mesh, .user_data = count});
    }
    world.build();
}

void TestWorld::edit(const Edits& edits)
{
    for (const auto& [number, prop] : edits.props) {
        if (edits.replaces) {
            world.remove(ids_[number]);
            add(number, prop);
        } else if (prop.spin == 0) {
            world.update(ids_[number], {.position = prop.position});
        } else {
            world.update(ids_[number], {.position = prop.position, .rotation = prop.rotation});
        }
    }
}

void TestWorld::build()
{
    world.build(frame_seconds);
    static_cast<void>(shooting.any({}));
}

void TestWorld::add(std::uint32_t number, const ObjectSettings& settings)
{
    const ObjectId id = world.add(settings);
    ids_[number] = id;
    if (id.slot >= numbers_.size()) {
        numbers_.resize(id.slot + 1);
    }
    numbers_[id.slot] = number;
}

void TestWorld::add(std::uint32_t number, const Prop& prop)
{
    add(number, {.mesh = meshes_[prop.mesh],
                 .position = prop.position,
                 .rotation = prop.rotation,
                 .role = Role::prop,
                 .user_data = number});
}

double world_bytes(const TestScene& scene)
{
    // A process loads each plugin once, which is no part of a world.
    const TestWorld first;
    const double start = heap_bytes();
    TestWorld own(with_new_meshes(scene));
    auto collision = own.world.query<Collision>();
    const Box& bounds = scene.mesh.bounds();
    static_cast<void>(own.shooting.closest(bounds.max(), -bounds.sizes()));
    static_cast<void>(collision.sweep({.from = bounds.max(), .to = bounds.min(), .radius = 0.2F}));
    const std::size_t numbering = scene.props.size() * (sizeof(ObjectId) + sizeof(std::uint32_t));
    return heap_bytes() - start - static_cast<double>(numbering);
}

TestScene with_new_meshes(TestScene scene)
{
    const auto renew = [](Mesh& mesh) {
        mesh = Mesh(mesh.parts().front()->vertices, mesh.parts().front()->triangles);
    };
    renew(scene.mesh);
    std::ranges::for_each(scene.prop_meshes, renew);
    return scene;
}

} // namespace atrium::measure
