// The table of formats: for each, its name, its reader and how it is recognised.

#include "core/formats/clusters/readers.h"
#include "core/formats/native/entries.h"
#include "core/formats/native/scenario_file.h"
#include "core/formats/native/task_reader.h"
#include "core/formats/reading.h"
#include "core/formats/text/other_programs.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"
#include "core/model/advice.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// True if it matched on little evidence: as commands, or as a table with blanks for separators or few known headings.
bool mayBeMistaken(const Format& format, Input& input) {
    if (format.read != readTasks && format.read != readEndpoints) {
        return format.read == readCommands;
    }
    return input.isTable() && (input.layout()->dialect.separator == ' ' || input.layout()->knownHeadings < 2);
}

} // namespace

const std::vector<Format>& allFormats() {
    using enum FileKind;
    // A file is of the first format that it matches, so a new row goes above the gap. Those below it take nearly
    // anything.
    static const std::vector<Format> formats{
        {{"swf", Trace, "Standard Workload Format"}, readSwf, "", isSwf},
        {{"philly", Trace, "Microsoft Philly's cluster_job_log"}, readPhilly, "", isPhilly},
        {{"squeue", Trace, "Slurm's squeue --json"}, readSqueue, "", isSqueue},
        {{"wfformat", Trace, "A WfCommons workflow instance"}, readWfFormat, "", isWfFormat},
        {{"batsim", Trace, "A Batsim workload"}, readBatsimWorkload, "", isBatsimWorkload},
        {{"sinfo", Endpoints, "sinfo, as JSON or as a table with CPUs"}, readSinfo, "", isSinfo},
        {{"scontrol", Endpoints, "scontrol show node, partition or config"}, readScontrol, "", isScontrol},
        {{"slurm-conf", Endpoints, "slurm.conf"}, readSlurmConf, "", isSlurmConf},
        {{"import-model", Model, "Delta's import_model.json"}, nullptr, "", isImportModel},
        {{"transfer-model", Model, "Delta's transfer_model.json"}, nullptr, "", isTransferModel},
        {{"joblog", Trace, "GNU parallel's --joblog"}, readJoblog, "seq starttime jobruntime", isBareJoblog},
        {{"nextflow", Trace, "Nextflow's trace file"},
         readNextflow,
         "taskid realtime|hash realtime|process realtime|name status realtime|taskid hash duration"},
        {{"batsim-jobs", Trace, "Batsim's jobs.csv"},
         readBatsimJobs,
         "submissiontime executiontime jobid startingtime"},
        {{"azure2019", Trace, "Azure Functions 2019: invocations, durations and memory"},
         readAzure2019,
         "hashapp hashfunction|hashapp averageallocatedmb"},
        {{"azure2021", Trace, "Azure Functions 2021"}, readAzure2021, "app func endtimestamp duration"},
        {{"alibaba", Trace, "Alibaba's GPU pod list of 2023"}, readAlibabaPods, "cpumilli numgpu creationtime"},
        {{"helios", Trace, "SenseTime Helios's cluster_log"},
         readHelios,
         "gpunum submittime duration vc|numchips submittime durations"},
        {{"muri", Trace, "Muri's GPU jobs, with stage times"}, readMuri, "numgpu submittime iterationtime"},
        {{"tiresias", Trace, "GPU jobs of Tiresias or ElasticFlow"},
         readTiresias,
         "numgpu submittime duration modelname"},
        {{"cfm", Trace, "CFM's workload.csv"}, readCfm, "submittime functionid"},
        {{"alibaba-nodes", Endpoints, "Alibaba's node list of 2023"}, readAlibabaNodes, "sn cpumilli memorymib"},
        {{"muri-cluster", Endpoints, "The cluster CSV of Muri or Tiresias"},
         readMuriCluster,
         "numswitch numnodepswitch numgpupnode"},
        {{"sacct", Trace, "Slurm's sacct"}, readSacct, "", isSacct},

        {{"endpoints", Endpoints, "Endpoints, as a table or in YAML or JSON"}, readEndpoints, "", isEndpointList},
        {{"functions", Functions, "Functions, as a table or in YAML or JSON"}, readFunctions, "", isFunctionList},
        {{"table", Table, "Any other table, read through a column mapping"}, readTasks, "", isUnmappedTable},
        {{"tasks", Trace, "A task table, or a list of tasks in YAML or JSON"}, readTasks, "", isTaskList},
        {{"delta", Endpoints, "Delta's endpoints.yaml"}, readDeltaEndpoints, "", isDeltaEndpoints},
        {{"scenario", Scenario, "Endpoints, functions, tasks and settings, in YAML or JSON"}, nullptr, "", isScenario},
        {{"commands", Trace, "One shell command a line"}, readCommands, "", isCommandList},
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

const Format* recognize(Input& input, FileKind expected) {
    const auto hasHeadings = [&](std::string_view keys) { return input.isTable() && input.layout()->has(keys); };
    for (const Format& format : allFormats()) {
        if (std::ranges::any_of(split(format.headings, "|"), hasHeadings) ||
            (format.matches != nullptr && format.matches(input, expected))) {
            return mayBeMistaken(format, input) && isOtherProgramsOutput(input.source()) ? nullptr : &format;
        }
    }
    return nullptr;
}

const Format& requireFormat(Input& input, FileKind expected) {
    if (trim(input.source().text()).empty()) {
        throw InputError("the file is empty", "Check the export that made it.", input.source().at());
    }
    const Format* format = recognize(input, expected);
    if (format == nullptr) {
        refuseOtherProgramsOutput(input.source());
        throw InputError(
            "the file is in no format that Signalbox knows",
            fmt::format(
                "Give a table a header such as id,arrival,duration and a scenario keys such as 'endpoints:', or {}.",
                advise(Advice::NameFormat)),
            input.source().at());
    }
    return *format;
}

} // namespace signalbox::formats
