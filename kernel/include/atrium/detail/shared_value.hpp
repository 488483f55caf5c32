#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

namespace atrium::detail {

/// A block on the heap that counts its owners, and goes with the last. It starts with one.
class Counted {
public:
    Counted() = default;
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    virtual ~Counted() = default;

    void retain() const { owners_.fetch_add(1, std::memory_order_relaxed); }
    void release() const
    {
        if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            delete this;
        }
    }

private:
    mutable std::atomic<std::size_t> owners_{1};
};

/// Like a `std::shared_ptr<const Value>`, in half the room. `Value` must be complete only where it
/// is made or read.
template <class Value>
class SharedValue {
public:
    SharedValue() = default;
    explicit SharedValue(Value&& value) : block_(new Block(std::move(value))) {}
    SharedValue(const SharedValue& other) noexcept : block_(other.block_)
    {
        if (block_ != nullptr) {
            block_->retain();
        }
    }
    SharedValue(SharedValue&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
    SharedValue& operator=(SharedValue other) noexcept
    {
        std::swap(block_, other.block_);
        return *this;
    }
    ~SharedValue()
    {
        if (block_ != nullptr) {
            block_->release();
        }
    }

    explicit operator bool() const { return block_ != nullptr; }
    const Value& operator*() const { return static_cast<const Block*>(block_)->value; }
    const Value* operator->() const { return &**this; }
    /// Equal among copies, and null if there is no value.
    [[nodiscard]] const void* identity() const { return block_; }

private:
    struct Block final : Counted {
        explicit Block(Value&& from) : value(std::move(from)) {}
        Value value;
    };

    const Counted* block_ = nullptr;
};

} // namespace atrium::detail
