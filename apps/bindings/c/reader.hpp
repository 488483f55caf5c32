#pragma once

#include <map>
#include <vector>

#include "boundary.hpp"

/// One thread's query handles, and the buffers in which it gets its answers.
// NOLINTNEXTLINE(readability-identifier-naming): C names it.
struct atrium_reader {
    explicit atrium_reader(atrium::World& owner) : world_(owner) {}

    /// The handle for a query, which is opened on first use.
    template <class Type>
    [[nodiscard]] Type& query()
    {
        return cached<Type>([&] { return world_.query<Type>(); });
    }

    [[nodiscard]] atrium::NamedQuery& query(const std::string& name)
    {
        const auto known = named_.find(name);
        return (known != named_.end() ? known : named_.emplace(name, world_.query(name)).first)
            ->second;
    }

    [[nodiscard]] atrium::Snapshot snapshot() const { return world_.snapshot(); }

    /// A reused array of this type, resized to `count`. It allocates only as it grows.
    template <class Item>
    [[nodiscard]] std::vector<Item>& scratch(std::size_t count)
    {
        auto& items = cached<std::vector<Item>>([] { return std::vector<Item>(); });
        items.resize(count);
        return items;
    }

    /// Converts each item, into the scratch array of the result's type.
    template <class Items, class Convert>
    [[nodiscard]] auto& converted(const Items& items, const Convert& convert)
    {
        auto& results = scratch<decltype(convert(items.front()))>(items.size());
        std::ranges::transform(items, results.begin(), convert);
        return results;
    }

    /// The text that was last returned to the caller.
    std::string text;

private:
    template <class Thing, class Make>
    [[nodiscard]] Thing& cached(const Make& make)
    {
        // Each instantiation has its own variable, whose address stands for the type.
        static char key = 0;
        std::shared_ptr<void>& thing = cache_[&key];
        if (!thing) {
            thing = std::make_shared<Thing>(make());
        }
        return *static_cast<Thing*>(thing.get());
    }

    atrium::World& world_;
    std::map<const void*, std::shared_ptr<void>> cache_;
    std::map<std::string, atrium::NamedQuery> named_;
};

namespace atrium::c {

/// Answers a query whose result is an array. `ask(reader)` returns the C++ results, and `convert`
/// turns each into its C struct.
template <class Item, class Ask, class Convert>
[[nodiscard]] atrium_status answer_list(atrium_reader* reader, const Item** items,
                                        std::size_t* count, const Ask& ask,
                                        const Convert& convert) noexcept
{
    return guarded([&] {
        *non_null(count, "count") = 0;
        *non_null(items, "the array to give out") = nullptr;
        const std::vector<Item>& results =
            non_null(reader, "reader")->converted(ask(*non_null(reader, "reader")), convert);
        *items = results.data();
        *count = results.size();
    });
}

} // namespace atrium::c
