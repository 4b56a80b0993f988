#pragma once

#include "core/model/events.h"

#include <deque>

namespace signalbox {

/// Predicts the end of a queue that is too long to run ahead, from the rate at which tasks have lately ended.
class Throughput {
public:
    /// Call it at each step, with the tasks that it ended and those that are left. Now and then it gives a prediction.
    std::optional<Time> predictEnd(Time now, std::size_t ended, std::size_t left) {
        constexpr Duration period = std::chrono::seconds(5);
        constexpr std::size_t fewestEnded = 8;
        constexpr std::size_t mostMarks = 60;
        ended_ += ended;
        if (!marks_.empty() && (now < marks_.back().at + period || ended_ < marks_.back().ended + fewestEnded)) {
            return std::nullopt;
        }
        marks_.push_back({now, ended_});
        if (marks_.size() > mostMarks) {
            marks_.pop_front();
        }
        if (marks_.size() == 1) {
            return std::nullopt;
        }
        const double secondsEach =
            toSeconds(now - marks_.front().at) / static_cast<double>(ended_ - marks_.front().ended);
        return after(now, fromSeconds(secondsEach * static_cast<double>(left)));
    }

private:
    struct Mark {
        Time at;
        std::size_t ended = 0;
    };

    std::size_t ended_ = 0;
    std::deque<Mark> marks_;
};

} // namespace signalbox
