#include "core/agent/answer.h"

#include <charconv>

namespace signalbox::agent {

std::optional<std::uint64_t> answerSize(std::string_view bytes) {
    constexpr std::uint64_t largest = std::uint64_t{1} << 56U;
    const std::size_t lineEnd = bytes.find('\n');
    if (!bytes.starts_with(answerMark) || lineEnd == std::string_view::npos) {
        return std::nullopt;
    }
    std::uint64_t length = 0;
    const auto [end, error] = std::from_chars(&bytes[answerMark.size()], &bytes[lineEnd], length);
    const bool right = error == std::errc() && end == &bytes[lineEnd] && length <= largest;
    return right ? std::optional(lineEnd + 1 + length) : std::nullopt;
}

void AnswerReader::feed(std::string_view bytes) {
    constexpr std::uint64_t longestHeld = std::uint64_t{32} << 10U;
    if (garbled()) {
        return;
    }
    seen_ += bytes.size();
    held_ += bytes;
    if (!size_) {
        size_ = answerSize(held_);
    }
    if (size_ > longestHeld) {
        file_.write(held_);
        held_.clear();
    }
}

bool AnswerReader::garbled() const {
    constexpr std::size_t longestLine = 64;
    return size_ ? seen_ > *size_ : held_.contains('\n') || held_.size() > longestLine;
}

void AnswerReader::moveTo(Ended& ended) {
    ended.answer = std::move(held_);
    ended.answerBytes = file_.close();
    ended.status = file_.loss().empty() ? 0 : 1;
    if (ended.status != 0) {
        ended.warnings.push_back("The call's result was not kept: " + file_.loss() + '.');
    }
}

} // namespace signalbox::agent
