#pragma once

#include "core/predict/waits/learned_waits.h"

namespace signalbox {

/// What is known of a waiting job at one moment.
struct WaitEvidence {
    std::vector<float> features; ///< NaN where one is not known.
    double runAhead = 0;         ///< The seconds until it starts if the queue is run ahead.
    double siblings = 0;         ///< How many jobs of its user wait.
    bool onArrival = true;       ///< Or so soon after as to make no difference.
};

/// Predicts how much longer a job will wait in a real queue, and learns from what then happens. It mixes running ahead
/// with trees that are fitted again now and then. So it is of use from the first job, and comes to allow for the holds,
/// limits and habits that no description of the cluster has. Its times count from 1970.
class WaitModel {
public:
    /// Names a prediction whose outcome will be told.
    enum class CaseId : std::uint64_t {};

    /// `saved` is from saved(), or empty. It is not used before the time at which it was fitted, since it has learned
    /// from the jobs until then.
    WaitModel(FeatureSet features, std::string_view saved);

    /// Fits the trees again if enough has been learned since the last time.
    void advanceTo(Time now);

    [[nodiscard]] WaitDeciles predict(const WaitEvidence& evidence) const;
    /// The spread around a new job's wait that was predicted otherwise.
    [[nodiscard]] WaitDeciles around(double seconds) const { return learned_.onArrival.spread.around(seconds); }

    /// Predicts, and keeps the case to learn from. Until its job starts, the time for which it has been open is
    /// evidence too.
    std::pair<CaseId, WaitDeciles> open(WaitEvidence evidence, Time now);
    void started(CaseId id, Time at);
    /// The job left the queue without starting.
    void withdrawn(CaseId id);

    [[nodiscard]] bool hasTrees() const { return !learned_.fits.empty(); }
    [[nodiscard]] std::size_t waitsSeen() const { return std::max(waitsSeen_, learned_.waits); }
    /// Empty before the first fit, and the same from one fit to the next.
    [[nodiscard]] const std::string& saved() const;

private:
    struct Case {
        WaitEvidence evidence;
        Time opened;
        WaitGuesses guesses;
        double predicted = 0;
        std::optional<double> wait;
        bool withdrawn = false;
    };

    [[nodiscard]] WaitGuesses guessesFrom(const WaitEvidence& evidence) const;
    [[nodiscard]] WaitDeciles predict(const WaitEvidence& evidence, const WaitGuesses& guesses) const;
    /// Null if it has been forgotten.
    Case* find(CaseId id);
    [[nodiscard]] TrainingSet trainingSet(Time now) const;

    FeatureSet features_;
    LearnedWaits learned_;
    std::optional<LearnedWaits> loaded_; ///< Until its time has come.
    std::deque<Case> cases_;
    std::uint64_t firstCase_ = 0;
    std::size_t waitsSeen_ = 0; ///< On arrival, and in this process.
    std::size_t nextFit_;
    mutable std::string saved_; ///< Empty until it is asked for.
};

} // namespace signalbox
