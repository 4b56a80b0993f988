#include "core/formats/reading.h"

#include "core/formats/clusters/readers.h"
#include "core/formats/native/entries.h"
#include "core/formats/native/task_columns.h"
#include "core/formats/native/task_table.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"

#include <fmt/format.h>

#include <set>

namespace signalbox::formats {
namespace {

bool isKnownHeading(std::string_view heading) {
    static const std::set<std::string, std::less<>> known = [] {
        std::set<std::string, std::less<>> keys;
        const auto add = [&](std::string_view words) {
            for (const std::string_view word : split(words, " |")) {
                keys.insert(keyOf(word));
            }
        };
        for (const Format& format : allFormats()) {
            add(format.headings);
        }
        for (const TaskFieldInfo& field : taskFields) {
            add(field.name);
            add(field.guesses);
        }
        for (const auto* fields : {&endpointFields(), &functionFields()}) {
            for (const FieldInfo& field : *fields) {
                add(field.name);
            }
        }
        add(sacctHeadings);
        return keys;
    }();
    constexpr std::size_t longest = 48;
    if (heading.size() > longest || heading.starts_with('-') || heading.starts_with("./") || heading.starts_with('/')) {
        return false;
    }
    const std::optional<HeadingWithUnit> parts = splitUnit(heading);
    return known.contains(keyOf(heading)) || (parts && known.contains(parts->key));
}

} // namespace

const TableLayout* Input::layout() {
    if (!layout_) {
        layout_ = findLayout(source_, isKnownHeading);
    }
    return *layout_ ? &**layout_ : nullptr;
}

Table Input::table(std::string_view required) {
    if (layout() == nullptr) {
        throw InputError("no table was found", "Begin with a row of column names, such as id,arrival,duration.",
                         source_.at());
    }
    for (const std::string_view key : split(required, " ")) {
        if (!layout()->has(key)) {
            throw InputError(fmt::format("the table has no column '{}'", key),
                             "Export it with that column, or check --format.", source_.at(layout()->headerLine));
        }
    }
    return {source_, *layout()};
}

const Node& Input::document() {
    if (!document_) {
        readAsWritten();
        document_ = parseDocument(source_);
    }
    return *document_;
}

void Input::readAsWritten(bool allowNul) {
    if (!source_.restoreControls()) {
        return;
    }
    layout_.reset();
    const std::string_view text = source_.text();
    if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos && !allowNul) {
        throw InputError("the line holds a NUL character, which no command or value can",
                         R"(If NULs end the lines, convert them with tr '\0' '\n'.)",
                         source_.at(static_cast<std::size_t>(std::ranges::count(text.substr(0, nul), '\n')) + 1));
    }
}

void noteEncoding(const Source& source, LoadNotes& notes) {
    if (const std::size_t line = source.recoding().firstLine()) {
        notes.warnings.push_back(
            Problem{source.at(line), "the text is not UTF-8, so it was read as Windows-1252. If names look wrong, save "
                                     "it as UTF-8."}
                .text());
    }
}

Contents Format::readFrom(const Reading& reading) const {
    noteEncoding(reading.input.source(), reading.notes);
    return locateErrors(reading.input.source().at(), [&] { return read(reading); });
}

const std::vector<Format>& allFormats() {
    using enum FileKind;
    static const std::vector<Format> formats{
        {{"scenario", Scenario, "Endpoints, functions, tasks and settings, in YAML or JSON"}},
        {{"tasks", Trace, "A task table, or a list of tasks in YAML or JSON"}, readTasks},
        {{"table", Table, "Any other table, read through a column mapping"}, readTasks},
        {{"commands", Trace, "One shell command a line"}, readCommands},
        {{"swf", Trace, "Standard Workload Format"}, readSwf},
        {{"sacct", Trace, "Slurm's sacct --parsable2"}, readSacct},
        {{"joblog", Trace, "GNU parallel's --joblog"}, readJoblog, "seq starttime jobruntime"},
        {{"nextflow", Trace, "Nextflow's trace file"},
         readNextflow,
         "taskid realtime|hash realtime|process realtime|name status realtime|taskid hash duration"},
        {{"wfformat", Trace, "A WfCommons workflow instance"}, readWfFormat},
        {{"batsim", Trace, "A Batsim workload"}, readBatsimWorkload},
        {{"batsim-jobs", Trace, "Batsim's jobs.csv"},
         readBatsimJobs,
         "submissiontime executiontime jobid startingtime"},
        {{"azure2019", Trace, "Azure Functions 2019: invocations, durations and memory"},
         readAzure2019,
         "hashapp hashfunction|hashapp averageallocatedmb"},
        {{"azure2021", Trace, "Azure Functions 2021"}, readAzure2021, "app func endtimestamp duration"},
        {{"alibaba", Trace, "Alibaba's GPU pod list of 2023"}, readAlibabaPods, "cpumilli numgpu creationtime"},
        {{"philly", Trace, "Microsoft Philly's cluster_job_log"}, readPhilly},
        {{"helios", Trace, "SenseTime Helios's cluster_log"},
         readHelios,
         "gpunum submittime duration vc|numchips submittime durations"},
        {{"muri", Trace, "Muri's GPU jobs, with stage times"}, readMuri, "numgpu submittime iterationtime"},
        {{"tiresias", Trace, "GPU jobs of Tiresias or ElasticFlow"},
         readTiresias,
         "numgpu submittime duration modelname"},
        {{"cfm", Trace, "CFM's workload.csv"}, readCfm, "submittime functionid"},
        {{"endpoints", Endpoints, "Endpoints, as a table or in YAML or JSON"}, readEndpoints},
        {{"delta", Endpoints, "Delta's endpoints.yaml"}, readDeltaEndpoints},
        {{"slurm-conf", Endpoints, "slurm.conf"}, readSlurmConf},
        {{"scontrol", Endpoints, "scontrol show node"}, readScontrol},
        {{"sinfo", Endpoints, "sinfo --json or scontrol show node --json"}, readSinfo},
        {{"alibaba-nodes", Endpoints, "Alibaba's node list of 2023"}, readAlibabaNodes, "sn cpumilli memorymib"},
        {{"muri-cluster", Endpoints, "The cluster CSV of Muri or Tiresias"},
         readMuriCluster,
         "numswitch numnodepswitch numgpupnode"},
        {{"functions", Functions, "Functions, as a table or in YAML or JSON"}, readFunctions},
        {{"transfer-model", Model, "Delta's transfer_model.json"}},
        {{"import-model", Model, "Delta's import_model.json"}},
    };
    return formats;
}

const Format& formatNamed(std::string_view name) {
    std::vector<std::string> names;
    for (const Format& format : allFormats()) {
        if (keyOf(format.info.name) == keyOf(name)) {
            return format;
        }
        names.push_back(format.info.name);
    }
    throw InputError(fmt::format("there is no format named {}", shown(name)), suggestNames(name, names));
}

} // namespace signalbox::formats
