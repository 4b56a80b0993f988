#include "core/formats/input_limits.h"
#include "core/formats/native/fields.h"

#include <fmt/format.h>

#include <numeric>

#define FUNCTION(member) SIGNALBOX_MEMBER(FunctionEntry, member)

namespace signalbox::formats {
namespace {

constexpr std::array<std::string_view, 2> trainingModeWords{"sync", "async"};

constexpr Topic farTopic{"Far memory", [](const Situation& run) { return run.farMemory; }};
constexpr Topic trainingTopic{"Elastic training", [](const Situation& run) { return run.training; }};
constexpr Topic stagesTopic{"GPU sharing", [](const Situation& run) { return run.stages; }};

template <typename Part>
Part& partOf(std::optional<Part>& part) {
    if (!part) {
        part = Part();
    }
    return *part;
}

TrainingProfile& trainingOf(FunctionEntry& entry) {
    if (!entry.declared.training) {
        entry.declared.training = {.server = Function().request, .worker = Function().request};
    }
    return *entry.declared.training;
}

template <typename Numbers>
Node numbersNode(const Numbers& numbers) {
    return Node::listOf(numbers, numberNode);
}

std::vector<Duration> timesFrom(const Node& node) {
    std::vector<Duration> times;
    std::ranges::transform(itemsFrom(node), std::back_inserter(times), timeFrom);
    return times;
}

Node timesNode(const std::vector<Duration>& times) {
    return times.empty() ? Node() : Node::listOf(times, codecs::time.write);
}

std::vector<double> polynomialFrom(const Node& node) {
    constexpr std::size_t mostTerms = 16;
    std::vector<double> numbers;
    std::ranges::transform(itemsFrom(node), std::back_inserter(numbers), numberFrom);
    if (numbers.size() > mostTerms) {
        node.refuse(fmt::format("{} has more than {} numbers", node.key, mostTerms), "Give fewer.");
    }
    return numbers;
}

template <std::size_t count>
std::array<double, count> coefficientsFrom(const Node& node) {
    const std::vector<double> numbers = polynomialFrom(node);
    if (numbers.size() != count || std::ranges::min(numbers) < 0 || std::ranges::max(numbers) == 0 ||
        std::ranges::max(numbers) > limits::seconds) {
        node.refuse(fmt::format("{} must be {} numbers, none negative and not all 0", node.key, count),
                    "Write them as a list, with 0 for a term that is absent.");
    }
    std::array<double, count> result{};
    std::ranges::copy(numbers, result.begin());
    return result;
}

double ratioFrom(const Node& node) {
    const double ratio = numberFrom(node);
    if (ratio <= 0 || ratio > 1) {
        refuseNode(node, "a ratio", "Give a number above 0 and at most 1.");
    }
    return ratio;
}

std::optional<BitRate> positiveRateFrom(const Node& node) {
    const BitRate rate = codecs::rate.read(node);
    if (rate <= BitRate()) {
        refuseNode(node, "a rate above 0", "Give one such as 1Gbit/s.");
    }
    return rate;
}

Duration sumOf(const std::vector<Duration>& stages) {
    return std::accumulate(stages.begin(), stages.end(), Duration{});
}

/// If the iteration's time was the sum of the old stages, it becomes the sum of the new ones.
Field<FunctionEntry> stagesField() {
    return {{"stages",
             "One iteration's times on storage, CPU, GPU and network; or three",
             "20ms, 80ms, 150ms, 40ms",
             {"Stage times", stagesTopic}},
            [](FunctionEntry& entry, const Node& node) {
                StageProfile& profile = partOf(entry.declared.stages);
                const bool summed = profile.iteration == sumOf(profile.stages);
                std::vector<Duration> times = timesFrom(node);
                if (node && times.size() != 3 && times.size() != 4) {
                    node.refuse("`stages` must be three or four times", "Write [storage, cpu, gpu, network].");
                }
                profile.stages = std::move(times);
                profile.iteration = summed || !node ? sumOf(profile.stages) : profile.iteration;
            },
            [](FunctionEntry& entry) { return timesNode(partOf(entry.declared.stages).stages); }};
}

Field<FunctionEntry> iterationTimeField() {
    return {{"iteration_time",
             "One iteration when it runs alone; by default the sum of the stages",
             "300ms",
             {"Iteration time", stagesTopic}},
            [](FunctionEntry& entry, const Node& node) {
                StageProfile& profile = partOf(entry.declared.stages);
                profile.iteration = node ? timeFrom(node) : sumOf(profile.stages);
            },
            [](FunctionEntry& entry) {
                const StageProfile& profile = partOf(entry.declared.stages);
                return profile.iteration == sumOf(profile.stages) ? Node() : codecs::time.write(profile.iteration);
            }};
}

Field<FunctionEntry> iterationsField() {
    return {
        {"iterations", "Sets the duration to so many iterations", "5000", {"Iterations", stagesTopic, whenSimulated}},
        [](FunctionEntry& entry, const Node& node) {
            if (!node) {
                return;
            }
            const double seconds = positiveFrom(node) * toSeconds(partOf(entry.declared.stages).iteration);
            if (seconds <= 0 || seconds > limits::seconds) {
                node.refuse("`iterations` gives no usable duration", "Give `stages` too, and check the count.");
            }
            entry.truth.duration = fromSeconds(seconds);
        },
        [](FunctionEntry& /*entry*/) { return Node(); }};
}

} // namespace

const std::vector<Field<FunctionEntry>>& fieldsOf(const FunctionEntry& /*kind*/) {
    using namespace codecs;
    using Loss = std::optional<std::array<double, 3>>;
    static const Codec<TrainingMode> mode{
        [](const Node& node) { return static_cast<TrainingMode>(choiceFrom(node, trainingModeWords)); },
        [](const TrainingMode& value) {
            return Node::scalar(std::string(trainingModeWords[static_cast<std::size_t>(value)]));
        }};
    static const Codec<Loss> loss{[](const Node& node) { return Loss(coefficientsFrom<3>(node)); },
                                  [](const Loss& value) { return numbersNode(*value); }};

    static const Codec<std::optional<BitRate>> parameterRate{
        positiveRateFrom, [](const std::optional<BitRate>& value) { return codecs::rate.write(*value); }};

    constexpr Topic definition{"What it is"};
    constexpr Topic request{"What each task asks for"};
    constexpr Topic scheduling{"Scheduling"};

    static const std::vector<Field<FunctionEntry>> fields{
        makeField({"name", "Tasks refer to it by this", "resize", {"Name", definition}}, FUNCTION(e.declared.name),
                  text),
        makeField({"cpus", "CPUs of each task", "2", {"CPUs", request}}, FUNCTION(e.declared.request.cpus), cpus),
        makeField({"memory", "Memory of each task", "512MiB", {"Memory", request}}, FUNCTION(e.declared.request.memory),
                  memory),
        makeField({"gpus", "GPUs of each task", "1", {"GPUs", request}}, FUNCTION(e.declared.request.gpus), gpus),
        makeField({"bandwidth", "Network bandwidth of each task", "1Gbit/s", {"Bandwidth", request}},
                  FUNCTION(e.declared.request.bandwidth), rate),
        makeField({"duration", "How long a simulated task takes at speed 1", "10s", {"Duration", definition}},
                  FUNCTION(e.truth.duration), optionalOf<codecs::time>()),
        makeField({"speed",
                   "Replaces the endpoint's speed in these groups",
                   "{gpu: 8}",
                   {"Speed by hardware", simulationTopic}},
                  FUNCTION(e.truth.speedInGroup), mapOf<positive>()),
        makeField({"startup",
                   "The time before it makes progress; or a list, for 1, 2, 4... GPUs",
                   "10s",
                   {"Start-up time", simulationTopic}},
                  FUNCTION(e.declared.startup), Codec{timesFrom, timesNode}),
        makeField({"restart",
                   "The time lost in stopping at a checkpoint and carrying on from it",
                   "15s",
                   {"Restart time", simulationTopic}},
                  FUNCTION(e.declared.restart), optionalOf<codecs::time>()),
        makeField({"time_limit", "The longest that one attempt may run", "1h", {"Time limit", scheduling}},
                  FUNCTION(e.declared.timeLimit), limit),
        makeField({"slo", "A task's deadline, counted from its arrival", "60s", {"Deadline", scheduling}},
                  FUNCTION(e.declared.slo), limit),
        makeField({"repeatable", "A task may run more than once", "true", {"Repeatable", scheduling}},
                  FUNCTION(e.declared.repeatable), optionalOf<flag>()),
        makeField({"imports", "Packages that it imports", "numpy, pandas", {"Imports", scheduling}},
                  FUNCTION(e.declared.imports), texts),
        makeField({"command",
                   "What a live run starts; {name} is a column or argument",
                   "convert {input} {outputs}",
                   {"Command", definition}},
                  FUNCTION(e.declared.command), exactText),
        makeField(
            {"python", "A Python function, in place of a command", "work.py:resize", {"Python function", definition}},
            FUNCTION(e.declared.python), text),
        makeField({"shell", "The shell that runs its commands", "zsh", {"Shell", liveTopic}},
                  FUNCTION(e.declared.shell), text),
        makeField({"files",
                   "Inputs that each of its tasks gets beside its own",
                   "job.sh, in/{id}.dat",
                   {"Input files", liveTopic}},
                  FUNCTION(e.declared.files), texts),
        makeField({"outputs", "Paths or globs to fetch", "out/*.png", {"Output files", liveTopic}},
                  FUNCTION(e.declared.outputs), texts),
        makeField({"constraint", "The node features that its tasks ask for", "avx2", {"Slurm constraint", liveTopic}},
                  FUNCTION(e.declared.constraint), text),
        makeField({"gpu_type", "The type of GPU that its tasks ask for", "a100", {"Slurm GPU type", liveTopic}},
                  FUNCTION(e.declared.gpuType), text),
        makeField({"far.min_ratio",
                   "The least share of its memory that must be local",
                   "0.65",
                   {"Least local share", farTopic}},
                  FUNCTION(partOf(e.declared.far).minRatio), Codec{ratioFrom, positive.write}),
        makeField({"far.duration_polynomial",
                   "Seconds by local share, highest power first",
                   "-100, 350",
                   {"Slowdown curve", farTopic}},
                  FUNCTION(partOf(e.declared.far).polynomial), Codec{polynomialFrom, numbersNode<std::vector<double>>}),
        makeField({"training.mode",
                   "Whether the workers wait for each other at every step",
                   "async",
                   {"Mode", trainingTopic, nullptr},
                   {trainingModeWords.begin(), trainingModeWords.end()}},
                  FUNCTION(trainingOf(e).mode), mode),
        makeField({"training.step_time",
                   "The a, b, c, d, e of a/w + b + c*w/p + d*w + e*p seconds a step",
                   "0.126, 0.418, 0.421, 0.0074, 0",
                   {"Step time", trainingTopic, whenSimulated}},
                  FUNCTION(partOf(e.truth.training).stepTime),
                  Codec{coefficientsFrom<5>, numbersNode<std::array<double, 5>>}),
        makeField({"training.steps_per_epoch",
                   "How many steps cover the data once",
                   "115",
                   {"Steps in an epoch", trainingTopic}},
                  FUNCTION(trainingOf(e).stepsPerEpoch), positive),
        makeField({"training.loss",
                   "The b0, b1, b2 of 1/(b0*epoch + b1) + b2",
                   "0.21, 1.07, 0.07",
                   {"Loss curve", trainingTopic, whenSimulated}},
                  FUNCTION(partOf(e.truth.training).loss), loss),
        makeField({"training.model_size",
                   "The size of its parameters, with which placement affects speed",
                   "102MB",
                   {"Model size", trainingTopic, whenSimulated}},
                  FUNCTION(partOf(e.truth.training).modelSize), memory),
        makeField({"training.network_rate",
                   "How fast parameters pass between nodes",
                   "735Mbit/s",
                   {"Rate between nodes", trainingTopic, whenSimulated}},
                  FUNCTION(partOf(e.truth.training).networkRate), parameterRate),
        makeField({"training.local_rate",
                   "How fast parameters pass within a node",
                   "2.5Gbit/s",
                   {"Rate within a node", trainingTopic, whenSimulated}},
                  FUNCTION(partOf(e.truth.training).localRate), parameterRate),
        makeField({"training.converge",
                   "A task without epochs ends when its loss falls by less",
                   "0.01",
                   {"Convergence", trainingTopic}},
                  FUNCTION(trainingOf(e).converge), positive),
        makeField({"training.ps.cpus", "CPUs of a parameter server", "3", {"Server's CPUs", trainingTopic}},
                  FUNCTION(trainingOf(e).server.cpus), cpus),
        makeField({"training.ps.memory", "Memory of a parameter server", "9GiB", {"Server's memory", trainingTopic}},
                  FUNCTION(trainingOf(e).server.memory), memory),
        makeField({"training.ps.gpus", "GPUs of a parameter server", "0", {"Server's GPUs", trainingTopic}},
                  FUNCTION(trainingOf(e).server.gpus), gpus),
        makeField({"training.ps.bandwidth",
                   "Bandwidth of a parameter server",
                   "1Gbit/s",
                   {"Server's bandwidth", trainingTopic}},
                  FUNCTION(trainingOf(e).server.bandwidth), rate),
        makeField({"training.worker.cpus", "CPUs of a worker", "2", {"Worker's CPUs", trainingTopic}},
                  FUNCTION(trainingOf(e).worker.cpus), cpus),
        makeField({"training.worker.memory", "Memory of a worker", "8GiB", {"Worker's memory", trainingTopic}},
                  FUNCTION(trainingOf(e).worker.memory), memory),
        makeField({"training.worker.gpus", "GPUs of a worker", "1", {"Worker's GPUs", trainingTopic}},
                  FUNCTION(trainingOf(e).worker.gpus), gpus),
        makeField(
            {"training.worker.bandwidth", "Bandwidth of a worker", "1Gbit/s", {"Worker's bandwidth", trainingTopic}},
            FUNCTION(trainingOf(e).worker.bandwidth), rate),
        stagesField(),
        iterationTimeField(),
        iterationsField(),
    };
    return fields;
}

} // namespace signalbox::formats
