#pragma once

// Containers that keep a copy of the scheduler cheap.

#include <atomic>
#include <memory>
#include <vector>

namespace signalbox {

/// A value that copies share until one of them changes it.
template <typename Value>
class CopyOnWrite {
public:
    CopyOnWrite() : value_(std::make_shared<Value>()) {}
    explicit CopyOnWrite(Value value) : value_(std::make_shared<Value>(std::move(value))) {}

    const Value& operator*() const { return *value_; }
    const Value* operator->() const { return value_.get(); }

    Value& edit() {
        if (value_.use_count() > 1) {
            value_ = std::make_shared<Value>(*value_);
        }
        // Orders our writes after the reads of a copy that another thread has just dropped.
        std::atomic_thread_fence(std::memory_order_acquire);
        return *value_;
    }

private:
    std::shared_ptr<Value> value_;
};

/// A queue that, unlike std::deque, allocates nothing while it is empty.
template <typename Item>
class Fifo {
public:
    [[nodiscard]] bool empty() const { return head_ == items_.size(); }
    [[nodiscard]] std::size_t size() const { return items_.size() - head_; }
    const Item& operator[](std::size_t index) const { return items_[head_ + index]; }
    [[nodiscard]] auto begin() const { return items_.begin() + static_cast<std::ptrdiff_t>(head_); }
    [[nodiscard]] auto end() const { return items_.end(); }

    void push(const Item& item) { items_.push_back(item); }

    void dropLast() { items_.pop_back(); }

    /// Costs the number of items before it.
    void erase(std::size_t index = 0) {
        for (std::size_t i = head_ + index; i > head_; --i) {
            items_[i] = items_[i - 1];
        }
        if (++head_ * 2 >= items_.size()) {
            items_.erase(items_.begin(), begin());
            head_ = 0;
        }
    }

private:
    std::vector<Item> items_;
    std::size_t head_ = 0;
};

} // namespace signalbox
