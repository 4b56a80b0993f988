#pragma once

#include "core/model/ids.h"
#include "core/model/resources.h"

namespace signalbox {

/// Waiting tasks in order of rank. It is kept in blocks that know the least that any of their tasks needs, so a search
/// for one that fits skips most of a long queue.
class RankedQueue {
public:
    struct Key {
        std::int64_t rank = 0;
        std::uint64_t serial = 0; ///< Breaks ties in order of admission.

        auto operator<=>(const Key&) const = default;
    };
    struct Need {
        Resources request;
        Duration estimate{};
    };
    struct Entry {
        Key key;
        TaskId task;
        Need need;
    };

    void insert(const Entry& entry);
    void erase(Key key);

    [[nodiscard]] bool empty() const { return first_ == blocks_.size(); }
    [[nodiscard]] const Entry& front() const { return blocks_[first_].entries.front(); }
    /// Empties the queue.
    std::vector<Entry> takeAll();

    /// Offers `take` each entry whose need `mayFit`, in order, and erases those for which it returns true.
    /// `mayFit` must hold for any smaller need if it holds for a larger.
    template <typename MayFit, typename Take>
    void takeIf(MayFit mayFit, Take take) {
        for (std::size_t i = first_; i < blocks_.size() && mayFit(least_);) {
            Block& block = blocks_[i];
            if (mayFit(block.least)) {
                std::erase_if(block.entries, [&](const Entry& entry) { return mayFit(entry.need) && take(entry); });
                if (blocks_.size() > 1) {
                    summarise(block);
                }
            }
            i = block.entries.empty() ? dropBlock(i) : i + 1;
        }
    }

private:
    struct Block {
        std::vector<Entry> entries;
        Need least; ///< A lower bound.
    };

    [[nodiscard]] std::size_t blockFor(Key key) const;
    static void summarise(Block& block);
    /// Returns the index of the block that followed it.
    std::size_t dropBlock(std::size_t index);

    std::vector<Block> blocks_;
    std::size_t first_ = 0; ///< Blocks before this are empty.
    Need least_;            ///< A lower bound over all blocks.
};

} // namespace signalbox
