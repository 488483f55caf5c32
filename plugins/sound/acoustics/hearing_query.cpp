#include "hearing_query.hpp"

#include <vector>

#include <atrium/detail/require.hpp>

namespace atrium::sound::acoustics {
namespace {

Value listeners_value(const std::vector<HeardSound>& answers)
{
    Value listeners = Value::list();
    for (const HeardSound& heard : answers) {
        listeners.push(Value::map({{"loss_db", Value::list(std::vector<Value>(
                                                   heard.loss_db.begin(), heard.loss_db.end()))},
                                   {"direction", heard.direction},
                                   {"length", heard.length}}));
    }
    return Value::map({{"listeners", listeners}});
}

Question read_hearing(Hearing& hearing, Fields& request)
{
    const Endpoint source{request.required("source").vec3()};
    std::vector<Endpoint> listeners;
    for (const Value& place : request.required("listeners").items()) {
        listeners.push_back({place.vec3()});
    }
    return question(
        [&hearing, source, listeners = std::move(listeners)] {
            std::vector<HeardSound> heard(listeners.size());
            hearing.wait_for_rooms(true);
            hearing.hear(source, listeners, heard);
            return heard;
        },
        listeners_value);
}

Value sample_hearing(Sampler& sampler)
{
    return Value::map({{"source", sampler.point()},
                       {"listeners", Value::list({sampler.point(), sampler.point()})}});
}

} // namespace

void HearingQuery::attach(const QueryInputs& inputs)
{
    if (!parts_) {
        parts_.emplace(inputs.snapshot, scales_);
    }
    parts_->geometry.pin(inputs.snapshot);
    parts_->rooms.graph().pin(inputs.snapshot, uses_rooms_ && inputs.has_wishes);
}

void HearingQuery::hear(const Endpoint& source, std::span<const Endpoint> listeners,
                        std::span<HeardSound> heard)
{
    require_in_range(source.position, "the source's position");
    for (const Endpoint& listener : listeners) {
        require_in_range(listener.position, "a listener's position");
    }
    parts_->solver.forget();
    for (std::size_t i = 0; i < listeners.size(); ++i) {
        parts_->solver.estimate(paths_, listeners[i], source);
        heard[i] = {paths_.heard.loss_db, paths_.heard.departure, paths_.heard.length};
    }
}

QueryType HearingQuery::query_type()
{
    return make_query_type(read_hearing, sample_hearing);
}

} // namespace atrium::sound::acoustics
