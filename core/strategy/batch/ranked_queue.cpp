#include "core/strategy/batch/ranked_queue.h"

#include <utility>

namespace signalbox {
namespace {

constexpr std::size_t largestBlock = 128;

RankedQueue::Need lesser(const RankedQueue::Need& a, const RankedQueue::Need& b) {
    return {eachMin(a.request, b.request), std::min(a.estimate, b.estimate)};
}

} // namespace

std::size_t RankedQueue::blockFor(Key key) const {
    const auto found = std::partition_point(blocks_.begin() + static_cast<std::ptrdiff_t>(first_), blocks_.end() - 1,
                                            [&](const Block& block) { return block.entries.back().key < key; });
    return static_cast<std::size_t>(found - blocks_.begin());
}

void RankedQueue::summarise(Block& block) {
    if (std::exchange(block.loose, false)) {
        block.least = block.entries.front().need;
        for (const Entry& entry : block.entries) {
            block.least = lesser(block.least, entry.need);
        }
        loose_ = true;
    }
}

void RankedQueue::summarise() {
    if (std::exchange(loose_, false)) {
        least_ = blocks_[first_].least;
        for (const Block& block : std::span(blocks_).subspan(first_)) {
            least_ = lesser(least_, block.least);
        }
    }
}

void RankedQueue::insert(const Entry& entry) {
    if (empty()) {
        // Reuse the storage of an emptied block.
        blocks_.resize(1);
        first_ = 0;
        blocks_[0].entries.push_back(entry);
        blocks_[0].least = least_ = entry.need;
        return;
    }
    least_ = lesser(least_, entry.need);
    const std::size_t index = blockFor(entry.key);
    Block& block = blocks_[index];
    block.least = lesser(block.least, entry.need);
    block.entries.insert(std::ranges::upper_bound(block.entries, entry.key, {}, &Entry::key), entry);
    if (block.entries.size() > largestBlock) {
        // Tasks mostly join at the back, which leaves full blocks behind.
        const bool atBack = block.entries.back().key == entry.key && index + 1 == blocks_.size();
        const auto middle =
            block.entries.begin() + static_cast<std::ptrdiff_t>(atBack ? largestBlock : largestBlock / 2);
        Block upper{{middle, block.entries.end()}, block.least, true};
        block.loose = true;
        block.entries.erase(middle, block.entries.end());
        block.entries.shrink_to_fit();
        blocks_.insert(blocks_.begin() + static_cast<std::ptrdiff_t>(index) + 1, std::move(upper));
    }
}

void RankedQueue::erase(Key key) {
    const std::size_t index = blockFor(key);
    std::vector<Entry>& entries = blocks_[index].entries;
    entries.erase(std::ranges::lower_bound(entries, key, {}, &Entry::key));
    blocks_[index].loose = true;
    if (entries.empty()) {
        dropBlock(index);
    }
}

void RankedQueue::dropBlock(std::size_t index) {
    loose_ = true;
    if (index != first_) {
        blocks_.erase(blocks_.begin() + static_cast<std::ptrdiff_t>(index));
        return;
    }
    ++first_;
    if (!empty() && first_ * 2 >= blocks_.size()) {
        blocks_.erase(blocks_.begin(), blocks_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_, 0)));
    }
}

std::vector<RankedQueue::Entry> RankedQueue::takeAll() {
    std::vector<Entry> all;
    for (const Block& block : blocks_) {
        all.insert(all.end(), block.entries.begin(), block.entries.end());
    }
    *this = {};
    return all;
}

} // namespace signalbox
