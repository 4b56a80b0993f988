// Nextflow's trace file.

#include "core/formats/recorded_states.h"
#include "core/formats/task_collector.h"
#include "core/formats/traces/readers.h"
#include "core/model/quantities.h"

namespace signalbox::formats {
namespace {

/// Joins the lines of a row. Nextflow writes a task's script and environment as they are, with their breaks and tabs.
class ScriptRepair {
public:
    ScriptRepair(const std::vector<std::string>& headings, std::size_t firstText, std::size_t lastText)
        : firstHeading_(headings.front()), width_(headings.size()), firstText_(firstText), lastText_(lastText) {}

    void operator()(Records& records) const {
        constexpr int mostLines = 5000;
        std::vector<std::string_view>& cells = records.cells();
        for (int joined = 0; joined < mostLines && cells.size() > firstText_ && records.lines().peek(); ++joined) {
            if (cells.size() >= width_ && beginsRow(*records.lines().peek())) {
                break;
            }
            records.extend();
        }
        if (cells.size() > width_) {
            const auto text = cells.begin() + static_cast<std::ptrdiff_t>(lastText_);
            cells.erase(text, text + static_cast<std::ptrdiff_t>(cells.size() - width_));
        }
    }

private:
    [[nodiscard]] bool beginsRow(std::string_view line) const {
        const std::string_view first = line.substr(0, line.find('\t'));
        return firstText_ == 0 ||
               (std::cmp_greater_equal(std::ranges::count(line, '\t'), firstText_) && !first.empty() &&
                !first.starts_with(' ') && (firstHeading_ != "task_id" || allDigits(first) || first == firstHeading_));
    }

    std::string firstHeading_;
    std::size_t width_;
    std::size_t firstText_;
    std::size_t lastText_;
};

Table nextflowTable(Input& input) {
    Table table = input.table();
    const Column script = table.find("script env");
    const Column environment = table.find("env script");
    TableLayout layout = *input.layout();
    if (!script || layout.dialect.separator != '\t') {
        return table;
    }
    layout.dialect.quoting = false;
    return {input.source(), layout,
            ScriptRepair(layout.headings, std::min(script, environment).index(), script.index())};
}

class NextflowReader {
public:
    explicit NextflowReader(const Reading& reading)
        : table_(nextflowTable(reading.input)), collector_(reading), wholeLog_(reading.options.wholeLog) {}

    Contents read() {
        if (!running_) {
            throw InputError("the trace has no run times", "Add realtime to trace.fields.", table_.header());
        }
        collector_.startAtFirstArrival();
        collector_.forEachRow(table_, [this] { readTask(); });
        return {.tasks = collector_.finish()};
    }

private:
    /// In the raw form, bare numbers are milliseconds and bytes.
    static constexpr double millisecond = 1e-3;

    void readTask() {
        const std::size_t line = table_.line();
        if (table_.text(status_) == "CACHED") {
            return collector_.skip(line, "its result was cached by an earlier run");
        }
        const std::optional<Duration> ran = table_.duration(running_, millisecond);
        const std::optional<Duration> whole = table_.duration(total_, millisecond);
        JobTimes times{.submit = collector_.time(table_, submit_, millisecond),
                       .start = collector_.time(table_, start_, millisecond),
                       .end = collector_.date(table_.text(complete_)),
                       .elapsed = ran};
        collector_.settle(times, line);
        const std::optional<Time> submitted = submit_ ? times.submit : times.start;
        // Without the column `start`, a task that never started looks like one that was aborted while it ran.
        const bool withdrawn = wholeLog_ && !ran && start_ && !times.start && submitted;
        if (!withdrawn && (!ran || (!submitted && (submit_ || start_)))) {
            return collector_.skip(line, ran ? "it has no submit time" : "it has no run time");
        }
        if (!times.start && submitted && whole && ran) {
            times.start = *submitted + std::max(*whole - *ran, Duration{});
        }
        const std::optional<Time> left = submitted && whole ? std::optional(*submitted + *whole) : std::nullopt;
        TaskRow row = withdrawn ? withdrawnRow(*submitted, left) : recordedRow(submitted.value_or(Time()), *ran);
        Recording recording = recordingOf(times.start, row.truth.duration, stateMeantBy(table_.text(status_)));
        recording.finish = withdrawn ? left.value_or(never) : recording.finish;
        recording.host = table_.text(host_) == "-" ? "" : table_.text(host_);
        recording.exitCode = exitCodeOf(quickNumber(table_.text(exit_)));
        readResources(row, recording);
        const std::string_view name = table_.text(name_);
        row.function = collector_.function(trim(name.substr(0, name.find(" ("))));
        collector_.add(std::move(row), table_.text(id_), line, std::move(recording));
    }

    void readResources(TaskRow& row, Recording& recording) {
        const std::optional<Bytes> requested = table_.bytes(memory_, Bytes(1));
        const std::optional<Bytes> peak = parseBytes(table_.plain(peak_), Bytes(1));
        recording.memoryUsed = peak > Bytes() ? peak : std::nullopt;
        row.memory = requested ? *requested : peak.value_or(row.memory);
        row.timeLimit = table_.duration(limit_, millisecond).value_or(row.timeLimit);
        const std::optional<double> count = processorsIn(table_, cpus_);
        const std::string_view percent = table_.plain(load_);
        const double busy = parseNumber(percent.substr(0, percent.find('%'))).value_or(0) / 100;
        if (const double seconds = busy * toSeconds(row.truth.duration); seconds > 0 && seconds <= limits::seconds) {
            recording.cpuTime = fromSeconds(seconds);
        }
        // One thread is often measured at a little over 100%.
        constexpr double slack = 0.1;
        if (count) {
            row.cpus = Cpus::of(*count);
        } else if (busy > 1 + slack && busy <= limits::processors) {
            row.cpus = Cpus::of(std::ceil(busy - slack));
            collector_.note(table_.line(), "had no `cpus`, and got as many as `%cpu` shows to have been busy");
        }
    }

    Table table_;
    TaskCollector collector_;
    bool wholeLog_;
    Column id_ = table_.find("taskid");
    Column name_ = table_.find("process name");
    Column submit_ = table_.find("submit");
    Column start_ = table_.find("start");
    Column complete_ = table_.find("complete");
    Column total_ = table_.find("duration");
    Column running_ = table_.find("realtime duration");
    Column limit_ = table_.find("time");
    Column memory_ = table_.find("memory");
    Column peak_ = table_.find("peakrss");
    Column host_ = table_.find("hostname");
    Column status_ = table_.find("status");
    Column exit_ = table_.find("exit");
    Column cpus_ = table_.find("cpus");
    Column load_ = table_.find("cpu");
};

} // namespace

Contents readNextflow(const Reading& reading) {
    return NextflowReader(reading).read();
}

} // namespace signalbox::formats
