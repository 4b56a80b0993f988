#include "core/formats/generator.h"
#include "core/formats/overrides.h"
#include "tests/formats/loading.h"

using namespace signalbox;
using namespace signalbox::test;

class ScenariosTest : public QObject {
    Q_OBJECT

    static constexpr const char* everything = R"(
name: "night: run"
strategy: smallest-eta
settings: {max_backups: 1, workloads: [kmeans, spark]}
seed: 18446744073709551615
x-desk: &desk {cpus: 8, memory: 32GiB}
endpoints:
  - <<: *desk
    name: lab
    group: desktop
    site: campus
    gpus: 2
    bandwidth: 10Gbit/s
    far_memory: 16GiB
    speed: 1.5
    latency: 20ms
    launch_time: 20s
    idle_timeout: 5m
    outages: [{at: 10m, for: 2m}, {at: 1h}]
    partitions: [normal, "null"]
    import_times: {numpy: 0.5}
    missing_imports: [torch]
    backend: ssh
    hosts: ["lab[08-10]"]
    ssh_config: lab.conf
    workdir: ~/sweep
    env: {OMP_NUM_THREADS: 1, EMPTY: ""}
    setup: . venv/bin/activate
  - {name: hpc, backend: slurm, login: head, account: a, qos: q, sbatch_args: [--gres=gpu:1, "-C a,b"], time_limit: 2h,
     max_submitted: 5, shared_filesystem: true, far_memory_per_node: 1000001B, takes_files: false}
links:
  - {between: [campus, cloud], latency: 12s, bandwidth: 30Mbit/s}
functions:
  - {name: resize, memory: 512, duration: 10s, speed: {gpu: 8}, imports: [numpy], slo: 60s, repeatable: false,
     command: "convert {input} -resize {width} {outputs}", outputs: ["*.png"]}
  - {name: quicksort, memory: 8250MiB, far: {min_ratio: 0.65, duration_polynomial: [-100, 350]}, python: work.py:sort}
  - name: net
    training:
      mode: async
      step_time: [0.126, 0.418, 0.421, 0.0074, 0]
      steps_per_epoch: 115
      loss: [0.21, 1.07, 0.07]
      ps: {cpus: 3, memory: 9GiB}
      worker: {cpus: 2, memory: 8GiB, gpus: 1}
  - {name: mine, like: vgg-16, training: {converge: 0.05}}
  - {name: gpt, stages: [1ms, 2ms, 400ms, 40ms], iterations: 1000, startup: [4s, 5s]}
priors:
  sizes: {campus: {cloud: [1, 1024]}}
  times: {campus: {cloud: [5.5, 6]}}
  import_times: {numpy: {desktop: 0.25}}
tasks:
  - {id: "#a;b", function: resize, input: 'a, "b".png', width: 640, args: [1, "2"], input_size: 0.1, user: ana}
  - {function: net, arrival: 1.5h, epochs: 2.5, after: ["#a;b"], time_limit: none, exit_code: 2}
  - {function: gpt, iterations: 10, files: [{site: cloud, path: x, size: 1G, modified: 7, checksum: ff}, "cloud:y:5"]}
  - {function: gpt, stages: [1, 2, 3], iteration_time: 7, iterations: 2, recorded_start: 5, recorded_host: lab08}
  - echo plain
)";

    static QString describe(const std::string& text) {
        const LoadedScenario loaded = loadText(text);
        const Endpoint& machine = loaded.scenario.endpoints.front().declared;
        return QString("%1 x %2 CPUs, %3 GPUs")
            .arg(machine.nodes)
            .arg(machine.perNode.cpus.value())
            .arg(machine.perNode.gpus.value());
    }

private Q_SLOTS:
    void readsEveryKey() {
        const LoadedScenario loaded = loadScenario({.scenario = "/lab/night.yaml", .scenarioText = everything});
        const Scenario& scenario = loaded.scenario;
        QCOMPARE(scenario.seed, UINT64_MAX);
        QCOMPARE(scenario.settings.at("workloads"), "kmeans,spark");
        QCOMPARE(loaded.settingLocations.at("max_backups").line, 4);
        const auto& [lab, truth] = scenario.endpoints[0];
        QVERIFY(lab.perNode == (Resources{Cpus::of(8), mebibytes(32768), Gpus::of(2), BitRate(10'000'000'000)}));
        QCOMPARE(lab.nodes, 3U);
        QCOMPARE(lab.access.hosts, (std::vector<std::string>{"lab08", "lab09", "lab10"}));
        QCOMPARE(lab.access.sshConfig, "/lab/lab.conf");
        QCOMPARE(lab.access.workdir, "~/sweep");
        QVERIFY(truth.outages == (std::vector<Outage>{{timeAt(600), fromSeconds(120)}, {timeAt(3600), forever}}));
        QVERIFY(lab.cpusGiven && !scenario.endpoints[1].declared.cpusGiven);
        QVERIFY(scenario.endpoints[1].declared.perNode.memory.isUnlimited());
        QCOMPARE(scenario.links[0].timeFor(Bytes(30'000'000)), fromSeconds(20));
        QCOMPARE(scenario.functions[1].declared.python, "/lab/work.py:sort");
        QVERIFY(scenario.functions[2].declared.training->mode == TrainingMode::Async);
        QCOMPARE(scenario.functions[3].declared.training->converge, 0.05);
        QCOMPARE(scenario.functions[3].declared.training->server.cpus, Cpus::of(4));
        QCOMPARE(scenario.functions[4].truth.duration, fromSeconds(443));
        QCOMPARE(scenario.workload->rows()[TaskId(1)].detail->after, std::vector{TaskId(0)});
        QCOMPARE(scenario.workload->rows()[TaskId(2)].truth.duration, fromSeconds(4.43));
        QCOMPARE(scenario.workload->rows()[TaskId(3)].truth.duration, fromSeconds(14));
        QCOMPARE(scenario.workload->rows()[TaskId(0)].detail->args, R"([1, "2"])");
        QCOMPARE(warningsOf(loaded), "");
    }

    void savedScenariosLoadEqual() {
        const Scratch scratch;
        const Scenario before = loadScenario({.scenarioText = everything}).scenario;
        saveScenario(before, scratch.path("saved.yaml"), {.description = "Watch this."});
        const LoadedScenario loaded = loadScenario({.scenario = scratch.path("saved.yaml")});
        const Scenario& after = loaded.scenario;
        QCOMPARE(loaded.description, "Watch this.");
        QVERIFY(std::tie(after.name, after.strategy, after.settings, after.seed, after.links, after.priors) ==
                std::tie(before.name, before.strategy, before.settings, before.seed, before.links, before.priors));
        QVERIFY(after.endpoints == before.endpoints);
        QVERIFY(after.functions == before.functions);
        QCOMPARE(taskTableCsv(*after.workload), taskTableCsv(*before.workload));
        for (const TaskId id : before.workload->rows().ids()) {
            const TaskRow& a = before.workload->rows()[id];
            const TaskRow& b = after.workload->rows()[id];
            QVERIFY((a.detail == b.detail || *a.detail == *b.detail) && a.truth == b.truth &&
                    a.inputSize == b.inputSize && a.timeLimit == b.timeLimit);
        }
        QVERIFY_THROWS_EXCEPTION(EnvironmentError, saveScenario(before, scratch.path("absent/saved.yaml")));
    }

    void aMappingIsSavedWithTheScenario() {
        const Scratch scratch;
        const LoadedScenario first =
            loadScenario({.trace = scratch.write("logs/may.csv", "when,took,name\n1,2,x\n"),
                          .columns = {{"arrival", {"when"}}, {"duration", {"took", "h"}}, {"function", {}}}});
        saveScenario(first.scenario, scratch.path("s.yaml"),
                     {.trace = first.trace, .format = first.traceFormat, .columns = first.columns});
        VERIFY_CONTAINS(QString::fromStdString(readFile(scratch.path("s.yaml"))), "trace: logs/may.csv");
        QCOMPARE(tableOf(loadScenario({.scenario = scratch.path("s.yaml")})),
                 "function,arrival,duration\ntask,1,7200\n");
        QCOMPARE(tableOf(loadScenario(
                     {.scenario = scratch.path("s.yaml"), .trace = scratch.write("june.csv", "took,when\n1,5\n")})),
                 "function,arrival,duration\ntask,5,3600\n");
    }

    void everyFieldReadsWhatItWrites() {
        const Scenario scenario = loadScenario({.scenarioText = everything}).scenario;
        const auto copied = []<typename Entry>(const Entry& entry, const std::vector<FieldInfo>& fields) {
            Entry copy;
            for (const FieldInfo& field : fields) {
                setField(copy, field.name, fieldText(entry, field.name));
            }
            return copy;
        };
        for (const EndpointEntry& endpoint : scenario.endpoints) {
            QVERIFY2(copied(endpoint, endpointFields()) == endpoint, endpoint.declared.name.c_str());
        }
        for (const FunctionEntry& function : scenario.functions) {
            QVERIFY2(copied(function, functionFields()) == function, function.declared.name.c_str());
        }
        EndpointEntry endpoint;
        std::ranges::for_each(endpointFields(),
                              [&](const FieldInfo& field) { setField(endpoint, field.name, field.example); });
        FunctionEntry function;
        std::ranges::for_each(functionFields(),
                              [&](const FieldInfo& field) { setField(function, field.name, field.example); });
        std::ranges::for_each(functionFields(), [&](const FieldInfo& field) { setField(function, field.name, ""); });
        QVERIFY(function == FunctionEntry());
    }

    void namesEachMistake() {
        const std::pair<const char*, const char*> cases[] = {
            {"seed: 1\nendpionts: []", "in.yaml:2: a scenario has no key 'endpionts'. Did you mean 'endpoints'?"},
            {"endpoints:\n  - name: a\n    memroy: 4G",
             "in.yaml:3: an endpoint has no field 'memroy'. Did you mean 'memory'"},
            {"endpoints:\n  - name: a\n    cpus: -1", "in.yaml:3: cpus: '-1' is negative"},
            {"endpoints:\n  - {name: a, speed: .nan}", "is NaN"},
            {"endpoints:\n  - {name: a}\n  - {name: a}", "in.yaml:3: two endpoints are named 'a'"},
            {"endpoints:\n  - {name: a, hosts: [-oProxyCommand=x]}", "cannot be a host"},
            {"endpoints:\n  name: a\n  cpus: 2", "Put '- ' before"},
            {"seed: 1\nseed: 2", "in.yaml:2: the key 'seed' is given twice"},
            {"settings:\n\tretries: 1", "in.yaml:2: the line is indented with a tab"},
            {"seed: 1\n---\nseed: 2", "goes on after the end"},
            {"seed: [1", "malformed"},
            {"{\"seed\": 1,\n \"strategy\": [\"a\"]}", "in.yaml:2: 'strategy' must be one value"},
            {"schema: 2\nnovelty: 1", "newer than this Signalbox"},
            {"trace: a.csv\ntasks: [ls]", "both `trace` and `tasks`"},
            {"tasks:\n  - {function: a}\n  - {durtion: 5}", "in.yaml:3: a task has no key 'durtion'"},
            {"tasks:\n  - {duration: soon}", "in.yaml:2: 'soon' in the column 'duration' is not a time"},
            {"links: [{between: [a]}]", "between two sites"},
            {"functions:\n  - {name: m, like: memcached, far: {min_ratio: 0.7}}",
             "in.yaml:2: the far-memory profile of 'm' has a duration that is not positive at a local ratio of 0.742"},
            {"functions: [{name: t, training: {step_time: [1, 2]}}]", "must be 5 numbers"},
            {"generate: {mix: [{duration: uniform(1, 2)}]}", "put a draw that holds a comma in quotes"},
            {"generate: {mix: [{duration: \"uniform(2, 1)\"}]}", "is not a draw"},
        };
        for (const auto& [text, message] : cases) {
            VERIFY_REFUSED(loadText(text, {}, "in.yaml"), message);
        }
    }

    void flagsOverrideTheScenario() {
        const Scratch scratch;
        scratch.write("sub/tasks.csv", "function,arrival\nf,10\nf,20\nother,50\nf,90\n");
        scratch.write("sub/imports.json", R"({"import_times": {"numpy": {"edge": 0.5}}})");
        LoadRequest request{
            .scenario = scratch.write(
                "sub/s.yaml", "settings: {retries: 1, import_model: imports.json}\nendpoints: [a]\ntrace: tasks.csv"),
            .endpoints = scratch.write("e.csv", "Name;Cores;Memory (GB);Speed;Rack\nlab.1;8;1,5;0,5;r1\n"),
            .functions = scratch.write("f.csv", "name,duration,min_ratio,duration_polynomial\nf,5,0.5,-1;9\n"),
            .seed = 5,
            .overrides = {"retries=3", "endpoints.lab.1.nodes=4", "functions.other.duration=2m", "window.from=10",
                          "load=2"}};
        const LoadedScenario loaded = loadScenario(request);
        Scenario scenario = loaded.scenario;
        QCOMPARE(scenario.seed, 5U);
        QCOMPARE(scenario.settings.at("retries"), "3");
        QVERIFY(!loaded.settingLocations.contains("retries"));
        QVERIFY(scenario.priors.imports == (std::vector<ImportPrior>{{"numpy", "edge", fromSeconds(0.5)}}));
        QCOMPARE(scenario.endpoints[0].declared.nodes, 4U);
        QCOMPARE(scenario.endpoints[0].declared.perNode.memory, mebibytes(1536));
        QCOMPARE(scenario.functions[0].declared.far->secondsAt(1), 8);
        QCOMPARE(scenario.functions[1].truth.duration, fromSeconds(120));
        QCOMPARE(tableOf(loaded), "id,function,arrival\n2,f,20\n3,other,35\n4,f,55\n");
        VERIFY_CONTAINS(warningsOf(loaded), "ignored the column 'Rack'");

        VERIFY_REFUSED(applyOverride(scenario, "endpoints.lab.2.nodes", "1"), "Did you mean 'lab.1'?");
        VERIFY_REFUSED(applyOverride(scenario, "endpoints.*.nodes", "0"), "from 1 to");
        VERIFY_REFUSED(applyOverride(scenario, "window.from", "1h"), "no task arrives");
        QVERIFY(scenario.endpoints == loaded.scenario.endpoints);
        request.trace = scratch.write("nodes.conf", "NodeName=n1 CPUs=4\n");
        VERIFY_REFUSED(loadScenario(request), "Give it with --endpoints.");
    }

    void loadsDeltasFiles() {
        const Scratch scratch;
        const auto endpoints = scratch.write(
            "endpoints.yaml", "1111-a: \n  name: desk\n  group: desktop\n  transfer_group: campus\n"
                              "  globus: aaaa\n  launch_time: 45\n\n# off\n2222-b:\n  group: edge\n  name: pi\n");
        const auto model = scratch.write("t.json", R"({"sizes": {"a": {"b": [2, 8]}}, "times": {"a": {"b": [5.5, 6]}},
                                                       "weights": {"a": {"b": [[5.0], [1e-7], [-0.1]]}}})");
        const Scenario scenario =
            loadScenario({.endpoints = endpoints, .overrides = {"transfer_model=" + model.string()}}).scenario;
        const Endpoint& desk = scenario.endpoints[0].declared;
        QVERIFY(desk.site == "campus" && desk.takesFiles && desk.access.field("id") == "1111-a" &&
                desk.access.field("collection") == "aaaa");
        QCOMPARE(desk.launchTime, fromSeconds(45));
        QVERIFY(!scenario.endpoints[1].declared.takesFiles);
        const TransferPrior expected{
            "a", "b", {{Bytes(2), fromSeconds(5.5)}, {Bytes(8), fromSeconds(6)}}, {{5, 1e-7, -0.1}}};
        QVERIFY(scenario.priors.transfers == std::vector{expected});
        QCOMPARE(recognizeFile(model).name, "transfer-model");
    }

    void assumesAMachine() {
        QCOMPARE(describe("duration,cpus,gpus,nodes\n5,48,4,2\n"), "2 x 24 CPUs, 2 GPUs");
        QCOMPARE(describe("arrival,duration,cpus\n0,100,8\n0,100,8\n10,90,8\n"), "4 x 8 CPUs, 0 GPUs");
        QCOMPARE(describe("recorded_start,duration,cpus\n0,10,8\n5,10,8\n10,10,8\n"), "2 x 8 CPUs, 0 GPUs");
        VERIFY_CONTAINS(warningsOf(loadText("duration\n1\n")), "No endpoints were given");
        const Scenario live = loadScenario({.scenarioText = "tasks: [ls]", .mode = Mode::Live}).scenario;
        QVERIFY(live.endpoints == (std::vector<EndpointEntry>{{{.name = "local"}}}));
        checkRunnable(live, Mode::Live);
        VERIFY_REFUSED(checkRunnable(live, Mode::Simulated), "the task '1', of the function 'ls', has no duration");
        VERIFY_REFUSED(checkRunnable(loadText("duration\n1\n").scenario, Mode::Live), "has no command");
    }

    void builtinFunctionsServeTasksThatNeedThem() {
        const LoadedScenario loaded = loadText("function,duration\nmatrix,\nresnet-50,\nspark,5\n");
        checkRunnable(loaded.scenario, Mode::Simulated);
        QCOMPARE(loaded.scenario.functions.size(), 2);
        const Function& matrix = loaded.scenario.functions[0].declared;
        COMPARE_NEAR(matrix.far->secondsAt(1), 264.433, 1e-3);
        COMPARE_NEAR(toSeconds(matrix.slo), 317.320, 1e-3);
        COMPARE_NEAR(loaded.scenario.functions[1].truth.training->stepTime[0], 0.1261, 1e-4);
        std::ranges::for_each(builtinFunctions(), [](const FunctionEntry& function) { checkEntry(function); });
    }

    void generatesWorkloads() {
        const char* text = R"yaml(
generate:
  count: 4000
  every: 10s
  users: 5
  mix:
    - {function: small, weight: 3, duration: "uniform(1m, 3m)", cpus: "choice(1, 2)", time_limit: 2x}
    - {function: vgg-16, epochs: "integer(5, 7)", files: "store:in-{n}.dat:lognormal(1M, 0.5)"}
)yaml";
        const LoadedScenario loaded = loadText(text);
        const Workload& tasks = *loaded.scenario.workload;
        double small = 0;
        double seconds = 0;
        for (const TaskId id : tasks.rows().ids()) {
            const TaskRow& row = tasks.rows()[id];
            if (tasks.functions[row.function] == "small") {
                ++small;
                seconds += toSeconds(row.truth.duration);
                QCOMPARE(row.timeLimit, 2 * row.truth.duration);
            } else {
                QVERIFY(*row.detail->epochs == 5 || *row.detail->epochs == 6 || *row.detail->epochs == 7);
                QCOMPARE(row.detail->files[0].path, fmt::format("in-{}.dat", id.index() + 1));
            }
        }
        COMPARE_NEAR(small, 3000, 120);
        COMPARE_NEAR(seconds / small, 120, 3);
        QCOMPARE(tasks.users.size(), 5);
        QCOMPARE(tableOf(loadText(text)), tableOf(loaded));
        QVERIFY(tableOf(loadText(text, {"seed=2"})) != tableOf(loaded));
        for (const char* process : {"poisson", "uniform", "regular", "bursts", "daily"}) {
            const auto made =
                loadText(text, {std::string("generate.arrivals=") + process, "generate.period=1h"}).scenario.workload;
            QVERIFY(std::ranges::is_sorted(made->rows(), {}, &TaskRow::arrival));
            COMPARE_NEAR(toSeconds(made->rows().back().arrival), 40'000, 6000);
        }
        QCOMPARE(tableOf(loadText("generate: {count: 2, arrivals: at-once, mix: [{duration: 1, after: '{n-1}'}]}")),
                 "function,arrival,duration,after\ntask,0,1,\ntask,0,1,1\n");
    }

    void aWindowDropsDependenciesOutsideIt() {
        QCOMPARE(tableOf(loadText("id,arrival,after\na,0,\nb,5,a\nc,6,a;b\nd,9,\n", {"window.from=5", "window.to=9"})),
                 "id,function,arrival,after\nb,task,5,\nc,task,6,b\n");
    }

    void tellsKindsOfFileApart() {
        const std::pair<const char*, FileKind> cases[] = {
            {"strategy: easy\ntasks: []", FileKind::Scenario},
            {"seed: [", FileKind::Scenario},
            {"endpoints:\n  - name: a", FileKind::Endpoints},
            {"name,nodes,cpus\na,1,2", FileKind::Endpoints},
            {"- {name: f, duration: 1}", FileKind::Functions},
            {"name,command\nf,ls", FileKind::Functions},
            {"id,name,duration\n1,f,2", FileKind::Table},
            {"function,cpus\nf,2", FileKind::Trace},
            {"{\"id\": 1}\n{\"id\": 2}", FileKind::Trace},
            {"python a.py --sizes 1,2\npython a.py --sizes 3,4\n[ -f x ] && id", FileKind::Trace},
            {"when;took\n1;2\n3;4", FileKind::Table},
            {"SQLite format 3", FileKind::Session},
            {"\x01\x02\x03\x04\x05\x06", FileKind::Unknown},
        };
        const Scratch scratch;
        for (const auto& [text, kind] : cases) {
            QVERIFY2(recognizeFile(scratch.write("dropped", text)).kind == kind, text);
        }
    }
};

SIGNALBOX_SUITE(ScenariosTest)
#include "scenarios_test.moc"
