#include "core/run/session_replay.h"

#include "core/store/event_codec.h"

namespace signalbox {

SessionReplay::SessionReplay(const std::filesystem::path& session, RunNumber run)
    : reader_(session), run_(run), analysis_(RunInputs(reader_.scenario(run), Mode::Live)) {}

void SessionReplay::catchUp(History* history) {
    // Events first: the additions read after them then include every task and endpoint that the events name.
    std::vector<std::string> blocks = reader_.eventBlocks(run_, blocksRead_);
    if (blocks.empty()) {
        return;
    }
    RunInputs grown = analysis_.inputs();
    std::size_t additions = additionsRead_;
    reader_.readAdditions(
        run_,
        [&](const Addition& addition) {
            addTo(grown, addition);
            ++additions;
        },
        additionsRead_);
    analysis_.setInputs(std::move(grown));
    additionsRead_ = additions;
    for (std::string& block : blocks) {
        analysis_.add(decodeEventBlock(block));
        if (history != nullptr) {
            history->append(std::move(block), analysis_);
        }
        ++blocksRead_;
    }
}

SnapshotPtr SessionHistory::at(Time time) {
    const std::scoped_lock guard(mutex_);
    if (!replay_ || !history_) {
        history_.emplace(replay_.emplace(session_, run_).analysis().inputs());
    }
    if (replay_->analysis().now() <= time) {
        replay_->catchUp(&*history_);
    }
    lastAsked_ = std::chrono::steady_clock::now();
    return history_->at(time);
}

void SessionHistory::forgetIfUnused() {
    constexpr std::chrono::minutes kept{1};
    if (const std::unique_lock guard(mutex_, std::try_to_lock);
        guard && std::chrono::steady_clock::now() > lastAsked_ + kept) {
        history_.reset();
        replay_.reset();
    }
}

} // namespace signalbox
