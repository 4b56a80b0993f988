#include "core/predict/models.h"

namespace signalbox {

Models::Models(std::shared_ptr<const Catalog> catalog, const PredictorOptions& options, const Priors& priors)
    : options_(options), unmatchedTransfers_(priors.transfers) {
    for (const ImportPrior& prior : priors.imports) {
        unmatched_.push_back({"import", prior.package, prior.group, {toSeconds(prior.time)}});
    }
    std::ranges::move(parse(priors.learned), std::back_inserter(unmatched_));
    extend(std::move(catalog));
}

void Models::extend(std::shared_ptr<const Catalog> catalog) {
    constexpr Duration firstLatencyGuess = std::chrono::milliseconds(100);
    catalog_ = std::move(catalog);
    deltaPredictors_.resize(catalog_->functions().size());
    training_.extend(catalog_);
    imports_.resize(catalog_->groups().size());
    while (delays_.size() < catalog_->endpoints().size()) {
        delays_.add({{(*catalog_)[EndpointId(delays_.size())].launchTime}, {firstLatencyGuess}});
    }
    std::erase_if(unmatchedTransfers_, [&](const TransferPrior& prior) {
        const SiteId from = catalog_->sites().find(prior.from);
        const SiteId to = catalog_->sites().find(prior.to);
        return from && to && transfers_.try_emplace({from, to}, prior).second;
    });
    std::erase_if(unmatched_, [&](const Record& record) { return restore(record); });
}

DeltaPredictor& Models::editDeltaPredictor(FunctionId function, GroupId group) {
    auto& byGroup = deltaPredictors_[function];
    if (byGroup.size() <= group.index()) {
        byGroup.resize(group.index() + 1);
    }
    return byGroup[group];
}

GroupId Models::likelyGroup(FunctionId function) const {
    for (const GroupId group : deltaPredictors_[function].ids()) {
        if (deltaPredictors_[function][group].measured()) {
            return group;
        }
    }
    return GroupId(0);
}

void Models::learnRunTime(const Task& task, GroupId group, Duration time) {
    editDeltaPredictor(task.function, group).learn(task.inputSize, time, options_);
}

Duration Models::transferTime(SiteId from, SiteId to, Bytes size) const {
    if (from == to) {
        return {};
    }
    const Link* declared = catalog_->link(from, to);
    const Link& link = declared != nullptr ? *declared : nominalLink();
    auto model = transfers_.find({from, to});
    if (model == transfers_.end()) {
        model = transfers_.find({to, from});
    }
    return model == transfers_.end() ? link.timeFor(size) : model->second.predict(size, link);
}

void Models::learnTransfer(SiteId from, SiteId to, const TransferSample& sample) {
    transfers_[{from, to}].learn(sample, options_.trainEvery);
}

Duration Models::importTime(const std::string& package, GroupId group) const {
    const auto found = imports_[group].find(package);
    return found == imports_[group].end() ? Duration{} : found->second.value;
}

void Models::learnImport(const std::string& package, GroupId group, Duration time) {
    imports_[group][package].learn(time);
}

std::optional<Duration> Models::startupTime(FunctionId function, bool resumes) const {
    const auto found = trainers_.find(function);
    if (found == trainers_.end()) {
        return std::nullopt;
    }
    const TrainerTimes& times = found->second;
    const Smoothed& time = times.resume.measured && (resumes || !times.start.measured) ? times.resume : times.start;
    return time.measured ? std::optional(time.value) : std::nullopt;
}

void Models::learnStartup(FunctionId function, bool resumed, Duration time) {
    TrainerTimes& times = trainers_[function];
    (resumed ? times.resume : times.start).learn(time);
}

std::optional<Duration> Models::checkpointTime(FunctionId function) const {
    const auto found = trainers_.find(function);
    return found != trainers_.end() && found->second.checkpoint.measured ? std::optional(found->second.checkpoint.value)
                                                                         : std::nullopt;
}

const StageProfile* Models::stages(FunctionId function) const {
    const auto found = trainers_.find(function);
    return found != trainers_.end() && found->second.stages ? &*found->second.stages : nullptr;
}

} // namespace signalbox
