#include "core/strategy/queue_projection.h"

namespace signalbox {

void QueueProjection::reset(Time from, const Resources& total) {
    clock_ = from;
    free_ = total;
    while (!releases_.empty()) {
        releases_.pop_back(); // clear() would give the memory back.
    }
}

void QueueProjection::hold(const Resources& request, Time until) {
    free_ -= request;
    if (releases_.empty() || releases_.back().at >= until) {
        releases_.push_back({until, request});
    } else {
        releases_.insert(std::ranges::upper_bound(releases_, until, std::greater(), &Release::at), {until, request});
    }
}

Time QueueProjection::enqueue(const Resources& request, Time notBefore, Duration length) {
    clock_ = std::max(clock_, notBefore);
    while (!releases_.empty() && (!free_.covers(request) || releases_.back().at <= clock_)) {
        clock_ = std::max(clock_, releases_.back().at);
        free_ += releases_.back().amount;
        releases_.pop_back();
    }
    hold(request, after(clock_, length));
    return clock_;
}

Time QueueProjection::startOf(const Resources& request) const {
    Time start = clock_;
    Resources free = free_;
    for (auto next = releases_.rbegin(); next != releases_.rend() && !free.covers(request); ++next) {
        start = std::max(start, next->at);
        free += next->amount;
    }
    return start;
}

} // namespace signalbox
