#include "core/backends/slurm/refusals.h"

#include <algorithm>
#include <cctype>

namespace signalbox::slurm {

std::string_view limitNamedIn(std::string_view complaint) {
    constexpr std::string_view mark = "error: ";
    for (std::size_t at = complaint.find(mark); at != std::string_view::npos; at = complaint.find(mark)) {
        complaint.remove_prefix(at + mark.size());
        const std::string_view word = complaint.substr(0, complaint.find_first_of(" \r\n"));
        if (std::ranges::all_of(word, [](unsigned char c) { return std::isalnum(c) != 0; }) &&
            (word.contains("Max") || word.contains("Min") || word.contains("Grp"))) {
            return word;
        }
    }
    return {};
}

Refusal refusalOf(int status, std::string_view complaint) {
    const auto says = [&](std::initializer_list<std::string_view> phrases) {
        return std::ranges::any_of(phrases, [&](std::string_view phrase) { return complaint.contains(phrase); });
    };
    // One sentence covers limits on the number of jobs and on their size. The name of the limit, if given, tells which.
    if (says({"MaxSubmit", "GrpSubmit"}) ||
        (says({"job submit limit"}) && limitNamedIn(complaint).empty() && !says({"error: QOS", "error: Assoc"}))) {
        return Refusal::Limit;
    }
    if (says({"Required partition not available", "System submissions disabled"})) {
        return Refusal::Closed;
    }
    constexpr int timedOutStatus = 124;
    if (status >= timedOutStatus + 4 || status == timedOutStatus ||
        says({"timed out", "Unable to contact", "emporarily una", "Zero Bytes", "Transport endpoint", "standby mode",
              "Communication connection failure", "Connection re", "Unexpected message"})) {
        return Refusal::Uncertain;
    }
    return Refusal::Final;
}

} // namespace signalbox::slurm
