#include "core/formats/input_limits.h"
#include "core/formats/task_collector.h"
#include "core/formats/text/strings.h"
#include "core/formats/traces/readers.h"
#include "core/model/advice.h"
#include "core/model/random.h"

#include <fmt/format.h>

namespace signalbox::formats {
namespace {

namespace fs = std::filesystem;

/// The hashes have 64 digits. Twelve of each still tell millions of functions apart.
std::string azureName(std::string_view app, std::string_view function) {
    const auto brief = [](std::string_view hash) { return hash.size() == 64 ? hash.substr(0, 12) : hash; };
    return fmt::format("{}/{}", brief(app), brief(function));
}

/// The file in the folder whose name has this word and, if there are several, the same day as `like` ("d01").
fs::path azureTable(const fs::path& folder, std::string_view word, const std::string& like) {
    std::vector<fs::path> found;
    std::error_code error;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error); !error && entry != fs::end(entry);
         entry.increment(error)) {
        if (const std::string name = lower(entry->path().filename().string());
            name.contains(word) && name.contains(".csv")) {
            found.push_back(entry->path());
        }
    }
    std::ranges::sort(found);
    for (const std::string_view part : split(like, "._-")) {
        if (part.starts_with('d') && allDigits(part.substr(1))) {
            std::erase_if(found, [&](const fs::path& path) { return !path.filename().string().contains(part); });
        }
    }
    return found.empty() ? fs::path() : found.front();
}

/// Azure publishes counts for each minute and percentiles of the run time, from which single calls are drawn.
class Azure2019Reader {
public:
    explicit Azure2019Reader(const Reading& reading) : reading_(reading), collector_(reading) {}

    Contents read() {
        if (const fs::path path = beside("memory"); !path.empty()) {
            readMemory(Input(Source::fromFile(path)));
        }
        readDurations(Input(Source::fromFile(requireBeside("duration"))));
        Input& given = reading_.input;
        if (given.layout() != nullptr && allDigits(given.layout()->headings.back())) {
            readCounts(given);
        } else {
            Input invocations(Source::fromFile(requireBeside("invocation")));
            readCounts(invocations);
        }
        expand();
        return {.tasks = collector_.finish(), .functions = std::move(functions_), .windowApplied = true};
    }

private:
    static constexpr std::array<int, 7> percentiles{0, 1, 25, 50, 75, 99, 100};
    using Quantiles = std::array<double, percentiles.size()>;

    struct Calls {
        std::uint32_t function;
        std::uint32_t count;
    };
    struct Profile {
        FunctionId function;
        UserId owner;
        Quantiles milliseconds;
        std::size_t line;
    };

    [[nodiscard]] fs::path beside(std::string_view word) const {
        const fs::path own = reading_.input.name();
        return azureTable(own.parent_path(), word, own.filename().string());
    }

    [[nodiscard]] fs::path requireBeside(std::string_view word) const {
        const fs::path path = beside(word);
        if (path.empty()) {
            throw InputError(fmt::format("Azure's table of {}s is not beside this one", word),
                             fmt::format("Put that day's CSV file, with '{}' in its name, in the same folder.", word));
        }
        return path;
    }

    /// A row that cannot be read is left out here, and so counted where its function's calls are skipped.
    static void forEachReadableRow(Table& table, const std::function<void()>& readRow) {
        while (table.next()) {
            try {
                readRow();
            } catch (const RowError&) {
                continue;
            }
        }
    }

    void readMemory(Input input) {
        Table table = input.table("hashapp averageallocatedmb");
        const Column app = table.find("hashapp");
        const Column function = table.find("hashfunction");
        const Column average = table.find("averageallocatedmb");
        forEachReadableRow(table, [&] {
            const Bytes size = required(table.bytes(average, mebibytes(1)), table, average);
            memory_[azureName(table.text(app), table.text(function))] = size;
        });
    }

    void readDurations(Input input) {
        Table table = input.table("hashapp hashfunction average");
        const Column app = table.find("hashapp");
        const Column function = table.find("hashfunction");
        std::array<Column, percentiles.size()> columns;
        std::ranges::transform(percentiles, columns.begin(),
                               [&](int rank) { return table.find(fmt::format("percentileaverage{} average", rank)); });
        forEachReadableRow(table, [&] {
            Quantiles quantiles{};
            std::ranges::transform(columns, quantiles.begin(), [&](Column column) {
                return std::min(required(table.number(column), table, column), limits::seconds);
            });
            std::ranges::sort(quantiles);
            durations_[azureName(table.text(app), table.text(function))] = quantiles;
        });
    }

    void readCounts(Input& input) {
        Table table = input.table("hashapp hashfunction");
        const Column owner = table.find("hashowner");
        const Column app = table.find("hashapp");
        const Column function = table.find("hashfunction");
        std::vector<std::pair<Column, std::vector<Calls>*>> columns;
        for (std::size_t i = 0; i < table.headings().size(); ++i) {
            if (const std::string& heading = table.headings()[i]; allDigits(heading) && heading.size() < 8) {
                columns.emplace_back(Column(i), &minutes_[std::stoi(heading)]);
            }
        }
        std::vector<std::uint32_t> counts(columns.size());
        collector_.forEachRow(table, [&] {
            const std::string name = azureName(table.text(app), table.text(function));
            const auto quantiles = durations_.find(name);
            if (quantiles == durations_.end()) {
                return collector_.skip(table.line(), "the table of durations has no readable row for its function");
            }
            std::ranges::transform(columns, counts.begin(), [&](const auto& entry) {
                return table.text(entry.first) == "0" ? 0 : wholeNumberIn(table, entry.first, UINT32_MAX).value_or(0);
            });
            for (std::size_t i = 0; i < columns.size(); ++i) {
                if (counts[i] > 0) {
                    columns[i].second->push_back({static_cast<std::uint32_t>(profiles_.size()), counts[i]});
                }
            }
            const FunctionId id = collector_.function(name);
            profiles_.push_back(
                {id, collector_.user(table.text(owner).substr(0, 12)), quantiles->second, table.line()});
            if (id.index() == functions_.size()) {
                const auto own = memory_.find(name);
                Function& declared = functions_.emplace_back().declared;
                declared.name = name;
                declared.request.memory = own != memory_.end() ? own->second : memory_[azureName(table.text(app), "")];
            }
        });
    }

    /// Times of 0 are rounded down from under a millisecond.
    static Duration drawDuration(const Quantiles& milliseconds, double share) {
        constexpr double leastMilliseconds = 0.5;
        const double rank = share * 100;
        const auto above = static_cast<std::size_t>(std::ranges::lower_bound(percentiles, rank) - percentiles.begin());
        const double part = (rank - percentiles[above - 1]) / (percentiles[above] - percentiles[above - 1]);
        return fromSeconds(std::max(std::lerp(milliseconds[above - 1], milliseconds[above], part), leastMilliseconds) /
                           1e3);
    }

    /// The window is applied here, since a whole day of the full trace is far past the limit on tasks.
    void expand() {
        const TimeWindow& window = reading_.options.window;
        std::erase_if(minutes_, [](const auto& entry) { return entry.second.empty(); });
        const int origin = minutes_.empty() ? 0 : minutes_.begin()->first;
        const auto startOf = [&](int minute) { return Duration(std::chrono::minutes(minute - origin)); };
        std::erase_if(minutes_, [&](const auto& entry) {
            return startOf(entry.first + 1) <= window.from || startOf(entry.first) >= window.to;
        });
        std::size_t total = 0;
        for (const auto& [minute, calls] : minutes_) {
            std::ranges::for_each(calls, [&](const Calls& some) { total += some.count; });
        }
        if (total > limits::tasks) {
            throw InputError(
                fmt::format("the counts stand for {} calls, more than the limit of {} tasks", total, limits::tasks),
                advise(Advice::TakePart));
        }
        collector_.expect(total);
        std::vector<std::tuple<Duration, std::uint32_t, Duration>> drawn;
        std::size_t done = 0;
        for (const auto& [minute, calls] : minutes_) {
            drawn.clear();
            for (const auto [index, count] : calls) {
                Random random(reading_.options.seed, Purpose::Workload, index, static_cast<std::uint64_t>(minute));
                for (std::uint32_t i = 0; i < count; ++i) {
                    const Duration at = startOf(minute) + Duration(random.below(60'000'000));
                    drawn.emplace_back(at, index, drawDuration(profiles_[index].milliseconds, random.uniform()));
                }
            }
            std::ranges::sort(drawn);
            for (const auto& [at, index, duration] : drawn) {
                if (const Profile& profile = profiles_[index]; at >= window.from && at < window.to) {
                    TaskRow row = recordedRow(Time(at), duration);
                    row.function = profile.function;
                    row.user = profile.owner;
                    collector_.add(std::move(row), {}, profile.line);
                }
            }
            done += drawn.size();
            reading_.input.source().reportParsed(static_cast<double>(done) / static_cast<double>(total));
        }
        reading_.notes.warn(
            reading_.input.source().at(),
            fmt::format("the calls of {} were drawn from their counts for each minute and their percentiles of "
                        "run time, with the seed {}.",
                        counted(profiles_.size(), "function"), reading_.options.seed));
    }

    const Reading& reading_;
    TaskCollector collector_;
    std::map<std::string, Bytes> memory_;
    std::map<std::string, Quantiles> durations_;
    std::map<int, std::vector<Calls>> minutes_;
    std::vector<Profile> profiles_;
    std::vector<FunctionEntry> functions_;
};

} // namespace

fs::path traceFileIn(const fs::path& path) {
    std::error_code error;
    const fs::path table = fs::is_directory(path, error) ? azureTable(path, "invocation", "") : fs::path();
    return table.empty() ? path : table;
}

Contents readAzure2019(const Reading& reading) {
    return Azure2019Reader(reading).read();
}

Contents readAzure2021(const Reading& reading) {
    Table table = reading.input.table("endtimestamp duration");
    const Column app = table.find("app");
    const Column function = table.find("func");
    const Column end = table.find("endtimestamp");
    const Column running = table.find("duration");
    table.markNumeric(end);
    table.markNumeric(running);
    TaskCollector collector(reading);
    collector.forEachRow(table, [&] {
        const Duration duration = required(table.duration(running), table, running);
        const Time arrival = required(collector.time(table, end), table, end) - duration;
        if (arrival < Time()) {
            collector.note(table.line(), "began before the trace, and arrived at its start instead");
        }
        TaskRow row = recordedRow(std::max(arrival, Time()), duration);
        row.function = collector.function(azureName(table.text(app), table.text(function)));
        // The log has no queueing, so it says nothing that a run "as recorded" could show.
        collector.add(std::move(row), {}, table.line());
    });
    return {.tasks = collector.finish()};
}

} // namespace signalbox::formats
