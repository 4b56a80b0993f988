#include "core/run/history.h"

#include "core/store/event_codec.h"

namespace signalbox {
namespace {

/// Each keeps its own copy of the chunks that changed after it, so their number is bounded and their spacing grows
/// instead.
constexpr std::size_t mostCheckpoints = 32;

} // namespace

History::History(const RunInputs& inputs) : inputs_(inputs) {
    checkpoints_.push_back({0, Analysis(inputs)});
}

void History::append(std::string block, const Analysis& after) {
    const std::scoped_lock guard(mutex_);
    inputs_ = after.inputs();
    bytesSinceCheckpoint_ += block.size();
    blocks_.push_back(std::make_shared<const std::string>(std::move(block)));
    if (bytesSinceCheckpoint_ < bytesPerCheckpoint_) {
        return;
    }
    bytesSinceCheckpoint_ = 0;
    checkpoints_.push_back({blocks_.size(), after});
    if (checkpoints_.size() > mostCheckpoints) {
        std::vector<Checkpoint> fewer;
        for (std::size_t index = 0; index < checkpoints_.size(); index += 2) {
            fewer.push_back(checkpoints_[index]);
        }
        checkpoints_ = std::move(fewer);
        bytesPerCheckpoint_ *= 2;
    }
}

SnapshotPtr History::at(Time time) const {
    const std::scoped_lock asking(cursorMutex_);
    std::vector<std::shared_ptr<const std::string>> blocks;
    {
        const std::scoped_lock guard(mutex_);
        const Checkpoint& nearest =
            *std::prev(std::partition_point(checkpoints_.begin() + 1, checkpoints_.end(),
                                            [&](const Checkpoint& one) { return one.analysis.now() <= time; }));
        if (!cursor_ || cursor_->reached.analysis.now() > time || cursor_->reached.blocks < nearest.blocks) {
            cursor_.emplace(Cursor{nearest});
        }
        cursor_->reached.analysis.setInputs(inputs_);
        blocks = blocks_;
    }
    auto& [reached, rest, next] = *cursor_;
    while (true) {
        const std::span<const Event> left = std::span(rest).subspan(next);
        const auto end = std::ranges::upper_bound(left, time, {}, &Event::at);
        reached.analysis.add({left.begin(), end});
        next += static_cast<std::size_t>(end - left.begin());
        if (end != left.end() || reached.blocks == blocks.size()) {
            break;
        }
        rest = decodeEventBlock(*blocks[reached.blocks++]);
        next = 0;
    }
    reached.analysis.advanceTo(time);
    return reached.analysis.snapshot();
}

} // namespace signalbox
