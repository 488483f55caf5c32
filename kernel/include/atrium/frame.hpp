#pragma once

/// @file
/// A world's objects and resources as of one build.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <atrium/function_ref.hpp>
#include <atrium/object.hpp>

namespace atrium {

/// The resource type of materials, for Frame::resource_names.
inline constexpr std::string_view material_resource = "Material/1";

/// A world's objects and resources as of one build. Get one from Snapshot::frame or
/// QueryHandle::frame. It is immutable, so any thread may read it. The pointers, references and
/// spans that it returns last as long as it does.
class ATRIUM_API Frame {
public:
    /// The kernel's private storage.
    struct Data;
    /// Only the kernel can make a frame.
    explicit Frame(std::unique_ptr<const Data> data);
    /// Frees the objects that no other frame holds.
    ~Frame();
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

    /// The number of builds that the application had completed, this one included.
    [[nodiscard]] std::uint64_t number() const;

    /// The number of objects, including those without triangles.
    [[nodiscard]] std::size_t object_count() const;
    /// Returns the object with this id, or null if the frame has none.
    [[nodiscard]] const Object* find(ObjectId id) const;
    /// Returns the object with this name, or null if the frame has none. It looks at every object,
    /// so call it once and keep the id.
    [[nodiscard]] const Object* find(std::string_view name) const;
    /// Calls `visit` with every object, in the order of their slots.
    void for_each_object(FunctionRef<void(const Object&)> visit) const;

    /// Calls `visit` for each slot whose content differs from that in another frame of the same
    /// world, so that a cache can catch up. `before` or `after` is null where the slot is empty.
    /// The cost depends on how much has changed, and not on the size of the world.
    void for_each_change(const Frame& earlier,
                         FunctionRef<void(const Object* before, const Object* after)> visit) const;

    /// Returns the names of the resources of one type, indexed by their ids.
    [[nodiscard]] std::span<const std::string> resource_names(std::string_view type) const;
    /// Returns a resource that was given to World::define, such as a Material. Throws if there is
    /// none of this type and id.
    template <class Resource>
    [[nodiscard]] const Resource& resource(std::size_t id) const
    {
        return *static_cast<const Resource*>(find_resource(Resource::resource_type, id));
    }
    /// Changes whenever a resource is defined, so that a cache can tell that it is stale.
    [[nodiscard]] std::uint64_t resource_version() const;

    /// Returns a material's name. The id is not checked, so it must be one of this frame's, such as
    /// that of a hit.
    [[nodiscard]] const std::string& material_name(MaterialId id) const
    {
        return resource_names(material_resource)[id];
    }

private:
    [[nodiscard]] const void* find_resource(std::string_view type, std::size_t id) const;

    std::unique_ptr<const Data> data_;
};

} // namespace atrium
