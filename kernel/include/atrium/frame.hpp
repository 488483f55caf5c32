#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <atrium/function_ref.hpp>
#include <atrium/object.hpp>

namespace atrium {

/// The type of resource that objects and triangles name as their material.
inline constexpr std::string_view material_resource = "Material/1";

/// A world's objects and resources as of one build. Immutable, so any thread may read it.
class ATRIUM_API Frame {
public:
    struct Data;
    explicit Frame(std::unique_ptr<const Data> data);
    ~Frame();
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

    /// How many builds the application had completed with this one.
    [[nodiscard]] std::uint64_t number() const;

    [[nodiscard]] std::size_t object_count() const;
    /// Null if this frame has no such object.
    [[nodiscard]] const Object* find(ObjectId id) const;
    /// Likewise. It looks at every object, so keep the id.
    [[nodiscard]] const Object* find(std::string_view name) const;
    /// In the order of their slots.
    void for_each_object(FunctionRef<void(const Object&)> visit) const;

    /// Visits what is in each slot in which another frame of this world has something else, so that
    /// a cache can catch up. Either may be null. It costs about what has changed.
    void for_each_change(const Frame& earlier,
                         FunctionRef<void(const Object* before, const Object* after)> visit) const;

    /// The names of the resources of one type, by id.
    [[nodiscard]] std::span<const std::string> resource_names(std::string_view type) const;
    /// Throws if there is no such id.
    template <class Resource>
    [[nodiscard]] const Resource& resource(std::size_t id) const
    {
        return *static_cast<const Resource*>(find_resource(Resource::resource_type, id));
    }
    /// Changes whenever a resource is defined, so that a cache can tell that it is stale.
    [[nodiscard]] std::uint64_t resource_version() const;

    [[nodiscard]] const std::string& material_name(MaterialId id) const
    {
        return resource_names(material_resource)[id];
    }

private:
    [[nodiscard]] const void* find_resource(std::string_view type, std::size_t id) const;

    std::unique_ptr<const Data> data_;
};

} // namespace atrium
