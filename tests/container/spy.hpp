#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include <atrium/container.hpp>

// A structure, a store and a query that tell a test what the container does with them.

namespace atrium::testing {

struct Spy {
    int structures_made = 0;
    std::vector<Change::Kind> last_changes;
    bool structure_fails = false;
    std::atomic<int> views_alive = 0;
    std::atomic<std::thread::id> freed_on;
    std::atomic<int> versions_alive = 0;
    std::atomic<std::thread::id> version_freed_on;

    /// Keeps stores from finishing, until it is called with false.
    void hold_stores(bool held)
    {
        stores_held = held;
        stores_held.notify_all();
    }

    std::atomic<bool> stores_held = false;
    std::atomic<int> updates_begun = 0;
    /// While this is set, a structure's builds do not finish.
    std::atomic<bool> structures_held = false;
    std::atomic<int> builds_begun = 0;
    /// Two stores may run at once while a query is rebound.
    std::mutex store_mutex;
    std::vector<Box> store_changes;
    std::thread::id store_thread;
    int store_updates = 0;
    bool store_fails = false;
    /// The latest StoreUpdate::wake, and how many more updates are to call it themselves.
    std::function<void()> wake_store;
    int store_steps = 0;
};

/// Answers with the number of objects that the store last saw.
class Census : public QueryHandle {
public:
    static constexpr std::string_view id = "Census/1";

    struct Count final : Store::Version {
        Count(std::size_t number, Spy& watcher)
            : objects(number), updates(watcher.store_updates), spy(watcher)
        {
            ++spy.versions_alive;
        }
        ~Count() override
        {
            spy.version_freed_on = std::this_thread::get_id();
            --spy.versions_alive;
        }
        std::size_t objects;
        int updates;
        Spy& spy;
    };
    struct Interface final : Query {
        using Type = Census;
        void attach(const QueryInputs& inputs) { count = static_cast<const Count*>(inputs.store); }
        const Count* count = nullptr;
    };

    [[nodiscard]] std::size_t objects() { return current<Interface>().count->objects; }
    /// How many updates the store had made, with the one that this answers from.
    [[nodiscard]] int updates() { return current<Interface>().count->updates; }
};

/// A private composed query, with Census as an optional dependency.
class Guess : public QueryHandle {
public:
    static constexpr std::string_view id = "Guess/1";

    struct Interface final : Query {
        using Type = Guess;
        void attach(const QueryInputs& inputs)
        {
            objects = inputs.has_wishes ? std::optional(inputs.snapshot.query<Census>().objects())
                                        : std::nullopt;
        }
        std::optional<std::size_t> objects;
    };

    [[nodiscard]] std::optional<std::size_t> objects() { return current<Interface>().objects; }
};

class SpyView final : public Traversal {
public:
    SpyView(std::shared_ptr<const Frame> frame, Spy& spy) : Traversal(std::move(frame)), spy_(spy)
    {
        ++spy_.views_alive;
    }
    ~SpyView() override
    {
        --spy_.views_alive;
        spy_.freed_on = std::this_thread::get_id();
    }

    Visit visit_objects(const Probe& /*probe*/, ObjectVisitor /*visit*/) const override
    {
        return Visit::more;
    }
    Visit visit_triangles(const Object& /*object*/, const Probe& /*probe*/,
                          TriangleVisitor /*visit*/) const override
    {
        return Visit::more;
    }
    [[nodiscard]] std::size_t bytes() const override { return 42; }

private:
    Spy& spy_;
};

class SpyStructure final : public Structure {
public:
    explicit SpyStructure(Spy& spy) : spy_(spy) { ++spy.structures_made; }

    std::shared_ptr<const Traversal> build(const std::shared_ptr<const Frame>& frame,
                                           std::span<const Change> changes, float /*dt*/) override
    {
        ++spy_.builds_begun;
        spy_.structures_held.wait(true);
        if (spy_.structure_fails) {
            throw std::bad_alloc();
        }
        spy_.last_changes.clear();
        std::ranges::transform(changes, std::back_inserter(spy_.last_changes), &Change::kind);
        return std::make_shared<SpyView>(frame, spy_);
    }

private:
    Spy& spy_;
};

class SpyStore final : public Store {
public:
    explicit SpyStore(Spy& spy) : spy_(spy) {}

    [[nodiscard]] bool depends_on(const Object& object) const override
    {
        return object.role != Role::prop;
    }

    std::shared_ptr<const Version> update(const StoreUpdate& update) override
    {
        ++spy_.updates_begun;
        spy_.stores_held.wait(true);
        const std::scoped_lock lock(spy_.store_mutex);
        if (spy_.store_fails) {
            throw Error("too many cells");
        }
        spy_.store_changes.assign(update.changed.begin(), update.changed.end());
        spy_.store_thread = std::this_thread::get_id();
        ++spy_.store_updates;
        spy_.wake_store = update.wake;
        if (spy_.store_steps > 0) {
            --spy_.store_steps;
            update.wake();
        }
        return std::make_shared<Census::Count>(update.geometry->frame().object_count(), spy_);
    }

private:
    Spy& spy_;
};

/// A world with the structure "spy" and the generic query Census, bound as `queries` says.
inline World spied_on(Spy& spy, const std::string& queries)
{
    const auto create = [&spy](World& world, Fields& /*settings*/) {
        auto& container = world.service<Container>();
        container.add_structure("spy", [&spy](Fields& /*settings*/) {
            return StructureSetup{[&spy] { return std::make_unique<SpyStructure>(spy); }};
        });
        container.add_generic([&spy](Fields& /*settings*/, const StructureSetup& /*structure*/) {
            return QuerySet{{prototype<Census::Interface>()},
                            [&spy] { return std::make_unique<SpyStore>(spy); }};
        });
        container.add_composed(prototype<Guess::Interface>(), {}, {std::string(Census::id)});
        return std::make_unique<Plugin>();
    };
    return World(
        Value::parse("plugins: {spy: {}, cds_container: {queries: {" + queries + "}}}", "test"),
        {{"spy", create}});
}

} // namespace atrium::testing
