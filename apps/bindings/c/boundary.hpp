#pragma once

#include <atomic>
#include <span>
#include <string>

#include <atrium/atrium.h>
#include <atrium/internal/packed_id.hpp>
#include <scene/requests.hpp>

// What every function of the C interface shares: its handles, its guard and its conversions.

// NOLINTBEGIN(readability-identifier-naming): C names these.
struct atrium_world {
    atrium_world(const atrium::Value& config, const char* scene_file,
                 std::function<void(const atrium::Warning&)> warn)
        : scene_world(config, scene_file, std::move(warn))
    {
    }

    atrium::scene::SceneWorld scene_world;
    atrium::scene::RequestHandler requests{scene_world};
    std::string answer;
    /// Once its loopback is open, so that another thread can mix without asking the world.
    std::atomic<atrium::Audio*> loopback = nullptr;
};

struct atrium_mesh {
    atrium::Mesh mesh;
};
// NOLINTEND(readability-identifier-naming)

namespace atrium::c {

/// For a `catch` block. Notes the message of the exception that is being handled.
[[nodiscard]] atrium_status failure() noexcept;

template <class Work>
[[nodiscard]] atrium_status guarded(const Work& work) noexcept
{
    try {
        work();
        return ATRIUM_OK;
    } catch (...) {
        return failure();
    }
}

template <class Thing>
[[nodiscard]] Thing* given(Thing* pointer, const char* name)
{
    if (pointer == nullptr) {
        throw Error(std::string("`") + name + "` is null");
    }
    return pointer;
}

template <class Item>
[[nodiscard]] std::span<Item> given(Item* items, std::size_t count, const char* name)
{
    // No array is so long that this could overflow, unless its count is wrong.
    if (count > std::numeric_limits<std::uint32_t>::max()) {
        throw Error(std::string("the count of `") + name + "` is beyond 32 bits");
    }
    return {count > 0 ? given(items, name) : nullptr, count};
}

template <class Choice>
[[nodiscard]] Choice chosen(std::uint32_t number, Choice last, const char* name)
{
    if (number > static_cast<std::uint32_t>(last)) {
        throw Error(std::string("`") + name + "` is none of its constants");
    }
    return static_cast<Choice>(number);
}

[[nodiscard]] inline World& world_of(atrium_world* world)
{
    return given(world, "world")->scene_world.world();
}

[[nodiscard]] inline const char* or_empty(const char* text)
{
    return text != nullptr ? text : "";
}

[[nodiscard]] inline Vec3 from_c(const atrium_vec3& vector)
{
    return {vector.x, vector.y, vector.z};
}

[[nodiscard]] inline Rotation from_c(const atrium_quaternion& turn)
{
    return {turn.w, turn.x, turn.y, turn.z};
}

[[nodiscard]] inline atrium_vec3 to_c(const Vec3& vector)
{
    return {vector.x(), vector.y(), vector.z()};
}

} // namespace atrium::c
