#pragma once

#include "core/simulate/world.h"

namespace signalbox {

/// All that sets how fast an attempt's work goes.
struct Placed {
    const World& world;
    const Task& task;
    const Allocation& allocation;
    /// The seconds in which each running member of its team makes an iteration; 0 if it runs alone.
    double teamIteration = 0;
};

/// One way in which an allocation sets a rate. Endpoint speed, the first, is already in Work::alone.
class RateModel {
public:
    RateModel() = default;
    RateModel(const RateModel&) = delete;
    RateModel& operator=(const RateModel&) = delete;
    virtual ~RateModel() = default;

    /// How many times longer than Work::alone the task takes; 1 where the model does not apply.
    [[nodiscard]] virtual double stretch(const Placed& placed) const = 0;
};

/// The product of all rate models.
double stretchOf(const Placed& placed);

} // namespace signalbox
