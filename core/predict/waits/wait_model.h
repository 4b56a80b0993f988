#pragma once

#include "core/model/units.h"
#include "core/predict/waits/boosted_trees.h"
#include "core/predict/waits/wait_spread.h"

#include <optional>
#include <string>

namespace signalbox {

/// What is known of a waiting job at one moment.
struct WaitEvidence {
    std::vector<float> features; ///< Always the same ones, in the same order; NaN where one is not known.
    double runAhead = 0;         ///< The seconds until it starts if the queue is run ahead.
    double siblings = 0;         ///< How many jobs of its user wait.
};

/// Predicts how much longer a job will wait in a real queue, and learns from what then happens. It mixes running ahead
/// with trees that are fitted again now and then, in the proportions that have lately erred least. So it is of use from
/// the first job, and comes to allow for the holds, limits and habits that no description of the cluster has.
class WaitModel {
public:
    /// Names a prediction whose outcome will be told.
    enum class CaseId : std::uint64_t {};
    /// Only predictions on arrival set the mix and the spread, since those are the ones that are scored.
    enum class Occasion : std::uint8_t { Arrival, Later };

    /// `saved` is from saved(). It is ignored unless its trees take the features that `featureSet` names.
    WaitModel(std::string featureSet, std::size_t width, std::string_view saved);

    [[nodiscard]] WaitDeciles predict(const WaitEvidence& evidence) const;

    /// The spread around a wait that was predicted otherwise.
    [[nodiscard]] WaitDeciles around(double seconds) const { return spread_.around(seconds); }

    /// Predicts, and keeps the case to learn from. Until its job starts, the time for which it has been open is
    /// evidence too.
    std::pair<CaseId, WaitDeciles> open(WaitEvidence evidence, Time now, Occasion occasion);
    void started(CaseId id, Time at);
    /// The job left the queue without starting.
    void withdrawn(CaseId id);
    /// Fits the trees again if enough has been learned since the last time.
    void refitIfDue(Time now);

    [[nodiscard]] bool hasTrees() const { return !fits_.empty(); }
    [[nodiscard]] std::size_t waitsSeen() const { return std::max(waitsSeen_, waitsOfTrees_); }
    /// Empty before the first fit, and the same from one fit to the next.
    [[nodiscard]] const std::string& saved() const;

private:
    /// How the two predictions, each a square root of a wait, are combined.
    struct Mix {
        double trees = 0;
        double runAhead = 0;
        double error = 0; ///< A fading sum of what its errors would have been.
    };
    struct Case {
        WaitEvidence evidence;
        Time opened;
        Occasion occasion = Occasion::Arrival;
        double byTrees = 0;
        double predicted = 0;
        std::optional<double> wait;
        bool withdrawn = false;
    };

    [[nodiscard]] double byTrees(const WaitEvidence& evidence) const;
    static double mixed(const Mix& mix, double byTrees, double runAhead);
    /// Null if it has been forgotten.
    Case* find(CaseId id);
    [[nodiscard]] TrainingSet trainingSet(Time now) const;
    void chooseMix();
    void load(std::string_view text);
    [[nodiscard]] std::string text() const;

    std::string featureSet_;
    std::size_t width_;
    std::deque<BoostedTrees> fits_; ///< The latest few, newest first. Their mean is steadier than any one.
    std::vector<Mix> mixes_;
    std::size_t bestMix_ = 0;
    WaitSpread spread_;
    std::deque<Case> cases_;
    std::uint64_t firstCase_ = 0;
    std::size_t waitsSeen_ = 0;
    std::size_t waitsOfTrees_ = 0; ///< `waitsSeen_` when they were fitted, in this process or an earlier one.
    std::size_t nextFit_;
    mutable std::string saved_; ///< Empty until it is asked for.
};

} // namespace signalbox
