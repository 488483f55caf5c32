#pragma once

#include <array>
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
        const auto is_it = [&](const Recent& recent) {
            return topic.data() == recent.id.data() && topic.size() == recent.id.size();
        };
        Topic* const entry = is_it(recent_[0])   ? recent_[0].topic
                             : is_it(recent_[1]) ? recent_[1].topic
                                                 : look_up(topic);
        if (entry != nullptr) {
            call_receivers(*entry, message);
        }
    }

private:
    struct Topic {
        std::vector<std::weak_ptr<Receiver>> receivers;
        /// While this is above zero, `receivers` may grow but must not be compacted.
        int deliveries_under_way = 0;
    };

    struct Recent {
        std::string_view id;
        /// Null if it has never had a subscriber.
        Topic* topic = nullptr;
    };

    [[nodiscard]] Topic* look_up(std::string_view topic);
    static void call_receivers(Topic& entry, const void* message);

    std::map<std::string, Topic, std::less<>> topics_;
    /// The last topics are cached, since edits come in long runs of one or two kinds. A message's
    /// id is a constant, so comparing addresses is enough.
    std::array<Recent, 2> recent_;
};

} // namespace atrium
