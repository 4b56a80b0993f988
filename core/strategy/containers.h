#pragma once

// Containers that keep a copy of the scheduler cheap.

#include "core/model/copy_on_write.h"

#include <vector>

namespace signalbox {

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
