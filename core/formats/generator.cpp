#include "core/formats/generator.h"

#include "core/formats/input_limits.h"
#include "core/formats/native/draws.h"
#include "core/formats/native/task_columns.h"
#include "core/formats/native/task_reader.h"
#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>

namespace signalbox {
namespace formats {
namespace {

/// Keys of the random streams of one task, beside those of its columns.
enum Stream : std::uint8_t { ArrivalStream, MixStream, UserStream };

/// Seconds after the start, in order.
std::vector<double> arrivalTimes(const GeneratorSpec& spec) {
    constexpr double dailySwing = 0.8;
    const double span = toSeconds(spec.over);
    const double gap = span / static_cast<double>(spec.count);
    Random random(spec.seed, Purpose::Workload, 0, ArrivalStream);
    std::vector<double> times(spec.count);
    double now = 0;
    for (std::size_t i = 0; i < times.size(); ++i) {
        times[i] = now;
        switch (spec.arrivals) {
        case ArrivalProcess::Poisson:
            now += gap * random.exponential();
            break;
        case ArrivalProcess::Uniform:
            times[i] = span * random.uniform();
            break;
        case ArrivalProcess::Regular:
            now = gap * static_cast<double>(i + 1);
            break;
        case ArrivalProcess::Bursts:
            now += (i + 1) % spec.burst == 0 ? gap * static_cast<double>(spec.burst) * random.exponential() : 0;
            break;
        case ArrivalProcess::Daily: // By thinning: draw at the peak rate, and keep a share that follows the day.
            do {
                now += gap / (1 + dailySwing) * random.exponential();
            } while (random.uniform() * (1 + dailySwing) >
                     1 - dailySwing * std::cos(2 * std::numbers::pi * now / toSeconds(spec.period)));
            break;
        case ArrivalProcess::AtOnce:
            break;
        }
    }
    std::ranges::sort(times);
    return times;
}

/// Picks positions with chances in proportion to their weights.
class WeightedPicker {
public:
    void add(double weight) { sums_.push_back(weight + (sums_.empty() ? 0 : sums_.back())); }
    [[nodiscard]] std::size_t pick(Random random) const {
        return static_cast<std::size_t>(std::ranges::lower_bound(sums_, random.uniform() * sums_.back()) -
                                        sums_.begin());
    }

private:
    std::vector<double> sums_;
};

/// Makes the rows of a task table, so that generated tasks are read and checked as any others are.
class RowGenerator {
public:
    RowGenerator(const GeneratorSpec& spec, std::span<const FunctionEntry> functions)
        : spec_(spec), functions_(functions), arrivals_(arrivalTimes(spec)) {
        std::ranges::for_each(spec.mix, [&](const TaskMix& mix) { addKind(mix); });
        if (spec.mix.empty()) {
            std::ranges::for_each(functions, [&](const FunctionEntry& function) { addKind({function.declared.name}); });
        }
        if (kinds_.empty()) {
            addKind({.function = "task", .columns = {{"duration", "exponential(1m)"}}});
        }
        for (std::size_t rank = 1; rank <= spec.users; ++rank) {
            users_.add(1 / static_cast<double>(rank));
        }
    }

    [[nodiscard]] const std::vector<std::string>& headings() const { return headings_; }

    void makeRow(std::size_t index, std::vector<std::string>& cells) const {
        const auto stream = [&](std::uint64_t key) { return Random(spec_.seed, Purpose::Workload, index + 1, key); };
        const Kind& kind = kinds_[kindPicker_.pick(stream(MixStream))];
        cells[0] = kind.function;
        cells[1] = secondsText(spec_.start + fromSeconds(arrivals_[index]));
        cells[2] = spec_.users > 0 ? fmt::format("user{}", users_.pick(stream(UserStream)) + 1) : "";
        for (const Part& part : kind.parts) {
            Random random = stream(part.stream);
            cells[part.position] = part.pattern.make(index + 1, random);
        }
        for (const Part& part : kind.parts) {
            if (std::string& cell = cells[part.position]; part.mayBeMultiple && cell.ends_with('x')) {
                const std::optional<Duration> duration = cells[3].empty() ? kind.duration : parseDuration(cells[3]);
                const std::optional<double> factor = parseNumber(std::string_view(cell).substr(0, cell.size() - 1));
                if (!duration || !factor) {
                    throw InputError(fmt::format("{} is not a multiple of a known duration", shown(cell)),
                                     "Give this part of the mix, or its function, a `duration`.");
                }
                cell = secondsText(fromSeconds(toSeconds(*duration) * *factor));
            }
        }
    }

private:
    struct Part {
        std::size_t position = 0;
        std::uint64_t stream = 0;
        bool mayBeMultiple = false;
        CellPattern pattern;
    };
    struct Kind {
        std::string function;
        std::optional<Duration> duration;
        std::vector<Part> parts;
    };

    void addKind(const TaskMix& mix) {
        if (!(mix.weight > 0) || !std::isfinite(mix.weight)) {
            throw InputError(fmt::format("the weight of {} in the mix is not positive", shown(mix.function)),
                             "Give a number above 0, or remove it.");
        }
        Kind& kind = kinds_.emplace_back(Kind{mix.function});
        kindPicker_.add(mix.weight);
        const FunctionEntry* function = nullptr;
        for (const std::span<const FunctionEntry> known : {std::span(builtinFunctions()), functions_}) {
            for (const FunctionEntry& entry : known) {
                function = entry.declared.name == mix.function ? &entry : function;
            }
        }
        if (function != nullptr) {
            const std::optional<FarProfile>& far = function->declared.far;
            kind.duration =
                far && !function->truth.duration ? fromSeconds(far->secondsAt(1)) : function->truth.duration;
        }
        for (const auto& [column, pattern] : mix.columns) {
            const std::string mark = fmt::format("{{{}}}", column);
            const bool inCommand =
                (function != nullptr && function->declared.command.contains(mark)) ||
                std::ranges::any_of(mix.columns, [&](const auto& c) { return c.second.contains(mark); });
            const std::string heading(inCommand ? column : taskFieldNamed(column).name);
            const auto position = static_cast<std::size_t>(std::ranges::find(headings_, heading) - headings_.begin());
            if (position == headings_.size()) {
                headings_.push_back(heading);
            }
            // Keyed by name, so that adding a column leaves the draws of the others as they were.
            std::uint64_t stream = UserStream;
            for (const char letter : heading) {
                stream = stream * 131 + static_cast<unsigned char>(letter);
            }
            kind.parts.push_back({position, stream, isOneOf(heading, "time_limit slo"), CellPattern(heading, pattern)});
        }
    }

    const GeneratorSpec& spec_;
    std::span<const FunctionEntry> functions_;
    std::vector<double> arrivals_;
    std::vector<std::string> headings_{"function", "arrival", "user", "duration"};
    std::vector<Kind> kinds_;
    WeightedPicker kindPicker_;
    WeightedPicker users_;
};

} // namespace
} // namespace formats

std::shared_ptr<const Workload> generateWorkload(const GeneratorSpec& spec, std::span<const FunctionEntry> functions) {
    using namespace formats;
    if (spec.count == 0 || spec.count > limits::tasks || spec.users > limits::nodes) {
        throw InputError(
            fmt::format("{} of {} cannot be generated", counted(spec.count, "task"), counted(spec.users, "user")),
            fmt::format("Ask for 1 to {} tasks and up to {} users.", limits::tasks, limits::nodes));
    }
    if (spec.burst == 0 || spec.period <= Duration{} || spec.over < Duration{} ||
        toSeconds(spec.over) > limits::seconds) {
        throw InputError("the burst, period or span of the arrivals is out of range", "Give each a positive value.");
    }
    const RowGenerator rows(spec, functions);
    Table table("", rows.headings(), spec.count, [&](std::size_t index, std::vector<std::string>& cells) {
        rows.makeRow(index, cells);
        return std::size_t{0};
    });
    Input input(Source::fromBytes({}, {}));
    LoadNotes notes;
    return readTasksInMemory(table, {input, {.functions = functions}, notes}).tasks;
}

} // namespace signalbox
