#pragma once

#include <atomic>
#include <span>
#include <string>

#include <atrium/atrium.h>
#include <atrium/detail/platform.hpp>
#include <atrium/internal/packed_id.hpp>
#include <scene/requests.hpp>

// What every function of the C interface shares. Each is a thin wrapper that checks its pointers,
// converts its arguments and calls the C++ interface inside `guarded`, so that no exception reaches
// a C caller. world.cpp has the edits, audio.cpp and simulation.cpp the sound, and queries.cpp,
// shapes.cpp and acoustics.cpp the queries.

// NOLINTBEGIN(readability-identifier-naming): C names these.
struct atrium_world {
    atrium_world(const atrium::Value& config, const char* scene_file,
                 std::function<void(const atrium::Warning&)> warn)
        : scene_world(config, scene_file, std::move(warn))
    {
    }

    atrium::scene::SceneWorld scene_world;
    atrium::scene::RequestHandler requests{scene_world};
    /// The text that atrium_request last returned, which the caller may still be reading.
    std::string answer;
    /// Set once an output is open, so that other threads can reach it without calling the world.
    std::atomic<atrium::Audio*> audio = nullptr;
};

struct atrium_mesh {
    atrium::Mesh mesh;
    std::vector<atrium::PreparedMesh> prepared{};
};
// NOLINTEND(readability-identifier-naming)

namespace atrium::c {

/// A larger count must be a mistake, and multiplying it could overflow.
inline constexpr std::size_t max_count = std::numeric_limits<std::uint32_t>::max();

/// Call it in a `catch` block. It stores the exception's message for atrium_last_error, and returns
/// the matching status.
[[nodiscard]] atrium_status status_of_exception() noexcept;

/// Runs `work`, and turns any exception into a status.
template <class Work>
[[nodiscard]] atrium_status guarded(const Work& work) noexcept
{
    const platform::MaskedFloatTraps masked;
    try {
        work();
        return ATRIUM_OK;
    } catch (...) {
        return status_of_exception();
    }
}

/// Returns a pointer argument, or throws an error that names it if it is null.
template <class Thing>
[[nodiscard]] Thing* non_null(Thing* pointer, const char* name)
{
    if (pointer == nullptr) {
        throw Error(std::string("`") + name + "` is null");
    }
    return pointer;
}

/// The same for an array, which may be null if it is empty.
template <class Item>
[[nodiscard]] std::span<Item> non_null(Item* items, std::size_t count, const char* name)
{
    if (count > max_count) {
        throw Error(std::string("the count of `") + name + "` is beyond 32 bits");
    }
    return {count > 0 ? non_null(items, name) : nullptr, count};
}

/// Fails as a call does whose argument of this name is null.
[[nodiscard]] inline atrium_status refuse_null(const char* name) noexcept
{
    return guarded([&] { std::ignore = non_null<const void>(nullptr, name); });
}

/// Converts a C constant to an enumerator from 0 to `last`, or throws.
template <class Choice>
[[nodiscard]] Choice checked_enum(std::uint32_t number, Choice last, const char* name)
{
    if (number > static_cast<std::uint32_t>(last)) {
        throw Error(std::string("`") + name + "` is none of its constants");
    }
    return static_cast<Choice>(number);
}

[[nodiscard]] inline World& world_of(atrium_world* world)
{
    return non_null(world, "world")->scene_world.world();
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
