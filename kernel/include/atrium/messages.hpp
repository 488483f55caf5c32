#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <atrium/frame.hpp>

// A message is any struct with a unique `id`. It goes to its subscribers at once, in the order in
// which they subscribed, on the writer's thread. They may not edit the world from the first five.

namespace atrium {

struct ObjectAdded {
    static constexpr std::string_view id = "atrium.add/1";
    const Object& object;
};

/// Anything but the mesh has changed.
struct ObjectUpdated {
    static constexpr std::string_view id = "atrium.update/1";
    const Object& before;
    const Object& after;
};

struct ObjectRebuilt {
    static constexpr std::string_view id = "atrium.rebuild/1";
    const Object& before;
    const Object& after;
    /// In world space. Outside it the two meshes are the same.
    Box changed;
};

struct ObjectRemoved {
    static constexpr std::string_view id = "atrium.remove/1";
    const Object& object;
};

/// The frame is ending. If a subscriber throws, nothing is published and the edits stay pending.
struct Build {
    static constexpr std::string_view id = "atrium.build/1";
    const std::shared_ptr<const Frame>& frame;
    /// The frame's length in seconds.
    float dt;
};

/// The build has succeeded, and queries see it.
struct Built {
    static constexpr std::string_view id = "atrium.built/1";
    const Frame& frame;
    float dt;
};

/// Something that a user should hear of, but that no call could throw.
struct Warning {
    static constexpr std::string_view id = "atrium.warning/1";
    std::string text;
};

/// Messages arrive for as long as this lives. It may outlive its world.
class [[nodiscard]] Subscription {
public:
    Subscription() = default;

private:
    friend class World;
    explicit Subscription(std::shared_ptr<void> receiver) : receiver_(std::move(receiver)) {}

    std::shared_ptr<void> receiver_;
};

} // namespace atrium
