// sinfo's text, with whatever columns were asked for.

#include "core/formats/clusters/slurm_site.h"
#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace signalbox::formats {
namespace {

struct SinfoHeader {
    char separator = ' ';
    std::vector<std::string> keys;
};

std::vector<std::string> sinfoCells(std::string_view line, char separator) {
    if (separator == ' ') {
        return textsOf(split(line, " \t"));
    }
    const std::vector<std::string> cells = absl::StrSplit(std::string(line), separator);
    return textsOf(cells, trim);
}

std::optional<SinfoHeader> sinfoHeaderIn(std::string_view line) {
    const std::size_t mark = line.find_first_of("|;,\t");
    const char separator = mark == std::string_view::npos ? ' ' : line[mark];
    const std::vector<std::string> headings = sinfoCells(line, separator);
    const auto has = [&](std::string_view names) {
        return std::ranges::any_of(headings, [&](const std::string& heading) { return isOneOf(heading, names); });
    };
    // squeue and sacct can print the same headings, about jobs.
    if (!has("NODELIST HOSTNAMES") || !has("CPUS CPUS(A/I/O/T) S:C:T") || has("JOBID ST NAME")) {
        return std::nullopt;
    }
    return SinfoHeader{separator, textsOf(headings, keyOf)};
}

class SinfoTableReader {
public:
    SinfoTableReader(const Source& source, LoadNotes& notes) : source_(source), notes_(notes) {}

    SlurmSite read() {
        std::optional<SinfoHeader> header;
        for (Lines lines(source_); const std::optional<std::string_view> line = lines.next();) {
            if (std::optional<SinfoHeader> found = sinfoHeaderIn(*line)) {
                header = std::move(found);
            } else if (header && !trim(*line).empty() && !line->starts_with('#')) {
                const SlurmRecord row = rowOf(*header, *line, source_.at(lines.number()));
                locateErrors(row.where, [&] { addRow(row); });
            }
        }
        if (unlike_) {
            warnOfUnlikeNodes(source_, notes_);
        }
        if (cutFeatures_) {
            notes_.warn(source_.at(), "sinfo cut the nodes' features short. 'scontrol show node' gives them whole.");
        }
        return std::move(site_);
    }

private:
    static SlurmRecord rowOf(const SinfoHeader& header, std::string_view line, Location where) {
        std::vector<std::string> cells = sinfoCells(line, header.separator);
        if (cells.size() < header.keys.size() ||
            (cells.size() > header.keys.size() && header.keys.back() != "reason")) {
            throw InputError(
                fmt::format("the row has {} and the header {}", counted(cells.size(), "column"), header.keys.size()),
                "Export the nodes with 'scontrol show node', or separate sinfo's columns by '|'.", std::move(where));
        }
        SlurmRecord row{.where = std::move(where)};
        for (std::size_t i = 0; i < header.keys.size(); ++i) {
            row.pairs.emplace_back(header.keys[i], std::move(cells[i]));
        }
        return row;
    }

    /// "32+" stands for nodes that have at least 32.
    void setLeast(SlurmNode& node, std::string_view key, std::string_view value) {
        unlike_ = unlike_ || value.ends_with('+');
        if (!value.empty()) {
            node.set(key, value.substr(0, value.find('+')));
        }
    }

    SlurmNode nodeOf(const SlurmRecord& row, std::size_t count) {
        constexpr std::size_t featuresWidth = 8;
        SlurmNode node;
        node.machine.line = row.where.line;
        if (const std::vector<std::string_view> parts = split(row["sct"], ":"); parts.size() == 3) {
            setLeast(node, "sockets", parts[0]);
            setLeast(node, "corespersocket", parts[1]);
            setLeast(node, "threadspercore", parts[2]);
        }
        if (const std::string_view states = row["cpusaiot"]; !states.empty() && !row.has("cpus")) {
            const double total = quickNumber(states.substr(states.rfind('/') + 1)).value_or(0);
            node.set("cpus", fmt::format("{:.0f}", std::floor(total / static_cast<double>(count))));
            unlike_ = unlike_ || count > 1;
        }
        setLeast(node, "cpus", row["cpus"]);
        setLeast(node, "realmemory", row["memory"]);
        setLeast(node, "weight", row["weight"]);
        node.set("gres", row["gres"]);
        node.set("features", row["availfeatures availfe features"]);
        node.set("state", row["state"]);
        cutFeatures_ = cutFeatures_ || row["availfe"].size() >= featuresWidth;
        return node;
    }

    void addRow(const SlurmRecord& row) {
        std::vector<std::string> names =
            expandHostlist(row[row.has("nodelist") ? "nodelist" : "hostnames"], limits::nodes - site_.nodes.size());
        if (names.empty()) { // A partition without nodes.
            return;
        }
        const SlurmNode like = nodeOf(row, names.size());
        const std::string_view partition = row["partition"].substr(0, row["partition"].find('*'));
        for (std::string& name : names) {
            const auto [entry, added] = positions_.try_emplace(name, site_.nodes.size());
            if (added) {
                site_.nodes.emplace_back(like).machine.name = std::move(name);
            }
            std::vector<std::string>& own = site_.nodes[entry->second].machine.partitions;
            if (!partition.empty() && std::ranges::count(own, partition) == 0) {
                own.emplace_back(partition);
            }
        }
        const auto nameOf = [](const SlurmRecord& record) { return record["partitionname"]; };
        if (!partition.empty() && std::ranges::count(site_.partitions, partition, nameOf) == 0) {
            site_.partitions.push_back({{{"partitionname", std::string(partition)},
                                         {"maxtime", std::string(row["timelimit"])},
                                         {"prioritytier", std::string(row["priotier"])},
                                         {"priorityjobfactor", std::string(row["priojobfactor"])},
                                         {"oversubscribe", std::string(row["oversubscribe"])},
                                         {"preemptmode", std::string(row["preemptmode"])}},
                                        row.where});
        }
    }

    const Source& source_;
    LoadNotes& notes_;
    SlurmSite site_;
    std::map<std::string, std::size_t> positions_;
    bool unlike_ = false;
    bool cutFeatures_ = false;
};

} // namespace

bool isSinfoTable(const Source& source) {
    // With --long, the date stands above the header.
    return std::ranges::any_of(firstLines(source, 2),
                               [](std::string_view line) { return sinfoHeaderIn(line).has_value(); });
}

SlurmSite siteInSinfoTable(const Source& source, LoadNotes& notes) {
    return SinfoTableReader(source, notes).read();
}

} // namespace signalbox::formats
