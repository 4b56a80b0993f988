#include "core/predict/durations.h"

#include <bit>

namespace signalbox {
namespace {

// How much is remembered, which bounds both memory and the cost of a prediction.
constexpr std::size_t samplesOfOwner = 16;
constexpr std::size_t samplesOfShape = 32;
constexpr std::size_t samplesOfLimit = 8;
constexpr std::size_t underwayOfOwner = 6;
constexpr std::size_t mostShapes = 200'000;
constexpr std::size_t mostGrounds = 2048;

constexpr double secondsPerDay = 86400;

template <typename Item>
void remember(std::vector<Item>& recent, const Item& item, std::size_t most) {
    if (recent.size() == most) {
        recent.erase(recent.begin());
    }
    recent.push_back(item);
}

/// log2(1 + x) to within 0.09, which is close enough for a cue and several times faster.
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

Durations::Traits::Traits(const Task& task, GroupId group)
    : function(task.function), group(group), arrival(task.arrival),
      limit(task.timeLimit == forever ? 0 : static_cast<float>(toSeconds(task.timeLimit))), logLimit(std::log1p(limit)),
      logWidth(static_cast<float>(std::log1p(task.request.cpus.value() + task.request.gpus.value()))),
      logMemory(roughLog(task.request.memory.value())), inputSize(task.inputSize) {}

/// Collects the precedents of one task.
class Durations::Gathering {
public:
    Gathering(const Task& task, GroupId group, Time now, const Models& models)
        : task_(task), wanted_(task, group), now_(now), models_(models),
          modelled_(task.user ? std::nullopt : models.runTime(task, group)) {
        found_.reserve(64);
    }

    void addSamples(const std::vector<Sample>& samples, bool sameShape, bool stranger) {
        std::size_t rank = 0;
        for (const Sample& sample : std::views::reverse(samples)) {
            // Those of the same shape come from their own, longer list.
            if (!sameShape && !stranger && hasSameShape(sample.traits)) {
                ++rank;
                continue;
            }
            Precedent& precedent = add(sample.traits, sample.seconds, rank++);
            precedent[Cue::Stranger] = flag(stranger);
            precedent[Cue::FinishGap] = roughLog(toSeconds(now_ - sample.finish) / 60) / 4;
            precedent[Cue::BriefAndFresh] = precedent[Cue::Brief] / (1 + precedent[Cue::FinishGap]);
            if (sample.traits.limit > 0 && wanted_.limit > 0 && sample.traits.limit != wanted_.limit) {
                Precedent rescaled = precedent;
                setSeconds(rescaled, sample.seconds * wanted_.limit / sample.traits.limit);
                rescaled[Cue::Rescaled] = 1;
                found_.push_back(rescaled);
            }
        }
    }

    void addUnderway(const std::vector<Underway>& tasks) {
        std::size_t rank = 0;
        for (const Underway& other : std::views::reverse(tasks)) {
            if (other.task != task_.id) {
                const double elapsed = toSeconds(now_ - other.start);
                Precedent& precedent = add(other.traits, other.belief.quantileGiven(0.5, elapsed), rank++);
                precedent[Cue::Unfinished] = 1;
                precedent[Cue::UnfinishedShare] =
                    static_cast<float>(std::sqrt(elapsed / (precedent.seconds + elapsed + 1e-9)));
            }
        }
    }

    /// Shares of the limit; and, for a task without precedents, what earlier runs learned of its function.
    void addPriors() {
        if (const std::optional<Duration> learned =
                found_.empty() ? models_.runTime(task_, wanted_.group) : std::nullopt) {
            for (const double factor : {0.8, 1.0, 1.25}) {
                setSeconds(found_.emplace_back(), factor * toSeconds(*learned));
            }
        } else if (wanted_.limit > 0) {
            for (const double share : {0.1, 0.5, 1.0}) {
                setSeconds(found_.emplace_back(), share * wanted_.limit);
                found_.back()[Cue::Prior] = 1;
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
            precedent[Cue::LatestGap] =
                std::min(1.0F, std::abs(roughLog(precedent.seconds) - roughLog(found_.front().seconds)) / 2);
        }
        return result;
    }

private:
    [[nodiscard]] bool hasSameShape(const Traits& other) const {
        return other.limit == wanted_.limit && other.logWidth == wanted_.logWidth &&
               other.function == wanted_.function && other.group == wanted_.group;
    }

    /// Carries a time over to this task's hardware and input, as far as the run-time models tell them apart.
    [[nodiscard]] double carriedOver(const Traits& other, double seconds) const {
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
            precedent[Cue::ShareOfLimit] = precedent.seconds / wanted_.limit;
            precedent[Cue::Brief] = flag(precedent[Cue::ShareOfLimit] < briefShare);
            precedent[Cue::AtLimit] = flag(precedent.seconds == wanted_.limit);
        }
    }

    Precedent& add(const Traits& other, double seconds, std::size_t rank) {
        Precedent& precedent = found_.emplace_back();
        setSeconds(precedent, carriedOver(other, seconds));
        precedent[Cue::SameLimit] = flag(other.limit == wanted_.limit);
        precedent[Cue::SameWidth] = flag(other.logWidth == wanted_.logWidth);
        precedent[Cue::SameShape] = flag(hasSameShape(other) && other.logMemory == wanted_.logMemory);
        precedent[Cue::SameFunction] = flag(other.function == wanted_.function);
        precedent[Cue::SameGroup] = flag(other.group == wanted_.group);
        precedent[Cue::LimitGap] = std::abs(other.logLimit - wanted_.logLimit);
        precedent[Cue::WidthGap] = std::abs(other.logWidth - wanted_.logWidth);
        precedent[Cue::SizeGap] = std::abs(roughLog(other.inputSize) - roughLog(wanted_.inputSize));
        precedent[Cue::Rank] = roughLog(static_cast<double>(rank)) / 2;
        precedent[Cue::Latest] = flag(rank == 0);
        precedent[Cue::ArrivalGap] = roughLog(toSeconds(wanted_.arrival - other.arrival) / 60) / 4;
        const double days = toSeconds(wanted_.arrival - other.arrival) / secondsPerDay;
        precedent[Cue::HourGap] = static_cast<float>(2 * std::abs(days - std::round(days)));
        return precedent;
    }

    const Task& task_;
    Traits wanted_;
    Time now_;
    const Models& models_;
    std::optional<Duration> modelled_;
    std::vector<Precedent> found_;
};

std::uint64_t Durations::ownerOf(const Task& task) {
    return task.user ? std::uint64_t{task.user.index()} * 2 + 1 : std::uint64_t{task.function.index()} * 2;
}

std::pair<std::uint64_t, std::uint64_t> Durations::shapeOf(const Task& task, GroupId group) {
    const auto width = static_cast<std::uint64_t>(task.request.cpus.steps() + task.request.gpus.steps());
    return {ownerOf(task) << 32U ^ std::uint64_t{task.function.index()} << 12U ^ group.index(),
            width << 44U ^ static_cast<std::uint64_t>(task.timeLimit.count())};
}

std::vector<Precedent> Durations::precedents(const Task& task, GroupId group, Time now, const Models& models) const {
    Gathering gathering(task, group, now, models);
    if (const auto shape = byShape_.find(shapeOf(task, group)); shape != byShape_.end()) {
        gathering.addSamples(shape->second, true, false);
    }
    if (const auto owner = byOwner_.find(ownerOf(task)); owner != byOwner_.end()) {
        gathering.addSamples(owner->second.samples, false, false);
        gathering.addUnderway(owner->second.underway);
    }
    // One function's times say nothing of another's, but users are much alike.
    if (const auto limit = byLimit_.find(task.timeLimit.count()); task.user && limit != byLimit_.end()) {
        gathering.addSamples(limit->second, false, true);
    }
    gathering.addPriors();
    return std::move(gathering).sorted();
}

std::optional<DurationBelief> Durations::believe(const Task& task, std::span<const Precedent> precedents) const {
    if (precedents.empty()) {
        return std::nullopt;
    }
    return DurationBelief(attention_.weigh(precedents), toSeconds(task.timeLimit));
}

std::optional<DurationBelief> Durations::predict(const Task& task, GroupId group, Time now,
                                                 const Models& models) const {
    return believe(task, precedents(task, group, now, models));
}

std::optional<DurationBelief> Durations::expect(const Task& task, GroupId group, Time now, const Models& models) {
    std::vector<Precedent> found = precedents(task, group, now, models);
    std::optional<DurationBelief> belief = believe(task, found);
    // Where all precedents agree there is nothing to learn.
    if (belief && found.front().seconds != found.back().seconds && grounds_.size() < mostGrounds) {
        grounds_[task.id] = std::make_shared<std::vector<Precedent>>(std::move(found));
    }
    return belief;
}

void Durations::started(const Task& task, GroupId group, Time now, const DurationBelief& belief) {
    std::vector<Underway>& underway = byOwner_[ownerOf(task)].underway;
    std::erase_if(underway, [&](const Underway& other) { return other.task == task.id; });
    remember(underway, {task.id, Traits(task, group), now, belief}, underwayOfOwner);
}

void Durations::finished(const Task& task, GroupId group, Time now, std::optional<double> seconds) {
    Recent& recent = byOwner_[ownerOf(task)];
    std::erase_if(recent.underway, [&](const Underway& other) { return other.task == task.id; });
    const auto grounds = grounds_.extract(task.id);
    if (!seconds) {
        return;
    }
    if (grounds) {
        attention_.learn(*grounds.mapped(), *seconds);
    }
    if (byShape_.size() + byLimit_.size() > mostShapes) {
        byShape_.clear();
        byLimit_.clear();
    }
    const Sample sample{Traits(task, group), now, static_cast<float>(*seconds)};
    ++recent.results;
    remember(recent.samples, sample, samplesOfOwner);
    remember(byShape_[shapeOf(task, group)], sample, samplesOfShape);
    if (task.user) {
        remember(byLimit_[task.timeLimit.count()], sample, samplesOfLimit);
    }
}

} // namespace signalbox
