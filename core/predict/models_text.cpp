// The saved form of Models: a version line, then records of a kind, two quoted names, a count and that many numbers.
// Records of an unknown kind are kept as they are. Learned models are only a head start, so damaged text is dropped
// from the point of damage rather than refused.

#include "core/model/interleave.h"
#include "core/predict/models.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iomanip>
#include <sstream>

namespace signalbox {
namespace {

constexpr std::string_view modelsHeading = "signalbox-models 1";

// A history of the run-time model has three names. Its record's second is the group, a tab, and the user if any.
constexpr std::string_view historyKind = "history";
/// At about a kilobyte each. Those with the newest tasks are kept.
constexpr std::size_t mostHistories = 256;

constexpr std::string_view calibrationKind = "calibration";

} // namespace

std::vector<Models::Record> Models::parse(const std::string& text) {
    std::vector<Record> records;
    std::istringstream in(text);
    in.imbue(std::locale::classic());
    std::string heading;
    if (!std::getline(in, heading) || heading != modelsHeading) {
        return records;
    }
    Record record;
    std::size_t count = 0;
    while (in >> record.kind >> std::quoted(record.first) >> std::quoted(record.second) >> count &&
           count <= text.size()) {
        record.numbers.resize(count);
        for (double& number : record.numbers) {
            in >> number;
        }
        if (in && count > 0) {
            records.push_back(record);
        }
    }
    return records;
}

bool Models::restore(const Record& record) {
    const Smoothed time{fromSeconds(std::max(record.numbers.front(), 0.0)), true};
    if (record.kind == "run") {
        const FunctionId function = catalog_->functionNames().find(record.first);
        const GroupId group = catalog_->groups().find(record.second);
        if (function && group) {
            editDeltaPredictor(function, group).load(record.numbers, options_);
            return true;
        }
    } else if (record.kind == historyKind) {
        runTimes().continueAfter(record.numbers);
        const std::size_t tab = std::min(record.second.find('\t'), record.second.size());
        const std::string userName = record.second.substr(std::min(tab + 1, record.second.size()));
        const FunctionId function = catalog_->functionNames().find(record.first);
        const GroupId group = catalog_->groups().find(record.second.substr(0, tab));
        const UserId user = catalog_->users().find(userName);
        if (function && group && (user || userName.empty())) {
            runTimes().loadHistory({function, group, user}, record.numbers);
            return true;
        }
    } else if (record.kind == "weights") {
        runTimes().weights().load(record.numbers);
        return true;
    } else if (record.kind == "transfer") {
        const SiteId from = catalog_->sites().find(record.first);
        const SiteId to = catalog_->sites().find(record.second);
        if (from && to) {
            transfers_[{from, to}].load(record.numbers);
            return true;
        }
    } else if (record.kind == "speed") {
        if (const FunctionId function = catalog_->functionNames().find(record.first)) {
            const auto count = [](double number) { return static_cast<int>(std::clamp(number, 0.0, 65535.0)); };
            for (auto point = std::span(record.numbers); point.size() >= 3; point = point.subspan(3)) {
                training_.learnSpeed(function, {count(point[0]), count(point[1])}, point[2]);
            }
            return true;
        }
    } else if (record.kind == "start" || record.kind == "resume" || record.kind == "checkpoint") {
        if (const FunctionId function = catalog_->functionNames().find(record.first)) {
            TrainerTimes& times = trainers_[function];
            (record.kind == "start" ? times.start : (record.kind == "resume" ? times.resume : times.checkpoint)) = time;
            return true;
        }
    } else if (record.kind == "stages" && record.numbers.size() == 1 + cycleSlots && time.value > Duration{}) {
        if (const FunctionId function = catalog_->functionNames().find(record.first)) {
            StageProfile profile{.iteration = time.value};
            std::ranges::transform(record.numbers | std::views::drop(1), std::back_inserter(profile.stages),
                                   [](double seconds) { return fromSeconds(std::max(seconds, 0.0)); });
            learnStages(function, std::move(profile));
            return true;
        }
    } else if (record.kind == "import") {
        if (const GroupId group = catalog_->groups().find(record.second)) {
            imports_[group][record.first] = time;
            return true;
        }
    } else if (record.kind == "launch" || record.kind == "latency") {
        if (const EndpointId endpoint = catalog_->endpointNames().find(record.first)) {
            (record.kind == "launch" ? delays_[endpoint].launch : delays_[endpoint].latency) = time;
            return true;
        }
    }
    return false;
}

std::vector<Models::Record> Models::records() const {
    std::vector<Record> all = unmatched_;
    for (const FunctionId function : deltaPredictors_.ids()) {
        for (const GroupId group : deltaPredictors_[function].ids()) {
            if (const DeltaPredictor& model = deltaPredictors_[function][group]; model.measured()) {
                all.push_back({"run", catalog_->functionNames()[function], catalog_->groups()[group], model.save()});
            }
        }
        Record speed{"speed", catalog_->functionNames()[function]};
        for (const auto& [size, seconds] : training_.speed(function).points()) {
            speed.numbers.insert(speed.numbers.end(), {1.0 * size.servers, 1.0 * size.workers, seconds});
        }
        if (!speed.numbers.empty()) {
            all.push_back(std::move(speed));
        }
    }
    for (auto& [key, numbers] : runTimes_->saveHistories()) {
        const auto [function, group, user] = key;
        all.push_back({std::string(historyKind), catalog_->functionNames()[function],
                       catalog_->groups()[group] + '\t' + (user ? catalog_->users()[user] : ""), std::move(numbers)});
    }
    if (std::vector<double> weights = runTimes_->weights().save(); weights != PrecedentWeights().save()) {
        all.push_back({"weights", "", "", std::move(weights)});
    }
    for (const auto& [sites, model] : transfers_) {
        all.push_back({"transfer", catalog_->sites()[sites.first], catalog_->sites()[sites.second], model.save()});
    }
    const auto addTime = [&](const char* kind, const std::string& first, const std::string& second, Smoothed time) {
        if (time.measured) {
            all.push_back({kind, first, second, {toSeconds(time.value)}});
        }
    };
    for (const auto& [function, times] : trainers_) {
        const std::string& name = catalog_->functionNames()[function];
        addTime("start", name, "", times.start);
        addTime("resume", name, "", times.resume);
        addTime("checkpoint", name, "", times.checkpoint);
        if (times.stages) {
            all.push_back({"stages", name, "", {toSeconds(times.stages->iteration)}});
            std::ranges::copy(stageSeconds(*times.stages), std::back_inserter(all.back().numbers));
        }
    }
    for (const GroupId group : imports_.ids()) {
        for (const auto& [package, time] : imports_[group]) {
            addTime("import", package, catalog_->groups()[group], time);
        }
    }
    for (const EndpointId endpoint : delays_.ids()) {
        addTime("launch", catalog_->endpointNames()[endpoint], "", delays_[endpoint].launch);
        addTime("latency", catalog_->endpointNames()[endpoint], "", delays_[endpoint].latency);
    }
    return all;
}

std::string Models::save(std::span<const double> calibration) const {
    std::vector<Record> all = records();
    if (!calibration.empty()) {
        std::erase_if(all, [](const Record& record) { return record.kind == calibrationKind; });
        all.push_back({std::string(calibrationKind), "", "", {calibration.begin(), calibration.end()}});
    }
    return textOf(std::move(all));
}

std::span<const double> Models::savedCalibration() const {
    const auto found = std::ranges::find(unmatched_, calibrationKind, &Record::kind);
    return found == unmatched_.end() ? std::span<const double>() : found->numbers;
}

std::string Models::merge(const std::string& shared, const std::string& before, const std::string& now) {
    const auto byName = [](const std::string& text) {
        std::map<std::array<std::string, 3>, Record> named;
        for (const Record& record : parse(text)) {
            named[{record.kind, record.first, record.second}] = record;
        }
        return named;
    };
    auto merged = byName(shared);
    auto earlier = byName(before);
    for (const auto& [name, record] : byName(now)) {
        if (!merged.contains(name) || earlier[name].numbers != record.numbers) {
            merged[name] = record;
        }
    }
    const auto all = std::views::values(merged);
    return textOf({all.begin(), all.end()});
}

std::string Models::textOf(std::vector<Record> records) {
    const auto histories =
        std::ranges::stable_partition(records, [](const Record& record) { return record.kind != historyKind; });
    std::ranges::stable_sort(histories, std::greater(), [](const Record& record) { return record.numbers.back(); });
    records.resize(records.size() - histories.size() + std::min(histories.size(), mostHistories));
    std::ostringstream out;
    out << modelsHeading << '\n';
    for (const Record& record : records) {
        out << record.kind << ' ' << std::quoted(record.first) << ' ' << std::quoted(record.second)
            << fmt::format(" {} {}\n", record.numbers.size(), fmt::join(record.numbers, " "));
    }
    return out.str();
}

} // namespace signalbox
