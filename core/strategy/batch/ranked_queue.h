#pragma once

#include "core/model/ids.h"
#include "core/model/resources.h"

#include <optional>
#include <span>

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

    /// The first entry whose need `mayFit`, of those behind `after` if that is given.
    /// `mayFit` must hold for any smaller need if it holds for a larger.
    template <typename MayFit>
    std::optional<Entry> find(const MayFit& mayFit, const Key* after = nullptr) {
        if (empty() || !mayFit(least_)) {
            return std::nullopt;
        }
        for (Block& block : std::span(blocks_).subspan(after == nullptr ? first_ : blockFor(*after))) {
            if (!mayFit(block.least)) {
                continue;
            }
            for (const Entry& entry : block.entries) {
                if ((after == nullptr || *after < entry.key) && mayFit(entry.need)) {
                    return entry;
                }
            }
            summarise(block);
        }
        summarise();
        return std::nullopt;
    }

private:
    struct Block {
        std::vector<Entry> entries;
        Need least;         ///< A lower bound.
        bool loose = false; ///< Entries have left since the bound was worked out.
    };

    [[nodiscard]] std::size_t blockFor(Key key) const;
    void summarise(Block& block);
    void summarise();
    void dropBlock(std::size_t index);

    std::vector<Block> blocks_;
    std::size_t first_ = 0; ///< Blocks before this are empty.
    Need least_;            ///< A lower bound over all blocks.
    bool loose_ = false;
};

} // namespace signalbox
