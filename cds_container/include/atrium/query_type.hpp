#pragma once

/// @file
/// What makes a query known by name, to the commands and to other languages.

#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <atrium/world.hpp>

namespace atrium {

/// A request that has been parsed, and can be asked any number of times. It writes its answer only
/// if `answer` is not null, so that a benchmark can time the query alone.
using Question = std::function<void(Value* answer)>;

/// Makes a Question. `ask()` calls the query, and `describe(result)` turns its result into a Value.
template <class Ask, class Describe>
[[nodiscard]] Question question(Ask ask, Describe describe)
{
    return [ask = std::move(ask), describe = std::move(describe)](Value* answer) {
        const auto result = ask();
        if (answer != nullptr) {
            *answer = describe(result);
        }
    };
}

/// A seeded source of random points, directions and names that suit one frame. A query type uses it
/// to generate requests for `atrium bench` and `atrium check`.
class Sampler {
public:
    /// Takes the bounds and the names of the frame's objects. An empty frame counts as a 2 m cube.
    Sampler(const Frame& frame, unsigned seed) : random_(seed)
    {
        frame.for_each_object([&](const Object& object) {
            bounds_.extend(object.bounds);
            if (!object.name.empty()) {
                names_.push_back(object.name);
            }
        });
        frame.for_each_object([&](const Object& object) {
            if (hulls_.size() < most_hulls && !object.name.empty() &&
                4 * object.bounds.diagonal().norm() < bounds_.diagonal().norm() &&
                object.mesh.convex()) {
                hulls_.emplace_back(object.name);
            }
        });
        if (bounds_.isEmpty()) {
            bounds_ = {Vec3(-1, -1, -1), Vec3(1, 1, 1)};
        }
    }

    /// A uniformly distributed number from `low` to `high`.
    [[nodiscard]] float between(float low, float high)
    {
        return std::uniform_real_distribution(low, high)(random_);
    }
    /// True once in `count` calls, on average.
    [[nodiscard]] bool one_in(unsigned count) { return random_() % count == 0; }

    /// A uniformly distributed point within the world's bounds.
    [[nodiscard]] Vec3 point()
    {
        return bounds_.min() +
               bounds_.sizes().cwiseProduct(Vec3{between(0, 1), between(0, 1), between(0, 1)});
    }
    /// A uniformly distributed unit vector.
    [[nodiscard]] Vec3 direction()
    {
        std::normal_distribution<float> normal;
        return Vec3{normal(random_), normal(random_), normal(random_)}.normalized();
    }
    /// A length in metres, from 0 to this share of the diagonal of the world's bounds.
    [[nodiscard]] float length(float share)
    {
        return between(0, share) * bounds_.diagonal().norm();
    }
    /// The name of a random object, or an empty text if no object has a name.
    [[nodiscard]] std::string object_name() { return one_of(names_); }
    /// The name of a random convex object that is small beside the world, or an empty text if there
    /// is none.
    [[nodiscard]] std::string hull_name() { return one_of(hulls_); }

private:
    /// Finding out that a mesh is convex takes time, so no more than this many are looked for.
    static constexpr std::size_t most_hulls = 32;

    [[nodiscard]] std::string one_of(const std::vector<std::string>& names)
    {
        return names.empty() ? std::string() : names[random_() % names.size()];
    }

    std::mt19937 random_;
    Box bounds_;
    std::vector<std::string> names_;
    std::vector<std::string> hulls_;
};

/// All that `atrium query`, `bench` and `check` know of a type of query.
struct QueryType {
    /// Parses a request, less its `query` key. Its Questions share one handle, so they last only as
    /// long as the Reader does. They are all answered from the snapshot that was the latest when it
    /// last parsed a request.
    using Reader = std::function<Question(const Value& request)>;

    /// The name that requests and configurations use, such as "RayShooting".
    std::string name;
    /// Activates the query in a world, and returns a reader of its requests.
    std::function<Reader(World&)> open;
    /// Generates a typical request.
    std::function<Value(Sampler&)> sample;
    /// Whether two structures' answers to one request agree.
    std::function<bool(const Value&, const Value&)> same = std::equal_to<>();
};

/// Makes the QueryType of the handle `Type`, named by `Type::id` less its version. `read` parses a
/// request, and any key that it leaves unread is an error. `sample` generates a typical request.
template <class Type>
[[nodiscard]] QueryType make_query_type(Question (*read)(Type& query, Fields& request),
                                        Value (*sample)(Sampler&))
{
    const auto open = [read](World& world) -> QueryType::Reader {
        return
            [read, &world, query = std::make_shared<Type>(world.query<Type>())](const Value& map) {
                query->pin(world.snapshot());
                Fields request(map);
                Question asked = read(*query, request);
                request.reject_unknown();
                return asked;
            };
    };
    return {std::string(Type::id.substr(0, Type::id.find('/'))), open, sample};
}

} // namespace atrium
