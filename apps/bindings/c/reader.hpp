#pragma once

#include <map>
#include <vector>

#include <atrium/hit.hpp>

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

    /// A reused array of this type, which allocates only as it grows.
    template <class Item>
    [[nodiscard]] std::vector<Item>& scratch()
    {
        return cached<std::vector<Item>>([] { return std::vector<Item>(); });
    }

    /// The same, resized to `count`.
    template <class Item>
    [[nodiscard]] std::vector<Item>& scratch(std::size_t count)
    {
        std::vector<Item>& items = scratch<Item>();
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

[[nodiscard]] inline atrium_hit hit_of(const Hit& hit)
{
    return {packed(hit.object), hit.user_data, hit.distance, to_c(hit.point),
            to_c(hit.normal),   hit.u,         hit.v,        hit.part,
            hit.triangle,       hit.material};
}

/// Leaves empty lists, as a call that fails does. Either pointer may be null.
template <class Item>
void give_nothing(const Item** items, std::size_t* ends, std::size_t count) noexcept
{
    if (items != nullptr) {
        *items = nullptr;
    }
    if (ends != nullptr && count <= max_count) {
        std::fill_n(ends, count, 0);
    }
}

/// Answers a batch of `count` queries whose results are arrays, and joins those. `ask(visit)` calls
/// `visit` with the index and the C++ results of each, and `convert` turns one into its C struct.
template <class Item, class Ask, class Convert>
[[nodiscard]] atrium_status answer_lists(atrium_reader* reader, std::size_t count,
                                         const Item** items, std::size_t* ends, const Ask& ask,
                                         const Convert& convert) noexcept
{
    const atrium_status status = guarded([&] {
        std::ignore = non_null(ends, count, "the counts to give out");
        std::ignore = non_null(items, "the array to give out");
        // The last answer stays whole until the first of this one comes, since the questions may
        // point into it.
        std::vector<Item>& results = non_null(reader, "reader")->scratch<Item>();
        ask([&](std::size_t index, const auto& found) {
            results.resize(index == 0 ? 0 : results.size());
            std::ranges::transform(found, std::back_inserter(results), convert);
            ends[index] = results.size();
        });
        *items = results.data();
    });
    if (status != ATRIUM_OK) {
        give_nothing(items, ends, count);
    }
    return status;
}

/// The same for one query. `ask(reader)` returns its results.
template <class Item, class Ask, class Convert>
[[nodiscard]] atrium_status answer_list(atrium_reader* reader, const Item** items,
                                        std::size_t* count, const Ask& ask,
                                        const Convert& convert) noexcept
{
    return answer_lists(
        reader, 1, items, count, [&](const auto& visit) { visit(0, ask(*reader)); }, convert);
}

/// Calls `ask`, which makes a batch of one from `argument`, unless that is null.
template <class Item, class Ask>
[[nodiscard]] atrium_status answer_one(const void* argument, const char* name, const Item** items,
                                       std::size_t* count, const Ask& ask) noexcept
{
    give_nothing(items, count, 1);
    return argument != nullptr ? ask() : refuse_null(name);
}

} // namespace atrium::c
