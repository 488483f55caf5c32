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
    return owned;
}

void MessageBus::deliver(std::string_view topic, const void* message)
{
    if (topic.data() != last_id_.data() || topic.size() != last_id_.size()) {
        const auto found = topics_.find(topic);
        if (found == topics_.end()) {
            return;
        }
        last_id_ = topic;
        last_ = &found->second;
    }
    Topic& entry = *last_;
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
