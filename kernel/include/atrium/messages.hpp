#pragma once

/// @file
/// The messages that a world sends about edits, builds and warnings.
///
/// A message is any struct with a unique `id`, so plugins and applications can define their own.
/// World::send gives it to each subscriber at once, on the writer's thread, in the order in which
/// they subscribed. What it refers to lasts only for that call. A subscriber must not edit the
/// world from one of the four object messages, or from Build.

#include <memory>
#include <string>
#include <string_view>

#include <atrium/frame.hpp>

namespace atrium {

/// Sent by World::add, once the object is among the pending edits.
struct ObjectAdded {
    /// The message's unique name and version, by which subscribers are matched to it.
    static constexpr std::string_view id = "atrium.add/1";
    /// The new object.
    const Object& object;
};

/// Sent by World::update, when something other than an object's mesh has changed.
struct ObjectUpdated {
    /// The message's unique name and version, by which subscribers are matched to it.
    static constexpr std::string_view id = "atrium.update/1";
    /// The object as it was, with any earlier pending edits.
    const Object& before;
    /// The object with this edit.
    const Object& after;
};

/// Sent by World::rebuild, when an object has been given a new mesh.
struct ObjectRebuilt {
    /// The message's unique name and version, by which subscribers are matched to it.
    static constexpr std::string_view id = "atrium.rebuild/1";
    /// The object with its old mesh.
    const Object& before;
    /// The object with its new mesh.
    const Object& after;
    /// A box in world space, outside which the two meshes are the same.
    Box changed;
};

/// Sent by World::remove.
struct ObjectRemoved {
    /// The message's unique name and version, by which subscribers are matched to it.
    static constexpr std::string_view id = "atrium.remove/1";
    /// The object as it last was. Its id names nothing in later builds.
    const Object& object;
};

/// Sent by World::build before it publishes a frame. If a subscriber throws, nothing is published
/// and the edits stay pending.
struct Build {
    /// The message's unique name and version, by which subscribers are matched to it.
    static constexpr std::string_view id = "atrium.build/1";
    /// The frame that is about to be published. Copy the pointer to keep it.
    const std::shared_ptr<const Frame>& frame;
    /// The frame's length in seconds.
    float dt;
};

/// Sent once a build has succeeded and queries can see it.
struct Built {
    /// The message's unique name and version, by which subscribers are matched to it.
    static constexpr std::string_view id = "atrium.built/1";
    /// The frame that was published. To keep it, take World::snapshot.
    const Frame& frame;
    /// The frame's length in seconds.
    float dt;
};

/// Reports a problem that a user should hear of, but that no call could throw, such as the loss of
/// the sound card.
struct Warning {
    /// The message's unique name and version, by which subscribers are matched to it.
    static constexpr std::string_view id = "atrium.warning/1";
    /// What went wrong, in words that are fit to show to a user.
    std::string text;
};

/// What World::subscribe returns. Messages arrive for as long as it, or a copy of it, lives. It may
/// outlive its world.
class [[nodiscard]] Subscription {
public:
    /// Subscribes to nothing. Assign one of these to end a subscription.
    Subscription() = default;

private:
    friend class World;
    explicit Subscription(std::shared_ptr<void> receiver) : receiver_(std::move(receiver)) {}

    std::shared_ptr<void> receiver_;
};

} // namespace atrium
