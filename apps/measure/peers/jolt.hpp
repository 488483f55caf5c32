#pragma once

#include <memory>
#include <span>
#include <vector>

#include <atrium/shapes.hpp>
#include <measure/motion.hpp>

namespace atrium::measure {

/// An object that one of a list of shapes touches.
struct Touch {
    std::uint32_t shape = 0;
    std::uint32_t object = 0;
    /// In metres, or 0 where it was not asked for.
    float depth = 0;
};

/// The choices that may make Jolt faster.
struct JoltMethod {
    /// Whether to skip the backs of triangles, which Atrium cannot do.
    bool culls = false;
    /// A sweep then shrinks each shape by its convex radius. An overlap takes a mesh's triangles
    /// and tests them by GJK alone, in place of finding a contact.
    bool alternative = false;
};

/// A scene in Jolt's collision detection, without its simulation and without body locks. A prop is
/// a box or a convex hull wherever it can be, and otherwise a mesh.
class JoltWorld {
public:
    /// Only active props can be listed in pairs. They take more memory.
    enum class Props : bool { fixed, active };

    /// Jolt rounds the edges of boxes and hulls, by up to this many metres.
    static constexpr float convex_radius = 0.05F;

    explicit JoltWorld(const TestScene& scene, Props props = Props::fixed);
    JoltWorld(const JoltWorld&) = delete;
    JoltWorld& operator=(const JoltWorld&) = delete;
    ~JoltWorld();

    /// What it had allocated once it was made.
    [[nodiscard]] double bytes() const { return bytes_; }

    /// Edits the props as one batch, and updates the broad phase as a step of the simulation does.
    void apply(const Edits& edits);

    // A distance is infinite for a miss. The shapes of one call must all have the same size.

    /// The rays' lengths must be finite.
    void closest(std::span<const Ray> rays, std::span<float> distances) const;
    void sweep(std::span<const Sweep> sweeps, JoltMethod method, std::span<float> distances) const;
    /// The deepest contact with each object.
    void contacts(std::span<const Capsule> capsules, JoltMethod method,
                  std::vector<Touch>& found) const;
    /// The shapes are spheres or boxes.
    void overlaps(std::span<const Shape> shapes, JoltMethod method,
                  std::vector<Touch>& found) const;
    /// The props that touch, the lower number first. All must be convex.
    void pairs(std::vector<std::pair<std::uint32_t, std::uint32_t>>& found) const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
    double bytes_ = 0;
};

} // namespace atrium::measure
