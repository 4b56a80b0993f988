#include "core/formats/generator.h"
#include "core/formats/load.h"

namespace signalbox {
namespace {

/// A workload measured by Amaro et al. for CFM (EuroSys 2020), or by its fork with deadlines.
struct MeasuredWorkload {
    const char* name;
    double mebibytes;
    double cpus;
    FarProfile far;
    double sloFactor = 0;
    double largeMebibytes = 0; ///< Of the variant for 48-core servers, if it has one.
    double largeCpus = 0;
};

void addMeasuredWorkloads(std::vector<FunctionEntry>& functions) {
    const std::vector<double> inception{-1617.416, 3789.953, -2993.734, 1225.477};
    const std::vector<MeasuredWorkload> workloads{
        {"matrix",
         4300.8,
         1,
         {0.53, {13657.31770833, -38090.57291667, 38584.09479167, -16859.53458333, 2973.128}},
         1.2},
        {"graphx", 5120, 4, {0.60, {-6695.83333333, 18030.77083333, -16994.50416667, 6349.43666667, -654.952}}, 1.2},
        {"pagerank",
         5529.6,
         3,
         {0.63, {-12991.74479167, 38267.36458333, -38085.11770833, 13492.85791667, -520.174}},
         1.2},
        {"imgscan", 6963.2, 1, {0.71, {-154.97395833, 400.55208333, -354.62604167, 97.63791667, 79.384}}, 1.2},
        {"quicksort", 8294.4, 1, {0.76, {-1542.21354167, 2651.44791667, -1287.56145833, -62.16791667, 487.923}}, 1.2},
        {"memcached",
         12288,
         2,
         {0.83, {-1257626.01406559, 4658264.81147493, -6464892.00248326, 3982672.9994612, -917582.27018449}},
         1.2},
        {"quicksort-upstream", 8250, 1, {0.65, {-1984.129, 4548.033, -3588.554, 1048.644, 252.997}}, 0, 33000, 4},
        {"kmeans", 4847, 1, {0.75, {-10341.875, 31554.403, -34346.894, 15214.428, -1730.533}}},
        {"kmeans-sim", 4847, 1, {0.75, {-8258.542, 25767.366, -28409.394, 12549.084, -1289.025}}, 0, 8000, 4},
        {"memaslap", 12288, 2, {0.50, {-11626.894, 32733.914, -31797.375, 11484.578, 113.33}}, 0, 36000, 6},
        {"linpack", 1600, 4, {0.90, {38.52, -77.88, 26.86, 36.70}}, 0, 6000, 7},
        {"spark", 4400, 3, {0.75, {4689.05, -10841.59, 7709.92, -1486.13}}, 0, 10000, 7},
        {"tf-inception", 2120, 2, {0.90, inception}, 0, 6500, 6},
        {"tf-resnet", 1268, 2, {0.90, inception}},
    };
    for (const MeasuredWorkload& workload : workloads) {
        Function function{.name = workload.name,
                          .request = {Cpus::of(workload.cpus), mebibytes(workload.mebibytes)},
                          .slo = workload.sloFactor > 0 ? fromSeconds(workload.sloFactor * workload.far.secondsAt(1))
                                                        : forever,
                          .far = workload.far};
        functions.push_back({function});
        if (workload.largeCpus > 0) {
            function.name += "-large";
            function.request = {Cpus::of(workload.largeCpus), mebibytes(workload.largeMebibytes)};
            functions.push_back({function});
        }
    }
}

/// A model whose synchronous speeds Peng et al. measured for DL2, the successor of Optimus (EuroSys 2018).
struct MeasuredModel {
    const char* name;
    double batch;
    std::array<double, 5> secondsPerSample; ///< Fitted to those speeds.
    double stepsPerEpoch;
    std::array<double, 3> traffic; ///< Its size in MB, and the MB a second that it moved between nodes and within one.
    bool gpu = true;
    double serverCpus = 2;
    double serverGibibytes = 8;
    double workerGibibytes = 8;
};

void addMeasuredModels(std::vector<FunctionEntry>& functions) {
    static constexpr std::array<MeasuredModel, 9> models{{
        {"resnet-50", 32, {3.9401e-3, 1.3055e-2, 1.3166e-2, 2.3039e-4, 0}, 115, {102.2, 91.875, 306.5}, true, 3, 9, 8},
        {"vgg-16", 32, {1.695e-2, 1.8162e-2, 2.5226e-2, 4.2368e-3, 0}, 115, {553.4, 233, 427.75}, true, 4, 10, 10},
        {"resnext-110",
         128,
         {5.3929e-4, 1.2197e-3, 8.6269e-4, 1.5557e-4, 9.1116e-6},
         390,
         {6.92, 59.5, 63},
         true,
         3,
         10,
         10},
        {"inception-bn", 128, {3.1054e-3, 1.2037e-3, 1.3002e-3, 1.5162e-4, 2.1974e-5}, 120, {42.1, 145.875, 1082.125}},
        {"seq2seq", 64, {1.0379e-3, 8.4506e-4, 3.7875e-4, 2.0541e-4, 0}, 780, {36.5, 120.125, 181.125}},
        {"cnn-text-classification",
         50,
         {7.464e-3, 6.8909e-3, 4.7498e-4, 3.3876e-4, 0},
         193,
         {24, 60.75, 159.625},
         false},
        {"cnn-text", 50, {7.464e-3, 6.8909e-3, 4.7498e-4, 3.3876e-4, 0}, 193, {24, 60.75, 159.625}, false},
        {"dssm", 256, {1.5501e-3, 4.5984e-4, 0, 2.8517e-5, 8.8026e-7}, 349, {6, 92.125, 65.625}, false},
        {"wlm", 160, {5.8743e-4, 1.4965e-3, 9.9136e-4, 1.9235e-4, 0}, 165, {19.2, 10.375, 22.875}},
    }};
    // The one loss curve that was published, Seq2Seq's, stands in for all.
    constexpr std::array<double, 3> loss{0.21, 1.07, 0.07};
    for (const MeasuredModel& model : models) {
        TrainingTruth truth{.loss = loss};
        std::ranges::transform(model.secondsPerSample, truth.stepTime.begin(),
                               [&](double s) { return s * model.batch; });
        const TrainingProfile profile{
            .stepsPerEpoch = model.stepsPerEpoch,
            .server = {Cpus::of(model.serverCpus), mebibytes(model.serverGibibytes * 1024)},
            .worker = {Cpus::of(2), mebibytes(model.workerGibibytes * 1024), Gpus::of(model.gpu ? 1 : 0)}};
        functions.push_back({{.name = model.name, .training = profile}, {.training = truth}});
        const auto [megabytes, betweenNodes, withinNode] = model.traffic;
        truth.modelSize = Bytes::of(megabytes * 1e6);
        truth.networkRate = BitRate::of(betweenNodes * 8e6);
        truth.localRate = BitRate::of(withinNode * 8e6);
        functions.push_back(
            {{.name = std::string(model.name) + "-networked", .training = profile}, {.training = truth}});
    }
}

/// Measured by Zhao et al. for Muri (SIGCOMM 2022).
const std::map<std::string, std::vector<Duration>>& muriStartupTimes() {
    using namespace std::chrono_literals;
    static const std::map<std::string, std::vector<Duration>> times{
        {"a2c", {38s, 39s, 39s, 46s}},        {"dqn", {5s, 5s, 6s, 6s, 8s}},
        {"resnet18", {4s, 5s, 5s, 7s}},       {"shufflenet_v2_x1_0", {4s, 4s, 5s, 5s, 7s, 8s}},
        {"vgg16", {7s, 7s, 8s, 9s, 9s, 10s}}, {"vgg19", {7s, 7s, 8s, 9s, 10s}},
    };
    return times;
}

} // namespace

void addMuriStartupTimes(std::vector<FunctionEntry>& functions, const Workload& tasks) {
    const auto find = [&](const std::string& name) {
        return std::ranges::find(functions, name,
                                 [](const FunctionEntry& entry) -> auto& { return entry.declared.name; });
    };
    for (const auto& [name, times] : muriStartupTimes()) {
        const FunctionId id = tasks.functions.find(name);
        const bool tasksHaveStages = id && std::ranges::any_of(tasks.rows(), [&](const TaskRow& row) {
                                         return row.function == id && row.detail && row.detail->stages;
                                     });
        // A run numbers the defined functions first, so those that the tasks name before this one are defined too.
        for (FunctionId next(0); tasksHaveStages && find(name) == functions.end();
             next = FunctionId(next.index() + 1)) {
            if (find(tasks.functions[next]) == functions.end()) {
                functions.push_back({{.name = tasks.functions[next]}});
            }
        }
        const auto entry = find(name);
        if (entry != functions.end() && entry->declared.startup.empty() &&
            (tasksHaveStages || entry->declared.stages)) {
            entry->declared.startup = times;
        }
    }
}

const std::vector<FunctionEntry>& builtinFunctions() {
    static const std::vector<FunctionEntry> functions = [] {
        std::vector<FunctionEntry> result;
        addMeasuredWorkloads(result);
        addMeasuredModels(result);
        return result;
    }();
    return functions;
}

void addBuiltinFunctions(Scenario& scenario) {
    const Workload& tasks = *scenario.workload;
    for (const FunctionEntry& builtin : builtinFunctions()) {
        const FunctionId id = tasks.functions.find(builtin.declared.name);
        // A user's own "spark" job, with its own duration or command, must not get the built-in one's memory
        // and deadline.
        const auto needsIt = [&](const TaskRow& row) {
            return row.function == id && row.truth.duration == forever && !row.command;
        };
        const auto definesIt = [&](const FunctionEntry& own) { return own.declared.name == builtin.declared.name; };
        if (id && std::ranges::none_of(scenario.functions, definesIt) && std::ranges::any_of(tasks.rows(), needsIt)) {
            scenario.functions.push_back(builtin);
        }
    }
    addMuriStartupTimes(scenario.functions, tasks);
}

} // namespace signalbox
