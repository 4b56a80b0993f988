// The JSON of sacct and squeue, from Slurm 21.08 on. Later versions wrap numbers in objects and states in lists.

#include "core/formats/traces/slurm_json.h"

#include "core/formats/traces/readers.h"
#include "core/formats/traces/sacct.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// Of 5 or {"set": true, "infinite": false, "number": 5}; none if it is not set or is infinite.
std::optional<double> jsonAmount(const Node& node) {
    if (node.isMap()) {
        return node["set"].text == "false" || node["infinite"].text == "true" ? std::nullopt : node["number"].number();
    }
    // Early versions let Slurm's two marks for those through.
    constexpr double noValue = 0xfffffffe;
    const std::optional<double> number = node.number();
    return number >= 0 && number != noValue && number != noValue + 1 ? number : std::nullopt;
}

std::string wholeText(std::optional<double> number) {
    return number ? fmt::format("{:.0f}", *number) : "";
}

/// Slurm writes 0 for a time or a count that it does not have.
std::string positiveText(const Node& node) {
    const std::optional<double> number = jsonAmount(node);
    return number > 0 ? wholeText(number) : "";
}

/// Of "RUNNING" or ["RUNNING", "RESIZING"], whose flags come after the state.
const std::string& firstWordOf(const Node& node) {
    return node.isList() && !node.items.empty() ? node.items.front().text : node.text;
}

std::string jsonJobId(const Node& job, const Node& array, const Node& index, const Node& range) {
    if (const std::string first = positiveText(array); !first.empty() && jsonAmount(index)) {
        return fmt::format("{}_{}", first, wholeText(jsonAmount(index)));
    }
    return positiveText(array).empty() || range.text.empty() ? job.text
                                                             : fmt::format("{}_[{}]", positiveText(array), range.text);
}

/// As CODE:SIGNAL. A bare number is the status that wait() gives.
std::string jsonExitCode(const Node& node) {
    constexpr double codeShift = 256;
    if (!node["status"] && !node["return_code"]) {
        const std::optional<double> status = jsonAmount(node);
        return status ? fmt::format("{:.0f}:{:.0f}", std::floor(*status / codeShift), std::fmod(*status, 128)) : "";
    }
    const Node& signal = node["signal"];
    const double code = jsonAmount(node["return_code"]).value_or(0);
    return fmt::format("{:.0f}:{:.0f}", code < codeShift ? code : std::floor(code / codeShift),
                       jsonAmount(signal["id"] ? signal["id"] : signal["signal_id"]).value_or(0));
}

/// As "cpu=8,gres/gpu=2,mem=4096". Memory is in MiB in an allocation, and in bytes where it was measured.
std::string jsonTres(const Node& list) {
    std::string text;
    for (const Node& item : list.items) {
        if (const std::optional<double> count = jsonAmount(item["count"])) {
            const std::string& name = item["name"].text;
            text += fmt::format("{}{}{}{}={:.0f}", text.empty() ? "" : ",", item["type"].text, name.empty() ? "" : "/",
                                name, *count);
        }
    }
    return text;
}

double cpuSecondsOf(const Node& owner) {
    const Node& total = owner["time"]["total"];
    return jsonAmount(total["seconds"]).value_or(0) + jsonAmount(total["microseconds"]).value_or(0) / 1e6;
}

std::string jsonCpuTime(const Node& job) {
    double steps = 0;
    for (const Node& step : job["steps"].items) {
        steps += cpuSecondsOf(step);
    }
    return fmt::format("{:.3f}", cpuSecondsOf(job) > 0 ? cpuSecondsOf(job) : steps);
}

/// That of its largest step. What TRESUsageInTot shows is under "requested".
std::string jsonMemoryUsed(const Node& job) {
    double most = 0;
    for (const Node& step : job["steps"].items) {
        for (const Node& item : step["tres"]["requested"]["total"].items) {
            most = item["type"].text == "mem" ? std::max(most, jsonAmount(item["count"]).value_or(0)) : most;
        }
    }
    return fmt::format("mem={:.0f}", most);
}

/// A heading of sacct's, and how to get its cell from a job.
using JsonColumn = std::pair<const char*, std::function<std::string(const Node& job)>>;

Table tableOfJobs(Input& input, std::vector<JsonColumn> columns) {
    const Node& root = input.document();
    const Node& jobs = root["jobs"];
    if (jobs.items.empty() && !root["errors"].items.empty()) {
        const Node& error = root["errors"].items.front();
        error.refuse(fmt::format("Slurm reported an error instead of jobs: {}",
                                 shown(error[error["description"] ? "description" : "error"].text)),
                     "Export the jobs again.");
    }
    std::vector<std::string> headings = textsOf(columns, &JsonColumn::first);
    return {input.name(), std::move(headings), jobs.items.size(),
            [&jobs, columns = std::move(columns)](std::size_t index, std::vector<std::string>& cells) {
                const Node& job = jobs.items[index];
                std::ranges::transform(columns, cells.begin(),
                                       [&](const JsonColumn& column) { return column.second(job); });
                return std::size_t{job.line};
            }};
}

auto textAt(const char* key) {
    return [key](const Node& job) { return job[key].text; };
}

auto positiveAt(const char* key) {
    return [key](const Node& job) { return positiveText(job[key]); };
}

std::string queueState(const Node& job) {
    const std::string& state = firstWordOf(job["job_state"]);
    return state == "CONFIGURING" ? "RUNNING" : state;
}

bool hasLeftQueue(const Node& job) {
    return !isOneOf(queueState(job), "PENDING RUNNING SUSPENDED");
}

/// The latest time that had surely passed. squeue does not say when it was run.
double timeOfQueue(const Node& jobs) {
    double now = 0;
    for (const Node& job : jobs.items) {
        const auto time = [&](std::string_view key) { return jsonAmount(job[key]).value_or(0); };
        now = std::max({now, time("submit_time"), time("last_sched_evaluation"),
                        queueState(job) == "PENDING" ? 0 : time(hasLeftQueue(job) ? "end_time" : "start_time")});
    }
    return now;
}

} // namespace

bool isSacctJson(const Node& root) {
    const Node& jobs = root["jobs"];
    return jobs.isList() &&
           (jobs.items.empty() ? root["meta"].isMap() : jobs.items.front()["job_id"] && jobs.items.front()["time"]);
}

Table sacctJsonTable(Input& input) {
    const auto timeAt = [](const char* key) {
        return [key](const Node& job) { return positiveText(job["time"][key]); };
    };
    return tableOfJobs(
        input,
        {{"JobID",
          [](const Node& job) {
              const Node& array = job["array"];
              return jsonJobId(job["job_id"], array["job_id"], array["task_id"], array["task"]);
          }},
         {"JobName", textAt("name")},
         {"User", [](const Node& job) { return (job["user"].text.empty() ? job["association"] : job)["user"].text; }},
         {"Account", textAt("account")},
         {"QOS", textAt("qos")},
         {"Cluster", textAt("cluster")},
         {"Partition", textAt("partition")},
         {"Constraints", textAt("constraints")},
         {"Reservation",
          [](const Node& job) {
              const Node& name = job["reservation"]["name"];
              return name.quoted ? name.text : "";
          }},
         {"State", [](const Node& job) { return firstWordOf(job["state"]["current"]); }},
         {"ExitCode", [](const Node& job) { return jsonExitCode(job["exit_code"]); }},
         {"Submit", timeAt("submission")},
         {"Eligible", timeAt("eligible")},
         {"Start", timeAt("start")},
         {"End", timeAt("end")},
         {"ElapsedRaw", [](const Node& job) { return wholeText(jsonAmount(job["time"]["elapsed"])); }},
         {"TimelimitRaw", timeAt("limit")},
         {"NNodes", positiveAt("allocation_nodes")},
         {"NodeList", textAt("nodes")},
         {"ReqCPUS", [](const Node& job) { return positiveText(job["required"]["CPUs"]); }},
         {"ReqTRES", [](const Node& job) { return jsonTres(job["tres"]["requested"]); }},
         {"AllocTRES", [](const Node& job) { return jsonTres(job["tres"]["allocated"]); }},
         {"TotalCPU", jsonCpuTime},
         {"TRESUsageInTot", jsonMemoryUsed}});
}

bool isSqueue(Input& input, FileKind /*expected*/) {
    const Node& jobs = input.root()["jobs"];
    return jobs.isList() && !jobs.items.empty() && jobs.items.front()["job_state"];
}

Contents readSqueue(const Reading& reading) {
    const double now = timeOfQueue(reading.input.document()["jobs"]);
    // The start of a job that waits and the end of one that runs are only Slurm's estimates.
    const auto startOf = [](const Node& job) {
        return queueState(job) == "PENDING" ? "" : positiveText(job["start_time"]);
    };
    Table table = tableOfJobs(
        reading.input,
        {{"JobID",
          [](const Node& job) {
              return jsonJobId(job["job_id"], job["array_job_id"], job["array_task_id"], job["array_task_string"]);
          }},
         {"JobName", textAt("name")},
         {"User", [](const Node& job) { return job[job["user_name"].text.empty() ? "user_id" : "user_name"].text; }},
         {"Account", textAt("account")},
         {"QOS", textAt("qos")},
         {"Cluster", textAt("cluster")},
         {"Partition", textAt("partition")},
         {"Constraints", textAt("features")},
         {"Reservation", textAt("resv_name")},
         {"Exclusive",
          [](const Node& job) {
              return firstWordOf(job["shared"]) == "none" ? "true" : firstWordOf(job["exclusive"]);
          }},
         {"State", queueState},
         {"ExitCode", [](const Node& job) { return jsonExitCode(job["exit_code"]); }},
         {"Submit", positiveAt("submit_time")},
         {"Eligible",
          [](const Node& job) { return positiveText(job[job["eligible_time"] ? "eligible_time" : "submit_time"]); }},
         {"Start", startOf},
         {"End", [](const Node& job) { return hasLeftQueue(job) ? positiveText(job["end_time"]) : ""; }},
         {"ElapsedRaw",
          [&](const Node& job) {
              const std::optional<double> start = quickNumber(startOf(job));
              return start && !hasLeftQueue(job) ? wholeText(now - *start) : "";
          }},
         {"TimelimitRaw", positiveAt("time_limit")},
         {"NNodes", positiveAt("node_count")},
         {"NCPUS", positiveAt("cpus")},
         {"NodeList", textAt("nodes")},
         {"ReqTRES", textAt("tres_req_str")},
         {"AllocTRES", textAt("tres_alloc_str")}});
    return readSlurmJobs(std::move(table), reading, SlurmJobs::Queue);
}

} // namespace signalbox::formats
