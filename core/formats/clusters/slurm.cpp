#include "core/formats/clusters/slurm.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace signalbox::formats {
namespace {

double slurmCount(std::string_view text) {
    return std::min(quickNumber(text).value_or(0), limits::processors);
}

/// The items of a list that commas separate; none for Slurm's words for nothing.
std::vector<std::string> slurmList(std::string_view text) {
    return textsOf(split(isOneOf(lower(text), "(null) n/a") ? "" : text, ","));
}

} // namespace

Tres parseTres(std::string_view text) {
    Tres tres;
    double typedGpus = 0;
    for (const std::string_view item : split(text, ",")) {
        const std::string_view key = item.substr(0, item.find('='));
        const std::string_view value = item.substr(std::min(key.size() + 1, item.size()));
        if (key == "cpu") {
            tres.cpus = slurmCount(value);
        } else if (key == "node") {
            tres.nodes = slurmCount(value);
        } else if (key == "mem") {
            tres.memory = parseBytes(value, mebibytes(1));
        } else if (key == "gres/gpu") {
            tres.gpus = slurmCount(value);
        } else if (key.starts_with("gres/gpu:")) {
            typedGpus += slurmCount(value);
        }
    }
    // Where both are given, the typed counts break down the plain one.
    tres.gpus = std::max(tres.gpus, typedGpus);
    return tres;
}

GresGpus gpusInGres(std::string_view text) {
    GresGpus gpus;
    for (std::string_view item : split(text, ",")) {
        item = item.substr(0, item.find('('));
        item.remove_prefix(item.starts_with("gres:") || item.starts_with("gres/") ? 5 : 0);
        const std::vector<std::string_view> parts = split(item, ":=");
        if (parts.empty() || parts.front() != "gpu") {
            continue;
        }
        const bool numbered = allDigits(parts.back());
        gpus.count = std::min(gpus.count + (numbered ? slurmCount(parts.back()) : 1), limits::processors);
        if (parts.size() > (numbered ? 2U : 1U)) {
            gpus.models.append(parts[1]).append(" ");
        }
    }
    return gpus;
}

std::vector<std::pair<std::string, std::string>> slurmPairs(std::string_view line) {
    std::vector<std::pair<std::string, std::string>> pairs;
    for (std::size_t mark = line.find('='); mark != std::string_view::npos; mark = line.find('=')) {
        const std::string_view before = trim(line.substr(0, mark));
        const std::string key = lower(before.substr(before.find_last_of(" \t") + 1));
        // slurm.conf allows blanks on both sides of '=', whereas scontrol writes "Key= Next=1" for an empty value.
        const bool spaced = mark > 0 && (line[mark - 1] == ' ' || line[mark - 1] == '\t');
        line.remove_prefix(mark + 1);
        const std::string_view next = trim(line);
        if (spaced || !next.substr(0, next.find_first_of(" \t")).contains('=')) {
            line = next;
        }
        const bool quoted = line.starts_with('"');
        const std::size_t end = std::min(quoted ? line.find('"', 1) : line.find_first_of(" \t"), line.size());
        pairs.emplace_back(key, quoted ? line.substr(1, end - 1) : line.substr(0, end));
        line.remove_prefix(std::min(end + (quoted ? 1 : 0), line.size()));
    }
    return pairs;
}

double SlurmNode::countOf(std::string_view key, std::string_view value) const {
    const std::optional<double> count = allDigits(value) ? quickNumber(value) : std::nullopt;
    if (!count || *count > limits::processors) {
        throw InputError(fmt::format("{} is not a value of {}", shown(value), key),
                         "Give a whole number; memory is in MB.", {.line = machine.line});
    }
    return *count;
}

void SlurmNode::set(std::string_view key, std::string_view value) {
    if (isOneOf(key, "cpus procs cputot")) {
        counts_["cpus"] = countOf(key, value);
    } else if (isOneOf(
                   key,
                   "boards sockets socketsperboard corespersocket threadspercore realmemory memspeclimit cpuefctv")) {
        counts_[std::string(key)] = countOf(key, value);
    } else if (key == "gres") {
        gpus_ = gpusInGres(value);
    } else if (isOneOf(key, "feature features availablefeatures")) {
        features_ = fmt::format("{}", fmt::join(slurmList(value), ","));
    } else if (key == "partitions") {
        machine.partitions = slurmList(value);
    } else if (key == "state") {
        state = lower(value);
    }
}

void SlurmNode::computeResources() {
    const auto count = [&](std::string_view key, double fallback) {
        const auto found = counts_.find(key);
        return found == counts_.end() || found->second == 0 ? fallback : found->second;
    };
    const double sockets = count("sockets", count("boards", 1) * count("socketsperboard", 1));
    const double cpus =
        count("cpuefctv", count("cpus", sockets * count("corespersocket", 1) * count("threadspercore", 1)));
    machine.resources.cpus = Cpus::of(std::min(cpus, limits::processors));
    // Slurm's default of 1 MB means that memory is not scheduled.
    const double memory = count("realmemory", 1) - count("memspeclimit", 0);
    machine.resources.memory = memory > 1 ? mebibytes(memory) : Bytes::unlimited();
    machine.resources.gpus = Gpus::of(gpus_.count);
    machine.model = gpus_.models + features_;
}

std::vector<EndpointEntry> endpointsOf(std::vector<SlurmNode> nodes, const Reading& reading) {
    const auto warn = [&](std::size_t count, std::string_view text) {
        if (count > 0) {
            reading.notes.warn(reading.input.source().at(), fmt::format("{} {}.", counted(count, "node"), text));
        }
    };
    const bool partitioned =
        std::ranges::any_of(nodes, [](const SlurmNode& node) { return !node.machine.partitions.empty(); });
    std::vector<Machine> machines;
    std::size_t unusable = 0;
    std::size_t down = 0;
    for (SlurmNode& node : nodes) {
        node.computeResources();
        if (const bool future = node.state.contains("future");
            future || (partitioned && node.machine.partitions.empty())) {
            ++unusable;
            ++reading.notes.skipped;
            reading.notes.problems.push_back({reading.input.source().at(node.machine.line),
                                              fmt::format("the node {} is {}", shown(node.machine.name),
                                                          future ? "in the state FUTURE" : "in no partition")});
            continue;
        }
        down += node.state.starts_with("down") || node.state.contains("drain") || node.state.contains("fail") ? 1 : 0;
        machines.push_back(std::move(node.machine));
    }
    warn(unusable, "in no partition or in the state FUTURE got no endpoint");
    warn(down, "down or drained at the time counted as working");
    return endpointsOf(std::move(machines), backendNamed("slurm"));
}

} // namespace signalbox::formats
