#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace atrium {

/// Routes messages, by topic, to whoever has subscribed. It is for the writer's thread.
class MessageBus {
public:
    using Receiver = std::function<void(const void* message)>;

    /// The receiver is called for as long as the result lives, from the next message on.
    [[nodiscard]] std::shared_ptr<void> subscribe(std::string_view topic, Receiver receiver);

    /// Calls every receiver, and then throws what the first to throw did. Receivers may send,
    /// subscribe and unsubscribe.
    void deliver(std::string_view topic, const void* message)
    {
        if (topic.data() != last_id_.data() || topic.size() != last_id_.size()) {
            look_up(topic);
        }
        if (last_ != nullptr) {
            call_receivers(*last_, message);
        }
    }

private:
    struct Topic {
        std::vector<std::weak_ptr<Receiver>> receivers;
        /// While this is above zero, `receivers` may grow but must not be compacted.
        int deliveries_under_way = 0;
    };

    void look_up(std::string_view topic);
    static void call_receivers(Topic& entry, const void* message);

    std::map<std::string, Topic, std::less<>> topics_;
    /// The last topic is cached, since edits come in long runs of one kind. A message's id is a
    /// constant, so comparing addresses is enough. `last_` is null if it has no subscribers.
    std::string_view last_id_;
    Topic* last_ = nullptr;
};

} // namespace atrium
