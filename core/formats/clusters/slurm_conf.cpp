#include "core/formats/clusters/readers.h"
#include "core/formats/clusters/slurm_site.h"
#include "core/formats/input_limits.h"
#include "core/formats/text/hostlist.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

class SlurmConfReader {
public:
    explicit SlurmConfReader(LoadNotes& notes) : notes_(notes) {}

    SlurmSite read(const Source& source) {
        readFile(source);
        for (SlurmNode& node : site_.nodes) {
            if (const auto down = downStates_.find(node.machine.name); down != downStates_.end()) {
                node.set("state", down->second);
            }
        }
        return std::move(site_);
    }

private:
    void readFile(const Source& source) {
        open_.push_back(anchored({}, source.name()));
        for (Lines lines(source); const std::optional<std::string_view> first = lines.next();) {
            const Location where = source.at(lines.number());
            const auto content = [](std::string_view line) { return trim(line.substr(0, line.find('#'))); };
            std::string line(content(*first));
            while (line.ends_with('\\') && lines.peek()) {
                line.pop_back();
                const std::string_view more = *lines.next();
                line.append(line.ends_with(',') || line.ends_with(' ') || !more.starts_with(' ') ? "" : " ")
                    .append(content(more));
            }
            replaceAll(line, "\u00a0", " ");
            if (isOneOf(lower(line.substr(0, line.find_first_of(" \t"))), "include")) {
                include(std::string(trim(std::string_view(line).substr(std::string_view("include").size()))), source,
                        where);
            } else {
                locateErrors(where, [&] { readLine({slurmPairs(line), where}); });
            }
        }
        open_.pop_back();
    }

    /// A copy of the file is usually read away from the cluster, so the included one is also sought beside it.
    [[nodiscard]] std::vector<std::filesystem::path> placesOf(const std::filesystem::path& name,
                                                              const Source& source) const {
        std::vector<std::filesystem::path> places;
        std::filesystem::path tail;
        for (const std::filesystem::path& part : name.relative_path() | std::views::reverse) {
            tail = tail.empty() ? part : part / tail;
            if (const std::filesystem::path place = anchored(source.folder(), tail.string());
                std::ranges::count(open_, place) == 0) {
                places.insert(places.begin(), place);
            }
        }
        places.insert(name.is_absolute() ? places.end() : places.begin(), anchored(source.folder(), name.string()));
        return places;
    }

    void include(std::string name, const Source& source, const Location& where) {
        constexpr std::size_t deepest = 8;
        constexpr std::size_t mostIncludes = 1000;
        if (open_.size() > deepest || ++includes_ > mostIncludes) {
            throw InputError("the files include each other without end", "Remove the Include that closes the loop.",
                             where);
        }
        std::erase(name, '"');
        if (const std::string_view cluster = site_.option("clustername"); !cluster.empty()) {
            replaceAll(name, "%c", lower(cluster));
        }
        for (const std::filesystem::path& path : placesOf(name, source)) {
            if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
                return readFile(Source::fromFile(path));
            }
        }
        notes_.warn(where, fmt::format("the included file {} is not here, so any nodes in it are missing. Copy it "
                                       "beside this one.",
                                       shown(name)));
        site_.missingIncludes.push_back(std::move(name));
    }

    void readLine(SlurmRecord line) {
        if (line.pairs.empty()) {
            return;
        }
        const auto [kind, name] = line.pairs.front();
        if (kind == "nodename") {
            addNodes(name, line);
        } else if (kind == "partitionname") {
            line.pairs.insert(line.pairs.begin(), defaultPartition_.pairs.begin(), defaultPartition_.pairs.end());
            (lower(name) == "default" ? defaultPartition_ : site_.partitions.emplace_back()) = std::move(line);
        } else if (kind == "nodeset") {
            site_.nodeSets[name] = std::move(line);
        } else if (kind == "downnodes") {
            for (std::string& node : expandHostlist(name, limits::nodes)) {
                downStates_[std::move(node)] = line["state"].empty() ? "down" : line["state"];
            }
        } else {
            for (auto& [key, value] : line.pairs) {
                site_.options[key] = {std::move(value), line.where};
            }
        }
    }

    void addNodes(const std::string& names, const SlurmRecord& line) {
        SlurmNode node = defaultNode_;
        node.machine.line = line.where.line;
        for (const auto& [key, value] : line.pairs) {
            node.set(key, value);
        }
        if (lower(names) == "default") {
            defaultNode_ = node;
            return;
        }
        for (std::string& name : expandHostlist(names, limits::nodes - site_.nodes.size())) {
            site_.nodes.emplace_back(node).machine.name = std::move(name);
        }
    }

    LoadNotes& notes_;
    SlurmSite site_;
    SlurmNode defaultNode_;
    SlurmRecord defaultPartition_;
    std::map<std::string, std::string> downStates_;
    std::vector<std::filesystem::path> open_; ///< The file that is being read, after those that include it.
    std::size_t includes_ = 0;
};

} // namespace

SlurmSite siteInConf(const Source& source, LoadNotes& notes) {
    return SlurmConfReader(notes).read(source);
}

bool isSlurmConf(Input& input, FileKind /*expected*/) {
    const auto setsKnownKey = [](std::string_view line) {
        const std::string_view key = trim(line).substr(0, std::min<std::size_t>(trim(line).find('='), 20));
        return line.contains('=') && isOneOf(lower(key), "nodename partitionname clustername slurmctldhost");
    };
    const auto includesConf = [](std::string_view line) {
        return lower(line).starts_with("include ") && trim(line).ends_with(".conf");
    };
    const std::vector<std::string_view> lines = firstLines(input.source(), sampledSlurmLines);
    return !input.isDocument() &&
           (std::ranges::any_of(lines, setsKnownKey) || (!lines.empty() && std::ranges::all_of(lines, includesConf)));
}

Contents readSlurmConf(const Reading& reading) {
    SlurmSite site = siteInConf(reading.input.source(), reading.notes);
    if (site.nodes.empty() && !site.missingIncludes.empty()) {
        throw InputError(fmt::format("the included file {} is not here, and no other describes a node",
                                     shown(site.missingIncludes.front())),
                         "Copy it beside this one.");
    }
    Contents contents = contentsOfFile(std::move(site), reading);
    contents.rules.unmodelled.emplace_back(notInSlurmConf);
    return contents;
}

} // namespace signalbox::formats
