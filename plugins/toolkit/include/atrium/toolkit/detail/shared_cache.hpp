#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace atrium::toolkit {

/// Makes one `Made` for each key, and shares it for as long as anything uses it. A `Made` must keep
/// what its key points to alive, so that no other key can have that address. Any thread may use the
/// cache, and what it returns may outlive it.
template <class Made>
class SharedCache {
public:
    /// No lock is held while `make` runs, so a slow one holds up nobody. If two threads make the
    /// same, both get that of the first to finish.
    template <class Make>
    [[nodiscard]] std::shared_ptr<Made> get(const void* key, const Make& make)
    {
        {
            const std::scoped_lock lock(table_->mutex);
            if (const auto found = table_->entries.find(key); found != table_->entries.end()) {
                if (auto known = found->second.lock()) {
                    return known;
                }
            }
        }
        const auto entry = std::make_shared<Entry>(make(), table_, key);
        const std::scoped_lock lock(table_->mutex);
        std::weak_ptr<Made>& listed = table_->entries[key];
        std::shared_ptr<Made> first = listed.lock();
        if (!first) {
            listed = first = std::shared_ptr<Made>(entry, &entry->made);
        }
        return first;
    }

private:
    /// It is a tree, since a hash table would now and then rehash everything in one frame.
    struct Table {
        std::mutex mutex;
        std::map<const void*, std::weak_ptr<Made>> entries;
    };

    /// Takes itself off the table, so that the table never needs sweeping.
    struct Entry {
        Entry(Made&& value, std::shared_ptr<Table> owner, const void* own_key)
            : made(std::move(value)), table(std::move(owner)), key(own_key)
        {
        }
        Entry(const Entry&) = delete;
        Entry& operator=(const Entry&) = delete;
        ~Entry()
        {
            const std::scoped_lock lock(table->mutex);
            if (const auto found = table->entries.find(key);
                found != table->entries.end() && found->second.expired()) {
                table->entries.erase(found);
            }
        }

        Made made;
        std::shared_ptr<Table> table;
        const void* key;
    };

    std::shared_ptr<Table> table_ = std::make_shared<Table>();
};

} // namespace atrium::toolkit
