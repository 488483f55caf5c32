#pragma once

#include <functional>

#include <atrium/world.hpp>
#include <measure/scenes.hpp>

// How a scene's props change from frame to frame, and a scene as Atrium holds it.

namespace atrium::measure {

/// The length of a frame, in seconds.
inline constexpr float frame_seconds = 1.0F / 60;

/// What one frame does to a scene.
struct Edits {
    struct Edit {
        std::uint32_t number = 0;
        Prop prop;
    };

    /// Whether each prop is removed and another is added with its number. Otherwise it moves.
    bool replaces = false;
    std::vector<Edit> props{};
};

/// Gives the edits of a frame, counted from 0. It has no state, so that each side can be taken
/// through the same frames at its own pace. Its scene must outlive it.
using Motion = std::function<Edits(std::size_t)>;

/// Every `stride`th prop keeps its velocity, and bounces off the bounds of all their positions.
[[nodiscard]] Motion drift(const TestScene& scene, std::size_t stride);
/// Every `stride`th prop swings 30 cm to either side of its place, so that heaps stay heaps.
[[nodiscard]] Motion swing(const TestScene& scene, std::size_t stride);
/// One prop in `stride` gives way to a new one, which is put near some other prop's first place.
/// The oldest go first.
[[nodiscard]] Motion turnover(const TestScene& scene, std::size_t stride);

/// A scene in a world of Atrium's, on one thread. Each object's user data is its number.
class TestWorld {
public:
    /// Makes a world that is empty, until `fill`.
    TestWorld() = default;
    explicit TestWorld(const TestScene& scene) { fill(scene); }

    /// Adds the scene's objects, and builds.
    void fill(const TestScene& scene);
    void edit(const Edits& edits);
    /// Ends a frame. A handle that is in use lets go of its old snapshot, so this uses one.
    void build();
    void apply(const Edits& edits)
    {
        edit(edits);
        build();
    }

    /// The number of an object that is in the world.
    [[nodiscard]] std::uint32_t number(ObjectId id) const { return numbers_[id.slot]; }

    World world{config_with_threads(1)};
    RayShooting shooting = world.query<RayShooting>();

private:
    void add(std::uint32_t number, const ObjectSettings& settings);
    void add(std::uint32_t number, const Prop& prop);

    std::vector<Mesh> meshes_;
    std::vector<ObjectId> ids_;
    std::vector<std::uint32_t> numbers_;
};

/// The bytes that a world of this scene allocates, its meshes included, once it has answered a ray
/// and a sweep.
[[nodiscard]] double world_bytes(const TestScene& scene);

/// A scene whose meshes are new copies, for which no structure has a tree.
[[nodiscard]] TestScene with_new_meshes(TestScene scene);

} // namespace atrium::measure
