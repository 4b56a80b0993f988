#include "core/collect/call_batch.h"

#include "core/backends/scripts/command_template.h"
#include "core/formats/text/marked_text.h"
#include "core/formats/text/strings.h"
#include "core/posix/posix.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::collect {
namespace {

constexpr int secondsForEachCall = 90;
/// With which `timeout` reports that they have passed.
constexpr int timeoutStatus = 124;

/// It prints the prelude's output; each call's output and errors; the user; and the time. The separator follows each.
/// The variables that it unsets would make the commands leave out jobs, or ask another cluster.
constexpr std::string_view batchScript = R"({prelude}
unset SLURM_CLUSTERS SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_PRIORITY SQUEUE_QOS \
    SQUEUE_SIB SQUEUE_SIBLING SQUEUE_SORT SQUEUE_USERS
export SLURM_BITSTR_LEN=0
limit=
if timeout 9 true 2>/dev/null; then limit='timeout {seconds}'; fi
fail() {{ echo "{status}$?" >&2; }}
ask() {{ $limit "$@" || fail; }}
report() {{
    printf %s {separator} "$errors" {separator}
    case $errors in *{status}{timedOut}*) false ;; *{status}*) test "$1" = optional ;; esac
}}
calls() {{
{calls}true
}}
printf %s {separator}
calls 3>&1
id -un
printf %s {separator}
date +%s
printf %s {separator})";

} // namespace

CallBatch::CallBatch(std::span<SlurmCall* const> calls)
    : separator_(posix::randomToken()), statusMark_(posix::randomToken()) {
    std::ranges::copy_if(calls, std::back_inserter(calls_), [](const SlurmCall* call) { return !call->words.empty(); });
}

std::string CallBatch::script(std::string_view prelude) const {
    std::string lines;
    for (const SlurmCall* call : calls_) {
        lines += fmt::format("errors=$({{ ask {}{}; }} 2>&1 >&3); report {} || return\n",
                             fmt::join(formats::textsOf(call->words, shellQuote), " "),
                             call->filter.empty() ? "" : fmt::format(" | {} || fail", call->filter),
                             call->needed ? "needed" : "optional");
    }
    return fmt::format(batchScript, fmt::arg("prelude", prelude), fmt::arg("seconds", secondsForEachCall),
                       fmt::arg("timedOut", timeoutStatus), fmt::arg("status", statusMark_),
                       fmt::arg("separator", separator_), fmt::arg("calls", lines));
}

std::string_view CallBatch::preludeIn(std::string_view output) const {
    return output.substr(0, output.find(separator_));
}

void CallBatch::giveAnswer(SlurmCall& call, std::string_view out, std::string_view err) const {
    const std::size_t mark = err.find(statusMark_);
    ProcessResult answer{.status = 0, .out = std::string(out), .err = std::string(err.substr(0, mark))};
    if (mark != std::string_view::npos) {
        const std::string_view rest = err.substr(mark + statusMark_.size());
        answer.status = static_cast<int>(formats::quickNumber(rest.substr(0, rest.find('\n'))).value_or(1));
    }
    call.hung = answer.status == timeoutStatus;
    if (call.hung) {
        answer.err += fmt::format("\n{} did not finish within {} s", call.words.front(), secondsForEachCall);
    }
    call.answer = std::move(answer);
}

void CallBatch::takeAnswers(const ProcessResult& result, BatchFacts& facts) const {
    const std::vector<std::string_view> parts = formats::piecesEndedBy(result.out, separator_);
    const bool whole =
        result.ok() && parts.size() >= 3 && parts.size() % 2 == 1 && parts.size() / 2 <= calls_.size() + 1;
    const std::optional<double> ended = whole ? formats::quickNumber(formats::trim(parts.back())) : std::nullopt;
    if (!ended) {
        throw EnvironmentError(fmt::format("The answer of Slurm's commands was cut short: {}.", result.complaint()));
    }
    for (std::size_t index = 0; index + 1 < parts.size() / 2; ++index) {
        giveAnswer(*calls_[index], parts[2 * index + 1], parts[2 * index + 2]);
    }
    facts.user = formats::trim(parts[parts.size() - 2]);
    facts.ended = timeAt(*ended);
}

} // namespace signalbox::collect
