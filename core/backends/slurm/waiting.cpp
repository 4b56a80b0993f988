#include "core/backends/slurm/waiting.h"

#include <charconv>

namespace signalbox::slurm {

Waiting waitingOf(const QueueRow& row, std::optional<std::chrono::sys_seconds> listedAt, Time now) {
    // Behind jobs without a time limit, Slurm's estimate is a year away.
    constexpr std::chrono::days farthestEstimate(60);
    if (groupOfState(row.state) != StateGroup::Waiting) {
        return {.reason = row.state == "CONFIGURING" ? "its nodes are starting" : ""};
    }
    const bool estimated = row.start && listedAt && *row.start > *listedAt && *row.start < *listedAt + farthestEstimate;
    return {row.reason == "None" ? "" : row.reason, estimated ? now + (*row.start - *listedAt) : never};
}

BatchJobId batchJobIdIn(std::string_view digits) {
    std::uint32_t number = 0;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return parsed.ec == std::errc() ? BatchJobId(number) : BatchJobId();
}

bool movedNoticeably(Time before, Time now, Time start) {
    if (before == never || start == never) {
        return before != start;
    }
    return std::chrono::abs(start - before) > std::max<Duration>(std::chrono::seconds(10), (start - now) / 10);
}

} // namespace signalbox::slurm
