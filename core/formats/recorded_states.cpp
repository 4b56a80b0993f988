#include "core/formats/recorded_states.h"

#include "core/formats/text/strings.h"

#include <absl/strings/ascii.h>

namespace signalbox::formats {

RecordedState stateMeantBy(std::string_view word) {
    using enum RecordedState;
    static constexpr std::array<std::pair<RecordedState, std::string_view>, 5> synonyms{{
        {Completed, "complete success succeeded successful pass passed done ok completedsuccessfully"},
        {Failed, "fail failure error completedfailed"},
        {Cancelled, "canceled killed aborted completedkilled"},
        {Timeout, "timedout completedwalltimereached"},
        {OutOfMemory, "oom oomkilled"},
    }};
    const std::string key = keyOf(word);
    const auto* found = std::ranges::find_if(synonyms, [&](const auto& entry) { return isOneOf(key, entry.second); });
    return found != synonyms.end() ? found->first
                                   : recordedStateNamed(absl::AsciiStrToUpper({word.data(), word.size()}));
}

std::optional<std::uint8_t> exitCodeOf(std::optional<double> code, std::optional<double> signal) {
    const double value = signal > 0 ? 128 + *signal : code.value_or(-1);
    return value >= 0 && value <= UINT8_MAX ? std::optional(static_cast<std::uint8_t>(value)) : std::nullopt;
}

} // namespace signalbox::formats
