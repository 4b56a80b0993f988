#pragma once

#include "core/model/run_inputs.h"

namespace signalbox {

/// Sentences about tasks. Those that say the same of several become one: "A and B finish."
class CaptionBuilder {
public:
    explicit CaptionBuilder(const RunInputs& inputs) : inputs_(inputs) {}

    /// `ofOne` and `ofMany` follow the names. Without the latter, the task has a sentence to itself.
    void say(TaskId task, std::string ofOne, std::string ofMany = {});
    /// A whole sentence, unless it has been said.
    void add(std::string sentence);
    /// The same, after all others.
    void conclude(std::string sentence) { conclusion_ = std::move(sentence); }

    /// One that is a number gets a #, so that it is not read as a count.
    [[nodiscard]] std::string nameOf(TaskId task) const;
    [[nodiscard]] std::string text() const;

private:
    struct Sentence {
        std::vector<std::string> names; ///< Empty if `ofOne` is the whole of it.
        std::string ofOne;
        std::string ofMany;
    };

    const RunInputs& inputs_;
    std::vector<Sentence> sentences_;
    std::string conclusion_;
};

} // namespace signalbox
