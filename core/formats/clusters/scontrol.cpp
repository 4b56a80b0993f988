// What `scontrol show` says of a running Slurm's options, nodes and partitions.

#include "core/formats/clusters/readers.h"
#include "core/formats/clusters/slurm_site.h"
#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

/// The name in a line such as "PriorityMaxAge   = 7-00:00:00", else empty.
std::string_view shownOptionName(std::string_view line) {
    const std::size_t mark = line.find(" =");
    const std::string_view name = mark == std::string_view::npos ? "" : trim(line.substr(0, mark));
    return name.find_first_of(" =") == std::string_view::npos ? name : "";
}

} // namespace

std::vector<SlurmNode> nodesOfPartitions(std::vector<SlurmRecord> partitions) {
    using Amounts = std::array<double, 3>; // CPUs, MiB and GPUs.
    std::ranges::stable_sort(partitions, {}, [](const SlurmRecord& record) { return record.number("totalnodes"); });
    std::map<std::string, Amounts> sizes;
    std::vector<SlurmNode> nodes;
    for (const SlurmRecord& partition : partitions) {
        const Tres tres = parseTres(partition["tres"]);
        Amounts left{partition.number("totalcpus").value_or(0), toMebibytes(tres.memory.value_or(Bytes())), tres.gpus};
        std::vector<std::string> names =
            expandHostlist(partition["nodes"], limits::nodes - nodes.size(), partition.where.line);
        std::erase_if(names, [&](const std::string& name) {
            const auto known = sizes.find(name);
            if (known != sizes.end()) {
                std::ranges::transform(left, known->second, left.begin(), std::minus());
            }
            return known != sizes.end();
        });
        for (double& amount : left) {
            amount = std::floor(
                std::clamp(amount / std::max(static_cast<double>(names.size()), 1.0), 0.0, limits::processors));
        }
        for (std::string& name : names) {
            sizes[name] = left;
            SlurmNode& node = nodes.emplace_back();
            node.machine = {.name = std::move(name), .line = partition.where.line};
            node.setSize(left[0], left[1], left[2]);
        }
    }
    sortByName(nodes);
    return nodes;
}

SlurmSite siteShownByScontrol(const Source& source) {
    SlurmSite site{.partitions = scontrolRecords(source, "PartitionName")};
    for (const SlurmRecord& record : scontrolRecords(source, "NodeName")) {
        SlurmNode& node = site.nodes.emplace_back();
        node.machine = {.name = std::string(record["nodename"]), .line = record.where.line};
        for (const auto& [key, value] : record.pairs) {
            locateErrors(record.where, [&] { node.set(key, value); });
        }
    }
    for (Lines lines(source); const std::optional<std::string_view> line = lines.next();) {
        if (const std::string_view name = shownOptionName(*line); !name.empty()) {
            const std::string_view value = trim(line->substr(line->find('=') + 1));
            site.options[lower(name)] = {std::string(value == "(null)" ? "" : value), source.at(lines.number())};
        }
    }
    return site;
}

bool isScontrol(Input& input, FileKind /*expected*/) {
    const std::vector<std::string_view> lines = firstLines(input.source(), sampledSlurmLines);
    const auto shows = [&](std::string_view opening, std::string_view key) {
        return std::ranges::any_of(lines, [&](std::string_view line) { return line.contains(key); }) &&
               std::ranges::any_of(lines, [&](std::string_view line) { return trim(line).starts_with(opening); });
    };
    return !input.isDocument() &&
           (shows("NodeName=", " CPUTot=") || shows("PartitionName=", " TotalCPUs=") ||
            shows("Configuration data as of", " = ") || shows("SLURM_VERSION ", "SchedulerType "));
}

Contents readScontrol(const Reading& reading) {
    const Source& source = reading.input.source();
    SlurmSite site = siteShownByScontrol(source);
    if (site.nodes.empty() && !site.partitions.empty()) {
        site.nodes = nodesOfPartitions(site.partitions);
        reading.notes.warn(source.at(), "a partition gives only its totals, so its nodes were guessed to be alike. "
                                        "'scontrol show node' gives their real sizes.");
    } else if (site.nodes.empty() && !site.options.empty()) {
        reading.notes.warn(source.at(), "this gives Slurm's settings and no nodes. Add the output of 'scontrol show "
                                        "node' and 'scontrol show partition' to it.");
        return contentsOf(std::move(site), source.at(), reading.notes);
    }
    return contentsOfFile(std::move(site), reading);
}

} // namespace signalbox::formats
