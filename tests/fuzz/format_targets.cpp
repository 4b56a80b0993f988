#include "core/formats/native/scenario_file.h"
#include "core/formats/native/task_reader.h"
#include "core/formats/overrides.h"
#include "core/formats/scenario_writer.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"
#include "tests/fuzz/targets.h"

#include <ranges>

namespace signalbox::fuzz {
namespace {

using namespace formats;

constexpr const char* scenarioSeed = R"yaml(strategy: easy
settings: {retries: 1, workloads: [a, b]}
x-base: &base {cpus: 8, memory: 32GiB}
endpoints:
  - {<<: *base, name: lab, hosts: ["n[1-2]"], outages: [{at: 1m, for: 2s}], env: {A: b}, bandwidth: 1Gbps}
links: [{between: [a, b], latency: 1s}]
functions:
  - {name: f, duration: 5, far: {min_ratio: 0.5, duration_polynomial: [-1, 9]}, speed: {g: 2}}
  - {name: t, like: wlm, training: {mode: async, ps: {cpus: 1}}, stages: [1, 2, 3], iterations: 4}
priors: {sizes: {a: {b: [1]}}, times: {a: {b: [2]}}, weights: {a: {b: [[1], [2], [3]]}}, import_times: {p: {g: 1}}}
tasks:
  - {id: a, function: f, args: {k: [1, "2"]}, files: ["s:p:1K"]}
  - {after: [a], command: "echo {w}", w: 1}
  - {id: m, function: f, cpus: "{n}", matrix: {n: 1..2, x: [a, ""]}}
)yaml";

constexpr const char* taskTableSeed =
    "id,function,arrival,duration,cpus,memory,after,args,files,stages,iterations,slo\n"
    "a,f,0,1.5h,0.5,2G,,\"[1,2]\",s:p:5,1;2;3,9,none\nb,\"g\"\"\",1-02:03:04,2,1,512,a,,,,,5m\n";

/// The first is the format's name.
const std::vector<std::vector<std::string>>& formatSeeds() {
    static const std::vector<std::vector<std::string>> seeds{
        {"tasks", taskTableSeed,
         "Title\n\nJob;Submitted;Run time (ms);Start;End\n1;31.01.2024 10:00;1.234,5;;\n2;1 Feb 2024;7;;\nTotal;;8\n",
         "{\"id\": 1, \"command\": \"ls\"}\n{\"id\": 2, \"after\": [1]}\n",
         "@arrival|#1|dmy\n@duration|took|ms\n@memory|ram|GiB\n@id||\nday,took,ram\n01/02/2024,1500,2\n"},
        {"commands", "A=1 python3 -u a.py \\\n -v\n# note\ncd x && ./b | wc\n"},
        {"swf", "; MaxProcs: 8\n1 0 5 50 4 1.5 -1 8 40 64 1 7 1 3 -1 -1 -1 -1\n2 9 -1 5 2 -1 -1 -1 -1 -1 0 7 1 -1 -1 "
                "-1 1 -1\n"},
        {"sacct",
         "JobID|JobName|Submit|Start|Elapsed|State|Comment|NNodes|ReqMem|AllocTRES|Timelimit|NodeList|ReqGRES|"
         "SubmitLine\n"
         "1_2|a|b|2024-01-01T00:00:00|2024-01-01T00:02:00|1-00:00:00|CANCELLED by "
         "7|c|2|1Gn|cpu=2,gres/gpu=1|10:00|g[8-9]|gpu:2|x\ny\n"
         "1.0|s|2024-01-01T00:00:00|Unknown|00:01|FAILED||0.00K|2147486648Mn|||||\n",
         ("JobID,Submit,Elapsed,State,ReqTRES,AllocTRES,NodeList,JobName\n"
          "1,1700000000,01:00,REQUEUED,cpu=1,node=1,cpu=8,node=1,n[1,3],m1,a,b\n"),
         "JobID|#Submit|#Elapsed|#MaxRSS\n1|#1700000000|#01:00|#\n1.0|#1700000000|#01:00|#9K\n",
         ("JobID User     Submit Elapsed  AllocTRES\n----- ---- ---------- ------- ----------\n"
          "1234+  ann 1700000000 1-00:00:00 cpu=1,mem+\n"),
         (R"({"jobs": [{"job_id": 1, "time": {"submission": 1700000000, "start": 1700000001, "elapsed": 5, "limit":)"
          R"( {"set": true, "number": 9}}, "tres": {"allocated": [{"type": "cpu", "count": 2}]}}]})")},
        {"squeue",
         R"({"jobs": [{"job_id": 1, "job_state": ["RUNNING"], "submit_time": 1700000000, "start_time":)"
         R"( 1700000001}, {"job_id": 2, "job_state": "PENDING", "submit_time": 1700000005, "time_limit": 9}]})"},
        {"joblog", "Seq\tHost\tStarttime\tJobRuntime\tCommand\n2\t:\t17.5\t  1.25\techo 'a\tb'\n1\tn\t16\t2\tls\n"},
        {"nextflow", "task_id\tname\tstatus\tsubmit\tduration\trealtime\tpeak_rss\n1\ta (x)\tFAILED\t2022-05-14 "
                     "19:45:25.163\t1m 5s\t20ms\t1.5 MB\n"},
        {"wfformat",
         R"({"workflow": {"specification": {"files": [{"id": "i", "sizeInBytes": 1}], "tasks": [{"id": "a_1",)"
         R"( "children": ["b"], "inputFiles": ["i"]}, {"id": "b", "parents": ["a_1"]}]}, "execution": {"tasks":)"
         R"( [{"id": "b", "runtimeInSeconds": 1, "coreCount": 2}], "machines": [{"cpu": {"coreCount": 4}}]}}})"},
        {"batsim", R"({"nb_res": 4, "jobs": [{"id": 1, "subtime": 0, "walltime": 9, "res": 2, "profile": "s"}],)"
                   R"( "profiles": {"d": {"delay": 5}, "s": {"repeat": 2, "seq": ["d", "d"]}}})"},
        {"batsim-jobs", "job_id,submission_time,requested_time,starting_time,execution_time,allocated_resources\n0,1,-"
                        "1,2,5.5,0 6-7\n"},
        {"azure2019", "HashOwner,HashApp,HashFunction,1,2,3\no,a,f,0,2,30\no,a,g,1,1,1\n"},
        {"azure2021", "app,func,end_timestamp,duration\na,f,10.5,0.5\n"},
        {"alibaba", "name,cpu_milli,memory_mib,num_gpu,gpu_milli,creation_time,deletion_time,scheduled_time\np,1500,64,"
                    "1,460,5,20,8\n"},
        {"philly",
         R"([{"jobid": "j", "submitted_time": "2017-10-07 01:00:00", "attempts": [{"start_time":)"
         R"( "2017-10-07 01:00:10", "end_time": "2017-10-07 01:00:20", "detail": [{"ip": "m", "gpus": ["0"]}]}]}])"},
        {"helios", "job_id,gpu_num,cpu_num,node_num,submit_time,start_time,duration\n5,8,4,1,2020-06-09 "
                   "18:00:00,2020-06-09 18:00:30,30\n"},
        {"muri", "job_id,num_gpu,submit_time,iterations,iteration_time,resource_time_0,resource_time_1,resource_time_"
                 "2\n0,4,15,10,200,0.5,163,18\n"},
        {"tiresias", "job_id,num_gpu,submit_time,duration,model_name\n0,2,30,164,m\n"},
        {"cfm", "submit_time,function_id\n7500,6\n5000,1\n"},
        {"endpoints", "Name;Nodes;Cores;Memory (GB);outages;hosts\nlab;2;8;1,5;[{at: 1}];n[1-2]\n"},
        {"functions", "name,duration,min_ratio,duration_polynomial,speed\nf,5,0.5,-1;9,g=2\n"},
        {"delta", "1-a:\n  name: desk\n  group: g\n  transfer_group: s\n  launch_time: 45\n"},
        {"slurm-conf",
         "PriorityMaxAge=7-0\nNodeName=DEFAULT Sockets=2 RealMemory=64\nNodeName=n[01-04] \\\n Gres=gpu:a:2 Feature=f\n"
         "NodeSet=s Feature=f\nPartitionName=p Nodes=n01,s MaxTime=30 AllowGroups=\"a b\"\n"},
        {"scontrol",
         "NodeName=a CPUTot=16\n   Gres=gpu:1(S:0) RealMemory=64 State=IDLE+DRAIN Partitions=p,q\n   Reason=x y\n"},
        {"sinfo", R"({"nodes": [{"name": "c", "cpus": 8, "real_memory": {"number": 64}, "partitions": ["p"]}]})",
         R"({"sinfo": [{"nodes": {"nodes": ["c"]}, "cpus": {"minimum": 8}, "partition": {"name": "p"}}]})"},
        {"alibaba-nodes", "sn,cpu_milli,memory_mib,gpu\nn-0,32000,1024,0\nn-1,8000,1024,2\n"},
        {"muri-cluster", "num_switch,num_node_p_switch,num_gpu_p_node,num_cpu_p_node,mem_p_node\n2,4,8,92,520"},
    };
    return seeds;
}

/// A few bytes can rightly ask for a million nodes or calls, which would leave no time for anything else.
bool asksForMuch(std::string_view text) {
    std::size_t digits = 0;
    return std::ranges::count(text, '[') > 40 || std::ranges::any_of(text, [&](char c) {
               digits =
                   isDigit(c) || (digits > 0 && std::string_view("eE,. ").contains(c) && digits < 2) ? digits + 1 : 0;
               return digits > 4;
           });
}

Input inputOf(std::string_view bytes, std::string_view name = "input") {
    return Input(Source::fromBytes(std::string(bytes), scratchFolder() / name));
}

void checkTasks(const Workload& tasks) {
    require(tasks.recordings.empty() || tasks.recordings.size() == tasks.size(), "all tasks have a recording, or none");
    for (const TaskRow& row : tasks.rows()) {
        require(row.function.index() < tasks.functions.size(), "a task has a function");
        require(row.arrival < never && row.truth.duration >= Duration{}, "times are in range");
        require(row.cpus.steps() >= TaskRow::unset && row.gpus.steps() >= TaskRow::unset &&
                    row.memory.steps() >= TaskRow::unset,
                "no request is negative");
        for (const TaskId other : row.detail ? row.detail->after : std::vector<TaskId>()) {
            require(other.index() < tasks.size(), "a task waits only for tasks that exist");
        }
    }
}

/// Removes leading lines of "@FIELD|COLUMN|UNIT", which stand for a scenario's `columns` and `units`.
ColumnMapping takeMapping(std::string_view& bytes) {
    ColumnMapping mapping;
    while (bytes.starts_with('@') && bytes.contains('\n')) {
        const std::size_t end = bytes.find('\n');
        std::vector<std::string> parts;
        for (const auto part : std::views::split(bytes.substr(1, end - 1), '|')) {
            parts.emplace_back(part.begin(), part.end());
        }
        parts.resize(3);
        mapping[parts[0]] = {parts[1], parts[2]};
        bytes.remove_prefix(end + 1);
    }
    return mapping;
}

void readAs(const Format* format, std::string_view bytes) {
    const ColumnMapping columns = takeMapping(bytes);
    Input input = inputOf(bytes);
    format = format != nullptr ? format : &requireFormat(input);
    const std::string& text = input.source().text();
    const bool expands = isOneOf(format->info.name, "azure2019 muri-cluster slurm-conf");
    if (format->read == nullptr || reachesOut(text) || (expands && asksForMuch(text))) {
        return;
    }
    LoadNotes notes;
    const Contents contents = format->readFrom({input, {.columns = columns}, notes});
    require(notes.problems.size() <= notes.skipped, "each listed row is counted");
    if (contents.tasks) {
        checkTasks(*contents.tasks);
    }
}

void readScenario(std::string_view bytes) {
    Input input = inputOf(bytes, "input.yaml");
    if (reachesOut(input.source().text())) {
        return;
    }
    const ScenarioFile file = readScenarioFile(input);
    const Scenario& scenario = file.loaded.scenario;
    LoadNotes notes;
    checkTasks(*readTaskList(file.tasks, {input, {.functions = scenario.functions}, notes}, file.matrix).tasks);
    if (file.generate) {
        GeneratorSpec spec = generatorSpecFrom(file.generate, 1);
        spec.count = std::min<std::size_t>(spec.count, 20);
        spec.users = std::min<std::size_t>(spec.users, 20);
        checkTasks(*generateWorkload(spec, scenario.functions));
    }
    // Text outside ASCII is left out, since the YAML library changes what is not a Unicode character.
    if (const std::string saved = scenarioYaml(scenario);
        std::ranges::all_of(saved, [](char c) { return c == '\n' || (c >= ' ' && c < '\x7f' && c != '\\'); })) {
        Input again = inputOf(saved, "input.yaml");
        Scenario loaded;
        require(accepts([&] { loaded = readScenarioFile(again).loaded.scenario; }), "a saved scenario loads");
        require(loaded.endpoints == scenario.endpoints && loaded.functions == scenario.functions &&
                    loaded.links == scenario.links,
                "a saved scenario loads equal");
    }
}

void applyOverrides(std::string_view text) {
    static const Scenario base = loadScenario({.scenarioText = scenarioSeed}).scenario;
    Scenario scenario = base;
    for (const std::string_view line : split(reachesOut(text) ? "" : text, "\n")) {
        const auto [key, value] = splitOverride(line);
        applyOverride(scenario, key, value);
    }
    checkTasks(*scenario.workload);
}

void readValues(std::string_view text) {
    require(parseDuration(text).value_or(Duration{}) >= Duration{}, "a time is not negative");
    require(parseBytes(text, Bytes(1)).value_or(Bytes()) >= Bytes(), "a size is not negative");
    require(parseBitRate(text).value_or(BitRate()) >= BitRate(), "a rate is not negative");
    require(!quickNumber(text) || quickNumber(text) == parseNumber(text), "both ways of reading a number agree");
    require(needsDateOrder(text) || !parseDate(text) || parseDate(text, DateOrder::MonthFirst),
            "most dates have one reading");
    require(expandHostlist(text, 1000).size() <= 1000, "a host list keeps to its limit");
}

} // namespace

std::vector<Target> formatTargets() {
    using namespace std::string_literals;
    writeScratch("durations.csv", "HashApp,HashFunction,Average\na,f,250\n");
    std::vector<Target> targets;
    std::vector<std::string> anySeeds{
        "\xff\xfei\0d\0\n\0x\0"s, "id,caf\xe9\r\n1,2\r\n",
        "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xcb\x4c\xe1\x4a\x04\x00\x2d\xbd\xee\xe8\x04\x00\x00\x00"s};
    for (const std::vector<std::string>& seeds : formatSeeds()) {
        const Format* format = &formatNamed(seeds.front());
        targets.push_back(parserTarget(seeds.front(), [format](std::string_view input) { readAs(format, input); },
                                       {seeds.begin() + 1, seeds.end()}));
        anySeeds.push_back(seeds[1]);
    }
    targets.push_back(parserTarget("any-file", [](std::string_view input) { readAs(nullptr, input); }, anySeeds));
    targets.push_back(parserTarget(
        "scenario", readScenario,
        {scenarioSeed,
         R"({"seed": 2, "endpoints": {"a": {"cpus": 2}}, "window": {"to": "1h"}, "units": {"arrival": "ms"}})",
         "generate:\n  arrivals: daily\n  every: 1m\n  users: 3\n  mix:\n    - duration: pareto(1m, 2)\n      slo: "
         "uniform(1, 2)x\n"
         "      after: '{n-1}'\n      memory: choice(1G, 2G)\n"}));
    targets.push_back(parserTarget(
        "overrides", applyOverrides,
        {"endpoints.*.outages=[{at: 5}]\nfunctions.f.far.min_ratio=0.7\nload=2\nwindow.to=1h\nworkloads=x"}));
    targets.push_back(parserTarget("values", readValues,
                                   {"1-02:03:04", "1h 2m 3.5s", "1.5 GiB", "30Mbit/s", "1/2/24 3:04 PM",
                                    "20240201T203405+0530", "Thu Feb  1 15:04:05 UTC 2024", "r[1-2]n[08-10,7],x"}));
    return targets;
}

} // namespace signalbox::fuzz
