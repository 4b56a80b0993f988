#include "core/predict/run_time_model.h"

#include "core/predict/models.h"

#include <bit>
#include <cmath>
#include <numbers>
#include <ranges>

namespace signalbox {
namespace {

// How much is remembered, which bounds both memory and the cost of a prediction.
constexpr std::size_t samplesOfOwner = 16;
constexpr std::size_t samplesOfShape = 32;
constexpr std::size_t samplesOfLimit = 8;
constexpr std::size_t runningOfOwner = 6;
constexpr std::size_t mostShapes = 200'000;
constexpr std::size_t mostPrecedentLists = 2048;

constexpr double secondsPerDay = 86400;
constexpr std::size_t numbersOfSavedSample = 6;

/// Keeps the `most` newest samples, oldest first.
template <typename Sample>
void keepNewest(std::vector<Sample>& samples, const Sample& sample, std::size_t most) {
    samples.insert(std::ranges::upper_bound(samples, sample.serial, {}, &Sample::serial), sample);
    if (samples.size() > most) {
        samples.erase(samples.begin());
    }
}

std::uint64_t serialFrom(double saved) {
    return static_cast<std::uint64_t>(std::clamp(saved, 0.0, 1e15));
}

/// log2(1 + x) to within 0.09, which is close enough for a feature and several times faster.
float roughLog(double x) {
    constexpr float mantissaScale = 1.0F / (1U << 23U);
    constexpr float exponentBias = 127;
    return static_cast<float>(std::bit_cast<std::int32_t>(static_cast<float>(1 + std::abs(x)))) * mantissaScale -
           exponentBias;
}

float flag(bool value) {
    return value ? 1 : 0;
}

} // namespace

RunTimeModel::TaskTraits::TaskTraits(const Task& task, GroupId group)
    : user(task.user), function(task.function), group(group),
      limit(task.timeLimit == forever ? 0 : static_cast<float>(toSeconds(task.timeLimit))), logLimit(std::log1p(limit)),
      logWidth(static_cast<float>(std::log1p(task.request.cpus.value() + task.request.gpus.value()))),
      logMemory(roughLog(task.request.memory.value())), inputSize(task.inputSize), arrival(task.arrival) {}

/// Collects the precedents of one task.
class RunTimeModel::PrecedentSearch {
public:
    PrecedentSearch(const Task& task, GroupId group, Time now, const Models& models, bool regular)
        : task_(task), wanted_(task, group), now_(now), models_(models),
          modelled_(regular ? models.runTime(task, group) : std::nullopt) {
        found_.reserve(64);
    }

    [[nodiscard]] const TaskTraits& wanted() const { return wanted_; }

    void addSamples(const std::vector<Sample>& samples, bool sameShape, bool anyUser) {
        std::size_t rank = 0;
        for (const Sample& sample : std::views::reverse(samples)) {
            // Those of the same shape come from their own, longer list.
            if (!sameShape && !anyUser && hasSameShape(sample.traits)) {
                ++rank;
                continue;
            }
            Precedent& precedent = add(sample.traits, sample.seconds, rank++);
            precedent[Feature::AnyUser] = flag(anyUser);
            precedent[Feature::FinishGap] = roughLog(toSeconds(now_ - sample.finish) / 60) / 4;
            precedent[Feature::BriefAndFresh] = precedent[Feature::Brief] / (1 + precedent[Feature::FinishGap]);
            if (sample.traits.limit > 0 && wanted_.limit > 0 && sample.traits.limit != wanted_.limit) {
                Precedent rescaled = precedent;
                setSeconds(rescaled, sample.seconds * wanted_.limit / sample.traits.limit);
                rescaled[Feature::Rescaled] = 1;
                found_.push_back(rescaled);
            }
        }
    }

    void addRunning(const std::vector<Running>& tasks) {
        std::size_t rank = 0;
        for (const Running& other : std::views::reverse(tasks)) {
            if (other.task != task_.id) {
                const double elapsed = toSeconds(now_ - other.start);
                Precedent& precedent = add(other.traits, other.predicted.quantileGiven(0.5, elapsed), rank++);
                precedent[Feature::Unfinished] = 1;
                precedent[Feature::UnfinishedShare] =
                    static_cast<float>(std::sqrt(elapsed / (precedent.seconds + elapsed + 1e-9)));
            }
        }
    }

    /// Shares of the limit; and, for a task without precedents, times around Delta's prediction.
    void addPriors() {
        if (const std::optional<Duration> learned =
                found_.empty() ? models_.runTime(task_, wanted_.group) : std::nullopt) {
            for (const double factor : {0.8, 1.0, 1.25}) {
                setSeconds(found_.emplace_back(), factor * toSeconds(*learned));
            }
        } else if (wanted_.limit > 0) {
            for (const double share : {0.1, 0.5, 1.0}) {
                setSeconds(found_.emplace_back(), share * wanted_.limit);
                found_.back()[Feature::Prior] = 1;
            }
        }
    }

    std::vector<Precedent> sorted() && {
        // Sorting keys, not precedents, moves a tenth of the bytes. Non-negative floats order as their bits do.
        absl::InlinedVector<std::uint64_t, 96> keys;
        for (const Precedent& precedent : found_) {
            keys.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(precedent.seconds)} << 32U | keys.size());
        }
        std::ranges::sort(keys);
        std::vector<Precedent> result;
        result.reserve(keys.size());
        for (const std::uint64_t key : keys) {
            Precedent& precedent = result.emplace_back(found_[static_cast<std::uint32_t>(key)]);
            precedent[Feature::LatestGap] =
                std::min(1.0F, std::abs(roughLog(precedent.seconds) - roughLog(found_.front().seconds)) / 2);
        }
        return result;
    }

private:
    [[nodiscard]] bool hasSameShape(const TaskTraits& other) const {
        return other.limit == wanted_.limit && other.logWidth == wanted_.logWidth &&
               other.function == wanted_.function && other.group == wanted_.group;
    }

    /// Carries a time over to this task's hardware and input, as far as Delta's predictors tell them apart.
    [[nodiscard]] double carriedOver(const TaskTraits& other, double seconds) const {
        if (!modelled_ || other.function != wanted_.function ||
            (other.group == wanted_.group && other.inputSize == wanted_.inputSize)) {
            return seconds;
        }
        const std::optional<Duration> there =
            models_.runTime({.function = other.function, .inputSize = other.inputSize}, other.group);
        return there && *there > Duration{} ? seconds * toSeconds(*modelled_) / toSeconds(*there) : seconds;
    }

    void setSeconds(Precedent& precedent, double seconds) const {
        constexpr float briefShare = 0.02F;
        precedent.seconds = static_cast<float>(seconds);
        if (wanted_.limit > 0) {
            precedent.seconds = std::min(precedent.seconds, wanted_.limit);
            precedent[Feature::ShareOfLimit] = precedent.seconds / wanted_.limit;
            precedent[Feature::Brief] = flag(precedent[Feature::ShareOfLimit] < briefShare);
            precedent[Feature::AtLimit] = flag(precedent.seconds == wanted_.limit);
        }
    }

    Precedent& add(const TaskTraits& other, double seconds, std::size_t rank) {
        Precedent& precedent = found_.emplace_back();
        setSeconds(precedent, carriedOver(other, seconds));
        precedent[Feature::SameLimit] = flag(other.limit == wanted_.limit);
        precedent[Feature::SameWidth] = flag(other.logWidth == wanted_.logWidth);
        precedent[Feature::SameShape] = flag(hasSameShape(other) && other.logMemory == wanted_.logMemory);
        precedent[Feature::SameFunction] = flag(other.function == wanted_.function);
        precedent[Feature::SameGroup] = flag(other.group == wanted_.group);
        precedent[Feature::LimitGap] = std::abs(other.logLimit - wanted_.logLimit);
        precedent[Feature::WidthGap] = std::abs(other.logWidth - wanted_.logWidth);
        precedent[Feature::SizeGap] = std::abs(roughLog(other.inputSize) - roughLog(wanted_.inputSize));
        precedent[Feature::Rank] = roughLog(static_cast<double>(rank)) / 2;
        precedent[Feature::Latest] = flag(rank == 0);
        precedent[Feature::ArrivalGap] = roughLog(toSeconds(wanted_.arrival - other.arrival) / 60) / 4;
        const double days = toSeconds(wanted_.arrival - other.arrival) / secondsPerDay;
        precedent[Feature::HourGap] = static_cast<float>(2 * std::abs(days - std::round(days)));
        return precedent;
    }

    const Task& task_;
    TaskTraits wanted_;
    Time now_;
    const Models& models_;
    std::optional<Duration> modelled_;
    std::vector<Precedent> found_;
};

std::vector<Precedent> RunTimeModel::precedents(const Task& task, GroupId group, Time now, const Models& models) const {
    PrecedentSearch search(task, group, now, models, isRegular(task.function));
    if (const auto shape = byShape_.find(search.wanted().shape()); shape != byShape_.end()) {
        search.addSamples(shape->second, true, false);
    }
    if (const auto owner = byOwner_.find(ownerOf(task.user, task.function)); owner != byOwner_.end()) {
        search.addSamples(owner->second.samples, false, false);
        search.addRunning(owner->second.running);
    }
    // Users who ask for the same limit are much alike. Functions are not.
    if (const auto limit = byLimit_.find(search.wanted().limit); task.user && limit != byLimit_.end()) {
        search.addSamples(limit->second, false, true);
    }
    search.addPriors();
    return std::move(search).sorted();
}

const RunTimeDistribution* RunTimeModel::cached(TaskId task, GroupId group, Time now) const {
    const auto found = now == cachedAt_ ? cache_.find(std::pair(task, group)) : cache_.end();
    return found == cache_.end() ? nullptr : &found->second;
}

std::optional<RunTimeDistribution> RunTimeModel::predict(const Task& task, GroupId group, Time now,
                                                         const Models& models) const {
    if (const RunTimeDistribution* known = cached(task.id, group, now)) {
        return *known;
    }
    const std::vector<Precedent> found = precedents(task, group, now, models);
    if (found.empty()) {
        return std::nullopt;
    }
    return RunTimeDistribution(weights_.weigh(found), toSeconds(task.timeLimit));
}

void RunTimeModel::predictAndCache(const Task& task, GroupId group, Time now, const Models& models,
                                   bool keepPrecedents) {
    if (std::exchange(cachedAt_, now) != now) {
        cache_.clear();
    }
    std::vector<Precedent> found = precedents(task, group, now, models);
    if (found.empty()) {
        return;
    }
    cache_[{task.id, group}] = {weights_.weigh(found), toSeconds(task.timeLimit)};
    // Where all precedents agree, the outcome cannot tell which deserved more weight.
    if (keepPrecedents && found.front().seconds != found.back().seconds) {
        Unfinished& entry = unfinished_[task.id];
        entry.precedents = std::make_shared<std::vector<Precedent>>(std::move(found));
        entry.group = group;
    }
}

std::uint32_t RunTimeModel::resultsFor(const Task& task) const {
    const auto owner = byOwner_.find(ownerOf(task.user, task.function));
    return owner == byOwner_.end() ? 0 : owner->second.results;
}

bool RunTimeModel::isRegular(FunctionId function) const {
    // Delta's predictor is typically within a factor of two.
    return function.index() >= deltaErrors_.size() || deltaErrors_[function].mean < std::numbers::ln2;
}

void RunTimeModel::taskArrived(const Task& task, Time now, const Models& models) {
    predictAndCache(task, models.likelyGroup(task.function), now, models, unfinished_.size() < mostPrecedentLists);
}

void RunTimeModel::attemptStarted(const Task& task, GroupId group, Time now, const Models& models) {
    if (cached(task.id, group, now) == nullptr) {
        // The weights are trained on the precedents found at arrival, unless those were for other hardware.
        const auto entry = unfinished_.find(task.id);
        predictAndCache(task, group, now, models, entry != unfinished_.end() && entry->second.group != group);
    }
    if (const RunTimeDistribution* predicted = cached(task.id, group, now)) {
        std::vector<Running>& running = byOwner_[ownerOf(task.user, task.function)].running;
        std::erase_if(running, [&](const Running& other) { return other.task == task.id; });
        if (running.size() == runningOfOwner) {
            running.erase(running.begin());
        }
        running.push_back({task.id, TaskTraits(task, group), now, *predicted});
    }
}

void RunTimeModel::attemptEnded(const Task& task, GroupId group, Exit exit, double seconds, bool resumed,
                                const Models& models) {
    constexpr int errorsAveraged = 64;
    constexpr double negligibleSeconds = 0.1;
    Unfinished& entry = unfinished_[task.id];
    if (exit == Exit::Preempted) {
        entry.checkpointed = entry.checkpointed.value_or(0) + seconds;
    } else if (exit == Exit::Failed) {
        entry.checkpointed.reset();
    }
    // The work before a checkpoint is not known if an earlier process saw it.
    if ((exit != Exit::Succeeded && exit != Exit::TimedOut) || (resumed && !entry.checkpointed)) {
        return;
    }
    entry.seconds = std::exchange(entry.checkpointed, std::nullopt).value_or(0) + seconds;
    entry.group = group;
    if (const std::optional<Duration> predicted = models.runTime(task, group)) {
        deltaErrors_.resize(std::max<std::size_t>(deltaErrors_.size(), task.function.index() + 1));
        DeltaError& error = deltaErrors_[task.function];
        const double ratio = (*entry.seconds + negligibleSeconds) / (toSeconds(*predicted) + negligibleSeconds);
        error.samples = std::min(error.samples + 1, errorsAveraged);
        error.mean += (std::abs(std::log(ratio)) - error.mean) / error.samples;
    }
}

void RunTimeModel::taskEnded(const Task& task, Time now) {
    OwnerHistory& history = byOwner_[ownerOf(task.user, task.function)];
    std::erase_if(history.running, [&](const Running& other) { return other.task == task.id; });
    const auto entry = unfinished_.extract(task.id);
    if (!entry || !entry.mapped().seconds) {
        return;
    }
    const Unfinished& ended = entry.mapped();
    if (ended.precedents) {
        weights_.learn(*ended.precedents, *ended.seconds);
    }
    ++history.results;
    addSample({TaskTraits(task, ended.group), now, ++serial_, static_cast<float>(*ended.seconds)});
}

void RunTimeModel::addSample(const Sample& sample) {
    if (byShape_.size() + byLimit_.size() > mostShapes) {
        byShape_.clear();
        byLimit_.clear();
    }
    const TaskTraits& traits = sample.traits;
    keepNewest(byOwner_[ownerOf(traits.user, traits.function)].samples, sample, samplesOfOwner);
    keepNewest(byShape_[traits.shape()], sample, samplesOfShape);
    if (traits.user) {
        keepNewest(byLimit_[traits.limit], sample, samplesOfLimit);
    }
}

std::map<RunTimeModel::HistoryKey, std::vector<double>> RunTimeModel::saveHistories() const {
    std::map<HistoryKey, std::vector<Sample>> newest;
    for (const auto& [shape, samples] : byShape_) {
        for (const Sample& sample : samples) {
            keepNewest(newest[{sample.traits.function, sample.traits.group, sample.traits.user}], sample,
                       samplesOfOwner);
        }
    }
    std::map<HistoryKey, std::vector<double>> saved;
    for (const auto& [key, samples] : newest) {
        std::vector<double>& numbers = saved[key];
        for (const auto& [traits, finish, serial, seconds] : samples) {
            numbers.insert(numbers.end(), {seconds, traits.limit, traits.logWidth, traits.logMemory, traits.inputSize,
                                           static_cast<double>(serial)});
        }
    }
    return saved;
}

void RunTimeModel::loadHistory(const HistoryKey& key, std::span<const double> numbers) {
    // Each run has its own clock. Saved tasks are dated long before it, so that this run's soon count for more.
    constexpr Time longAgo = timeAt(-30 * secondsPerDay);
    for (; numbers.size() >= numbersOfSavedSample; numbers = numbers.subspan(numbersOfSavedSample)) {
        const auto number = [&](std::size_t i, double most) {
            return static_cast<float>(std::clamp(numbers[i], 0.0, most));
        };
        TaskTraits traits;
        std::tie(traits.function, traits.group, traits.user) = key;
        traits.limit = number(1, toSeconds(forever));
        traits.logLimit = std::log1p(traits.limit);
        traits.logWidth = number(2, 100);
        traits.logMemory = number(3, 100);
        traits.inputSize = number(4, 1e30);
        traits.arrival = longAgo;
        addSample({traits, longAgo, serialFrom(numbers[5]), number(0, toSeconds(forever))});
    }
}

void RunTimeModel::continueAfter(std::span<const double> history) {
    serial_ = std::max(serial_, serialFrom(history.back()));
}

} // namespace signalbox
