#include "core/watch/answer_text.h"

#include "core/analysis/phrases.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

/// Less than this is no wait, and no change of one: Slurm's passes come about so often.
constexpr Duration noticeableWait = std::chrono::seconds(30);

/// No finer than a forecast deserves.
std::string roughDuration(Duration duration) {
    using namespace std::chrono_literals;
    const Duration step = duration < 1min ? Duration(1s) : duration < 2h ? Duration(1min) : Duration(10min);
    return formatDuration((duration + step / 2) / step * step);
}

std::string startingIn(Duration wait) {
    if (wait >= forever) {
        return "never";
    }
    constexpr std::chrono::seconds schedulersDelay(5);
    return wait < schedulersDelay ? "now" : fmt::format("in {}", roughDuration(wait));
}

/// "20 min later", "20 min sooner" or "at about the same time".
std::string shiftText(Duration shift) {
    return std::chrono::abs(shift) < noticeableWait
               ? "at about the same time"
               : fmt::format("{} {}", roughDuration(std::chrono::abs(shift)), shift > Duration{} ? "later" : "sooner");
}

std::string waitingJobsText(const QueueOutcome& current, const QueueOutcome& changed) {
    const Duration shift = changed.meanWait - current.meanWait;
    const std::string head =
        fmt::format("The {} would start {}",
                    phrase::count(changed.waiting, changed.stuck > current.stuck ? "other waiting job" : "waiting job"),
                    shiftText(shift));
    return std::chrono::abs(shift) < noticeableWait
               ? fmt::format("{} as without the change.", head)
               : fmt::format("{} on average: {} instead of {}.", head, startingIn(changed.meanWait),
                             startingIn(current.meanWait));
}

std::string ownJobsText(const ClusterWhatIf& answer) {
    const auto delayOf = [](const ClusterWhatIf::JobShift& job) { return job.changed - job.current; };
    const auto delayed =
        std::ranges::count_if(answer.mine, [&](const auto& job) { return delayOf(job) >= noticeableWait; });
    if (delayed == 0) {
        return "None of your jobs would be delayed.";
    }
    const ClusterWhatIf::JobShift& worst = *std::ranges::max_element(answer.mine, {}, delayOf);
    const std::string fate =
        worst.changed == never ? "could not start" : fmt::format("would start {}", shiftText(delayOf(worst)));
    return delayed == 1
               ? fmt::format("Your job {} {}.", worst.job, fate)
               : fmt::format("{} of your jobs would be delayed; at worst, job {} {}.", delayed, worst.job, fate);
}

} // namespace

std::string waitText(const ExpectedWait& wait) {
    std::string text = startingIn(wait.expected);
    if (wait.high >= forever || wait.high < noticeableWait || roughDuration(wait.low) == roughDuration(wait.high)) {
        return text;
    }
    return wait.low < noticeableWait
               ? fmt::format("{} (within {})", text, roughDuration(wait.high))
               : fmt::format("{} ({} to {})", text, roughDuration(wait.low), roughDuration(wait.high));
}

std::string gainsText(const StartOption& option) {
    std::string text;
    for (const auto& [change, wait] : option.gains) {
        text += text.empty() ? fmt::format("With {} it would start {}", change, startingIn(wait))
                             : fmt::format("; with {}, {}", change, startingIn(wait));
    }
    return text.empty() ? text : text + '.';
}

std::string whenText(std::span<const StartOption> options) {
    std::size_t width = 0;
    for (const StartOption& option : options) {
        width = std::max(width, option.partition.size());
    }
    std::string text;
    for (const StartOption& option : options) {
        text += fmt::format("{:{}}  {}\n", option.partition, width, waitText(option.wait));
        for (const std::string& line : {option.reason, gainsText(option)}) {
            text += line.empty() ? "" : fmt::format("{:{}}  {}\n", "", width, line);
        }
    }
    return text;
}

std::vector<std::string> whatIfSentences(const ClusterWhatIf& answer) {
    const auto& [now, current, changed, added, mine] = answer;
    std::vector<std::string> sentences;
    if (changed.stuck > current.stuck) {
        sentences.push_back(
            fmt::format("{} could no longer start.", phrase::count(changed.stuck - current.stuck, "waiting job")));
    }
    if (changed.waiting > 0) {
        sentences.push_back(waitingJobsText(current, changed));
    } else if (sentences.empty()) {
        sentences.emplace_back("No job is waiting that the change could delay.");
    }
    if (added.waiting == 1) {
        sentences.push_back(fmt::format("The new job would start {}.", startingIn(added.meanWait)));
    } else if (added.waiting > 1) {
        sentences.push_back(fmt::format("The {} would start {} on average, and the last of them {}.",
                                        phrase::count(added.waiting, "new job"), startingIn(added.meanWait),
                                        startingIn(added.starts.back() - now)));
    }
    if (added.stuck > 0) {
        sentences.push_back(fmt::format("{} could never start.", phrase::count(added.stuck, "new job")));
    }
    if (!mine.empty()) {
        sentences.push_back(ownJobsText(answer));
    }
    if (changed.stuck == current.stuck && current.lastFinish != never && changed.lastFinish != never) {
        sentences.push_back(fmt::format("The last of the present jobs would finish {}.",
                                        shiftText(changed.lastFinish - current.lastFinish)));
    }
    return sentences;
}

} // namespace signalbox
