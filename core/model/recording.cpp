#include "core/model/recording.h"

#include <array>

namespace signalbox {
namespace {

constexpr auto recordedStateNames = std::to_array<std::string_view>(
    {"", "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE",
     "PREEMPTED", "REQUEUED", "RESIZING", "REVOKED", "RUNNING", "SUSPENDED", "PENDING"});

} // namespace

std::string_view nameOf(RecordedState state) {
    const auto index = static_cast<std::size_t>(state);
    return index < recordedStateNames.size() ? recordedStateNames[index] : "";
}

RecordedState recordedStateNamed(std::string_view text) {
    // sacct ends a value that it cut short with '+'.
    const std::string_view word = text.substr(0, text.find_first_of(" +"));
    const bool cut = text.substr(word.size()).starts_with('+') && !word.empty();
    const auto* found = std::ranges::find_if(
        recordedStateNames, [&](std::string_view name) { return cut ? name.starts_with(word) : name == word; });
    return found == recordedStateNames.end() ? RecordedState::Unknown
                                             : static_cast<RecordedState>(found - recordedStateNames.begin());
}

} // namespace signalbox
