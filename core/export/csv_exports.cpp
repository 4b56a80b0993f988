#include "core/analysis/sentences.h"
#include "core/export/exports.h"
#include "core/formats/matrix.h"
#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"
#include "core/run/recorded_nodes.h"

#include <fmt/format.h>

namespace signalbox {
namespace {

class CsvRows {
public:
    explicit CsvRows(std::ostream& out) : out_(out) {}

    template <typename... Values>
    CsvRows& add(const Values&... values) {
        ((put(values), line_ += ','), ...);
        return *this;
    }

    void endRow() {
        line_.back() = '\n';
        out_ << line_;
        line_.clear();
    }

private:
    void put(std::string_view text) { line_ += csvField(text); }
    void put(std::integral auto number) { fmt::format_to(std::back_inserter(line_), "{:d}", number); }
    void put(double number) { fmt::format_to(std::back_inserter(line_), "{}", number); }
    void put(Time time) { put(time.time_since_epoch()); }

    /// Exact, and never with an exponent.
    void put(Duration duration) { line_ += duration >= forever ? "" : formats::secondsText(duration); }

    template <typename Value>
    void put(const std::optional<Value>& maybe) {
        if (maybe) {
            put(*maybe);
        }
    }

    std::ostream& out_;
    std::string line_;
};

template <typename Key>
std::string_view nameIn(const NameTable<Key>& names, Key key) {
    return key ? std::string_view(names[key]) : std::string_view();
}

std::string_view guessedPartOf(Placement placement) {
    static constexpr std::array<std::string_view, 4> parts{"", "split", "some nodes", "nodes"};
    return parts.at(static_cast<std::size_t>(placement));
}

/// A column of what a baseline predicted.
struct BaselineColumn {
    std::string_view name;
    Time (*of)(const TaskRecord& task);
};

/// Those in which some task has a value.
std::vector<BaselineColumn> baselineColumnsOf(const Snapshot& snapshot) {
    std::vector<BaselineColumn> columns{
        {"requested_start_eta_s", [](const TaskRecord& task) { return task.startByLimits; }},
        {"requested_eta_s",
         [](const TaskRecord& task) { return task.baselineEta[static_cast<std::size_t>(EtaSource::Requested)]; }},
        {"slurm_start_eta_s", [](const TaskRecord& task) { return task.startByBatchSystem; }}};
    std::erase_if(columns, [&](const BaselineColumn& column) {
        return std::ranges::all_of(snapshot.tasks, [&](const TaskRecord& task) { return column.of(task) == never; });
    });
    return columns;
}

/// In the order in which they first appear.
std::vector<std::string> parameterNamesOf(const RunInputs& inputs) {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < inputs.taskCount(); ++index) {
        const TaskRow row = inputs.row(TaskId(index));
        for (const auto& [name, value] : row.details().parameters) {
            if (std::ranges::count(names, name) == 0) {
                names.push_back(name);
            }
        }
    }
    return names;
}

} // namespace

std::string isoDate(const Calendar& calendar, Time time) {
    const bool zoneless = calendar.zoneName().empty();
    return time >= never ? "" : calendar.text(time, zoneless ? "%Y-%m-%dT%H:%M:%S" : "%Y-%m-%dT%H:%M:%S%Ez");
}

std::string csvField(std::string_view text) {
    const std::size_t first = text.find_first_not_of(' ');
    const bool formula =
        first != std::string_view::npos && std::string_view("=+-@\t\r").contains(text[first]) && !parseNumber(text);
    // Spreadsheets in many countries split at semicolons.
    const bool splits = text.find_first_of(";\t") != std::string_view::npos;
    return formula ? formats::csvCell(fmt::format("'{}", text), splits) : formats::csvCell(text, splits);
}

void writeTasksCsv(std::ostream& out, const Snapshot& snapshot) {
    out << "id,function,state,endpoint,cpus,memory_mib,gpus,arrival_s,sent_s,start_s,finish_s,deadline_s,missed,eta_s,"
           "eta_low_s,eta_high_s,attempts,exit_code,reason,user,partition";
    const RunInputs& inputs = snapshot.inputs;
    std::vector<TaskFieldInfo> shown;
    for (const TaskFieldInfo& field : taskFields) {
        if (inputs.shows(field)) {
            out << ',' << shown.emplace_back(field).name;
        }
    }
    out << ",recorded_state,account,qos" << (snapshot.calendar ? ",arrival_date,start_date,finish_date" : "")
        << ",start_eta_s,start_eta_low_s,start_eta_high_s";
    const std::vector<BaselineColumn> baselines = baselineColumnsOf(snapshot);
    for (const BaselineColumn& column : baselines) {
        out << ',' << column.name;
    }
    const std::vector<std::string> parameters = parameterNamesOf(inputs);
    for (const std::string& name : parameters) {
        out << ',' << csvField(std::string(parameterHeadingPrefix) + name);
    }
    out << '\n';
    const Catalog& catalog = inputs.catalog();
    CsvRows rows(out);
    for (std::size_t index = 0; index < snapshot.tasks.size(); ++index) {
        if (!snapshot.includes(TaskId(index))) {
            continue;
        }
        const Task task = inputs.task(TaskId(index));
        const TaskRecord& record = snapshot[task.id];
        rows.add(inputs.taskName(task.id), catalog[task.function].name, nameOf(record.phase),
                 nameIn(catalog.endpointNames(), record.endpoint), task.request.cpus.value(),
                 toMebibytes(task.request.memory), task.request.gpus.value(), task.arrival, record.sent, record.start,
                 record.finish, task.deadline(), record.missed, record.eta.expected, record.eta.low, record.eta.high,
                 record.attempts, record.exitCode, whyEnded(inputs, task.id, record),
                 nameIn(catalog.users(), task.user), nameIn(catalog.partitions(), task.partition));
        for (const TaskFieldInfo& field : shown) {
            rows.add(field.textIn(task.details()));
        }
        const Recording* recording = inputs.recording(task.id);
        rows.add(recording != nullptr ? nameOf(recording->state) : "", catalog[task.jobClass].account,
                 catalog[task.jobClass].qos);
        if (const Calendar* calendar = snapshot.calendar.get()) {
            rows.add(isoDate(*calendar, task.arrival), isoDate(*calendar, record.start),
                     isoDate(*calendar, record.finish));
        }
        rows.add(record.startEta.expected, record.startEta.low, record.startEta.high);
        for (const BaselineColumn& column : baselines) {
            rows.add(column.of(record));
        }
        const Parameters& own = task.details().parameters;
        for (const std::string& name : parameters) {
            const auto found = std::ranges::find(own, name, &Parameters::value_type::first);
            rows.add(found == own.end() ? std::string_view() : found->second);
        }
        rows.endRow();
    }
}

void writeAttemptsCsv(std::ostream& out, const Snapshot& snapshot) {
    out << "id,attempt,function,kind,endpoint,nodes,cpus,memory_mib,far_memory_mib,gpus,servers,workers,team,bound_s,"
           "staged_s,sent_s,start_s,finish_s,run_s,restart_cost_s,eta_s,eta_reliable,outcome,exit_code,message,"
           "reason,guessed\n";
    const Catalog& catalog = snapshot.inputs.catalog();
    RecordedHosts hosts(catalog);
    const auto guessed = [&](TaskId id) {
        return isRecorded(snapshot.inputs)
                   ? guessedPartOf(hosts.placementOf(snapshot.inputs.task(id), *snapshot.inputs.recording(id)))
                   : "";
    };
    CsvRows rows(out);
    for (std::size_t index = 0; index < snapshot.attempts.size(); ++index) {
        const AttemptRecord& attempt = snapshot.attempts[index];
        if (!snapshot.includes(attempt.id.task)) {
            continue;
        }
        const Allocation& allocation = attempt.allocation;
        std::string nodes;
        for (const Share& share : allocation.shares) {
            nodes += (nodes.empty() ? "" : ";") + catalog.nodeName(share.node);
        }
        const Resources held = allocation.held();
        rows.add(snapshot.inputs.taskName(attempt.id.task), attempt.id.number,
                 catalog[snapshot.inputs.task(attempt.id.task).function].name, nameOf(attempt.kind),
                 catalog[attempt.endpoint].name, nodes, held.cpus.value(), toMebibytes(held.memory),
                 toMebibytes(allocation.farMemory()), held.gpus.value(), allocation.servers(), allocation.workers(),
                 allocation.team ? std::optional(allocation.team.index()) : std::nullopt, attempt.bound, attempt.staged,
                 attempt.sent, attempt.started, attempt.ended, attempt.exit ? attempt.runTime : forever,
                 attempt.startup + attempt.checkpoint, attempt.eta, attempt.reliable,
                 attempt.exit ? nameOf(*attempt.exit) : "", attempt.exitCode, snapshot.messageOf(attempt),
                 whyHere(snapshot, AttemptIndex(index)), guessed(attempt.id.task))
            .endRow();
    }
}

void writeComparisonCsv(std::ostream& out, const Comparison& comparison) {
    CsvRows rows(out);
    rows.add("rank", "label", "strategy", "knows_durations", "seeds", "tasks", "completed");
    for (const MetricSpec& metric : allMetrics()) {
        std::string column(metric.key);
        std::ranges::replace(column, '-', '_');
        const std::string_view unit = metric.unit == MetricSpec::Unit::Seconds ? "_s" : "";
        rows.add(fmt::format("{}{}", column, unit), fmt::format("{}_margin{}", column, unit));
    }
    rows.endRow();
    std::size_t rank = 0;
    for (const std::size_t index : comparison.ranking(comparison.rankBy)) {
        const Contender& contender = comparison.contenders[index];
        rows.add(++rank, contender.label, contender.runs.front().info.strategy, contender.knowsDurations,
                 contender.runs.size(), contender.runs.front().totals.tasks.total, contender.meanCompleted());
        for (const MetricSpec& metric : allMetrics()) {
            const std::optional<MeanInterval> figure = contender.figure(metric.metric);
            rows.add(figure ? std::optional(figure->mean) : std::nullopt, figure ? figure->margin : std::nullopt);
        }
        rows.endRow();
    }
}

} // namespace signalbox
