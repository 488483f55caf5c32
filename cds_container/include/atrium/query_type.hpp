#pragma once

#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <atrium/world.hpp>

namespace atrium {

/// A request that has been read, to be asked any number of times. It writes its answer out only if
/// it is given somewhere to put it, so that a benchmark times the query alone.
using Question = std::function<void(Value* answer)>;

/// `ask()` calls the query, and `describe(result)` makes a Value of what that returns.
template <class Ask, class Describe>
[[nodiscard]] Question question(Ask ask, Describe describe)
{
    return [ask, describe](Value* answer) {
        const auto result = ask();
        if (answer != nullptr) {
            *answer = describe(result);
        }
    };
}

/// Seeded chance, scaled to one frame, from which a type of query makes up requests.
class Sampler {
public:
    Sampler(const Frame& frame, unsigned seed) : random_(seed)
    {
        frame.for_each_object([&](const Object& object) {
            bounds_.extend(object.bounds);
            if (!object.name.empty()) {
                names_.push_back(object.name);
            }
        });
        if (bounds_.isEmpty()) {
            bounds_ = {Vec3(-1, -1, -1), Vec3(1, 1, 1)};
        }
    }

    [[nodiscard]] float between(float low, float high)
    {
        return std::uniform_real_distribution(low, high)(random_);
    }
    [[nodiscard]] bool one_in(unsigned count) { return random_() % count == 0; }

    /// Within the world's bounds.
    [[nodiscard]] Vec3 point()
    {
        return bounds_.min() +
               bounds_.sizes().cwiseProduct(Vec3{between(0, 1), between(0, 1), between(0, 1)});
    }
    /// A unit vector.
    [[nodiscard]] Vec3 direction()
    {
        std::normal_distribution<float> normal;
        return Vec3{normal(random_), normal(random_), normal(random_)}.normalized();
    }
    /// Up to this share of the world's diagonal.
    [[nodiscard]] float length(float share)
    {
        return between(0, share) * bounds_.diagonal().norm();
    }
    /// Empty if no object has one.
    [[nodiscard]] std::string object_name()
    {
        return names_.empty() ? std::string() : names_[random_() % names_.size()];
    }

private:
    std::mt19937 random_;
    Box bounds_;
    std::vector<std::string> names_;
};

/// All that `atrium query`, `bench` and `check` know of a type of query.
struct QueryType {
    /// Reads a request, less its `query` key. Questions share one handle, so they last while this
    /// does, and are answered from the snapshot that was latest at the last reading.
    using Reader = std::function<Question(const Value& request)>;

    std::string name;
    /// Activates the query.
    std::function<Reader(World&)> open;
    /// Makes up a typical request.
    std::function<Value(Sampler&)> sample;
    /// Whether two structures' answers to one request agree.
    std::function<bool(const Value&, const Value&)> same = std::equal_to<>();
};

/// Its name is `Type::id` less the version. Keys that `read` leaves unread are an error.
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
