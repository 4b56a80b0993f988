#include "core/collect/job_history.h"

#include "core/collect/slurm_queries.h"
#include "core/formats/text/strings.h"
#include "core/model/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::collect {
namespace {

using namespace formats;

/// Slurm's accounts can lag behind its controller, so the end of an old period is read again.
constexpr Duration overlap = std::chrono::hours(1);

} // namespace

JobHistory::JobHistory(const SlurmClient& client, ExportFolder& folder, const CollectRequest& request,
                       std::vector<std::string>& notes)
    : client_(client), folder_(folder), pause_(request.pause), notes_(notes), fields_(folder.log.headings()),
      steps_(fields_.empty() ? request.steps : std::ranges::count(fields_, "maxrss", keyOf) > 0) {
    std::erase(fields_, "");
    if (fields_.empty()) {
        fields_ = query::jobFields();
        if (steps_) {
            fields_.insert(std::ranges::find(fields_, "NodeList"), {"MaxRSS", "NTasks", "TRESUsageInTot"});
        }
    } else if (request.steps && !steps_) {
        notes_.emplace_back("The export was begun without job steps, and goes on without them.");
    }
    for (const auto& [key, job] : folder.log.entries()) {
        if (job.unfinished) {
            stale_.insert(key);
        }
    }
}

void JobHistory::extend(Time from, Time to) {
    try {
        readPeriod(from, to);
        renewUnfinished();
    } catch (const Unavailable& refusal) {
        notes_.push_back(
            fmt::format("No jobs were read, since sacct answers: {}.{}", refusal.what(),
                        folder_.period ? "" : fmt::format(" Without them {}.", advise(Advice::OnlyAsEndpoints))));
    } catch (const std::exception&) {
        if (changed_) {
            folder_.saveLog();
        }
        throw;
    }
    if (changed_) {
        folder_.saveLog();
    }
}

void JobHistory::readPeriod(Time from, Time to) {
    std::optional<Period>& period = folder_.period;
    // A log that names no start may lack any of the jobs before its end.
    const Time first = period ? period->from.value_or(period->to) : from;
    const Time resumed = period ? std::max(period->to - overlap, period->from.value_or(Time())) : from;
    Time next = std::min(resumed, to);
    const auto& jobs = folder_.log.entries();
    const Time firstJob = jobs.empty() ? never : folder_.timeOf(jobs.begin()->second.time).value_or(Time());
    total_ = to - next + std::max(first - from, Duration{});
    while (next < to) {
        if (const Time end = std::min(next + piece_, to); readPiece(next, end)) {
            period = period ? Period{period->from, std::max(period->to, end)} : Period{from, end};
            next = end;
            saveNowAndThen();
        }
    }
    for (Time end = first; end > from;) {
        if (const Time begin = std::max(end - piece_, from); readPiece(begin, end)) {
            // Jobs that ended before the start of a period are not loaded, so it must not hide any that the log had.
            period->from = period->from || begin <= firstJob ? std::optional(begin) : std::nullopt;
            end = begin;
            saveNowAndThen();
        }
    }
}

bool JobHistory::readPiece(Time from, Time to) {
    constexpr Duration shortest = std::chrono::minutes(30);
    ProcessResult result =
        ask({fmt::format("--starttime={}", client_.argument(from)), fmt::format("--endtime={}", client_.argument(to))});
    if (to - from > shortest && wantsShorterPeriod(result)) {
        piece_ = std::chrono::ceil<std::chrono::seconds>((to - from) / 2);
        return false;
    }
    if (!result.ok()) {
        throw EnvironmentError(fmt::format("sacct failed for the jobs from {}: {}. Those read before are saved, and "
                                           "collecting into the same folder carries on from there.",
                                           folder_.textOf(from), result.complaint()));
    }
    take(std::move(result.out));
    read_ += to - from;
    return true;
}

void JobHistory::renewUnfinished() {
    constexpr std::size_t atOnce = 200;
    std::map<std::string, KeptTable::Entry>& jobs = folder_.log.entries();
    std::vector<std::string> ids;
    for (const std::string& key : stale_) {
        if (const std::string& id = jobs.at(key).name; !id.empty() && isDigit(id.front()) && !id.contains('[')) {
            ids.push_back(id);
        }
    }
    for (std::span<const std::string> rest = ids; !rest.empty(); rest = rest.subspan(std::min(rest.size(), atOnce))) {
        ProcessResult result =
            ask({fmt::format("--jobs={}", fmt::join(rest.first(std::min(rest.size(), atOnce)), ","))});
        if (!result.ok()) {
            notes_.push_back(fmt::format("{} that had not ended could not be looked up again: {}.",
                                         counted(rest.size(), "job"), result.complaint()));
            return;
        }
        // Job ids come round again, so the answer may have older jobs too.
        take(std::move(result.out), [&](const std::string& key) { return jobs.contains(key); });
    }
}

ProcessResult JobHistory::ask(const std::vector<std::string>& selection) {
    client_.pause(std::exchange(asked_, true) ? pause_ : Duration{});
    std::vector<std::string> words{"sacct", fmt::format("-{}{}DP", allUsers_ ? "a" : "", steps_ ? "" : "X")};
    words.insert(words.end(), selection.begin(), selection.end());
    ProcessResult result = client_.runWithFields(words, "--format=", fields_);
    if (!refusesUs(result)) {
        return result;
    }
    if (!std::exchange(allUsers_, false)) {
        throw Unavailable(result.complaint());
    }
    ProcessResult own = ask(selection);
    notes_.push_back(fmt::format("Only your own jobs were read, so the cluster will look emptier than it was. For all "
                                 "users' jobs sacct answers: {}.",
                                 result.complaint()));
    return own;
}

void JobHistory::take(std::string answer, const KeptTable::Wanted& wanted) {
    try {
        for (const std::string& key : folder_.log.merge(Source::fromBytes(std::move(answer), "sacct"), wanted)) {
            stale_.erase(key);
        }
    } catch (const InputError& error) {
        throw EnvironmentError(fmt::format("The answer of sacct cannot be read: {}.", error.cause()));
    }
    changed_ = true;
}

/// Writing the whole log after each day would take longer than reading it.
void JobHistory::saveNowAndThen() {
    constexpr std::chrono::seconds interval(20);
    if (std::chrono::steady_clock::now() - saved_ > interval) {
        folder_.saveLog();
        saved_ = std::chrono::steady_clock::now();
    }
}

} // namespace signalbox::collect
