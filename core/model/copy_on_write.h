#pragma once

#include <atomic>
#include <memory>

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

} // namespace signalbox
