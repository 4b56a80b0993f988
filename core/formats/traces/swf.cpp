#include "core/formats/input_limits.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"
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
    RequestedProcessors = 7,
    RequestedTime,
    RequestedMemory,
    UserNumber = 11,
    Executable = 13,
    PrecedingJob = 16,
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
        if (maxProcs_ <= 0 && contents.tasks->size() > 0) {
            maxProcs_ = std::max(maxNodes_, widest_);
            reading_.notes.warn(lines_.source().at(),
                                fmt::format("the header has no MaxProcs, so the machine is taken to have "
                                            "{} processors.",
                                            maxProcs_));
        }
        contents.endpoints = {poolOf(maxProcs_)};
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

    /// The filter and the clipping are those of Gaussier et al. (SC 2015), so that results can be compared.
    void addJob() {
        const std::size_t line = lines_.number();
        const double submit = field(SubmitTime, limits::seconds);
        const double wait = field(WaitTime, limits::seconds);
        const double limit = field(RequestedTime, limits::seconds);
        const double requested = field(RequestedProcessors, limits::processors);
        const double width = requested > 0 ? requested : field(AllocatedProcessors, limits::processors);
        const double kibibytes = field(RequestedMemory, limits::seconds) * width;
        double run = field(RunTime, limits::seconds);
        if (run <= 0) {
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
        if (limit > 0 && run > limit) {
            run = limit;
            collector_.note(line, "ran longer than requested; the run time was clipped to the request");
        }
        if (!label(PrecedingJob).empty()) {
            collector_.note(line, "named a preceding job, which was ignored: the submit time already follows it");
        }
        widest_ = std::max(widest_, width);
        TaskRow row = recordedRow(timeAt(submit), fromSeconds(run));
        row.function = collector_.function(label(Executable).empty() ? "job" : "app-" + std::string(label(Executable)));
        row.user = collector_.user(label(UserNumber));
        row.cpus = Cpus::of(width);
        constexpr double mostKibibytes = 1e14;
        row.memory = kibibytes > 0 && kibibytes < mostKibibytes ? Bytes::of(kibibytes * 1024) : row.memory;
        row.timeLimit = limit > 0 ? fromSeconds(limit) : row.timeLimit;
        const Time start = timeAt(submit + wait);
        collector_.add(std::move(row), label(JobNumber), line,
                       wait < 0 ? Recording() : Recording{start, start + fromSeconds(run)});
    }

    const Reading& reading_;
    Lines lines_;
    TaskCollector collector_;
    SwfWords words_;
    double maxProcs_ = 0;
    double maxNodes_ = 0;
    double widest_ = 0;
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
