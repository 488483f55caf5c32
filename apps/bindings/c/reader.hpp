#pragma once

#include <map>
#include <vector>

#include "boundary.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): C names it.
struct atrium_reader {
    explicit atrium_reader(atrium::World& owner) : world_(owner) {}

    /// Opened when it is first wanted.
    template <class Type>
    [[nodiscard]] Type& query()
    {
        return kept<Type>([&] { return world_.query<Type>(); });
    }

    [[nodiscard]] atrium::NamedQuery& query(const std::string& name)
    {
        const auto known = named_.find(name);
        return (known != named_.end() ? known : named_.emplace(name, world_.query(name)).first)
            ->second;
    }

    [[nodiscard]] atrium::Snapshot snapshot() const { return world_.snapshot(); }

    /// One array for each type, which keeps its room.
    template <class Item>
    [[nodiscard]] std::vector<Item>& scratch(std::size_t count)
    {
        auto& items = kept<std::vector<Item>>([] { return std::vector<Item>(); });
        items.resize(count);
        return items;
    }

    /// Converts each item, into such an array.
    template <class Items, class Convert>
    [[nodiscard]] auto& converted(const Items& items, const Convert& convert)
    {
        auto& results = scratch<decltype(convert(items.front()))>(items.size());
        std::ranges::transform(items, results.begin(), convert);
        return results;
    }

    /// The last that was given out.
    std::string text;

private:
    template <class Thing, class Make>
    [[nodiscard]] Thing& kept(const Make& make)
    {
        // An address of its own for each type.
        static char key = 0;
        std::shared_ptr<void>& thing = things_[&key];
        if (!thing) {
            thing = std::make_shared<Thing>(make());
        }
        return *static_cast<Thing*>(thing.get());
    }

    atrium::World& world_;
    std::map<const void*, std::shared_ptr<void>> things_;
    std::map<std::string, atrium::NamedQuery> named_;
};

namespace atrium::c {

/// Answers a query whose result is an array. `ask(reader)` returns the C++ one.
template <class Item, class Ask, class Convert>
[[nodiscard]] atrium_status listed(atrium_reader* reader, const Item** items, std::size_t* count,
                                   const Ask& ask, const Convert& convert) noexcept
{
    return guarded([&] {
        *given(count, "count") = 0;
        *given(items, "the array to give out") = nullptr;
        const std::vector<Item>& results =
            given(reader, "reader")->converted(ask(*given(reader, "reader")), convert);
        *items = results.data();
        *count = results.size();
    });
}

} // namespace atrium::c
