#include "core/formats/input_limits.h"
#include "core/formats/native/fields.h"

#include <fmt/format.h>

#include <numeric>

#define FUNCTION(member) SIGNALBOX_MEMBER(FunctionEntry, member)

namespace signalbox::formats {
namespace {

constexpr std::array<std::string_view, 2> trainingModeWords{"sync", "async"};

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

Duration sumOf(const std::vector<Duration>& stages) {
    return std::accumulate(stages.begin(), stages.end(), Duration{});
}

/// If the iteration's time was the sum of the old stages, it becomes the sum of the new ones.
Field<FunctionEntry> stagesField() {
    return {{"stages", "One iteration's times on storage, CPU, GPU and network; or three", "20ms, 80ms, 150ms, 40ms"},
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
    return {{"iteration_time", "One iteration when it runs alone; by default the sum of the stages", "300ms"},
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
    return {{"iterations", "Simulated: sets the duration to so many iterations", "5000"},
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

    static const std::vector<Field<FunctionEntry>> fields{
        makeField({"name", "Its name", "resize"}, FUNCTION(e.declared.name), text),
        makeField({"cpus", "CPUs of each task", "2"}, FUNCTION(e.declared.request.cpus), cpus),
        makeField({"memory", "Memory of each task", "512MiB"}, FUNCTION(e.declared.request.memory), memory),
        makeField({"gpus", "GPUs of each task", "1"}, FUNCTION(e.declared.request.gpus), gpus),
        makeField({"bandwidth", "Network bandwidth of each task", "1Gbit/s"}, FUNCTION(e.declared.request.bandwidth),
                  rate),
        makeField({"duration", "Simulated: the run time at speed 1", "10s"}, FUNCTION(e.truth.duration),
                  optionalOf<codecs::time>()),
        makeField({"speed", "Simulated: replaces the endpoint's speed in these groups", "{gpu: 8}"},
                  FUNCTION(e.truth.speedInGroup), mapOf<positive>()),
        makeField({"startup", "Simulated: the time before it makes progress; or a list, for 1, 2, 4... GPUs", "10s"},
                  FUNCTION(e.declared.startup), Codec{timesFrom, timesNode}),
        makeField({"time_limit", "The longest that one attempt may run", "1h"}, FUNCTION(e.declared.timeLimit), limit),
        makeField({"slo", "A task's deadline, counted from its arrival", "60s"}, FUNCTION(e.declared.slo), limit),
        makeField({"repeatable", "A task may run more than once", "true"}, FUNCTION(e.declared.repeatable),
                  optionalOf<flag>()),
        makeField({"imports", "Packages that it imports", "numpy, pandas"}, FUNCTION(e.declared.imports), texts),
        makeField({"command", "What a live run starts; {name} is a column or argument", "convert {input} {outputs}"},
                  FUNCTION(e.declared.command), exactText),
        makeField({"python", "A Python function, in place of a command", "work.py:resize"}, FUNCTION(e.declared.python),
                  text),
        makeField({"shell", "The shell that runs its commands", "zsh"}, FUNCTION(e.declared.shell), text),
        makeField({"files", "Inputs that each of its tasks gets beside its own", "job.sh, in/{id}.dat"},
                  FUNCTION(e.declared.files), texts),
        makeField({"outputs", "Paths or globs to fetch", "out/*.png"}, FUNCTION(e.declared.outputs), texts),
        makeField({"constraint", "Slurm: the node features that its tasks ask for", "avx2"},
                  FUNCTION(e.declared.constraint), text),
        makeField({"gpu_type", "Slurm: the type of GPU that its tasks ask for", "a100"}, FUNCTION(e.declared.gpuType),
                  text),
        makeField({"far.min_ratio", "The least share of its memory that must be local", "0.65"},
                  FUNCTION(partOf(e.declared.far).minRatio), Codec{ratioFrom, positive.write}),
        makeField({"far.duration_polynomial", "Seconds by local share, highest power first", "-100, 350"},
                  FUNCTION(partOf(e.declared.far).polynomial), Codec{polynomialFrom, numbersNode<std::vector<double>>}),
        makeField({"training.mode", "sync or async", "async"}, FUNCTION(trainingOf(e).mode), mode),
        makeField({"training.step_time", "Simulated: a, b, c, d, e of a/w + b + c*w/p + d*w + e*p seconds a step",
                   "0.126, 0.418, 0.421, 0.0074, 0"},
                  FUNCTION(partOf(e.truth.training).stepTime),
                  Codec{coefficientsFrom<5>, numbersNode<std::array<double, 5>>}),
        makeField({"training.steps_per_epoch", "Steps in an epoch", "115"}, FUNCTION(trainingOf(e).stepsPerEpoch),
                  positive),
        makeField({"training.loss", "Simulated: b0, b1, b2 of 1/(b0*epoch + b1) + b2", "0.21, 1.07, 0.07"},
                  FUNCTION(partOf(e.truth.training).loss), loss),
        makeField({"training.converge", "A task without epochs ends when its loss falls by less", "0.01"},
                  FUNCTION(trainingOf(e).converge), positive),
        makeField({"training.ps.cpus", "CPUs of a parameter server", "3"}, FUNCTION(trainingOf(e).server.cpus), cpus),
        makeField({"training.ps.memory", "Memory of a parameter server", "9GiB"}, FUNCTION(trainingOf(e).server.memory),
                  memory),
        makeField({"training.ps.gpus", "GPUs of a parameter server", "0"}, FUNCTION(trainingOf(e).server.gpus), gpus),
        makeField({"training.ps.bandwidth", "Bandwidth of a parameter server", "1Gbit/s"},
                  FUNCTION(trainingOf(e).server.bandwidth), rate),
        makeField({"training.worker.cpus", "CPUs of a worker", "2"}, FUNCTION(trainingOf(e).worker.cpus), cpus),
        makeField({"training.worker.memory", "Memory of a worker", "8GiB"}, FUNCTION(trainingOf(e).worker.memory),
                  memory),
        makeField({"training.worker.gpus", "GPUs of a worker", "1"}, FUNCTION(trainingOf(e).worker.gpus), gpus),
        makeField({"training.worker.bandwidth", "Bandwidth of a worker", "1Gbit/s"},
                  FUNCTION(trainingOf(e).worker.bandwidth), rate),
        stagesField(),
        iterationTimeField(),
        iterationsField(),
    };
    return fields;
}

} // namespace signalbox::formats
