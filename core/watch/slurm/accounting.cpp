#include "core/watch/slurm/accounting.h"

#include "core/analysis/recorded_states.h"
#include "core/formats/log_parts.h"
#include "core/formats/text/marked_text.h"
#include "core/watch/retention.h"
#include "core/watch/slurm/gaps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::polling {
namespace {

using namespace std::chrono_literals;

// Accounting lags behind the controller. So each poll reads a little again, and now and then a good deal.
constexpr Duration usualOverlap = 2min;
constexpr Duration sweepLength = 1h;
constexpr Duration sweepPeriod = 30min;

constexpr Duration firstPiece = 1h;

} // namespace

SlurmJobs readEndedJobs(std::string_view answer, std::string_view mark) {
    std::vector<std::string> headings =
        formats::textsOf(formats::piecesEndedBy(answer.substr(0, answer.find('\n')), mark));
    if (headings.empty() || headings.front() != "JobID") {
        throw InputError("it lacks its header", "Ask again.");
    }
    const formats::MarkedRows rows(answer, mark, headings.size());
    SlurmJobs read =
        readJobRows(std::move(headings), rows.size() - 1, [&](std::size_t index, std::vector<std::string>& cells) {
            for (std::size_t column = 0; column < cells.size(); ++column) {
                cells[column] = rows.text(index + 1, column);
            }
        });
    std::erase_if(read.jobs, [](const SlurmJob& job) { return isUnfinished(job.recording) || isLost(job.recording); });
    return read;
}

bool Accounting::Harvest::isFull() const {
    return jobs.size() >= mostEndedJobs || std::chrono::steady_clock::now() > deadline;
}

Accounting::Accounting(const WatchLog& log, Time now, Duration history) : readUntil_(now), lastSweep_(now) {
    if (log.status.polledAt == never || !log.scenario.workload->origin) {
        history_ = {now - history, now};
        return;
    }
    const Duration origin = log.scenario.workload->origin->since1970;
    readUntil_ = log.status.polledAt + origin;
    lastSweep_ = Time();
    for (const auto& [from, to] : log.status.gaps) {
        addPeriod(unread_, {from + origin, to + origin});
    }
}

collect::SlurmCall Accounting::call(std::vector<std::string> selection) const {
    selection.insert(selection.begin(), {"sacct", allUsers_ ? "-aXDp" : "-XDp", "--local"});
    selection.push_back(fmt::format("--delimiter={}", mark_));
    selection.push_back(fmt::format("--format={}", fmt::join(fields_, ",")));
    return {.words = std::move(selection)};
}

/// With states, sacct gives only the jobs that ended in the period, and not the whole queue once more.
collect::SlurmCall Accounting::callFor(const collect::SlurmClient& client, WatchGap period) const {
    return call({"--state=CD,CA,F,TO,NF,PR,BF,DL,OOM,RQ,RS,RV",
                 fmt::format("--starttime={}", client.argument(period.from)),
                 fmt::format("--endtime={}", client.argument(period.to))});
}

Accounting::Calls Accounting::callsFor(const collect::SlurmClient& client, const WatchLog& log) {
    constexpr std::size_t mostLookedUp = 200;
    mark_ = formats::MarkedRows::randomMark();
    const bool sweeps = readUntil_ - lastSweep_ >= sweepPeriod;
    lastSweep_ = sweeps ? readUntil_ : lastSweep_;
    window_.from = readUntil_ - (sweeps ? sweepLength : usualOverlap);
    window_.to = std::min(readUntil_ + firstPiece, after(window_.from, longestPiece_));
    if (!problem_.empty()) {
        return {};
    }

    const Workload& jobs = *log.scenario.workload;
    const std::vector<Vanished> before = std::exchange(vanished_, {});
    for (std::size_t index = jobs.size(); index-- > 0 && vanished_.size() < mostLookedUp;) {
        if (const TaskId job(index); hasVanished(jobs, job, log.status.polledAt)) {
            const Duration origin = jobs.origin->since1970;
            vanished_.push_back({jobs.name(job), submitOf(jobs, job) + origin, recordedEnd(jobs, job) + origin});
        }
    }
    if (!std::ranges::equal(vanished_, before, {}, &Vanished::id, &Vanished::id)) {
        lookUps_.reset();
    }
    Calls calls{.ended = callFor(client, window_)};
    if (!vanished_.empty() && lookUps_.due() <= readUntil_) {
        lookUps_.recordRequest(readUntil_);
        calls.lookUp = call({fmt::format("--jobs={}", fmt::join(formats::textsOf(vanished_, &Vanished::id), ","))});
    }
    return calls;
}

bool Accounting::take(const collect::SlurmCall& call, Duration length, Harvest& harvest) {
    constexpr Duration shortestPiece = 5min;
    if (!call.answer) {
        return false;
    }
    const ProcessResult& answer = *call.answer;
    if (answer.ok()) {
        try {
            SlurmJobs read = readEndedJobs(answer.out, mark_);
            std::ranges::move(read.jobs, std::back_inserter(harvest.jobs));
            rowProblem_ = read.problem.empty() ? rowProblem_ : read.problem;
            return true;
        } catch (const InputError& error) {
            problem_ = fmt::format("its answer cannot be read, as {}", error.cause());
            return false;
        }
    }
    // A short period that hangs says nothing about long ones.
    const bool shorten = collect::wantsShorterPeriod(answer) && length > (call.hung ? 2 * sweepLength : shortestPiece);
    longestPiece_ = shorten ? std::chrono::ceil<std::chrono::seconds>(length / 2) : longestPiece_;
    if (!shorten && !collect::dropUnknownField(answer, fields_)) {
        if (collect::refusesUs(answer) && allUsers_) {
            allUsers_ = false;
        } else {
            allUsers_ = true;
            problem_ = answer.complaint();
        }
    }
    return false;
}

/// If accounting knows by now how a job ended, it had lagged, and may have more news of that time.
void Accounting::takeLookUp(const collect::SlurmCall& call, Time now, Harvest& harvest) {
    const std::size_t first = harvest.jobs.size();
    if (!call.succeeded() || !take(call, {}, harvest)) {
        return;
    }
    for (const SlurmJob& job : std::span(harvest.jobs).subspan(first)) {
        for (const auto& [id, submit, lastSeen] : vanished_) {
            if (id == job.id && submit == job.submit()) {
                addPeriod(unread_, {std::min(lastSeen, now), now});
            }
        }
    }
}

void Accounting::readBack(const collect::SlurmClient& client, WatchGap& period, Time oldest, Harvest& harvest) {
    // Pieces grow while they are small, so a quiet site takes few calls and a busy one no huge call.
    constexpr std::size_t fewJobs = 5000;
    constexpr int growth = 4;
    const Time end = std::max(period.from, oldest);
    for (Duration piece = firstPiece; period.to > end && problem_.empty() && !harvest.isFull();) {
        const Time from = std::max(period.to - std::min(piece, longestPiece_), end);
        const std::size_t before = harvest.jobs.size();
        collect::SlurmCall one = callFor(client, {from, period.to});
        client.runTogether(std::array{&one});
        if (take(one, period.to - from, harvest)) {
            piece = (period.to - from) * (harvest.jobs.size() - before < fewJobs ? growth : 1);
            period.to = from;
        }
    }
}

void Accounting::skipTo(Time now) {
    addPeriod(unread_, {std::min(readUntil_, now), now});
    readUntil_ = now;
}

std::vector<SlurmJob> Accounting::read(const collect::SlurmClient& client, const Calls& calls, Time now, Time oldest) {
    Harvest harvest{.deadline = std::chrono::steady_clock::now() + 45s};
    rowProblem_.clear();
    filledFrom_ = never;
    const bool retries = !problem_.empty() && retries_.due() <= now;
    if (const Time reached = take(calls.ended, window_.to - window_.from, harvest) ? window_.to : window_.from;
        reached < now) {
        addPeriod(unread_, {reached, now});
    }
    readUntil_ = now;
    takeLookUp(calls.lookUp, now, harvest);
    if (retries) {
        problem_.clear();
    }
    for (WatchGap& period : unread_ | std::views::reverse) {
        readBack(client, period, oldest, harvest);
    }
    std::erase_if(unread_, [](const WatchGap& period) { return period.to <= period.from; });
    if (history_) {
        const Time before = history_->to;
        readBack(client, *history_, Time(), harvest);
        filledFrom_ = history_->to < before ? history_->to : never;
        history_ = problem_.empty() ? std::nullopt : history_;
    }
    if (problem_.empty()) {
        retries_.reset();
    } else if (retries || calls.ended.answer) {
        retries_.recordRequest(now);
    }
    std::ranges::stable_sort(harvest.jobs, {}, &SlurmJob::submit);
    return std::move(harvest.jobs);
}

} // namespace signalbox::polling
