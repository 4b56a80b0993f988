#include "core/formats/clusters/slurm.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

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

SlurmPairs slurmPairs(std::string_view line) {
    SlurmPairs pairs;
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
    } else if (isOneOf(key, "boards sockets socketsperboard corespersocket threadspercore realmemory memspeclimit "
                            "cpuefctv corespeccount")) {
        counts_[std::string(key)] = countOf(key, value);
    } else if (key == "cpuspeclist" && !slurmList(value).empty()) {
        counts_["cpuspeclist"] =
            static_cast<double>(expandHostlist(fmt::format("cpu[{}]", value), limits::nodes, machine.line).size());
    } else if (key == "weight") {
        // Slurm's weights reach past the limit on other counts, to put a node last.
        const std::optional<double> weight = lower(value) == "infinite" ? UINT32_MAX : quickNumber(value);
        machine.weight =
            static_cast<std::uint32_t>(std::min<double>(weight ? *weight : countOf(key, value), UINT32_MAX));
    } else if (key == "reason") {
        setReason(value);
    } else if (key == "cpualloc") {
        allocated.cpus = slurmCount(value);
    } else if (key == "alloctres" && !value.empty()) {
        allocated = parseTres(value);
    } else if (key == "gres") {
        gpus_ = gpusInGres(value);
    } else if (isOneOf(key, "feature features availablefeatures")) {
        machine.features = slurmList(value);
    } else if (key == "partitions") {
        machine.partitions = slurmList(value);
    } else if (key == "state") {
        state = lower(value);
    }
}

/// Slurm writes "disk [root@2026-03-01T14:30:00]", and after that any further lines of the reason.
void SlurmNode::setReason(std::string_view text) {
    reason = trim(text);
    for (std::size_t open = text.find('['); open != std::string_view::npos; open = text.find('[', open + 1)) {
        const std::string_view stamp = text.substr(open, text.find_first_of("[]", open + 1) - open);
        const std::size_t at = stamp.rfind('@');
        if (at < stamp.size() - 1 && isDigit(stamp[at + 1])) {
            reason = trim(text.substr(0, open));
            reasonTime = stamp.substr(at + 1);
            return;
        }
    }
}

void SlurmNode::setSize(double cpus, double memoryMib, double gpus) {
    counts_ = {{"cpus", cpus}, {"realmemory", memoryMib}};
    gpus_.count = std::min(gpus, limits::processors);
}

bool SlurmNode::isDown() const {
    return state.starts_with("down") || state.contains("drain") || state.starts_with("drng") || state.contains("fail");
}

void SlurmNode::computeResources() {
    const auto count = [&](std::string_view key, double fallback) {
        const auto found = counts_.find(key);
        return found == counts_.end() || found->second == 0 ? fallback : found->second;
    };
    const double sockets = count("sockets", count("boards", 1) * count("socketsperboard", 1));
    const double cores = sockets * count("corespersocket", 1);
    const double all = count("cpus", cores * count("threadspercore", 1));
    // A node may count its cores as its CPUs although they have several threads.
    const double cpusOfCore = all > cores ? count("threadspercore", 1) : 1;
    const double keptForSystem = count("cpuspeclist", count("corespeccount", 0) * cpusOfCore);
    const double cpus = count("cpuefctv", std::max(all - keptForSystem, 1.0));
    machine.resources.cpus = Cpus::of(std::min(cpus, limits::processors));
    // Slurm's default of 1 MB means that memory is not scheduled.
    const double memory = count("realmemory", 1) - count("memspeclimit", 0);
    machine.resources.memory = memory > 1 ? mebibytes(memory) : Bytes::unlimited();
    machine.resources.gpus = Gpus::of(gpus_.count);
    machine.model = fmt::format("{}{}", gpus_.models, fmt::join(machine.features, ","));
}

void sortByName(std::vector<SlurmNode>& nodes) {
    std::ranges::sort(nodes, [](const SlurmNode& a, const SlurmNode& b) {
        return ::strverscmp(a.machine.name.c_str(), b.machine.name.c_str()) < 0;
    });
}

} // namespace signalbox::formats
