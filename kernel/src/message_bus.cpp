#include "message_bus.hpp"

#include <exception>

namespace atrium {

std::shared_ptr<void> MessageBus::subscribe(std::string_view topic, Receiver receiver)
{
    Topic& entry = topics_[std::string(topic)];
    if (entry.deliveries_under_way == 0) {
        std::erase_if(entry.receivers, [](const auto& old) { return old.expired(); });
    }
    auto owned = std::make_shared<Receiver>(std::move(receiver));
    entry.receivers.push_back(owned);
    recent_ = {};
    return owned;
}

MessageBus::Topic* MessageBus::look_up(std::string_view topic)
{
    const auto found = topics_.find(topic);
    recent_ = {Recent{topic, found != topics_.end() ? &found->second : nullptr}, recent_[0]};
    return recent_[0].topic;
}

void MessageBus::call_receivers(Topic& entry, const void* message)
{
    std::exception_ptr first_failure;
    ++entry.deliveries_under_way;
    // NOLINTNEXTLINE(modernize-loop-convert): a receiver may add to the list.
    for (std::size_t i = 0, count = entry.receivers.size(); i < count; ++i) {
        try {
            if (const auto receiver = entry.receivers[i].lock()) {
                (*receiver)(message);
            }
        } catch (...) {
            if (!first_failure) {
                first_failure = std::current_exception();
            }
        }
    }
    --entry.deliveries_under_way;
    if (first_failure) {
        std::rethrow_exception(first_failure);
    }
}

} // namespace atrium
