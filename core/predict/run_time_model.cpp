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
    if (samples.size() == most) {
        if (sample.serial < samples.front().serial) {
            return;
        }
        samples.erase(samples.begin());
    }
    const bool newest = samples.empty() || samples.back().serial <= sample.serial;
    samples.insert(newest ? samples.end() : std::ranges::upper_bound(samples, sample.serial, {}, &Sample::serial),
                   sample);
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

/// A gap in time, as a feature.
float roughLog(Duration gap) {
    constexpr double minutesPerTick = 1.0 / Duration(std::chrono::minutes(1)).count();
    return roughLog(static_cast<double>(gap.count()) * minutesPerTick) / 4;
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
        found_.reserve(72);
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
            precedent[Feature::FinishGap] = roughLog(now_ - sample.finish);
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

    std::vector<Precedent> found() && {
        const float latest = found_.empty() ? 0 : roughLog(found_.front().seconds);
        for (Precedent& precedent : found_) {
            precedent[Feature::LatestGap] = std::min(1.0F, std::abs(roughLog(precedent.seconds) - latest) / 2);
        }
        return std::move(found_);
    }

private:
    [[nodiscard]] bool hasSameShape(const TaskTraits& other) const {
        return other.limit == wanted_.limit && other.logWidth == wanted_.logWidth &&
               other.function == wanted_.function && other.group == wanted_.group;
    }

    /// Carries a time over to this task's hardware and input.
    [[nodiscard]] double carriedOver(const TaskTraits& other, double seconds) {
        if (modelled_ && other.function == wanted_.function &&
            (other.group != wanted_.group || other.inputSize != wanted_.inputSize)) {
            const std::optional<Duration> there =
                models_.runTime({.function = other.function, .inputSize = other.inputSize}, other.group);
            if (there && *there > Duration{}) {
                return seconds * toSeconds(*modelled_) / toSeconds(*there);
            }
        }
        if (other.group == wanted_.group) {
            return seconds;
        }
        const HardwareModel& hardware = models_.runTimes().hardware();
        if (!slowness_) {
            slowness_ = hardware.slowness(task_, wanted_.group).mean;
        }
        return seconds * std::exp(*slowness_ - hardware.slowness(task_, other.group).mean);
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
        const Duration gap = std::chrono::abs(wanted_.arrival - other.arrival);
        precedent[Feature::ArrivalGap] = roughLog(gap);
        constexpr Duration day = std::chrono::days(1);
        const Duration timeOfDay = gap % day;
        precedent[Feature::HourGap] =
            static_cast<float>(std::min(timeOfDay, day - timeOfDay).count()) * (2.0F / static_cast<float>(day.count()));
        return precedent;
    }

    const Task& task_;
    TaskTraits wanted_;
    Time now_;
    const Models& models_;
    std::optional<Duration> modelled_;
    std::optional<double> slowness_; ///< Of the wanted group, once it is needed.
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
    return std::move(search).found();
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
    if (const auto owner = byOwner_.find(ownerOf(task.user, task.function)); owner != byOwner_.end()) {
        if (const std::optional<RunTimeDistribution> time = shared(owner->second, task, group, models)) {
            return time;
        }
    }
    const std::vector<Precedent> found = precedents(task, group, now, models);
    if (found.empty()) {
        return std::nullopt;
    }
    return weights_.weigh(found, toSeconds(task.timeLimit));
}

std::optional<RunTimeDistribution> RunTimeModel::shared(const OwnerHistory& owner, const Task& task, GroupId group,
                                                        const Models& models) const {
    if (owner.shared.empty()) {
        return std::nullopt;
    }
    const auto& [like, likeGroup, time, goodUntil, arrivalsLeft] = owner.shared.front();
    if (arrivalsLeft == 0 || owner.results >= goodUntil || like.function != task.function ||
        like.request != task.request || like.timeLimit != task.timeLimit || like.inputSize != task.inputSize) {
        return std::nullopt;
    }
    return group == likeGroup ? time : time.scaled(timeRatio(task, group, likeGroup, models));
}

const RunTimeDistribution* RunTimeModel::predictAndCache(OwnerHistory& owner, const Task& task, GroupId group, Time now,
                                                         const Models& models, bool keepPrecedents) {
    // A prediction is shared by up to this share of the owner's unfinished tasks.
    constexpr std::uint32_t unfinishedPerSharer = 8;
    constexpr std::uint32_t mostSharers = 64;
    if (std::exchange(cachedAt_, now) != now) {
        cache_.clear();
    }
    if (const std::optional<RunTimeDistribution> time = shared(owner, task, group, models)) {
        return &cache_.insert_or_assign({task.id, group}, *time).first->second;
    }
    std::vector<Precedent> found = precedents(task, group, now, models);
    if (found.empty()) {
        return nullptr;
    }
    const RunTimeDistribution time = weights_.weigh(found, toSeconds(task.timeLimit));
    if (const std::uint32_t sharers = std::min(owner.unfinished / unfinishedPerSharer, mostSharers); sharers > 1) {
        owner.shared = {{{.function = task.function,
                          .request = task.request,
                          .timeLimit = task.timeLimit,
                          .inputSize = task.inputSize},
                         group,
                         time,
                         owner.results + std::clamp(owner.results / unfinishedPerSharer, 1U, sharers),
                         sharers}};
    }
    // Where all precedents agree, the outcome cannot tell which deserved more weight.
    if (keepPrecedents && std::ranges::adjacent_find(found, std::not_equal_to(), &Precedent::seconds) != found.end()) {
        Unfinished& entry = unfinished_[task.id];
        entry.precedents = std::make_shared<std::vector<Precedent>>(std::move(found));
        entry.group = group;
    }
    return &cache_.insert_or_assign({task.id, group}, time).first->second;
}

std::uint32_t RunTimeModel::resultsFor(const Task& task) const {
    const auto owner = byOwner_.find(ownerOf(task.user, task.function));
    return owner == byOwner_.end() ? 0 : owner->second.results;
}

bool RunTimeModel::isRegular(FunctionId function) const {
    // Delta's predictor is typically within a factor of two.
    return function.index() >= deltaErrors_.size() || deltaErrors_[function].mean < std::numbers::ln2;
}

double RunTimeModel::timeRatio(const Task& task, GroupId in, GroupId over, const Models& models) const {
    if (isRegular(task.function)) {
        const std::optional<Duration> here = models.runTime(task, in);
        const std::optional<Duration> there = models.runTime(task, over);
        if (here && there && *there > Duration{}) {
            return toSeconds(*here) / toSeconds(*there);
        }
    }
    return std::exp(hardware_.slowness(task, in).mean - hardware_.slowness(task, over).mean);
}

void RunTimeModel::taskArrived(const Task& task, Time now, const Models& models) {
    OwnerHistory& owner = byOwner_[ownerOf(task.user, task.function)];
    ++owner.unfinished;
    if (!owner.shared.empty() && owner.shared.front().arrivalsLeft > 0) {
        --owner.shared.front().arrivalsLeft;
    }
    predictAndCache(owner, task, models.likelyGroup(task.function), now, models,
                    unfinished_.size() < mostPrecedentLists);
}

void RunTimeModel::attemptStarted(const Task& task, GroupId group, Time now, const Models& models) {
    OwnerHistory& owner = byOwner_[ownerOf(task.user, task.function)];
    const RunTimeDistribution* predicted = cached(task.id, group, now);
    if (predicted == nullptr) {
        // The weights are trained on the precedents found at arrival, unless those were for other hardware.
        const auto entry = unfinished_.find(task.id);
        predicted = predictAndCache(owner, task, group, now, models,
                                    entry != unfinished_.end() && entry->second.group != group);
    }
    if (predicted != nullptr) {
        std::vector<Running>& running = owner.running;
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
    history.unfinished -= std::min(history.unfinished, 1U);
    const auto entry = unfinished_.extract(task.id);
    if (!entry || !entry.mapped().seconds) {
        return;
    }
    const Unfinished& ended = entry.mapped();
    if (ended.precedents) {
        weights_.learn(*ended.precedents, *ended.seconds);
    }
    addSample({TaskTraits(task, ended.group), now, ++serial_, static_cast<float>(*ended.seconds)});
}

void RunTimeModel::addSample(const Sample& sample) {
    if (byShape_.size() + byLimit_.size() > mostShapes) {
        byShape_.clear();
        byLimit_.clear();
    }
    const TaskTraits& traits = sample.traits;
    hardware_.learn({.function = traits.function,
                     .timeLimit = traits.limit > 0 ? fromSeconds(traits.limit) : forever,
                     .inputSize = traits.inputSize},
                    traits.group, sample.seconds);
    OwnerHistory& owner = byOwner_[ownerOf(traits.user, traits.function)];
    ++owner.results;
    keepNewest(owner.samples, sample, samplesOfOwner);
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
