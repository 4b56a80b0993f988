#include "core/simulate/rates.h"

namespace signalbox {
namespace {

class FarMemoryRate : public RateModel {
    [[nodiscard]] double stretch(const Placed& placed) const override {
        const std::optional<FarProfile>& far = placed.world.catalog()[placed.task.function].far;
        return far ? far->secondsAt(placed.allocation.localRatio()) / far->secondsAt(1) : 1;
    }
};

class TrainingRate : public RateModel {
    [[nodiscard]] double stretch(const Placed& placed) const override {
        const FunctionId function = placed.task.function;
        if (!placed.world.catalog()[function].training) {
            return 1;
        }
        return placed.world.stepSeconds(function, placed.allocation.servers(), placed.allocation.workers()) /
               placed.world.stepSeconds(function, 1, 1);
    }
};

class TeamRate : public RateModel {
    [[nodiscard]] double stretch(const Placed& placed) const override {
        if (placed.teamIteration <= 0) {
            return 1;
        }
        const StageProfile* stages = stagesOf(placed.task, placed.world.catalog()[placed.task.function]);
        return stages != nullptr && stages->iteration > Duration{} ? placed.teamIteration / toSeconds(stages->iteration)
                                                                   : 1;
    }
};

} // namespace

double stretchOf(const Placed& placed) {
    static const FarMemoryRate farMemory;
    static const TrainingRate training;
    static const TeamRate team;
    double product = 1;
    for (const RateModel* model : std::initializer_list<const RateModel*>{&farMemory, &training, &team}) {
        product *= model->stretch(placed);
    }
    return product;
}

} // namespace signalbox
