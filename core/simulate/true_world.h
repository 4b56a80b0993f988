#pragma once

#include "core/model/run_inputs.h"
#include "core/predict/models.h"
#include "core/simulate/world.h"

namespace signalbox {

/// What the scenario says really happens, with its seeded noise, stragglers and failures.
class TrueWorld : public World {
public:
    /// Throws InputError for a setting that does not suit.
    explicit TrueWorld(RunInputs inputs);

    static std::vector<SettingSpec> specs();
    /// Throws InputError if some task has no duration to simulate.
    static void check(const RunInputs& inputs);

    /// Takes inputs that have grown.
    void extend(RunInputs inputs);

    [[nodiscard]] const Catalog& catalog() const override { return inputs_.catalog(); }
    [[nodiscard]] Work work(const Launch& launch) const override;
    [[nodiscard]] double stepSeconds(FunctionId function, int servers, int workers) const override;
    [[nodiscard]] double placedStepSeconds(FunctionId function, const Allocation& allocation) const override;
    [[nodiscard]] double probedSeconds(const Launch& probe) const override;
    [[nodiscard]] double steps(const Task& task) const override;
    [[nodiscard]] std::optional<double> loss(const Task& task, int epoch) const override;
    [[nodiscard]] Duration latency(EndpointId endpoint) const override { return inputs_.truth(endpoint).latency; }
    [[nodiscard]] Duration launchTime(EndpointId endpoint) const override { return catalog()[endpoint].launchTime; }
    [[nodiscard]] std::optional<Duration> importTime(EndpointId endpoint, const std::string& package) const override;
    [[nodiscard]] Duration transferTime(const StageFiles& stage) const override;

private:
    [[nodiscard]] double speedOf(FunctionId function, EndpointId endpoint) const;
    /// Of the slowest endpoint that the attempt is on.
    [[nodiscard]] double speedOf(const Launch& launch) const;

    RunInputs inputs_;
    Models measured_; ///< The model files, which stand in where the scenario gives no link or import time.
    double noise_;
    double stragglerRate_;
    double stragglerFactor_;
    double failureRate_;
};

} // namespace signalbox
