#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <atrium/error.hpp>
#include <atrium/messages.hpp>
#include <atrium/object.hpp>
#include <atrium/plugin.hpp>
#include <atrium/query.hpp>

namespace atrium {

/// The configuration that a World has unless it is given another.
[[nodiscard]] ATRIUM_API Value default_config();

/// One copy of a world's geometry, and the plugins that answer questions about it.
///
/// query() and snapshot() are for any thread. All else is for one thread at a time, the writer.
/// A call that refuses its arguments throws Error and changes nothing. Edit messages and Built tell
/// of what is already done, so if a subscriber throws from one, the call throws but stands.
class ATRIUM_API World {
public:
    /// Checks the configuration, and loads the plugins that it names.
    explicit World(const Value& config = default_config(), std::vector<LinkedPlugin> linked = {});
    [[nodiscard]] static World from_config(const std::filesystem::path& yaml_file);
    ~World();
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    // Edits. Queries see them together, at the next build().

    ObjectId add(const ObjectSettings& settings);
    void update(ObjectId id, const ObjectUpdate& update);
    /// Gives an object new geometry. `changed`, in the mesh's own space, promises that the old and
    /// the new mesh are the same outside it.
    void rebuild(ObjectId id, Mesh mesh, const std::optional<Box>& changed = {});
    void remove(ObjectId id);
    /// Has `structure` answer `query`, or every query that it can if that is "all".
    void bind(std::string_view query, std::string_view structure);

    /// Adds a resource, such as a Material, or replaces the one of that name, whatever its case.
    /// Returns its id, which never changes.
    template <class Resource>
    std::size_t define(std::string_view name, Resource resource)
    {
        resource.validate();
        return define_resource(Resource::resource_type, name,
                               std::make_shared<const Resource>(std::move(resource)));
    }

    /// Ends a frame of `dt` seconds, and publishes it. If it throws, queries stay on the last
    /// snapshot and the edits stay pending.
    void build(float dt = 0);
    /// Waits until what follows a build on a worker thread, such as rooms, has caught up. Throws if
    /// that work failed.
    void settle();

    // The world with its pending edits. A pointer lasts until that object's next edit.

    [[nodiscard]] const Object* find(ObjectId id) const;
    [[nodiscard]] const Object* find(std::string_view name) const;
    /// Ignores case, and throws if there is no such material.
    [[nodiscard]] MaterialId material_id(std::string_view name) const;

    // Queries.

    /// A handle that follows the latest build. The first request for a type builds what it needs,
    /// and no build() runs meanwhile, so make it while loading. Later ones take no lock.
    template <class Type>
    [[nodiscard]] Type query()
    {
        return Type{open_query(Type::id)};
    }
    [[nodiscard]] NamedQuery query(std::string_view name);
    [[nodiscard]] Snapshot snapshot() const;

    // Messages and plugins.

    template <class Message>
    Subscription subscribe(std::function<void(const Message&)> receive)
    {
        return add_receiver(Message::id, [typed = std::move(receive)](const void* message) {
            typed(*static_cast<const Message*>(message));
        });
    }
    /// Every subscriber is called even if one throws; the first exception is then thrown again.
    template <class Message>
    void send(const Message& message)
    {
        deliver(Message::id, &message);
    }

    /// A plugin's own interface. If nothing provides it yet, `Service::plugin` is loaded.
    template <class Service>
    [[nodiscard]] Service& service()
    {
        return *static_cast<Service*>(find_service(Service::id, Service::plugin));
    }
    /// For a plugin's constructor. The service must live as long as that plugin.
    template <class Service>
    void provide(Service& service)
    {
        add_service(Service::id, &service);
    }

private:
    std::size_t define_resource(std::string_view type, std::string_view name,
                                std::shared_ptr<const void> resource);
    QueryHandle open_query(std::string_view id);
    Subscription add_receiver(std::string_view topic, std::function<void(const void*)> receive);
    void deliver(std::string_view topic, const void* message);
    void* find_service(std::string_view id, std::string_view plugin);
    void add_service(std::string_view id, void* service);

    struct Kernel;
    std::unique_ptr<Kernel> kernel_;
};

} // namespace atrium
