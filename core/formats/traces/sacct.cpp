#include "core/formats/clusters/slurm.h"
#include "core/formats/input_limits.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"
#include "core/formats/traces/sacct_rows.h"
#include "core/model/job_options.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

constexpr std::string_view exportRemedy = "Export with: sacct --allusers --parsable2 --starttime DATE "
                                          "--format=JobID,User,Partition,Submit,Eligible,Start,End,Elapsed,State,"
                                          "NNodes,NCPUS,AllocTRES,Timelimit,NodeList,JobName";

/// The columns that Open XDMoD asks of sacct, which it stores without a header.
constexpr std::string_view xdmodColumns =
    "JobID JobIDRaw Cluster Partition QOS Account Group GID User UID Submit Eligible Start End Elapsed ExitCode State "
    "NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit NodeList JobName";

bool isXdmodRow(std::string_view line) {
    constexpr std::size_t submitColumn = 10;
    constexpr std::ptrdiff_t separators = 25;
    if (std::ranges::count(line, '|') < separators || !isDigit(line.front())) {
        return false;
    }
    for (std::size_t i = 0; i < submitColumn; ++i) {
        line.remove_prefix(line.find('|') + 1);
    }
    return parseDate(line.substr(0, line.find('|'))).has_value();
}

bool isPaddedSacct(std::span<const std::string_view> lines) {
    return lines.size() > 1 && trim(lines[0]).starts_with("JobID ") && lines[1].starts_with("-----");
}

Table sacctTable(Input& input) {
    const std::vector<std::string_view> lines = firstLines(input.source(), 2);
    if (isPaddedSacct(lines)) {
        throw InputError("this is sacct's padded output, which cuts long values short", std::string(exportRemedy));
    }
    TableLayout layout{.dialect = {'|'}};
    if (!lines.empty() && isXdmodRow(lines.front())) {
        layout.headings = textsOf(split(xdmodColumns, " "));
    } else if (input.layout() != nullptr) {
        layout = *input.layout();
    } else {
        throw InputError("the file has no header of sacct's", std::string(exportRemedy));
    }
    // With another separator or a quoted header it has been through a spreadsheet, which quotes.
    layout.dialect.quoting = layout.dialect.separator != '|' || (!lines.empty() && lines.front().starts_with('"'));
    return layout.dialect.quoting ? Table(input.source(), layout)
                                  : Table(input.source(), layout, SacctRowRepair(layout.headings));
}

class SacctReader {
public:
    explicit SacctReader(const Reading& reading)
        : table_(sacctTable(reading.input)), collector_(reading), wholeLog_(reading.options.wholeLog) {}

    Contents read() {
        if (!elapsed_ && !(start_ && end_)) {
            throw InputError("the export has no run times: it lacks Elapsed, and Start with End",
                             std::string(exportRemedy), table_.header());
        }
        if (!submit_ && !eligible_ && !start_) {
            throw InputError("the export has no arrival times: it lacks Submit, Eligible and Start",
                             std::string(exportRemedy), table_.header());
        }
        collector_.countFrom1970();
        collector_.forEachRow(table_, [this] { readJob(); });
        const std::shared_ptr<Workload> tasks = collector_.finish();
        withdrawPendingAtEnd(*tasks);
        return {.tasks = tasks};
    }

private:
    /// A job that was still waiting leaves a replay when the log ends, as nobody knows how long it ran.
    static void withdrawPendingAtEnd(Workload& tasks) {
        Time last;
        for (const TaskId id : tasks.recordings.ids()) {
            const Time finish = tasks.recordings[id].finish;
            last = std::max({last, tasks.rows()[id].arrival, finish == never ? last : finish});
        }
        for (const TaskId id : tasks.recordings.ids()) {
            if (TaskRow& row = tasks.row(id); row.truth.withdrawn && tasks.recordings[id].finish == never) {
                row.truth.duration = last - row.arrival;
            }
        }
    }

    /// A bare number is seconds since 1970, so a small one is a spreadsheet's count of days, or damage.
    std::optional<Time> time(Column column) {
        constexpr double year1973 = 1e8;
        const std::optional<Time> time = collector_.time(table_, column);
        if (time && toSeconds(*time) < year1973) {
            table_.refuse(column, "is not a date", "Export again, and keep the file out of spreadsheets.");
        }
        return time;
    }

    /// Slurm shortens large counts, as "1.50K".
    std::optional<double> count(Column column) {
        const std::string_view cell = table_.text(column);
        if (const auto scaled = cell.ends_with('K') ? quickNumber(cell.substr(0, cell.size() - 1)) : std::nullopt) {
            return std::min(std::round(*scaled * 1024), limits::processors);
        }
        return processorsIn(table_, column);
    }

    void readJob() {
        const std::size_t line = table_.line();
        const std::string_view id = table_.text(id_);
        const std::string_view state = table_.text(state_);
        if (id.contains('.') || (!id_ && user_ && table_.text(user_).empty())) {
            return collector_.skip(line, "it is a step, whose job is counted already");
        }
        const std::optional<Time> start = time(start_);
        const std::optional<Time> end = time(end_);
        std::optional<Duration> elapsed = table_.duration(elapsed_);
        if (!elapsed && start && end && *end >= *start) {
            elapsed = *end - *start;
        }
        const bool tookNoTime = elapsed.value_or(Duration{}) == Duration{};
        const bool neverStarted = state.starts_with("PENDING") ||
                                  (tookNoTime && ((start_ && !start) || table_.text(hosts_) == "None assigned"));
        if (neverStarted && !wholeLog_) {
            return collector_.skip(line, "the job never started");
        }
        const std::optional<Time> submitted = time(submit_);
        std::optional<Time> arrival = time(eligible_);
        // A job that never became eligible competed with no other, so it arrives only as it leaves.
        arrival = arrival || !neverStarted || !eligible_ ? arrival : end;
        arrival = arrival ? arrival : submitted;
        arrival = arrival ? arrival : start;
        if (neverStarted && arrival) {
            arrival = std::min(*arrival, end.value_or(never));
            elapsed = end.value_or(*arrival) - *arrival;
        }
        if (!elapsed || !arrival) {
            return collector_.skip(line, elapsed ? "it has no submit time" : "it has no run time");
        }
        TaskRow row = recordedRow(neverStarted ? *arrival : std::min(*arrival, start.value_or(never)), *elapsed);
        row.truth.withdrawn = neverStarted;
        readRequest(row);
        if (state.starts_with("RUNNING") || state.starts_with("SUSPENDED")) {
            collector_.note(line, "had not ended; the time so far was taken as the run time");
        }
        if (id.contains('[')) {
            collector_.note(line, "stood for a range of array tasks, and counted as one");
        }
        const std::string_view partition = table_.text(partition_);
        row.function = collector_.function(table_.text(name_).empty() ? "job" : table_.text(name_));
        row.user = collector_.user(table_.text(user_));
        row.partition = collector_.partition(partition.substr(0, partition.find(',')));
        row.detail = readOptions();
        Recording recording{.state = recordedStateNamed(state),
                            .held = std::max(Duration{}, row.arrival - submitted.value_or(row.arrival))};
        if (neverStarted) {
            recording.finish = end.value_or(never);
        } else if (start) {
            recording.start = *start;
            // The clock can jump between Start and End, as when summer time ends, so Elapsed decides.
            recording.finish = *start + *elapsed;
            recording.host = table_.text(hosts_);
        }
        recording.exitCode = neverStarted ? std::nullopt : exitCode();
        collector_.add(std::move(row), id, line, std::move(recording));
    }

    /// sacct writes CODE:SIGNAL.
    [[nodiscard]] std::optional<std::uint8_t> exitCode() const {
        const std::vector<std::string_view> parts = split(table_.text(exitCode_), ":");
        if (parts.size() != 2 || !allDigits(parts[0]) || !allDigits(parts[1])) {
            return std::nullopt;
        }
        const double signal = quickNumber(parts[1]).value_or(0);
        return static_cast<std::uint8_t>(
            std::min(signal > 0 ? 128 + signal : quickNumber(parts[0]).value_or(0), 255.0));
    }

    std::shared_ptr<const TaskDetail> readOptions() {
        const std::string_view constraint = table_.text(constraint_);
        const auto [entry, added] =
            details_.try_emplace(JobOptions{.account = std::string(table_.text(account_)),
                                            .qos = std::string(table_.text(qos_)),
                                            .constraint = std::string(constraint == "(null)" ? "" : constraint),
                                            .reservation = std::string(table_.text(reservation_))});
        if (added) {
            entry->second = detailWith(entry->first);
        }
        return entry->second;
    }

    void readRequest(TaskRow& row) {
        const Tres tres =
            parseTres(table_.text(allocated_).empty() ? table_.text(requested_) : table_.text(allocated_));
        const double statedNodes = count(nodes_).value_or(0);
        const double nodes = statedNodes > 0 ? statedNodes : tres.nodes;
        const double statedCpus = count(cpus_).value_or(0);
        const double cpus = statedCpus > 0 ? statedCpus : std::max({tres.cpus, nodes, 1.0});
        if (nodes > static_cast<double>(limits::nodes)) {
            table_.refuse(nodes_, "is too large", "Correct it.");
        }
        row.nodes = static_cast<std::uint32_t>(nodes);
        row.cpus = Cpus::of(cpus);
        row.memory = tres.memory ? *tres.memory : requestedMemory(cpus, std::max(nodes, 1.0));
        const double gpus = tres.gpus > 0 ? tres.gpus : gpusInGres(table_.text(gres_)).count * std::max(nodes, 1.0);
        row.gpus = gpus > 0 ? Gpus::of(std::min(gpus, limits::processors)) : row.gpus;
        const std::string_view limit = table_.text(limit_);
        if (!limit.empty() && isDigit(limit.front())) { // Else UNLIMITED or Partition_Limit. A bare number is minutes.
            const Duration given = required(table_.duration(limit_, 60), table_, limit_);
            row.timeLimit = given > Duration{} ? given : row.timeLimit;
        }
    }

    /// "4Gn" is for each node, "2800Mc" for each CPU, and "500G" for the job.
    Bytes requestedMemory(double cpus, double nodes) const {
        std::string_view cell = table_.text(memory_);
        double times = cell.ends_with('c') ? cpus : cell.ends_with('n') ? nodes : 1;
        if (cell.ends_with('c') || cell.ends_with('n') || cell.ends_with('?')) {
            cell.remove_suffix(1);
        }
        if (cell.empty()) {
            return Bytes(TaskRow::unset);
        }
        std::optional<Bytes> size = parseBytes(cell, mebibytes(1));
        // Old versions leak their flag for "per CPU", the top bit of a 32-bit count of MiB.
        if (const Bytes flag = mebibytes(0x1p31); size >= flag && size < flag * 2) {
            size = *size - flag;
            times = cpus;
        }
        if (!size || (*size * std::llround(times)).isUnlimited()) {
            table_.refuse(memory_, "is not an amount of memory", "Correct it.");
        }
        return *size * std::llround(times);
    }

    Table table_;
    TaskCollector collector_;
    bool wholeLog_;
    std::map<JobOptions, std::shared_ptr<const TaskDetail>> details_;
    Column id_ = table_.find("jobid jobidraw");
    Column name_ = table_.find("jobname");
    Column user_ = table_.find("user uid");
    Column partition_ = table_.find("partition");
    Column state_ = table_.find("state");
    Column submit_ = table_.find("submit");
    Column eligible_ = table_.find("eligible");
    Column start_ = table_.find("start");
    Column end_ = table_.find("end");
    Column elapsed_ = table_.find("elapsedraw elapsed");
    Column limit_ = table_.find("timelimit timelimitraw");
    Column nodes_ = table_.find("nnodes allocnodes reqnodes");
    Column cpus_ = table_.find("ncpus alloccpus reqcpus");
    Column memory_ = table_.find("reqmem");
    Column allocated_ = table_.find("alloctres");
    Column requested_ = table_.find("reqtres");
    Column gres_ = table_.find("reqgres allocgres");
    Column hosts_ = table_.find("nodelist");
    Column exitCode_ = table_.find("exitcode");
    Column account_ = table_.find("account");
    Column qos_ = table_.find("qos");
    Column constraint_ = table_.find("constraints");
    Column reservation_ = table_.find("reservation");
};

bool hasSacctHeader(const TableLayout& layout) {
    const auto own = std::ranges::count_if(layout.headings, [](const std::string& heading) {
        return isOneOf(keyOf(heading), sacctHeadings) && !heading.contains('_');
    });
    const bool timed = layout.has("elapsed") || layout.has("submit") || layout.has("start end");
    if (layout.has("duration") || layout.has("arrival")) {
        return false;
    }
    if (layout.dialect.separator == '|') {
        return own > 0 || (layout.has("jobid") && (timed || layout.has("state")));
    }
    return own > 1 && timed;
}

} // namespace

bool isSacct(Input& input, FileKind /*expected*/) {
    if (input.isDocument()) {
        return false;
    }
    const std::vector<std::string_view> lines = firstLines(input.source(), 2);
    return (!lines.empty() && isXdmodRow(lines.front())) || isPaddedSacct(lines) ||
           (input.isTable() && hasSacctHeader(*input.layout()));
}

Contents readSacct(const Reading& reading) {
    return SacctReader(reading).read();
}

} // namespace signalbox::formats
