#pragma once

// A worker answers a call with `answerMark`, a length in decimal, a line break, and that many bytes.

#include "core/agent/output_log.h"
#include "core/agent/protocol.h"

namespace signalbox::agent {

inline constexpr std::string_view answerMark = "signalbox-answer ";

/// The size of the answer with which `bytes` begins, first line included. Nothing unless that line is there and right.
std::optional<std::uint64_t> answerSize(std::string_view bytes);

/// Takes in one answer. A short one stays in memory, to travel in Ended; a long one goes to a file.
class AnswerReader {
public:
    explicit AnswerReader(OutputLog file) : file_(std::move(file)) {}

    void feed(std::string_view bytes);
    [[nodiscard]] bool whole() const { return seen_ == size_; }
    /// Something else has written to the channel, so no answer can be made out.
    [[nodiscard]] bool garbled() const;
    /// For one that is whole. The status becomes 0, or 1 if the disk has refused it.
    void moveTo(Ended& ended);

private:
    OutputLog file_;
    std::string held_;
    std::uint64_t seen_ = 0;
    std::optional<std::uint64_t> size_;
};

} // namespace signalbox::agent
