#include "core/formats/input_limits.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"
#include "core/model/advice.h"
#include "core/model/calendar.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// The fields of a job, in their order.
enum SwfField : std::uint8_t {
    JobNumber,
    SubmitTime,
    WaitTime,
    RunTime,
    AllocatedProcessors,
    MeanCpuTime,
    UsedMemory,
    RequestedProcessors,
    RequestedTime,
    RequestedMemory,
    Status,
    UserNumber,
    Executable = 13,
    QueueNumber,
    PartitionNumber,
    PrecedingJob,
    SwfFieldCount = 18,
};

using SwfWords = std::array<std::string_view, SwfFieldCount>;

/// Gives the number of words, of which any beyond the standard ones are passed over.
std::size_t splitSwfLine(std::string_view line, SwfWords& words) {
    std::size_t count = 0;
    const auto blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
    for (const char* at = line.begin(); count < words.size(); ++count) {
        while (at != line.end() && blank(*at)) {
            ++at;
        }
        const char* begin = at;
        while (at != line.end() && !blank(*at)) {
            ++at;
        }
        if (begin == at) {
            break;
        }
        words[count] = {begin, at};
    }
    return count;
}

class SwfReader {
public:
    explicit SwfReader(const Reading& reading)
        : reading_(reading), lines_(reading.input.source()), collector_(reading) {}

    Contents read() {
        constexpr std::size_t shortLineBytes = 56;
        collector_.expect(std::min(lines_.source().text().size() / shortLineBytes, limits::tasks));
        const std::function<void()> readJob = [this] { addJob(); };
        while (const std::optional<std::string_view> line = lines_.next()) {
            const std::size_t count = splitSwfLine(*line, words_);
            if (count > 0 && (words_[0].starts_with(';') || words_[0].starts_with('#'))) {
                readHeader(trim(*line).substr(1));
            } else if (count == words_.size()) {
                collector_.tolerate(readJob);
            } else if (count > 0) {
                collector_.skip(lines_.number(), "it does not have 18 fields");
            }
        }
        Contents contents{.tasks = collector_.finish()};
        const bool sized = maxProcs_ > 0;
        if (!sized && contents.tasks->size() > 0) {
            maxProcs_ = std::max(maxNodes_, widest_);
            reading_.notes.warn(lines_.source().at(),
                                fmt::format("the header has no MaxProcs, so the machine is taken to have "
                                            "{} processors.",
                                            maxProcs_));
        }
        contents.endpoints = {poolOf(maxProcs_)};
        contents.endpoints.front().declared.cpusGiven = sized;
        if (startTime_) {
            contents.tasks->origin = CalendarOrigin{*startTime_, zone()};
        }
        return contents;
    }

private:
    /// A value can have prose after it, as in "MaxNodes: 338 (batch partition)".
    void readHeader(std::string_view line) {
        const std::vector<std::string_view> words = split(line, ": \t(");
        const double value = words.size() < 2 ? 0 : quickNumber(words[1]).value_or(0);
        if (value > 0 && value <= limits::processors) {
            maxProcs_ = maxProcs_ == 0 && keyOf(words[0]) == "maxprocs" ? value : maxProcs_;
            maxNodes_ = keyOf(words[0]) == "maxnodes" ? value : maxNodes_;
        }
        if (value > 0 && value <= limits::seconds && !startTime_ && keyOf(words[0]) == "unixstarttime") {
            startTime_ = fromSeconds(value);
        }
        if (words.size() > 1 && zoneName_.empty() && keyOf(words[0]) == "timezonestring") {
            zoneName_ = words[1];
        }
    }

    /// Empty if the header names none that is known here.
    [[nodiscard]] std::string zone() const {
        try {
            timeZoneNamed(zoneName_.empty() ? "UTC" : zoneName_);
            return zoneName_;
        } catch (const InputError& error) {
            if (!collector_.clock().hasZone()) {
                reading_.notes.warn(lines_.source().at(),
                                    fmt::format("{}, so dates are shown in this computer's. Give another {}.",
                                                error.cause(), advise(Advice::SetTimeZone)));
            }
            return {};
        }
    }

    [[nodiscard]] double field(SwfField which, double most) const {
        const std::string_view word = words_[which];
        std::optional<double> value = word == "-1" ? -1 : quickNumber(word);
        if (!value) {
            value = parseNumber(word);
        }
        if (!value || *value > most) {
            throw RowError(fmt::format("field {} is {}, which is {}", which + 1, shown(word),
                                       value ? "too large" : "not a finite number"),
                           "Correct it.", lines_.source().at(lines_.number()));
        }
        return *value;
    }

    [[nodiscard]] std::string_view label(SwfField which) const {
        return words_[which].starts_with('-') ? "" : words_[which];
    }

    /// 2 is a part of a job that was continued later, and so tells nothing of its end.
    [[nodiscard]] RecordedState state() const {
        using enum RecordedState;
        static constexpr std::array states{Failed, Completed, Unknown, Completed, Failed, Cancelled};
        const auto index = static_cast<std::size_t>(words_[Status].front() - '0');
        return words_[Status].size() == 1 && index < states.size() ? states[index] : Unknown;
    }

    /// The field counts KiB for each processor. Some converters write bytes instead, which no job should be lost to.
    std::optional<Bytes> memory(SwfField which, double processors) {
        constexpr double mostEach = 0x1p32; // 4 TiB
        constexpr double mostInAll = 1e14;
        const std::string_view word = words_[which];
        if (word.starts_with('-')) {
            return std::nullopt;
        }
        std::optional<double> each = quickNumber(word);
        each = each ? each : parseNumber(word);
        if (!each || *each > mostEach || *each * processors > mostInAll) {
            collector_.note(lines_.number(),
                            "had a memory field that cannot be KiB for each processor; it was ignored");
            return std::nullopt;
        }
        return *each > 0 ? std::optional(Bytes::of(*each * processors * 1024)) : std::nullopt;
    }

    void readUsage(Recording& recording, double width) {
        if (label(MeanCpuTime).empty() && label(UsedMemory).empty()) {
            return;
        }
        const double allocated = quickNumber(words_[AllocatedProcessors]).value_or(0);
        const double processors = allocated > 0 ? allocated : width;
        const double seconds = quickNumber(words_[MeanCpuTime]).value_or(0) * processors;
        recording.cpuTime = seconds > 0 && seconds <= limits::seconds ? fromSeconds(seconds) : forever;
        recording.memoryUsed = memory(UsedMemory, processors);
    }

    /// Published replays take the request. The whole log is read for what happened, and so takes the allocation.
    [[nodiscard]] double processors() const {
        const bool wholeLog = reading_.options.wholeLog;
        const double preferred = field(wholeLog ? AllocatedProcessors : RequestedProcessors, limits::processors);
        return preferred > 0 ? preferred
                             : field(wholeLog ? RequestedProcessors : AllocatedProcessors, limits::processors);
    }

    /// The job's queue, or failing that its partition, stands as its QOS. The machine stays one pool, as the log gives
    /// no partition's size.
    std::shared_ptr<const TaskDetail> queueDetail() {
        const std::string_view queue = label(QueueNumber).empty() ? label(PartitionNumber) : label(QueueNumber);
        const auto [entry, added] = queues_.try_emplace(std::string(queue));
        if (added && !queue.empty()) {
            entry->second = detailWith({.qos = fmt::format("queue-{}", queue)});
        }
        return entry->second;
    }

    /// The filter and the clipping are those of Gaussier et al. (SC 2015), so that results can be compared.
    void addJob() {
        const std::size_t line = lines_.number();
        const double submit = field(SubmitTime, limits::seconds);
        const double wait = field(WaitTime, limits::seconds);
        const double limit = field(RequestedTime, limits::seconds);
        const double width = processors();
        const double run = field(RunTime, limits::seconds);
        Recording recording{.state = state()};
        // The wait of a job that was cancelled in the queue lasts until then.
        const bool withdrawn = run <= 0 && recording.state == RecordedState::Cancelled;
        const bool keptAnyway = reading_.options.wholeLog && (withdrawn || run == 0);
        if (run <= 0 && !keptAnyway) {
            return collector_.skip(line, "its run time is not positive");
        }
        if (submit < 0) {
            return collector_.skip(line, "its submit time is negative");
        }
        if (width <= 0) {
            return collector_.skip(line, "it has no processors");
        }
        if (maxProcs_ > 0 && width > maxProcs_) {
            return collector_.skip(line, "it is wider than MaxProcs");
        }
        const bool clipped = limit > 0 && run > limit;
        if (clipped) {
            collector_.note(line, "ran longer than requested; a replay clips the run time to the request");
        }
        if (!label(PrecedingJob).empty()) {
            collector_.note(line, "named a preceding job, which was ignored: the submit time already follows it");
        }
        widest_ = std::max(widest_, width);
        const std::optional<Time> leftQueue = wait < 0 ? std::nullopt : std::optional(timeAt(submit + wait));
        TaskRow row = withdrawn ? withdrawnRow(timeAt(submit), leftQueue)
                                : recordedRow(timeAt(submit), fromSeconds(clipped ? limit : run));
        functionName_.assign(label(Executable).empty() ? "job" : "app-").append(label(Executable));
        row.function = collector_.function(functionName_);
        row.user = collector_.user(label(UserNumber));
        row.detail = reading_.options.wholeLog ? queueDetail() : nullptr;
        row.cpus = Cpus::of(width);
        row.memory = memory(RequestedMemory, width).value_or(row.memory);
        row.timeLimit = limit > 0 ? fromSeconds(limit) : row.timeLimit;
        if (withdrawn) {
            recording.finish = leftQueue.value_or(never);
        } else {
            recording.start = leftQueue.value_or(never);
            recording.finish = leftQueue ? *leftQueue + fromSeconds(run) : never;
            readUsage(recording, width);
        }
        collector_.add(std::move(row), label(JobNumber), line, std::move(recording));
    }

    const Reading& reading_;
    Lines lines_;
    TaskCollector collector_;
    SwfWords words_;
    double maxProcs_ = 0;
    double maxNodes_ = 0;
    double widest_ = 0;
    std::optional<Duration> startTime_;
    std::string zoneName_;
    std::string functionName_;
    std::map<std::string, std::shared_ptr<const TaskDetail>> queues_;
};

} // namespace

bool isSwf(Input& input, FileKind /*expected*/) {
    constexpr std::size_t sampledJobs = 5;
    const Source& source = input.source();
    const bool named = source.extension() == ".swf" && trim(source.text()).starts_with(';');
    return named || std::ranges::any_of(firstLines(source, sampledJobs, ";#"), [](std::string_view line) {
               SwfWords words;
               return splitSwfLine(line, words) == words.size() &&
                      std::ranges::all_of(words, [](std::string_view word) { return parseNumber(word).has_value(); });
           });
}

Contents readSwf(const Reading& reading) {
    return SwfReader(reading).read();
}

} // namespace signalbox::formats
