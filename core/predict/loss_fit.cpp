#include "core/predict/loss_fit.h"

#include <span>

namespace signalbox {
namespace {

constexpr std::size_t lossWindow = 5;
constexpr std::size_t fewestLosses = 3;

/// A drop is a fall, in one epoch, by more than in the whole window before it and by a tenth of the loss.
std::span<const EpochLoss> sinceLastDrop(std::span<const EpochLoss> losses) {
    for (std::size_t i = losses.size() - fewestLosses; i > lossWindow; --i) {
        const double before = losses[i - 1].loss;
        if (before - losses[i].loss > std::max(losses[i - 1 - lossWindow].loss - before, before / 10)) {
            return losses.subspan(i);
        }
    }
    return losses;
}

struct FloorTrial {
    LossCurve curve;
    double error = 0;
};

/// With the floor b2 given, 1/(loss - b2) is a line in the epoch, whose two weights may not be negative.
FloorTrial fitAbove(std::span<const EpochLoss> losses, double floor) {
    constexpr std::array weightOfThird{1.0, 16.0, 256.0};
    const std::size_t third = (losses.size() + 2) / 3;
    const int origin = losses.front().epoch - 1;
    double sum = 0;
    double sumK = 0;
    double sumKK = 0;
    double sumY = 0;
    double sumKY = 0;
    for (std::size_t i = 0; i < losses.size(); ++i) {
        const double k = losses[i].epoch - origin;
        const double above = losses[i].loss - floor;
        // An error in 1/above is one of above^2 times as much in the loss.
        const double weight = weightOfThird[i / third] * above * above * above * above;
        sum += weight;
        sumK += weight * k;
        sumKK += weight * k * k;
        sumY += weight / above;
        sumKY += weight * k / above;
    }
    double slope = std::max(0.0, (sum * sumKY - sumK * sumY) / (sum * sumKK - sumK * sumK));
    double intercept = (sumY - slope * sumK) / sum;
    if (!(intercept >= 0)) {
        intercept = 0;
        slope = sumKY / sumKK;
    }
    FloorTrial trial{{{slope, intercept, floor}, origin}};
    for (std::size_t i = 0; i < losses.size(); ++i) {
        const double miss = trial.curve.at(losses[i].epoch) - losses[i].loss;
        trial.error += weightOfThird[i / third] * miss * miss;
    }
    return trial;
}

} // namespace

std::vector<EpochLoss> withoutOutliers(const std::vector<EpochLoss>& losses) {
    std::vector<EpochLoss> clean = losses;
    for (std::size_t i = 1; i < losses.size(); ++i) {
        const auto before = std::span(clean).first(i).last(std::min(i, lossWindow));
        const auto later = std::span(losses).subspan(i + 1, std::min(losses.size() - i - 1, lossWindow));
        const bool high = losses[i].loss > std::ranges::max(before, {}, &EpochLoss::loss).loss;
        // Against a single later loss, there is no telling which of the two is wrong.
        const bool low = later.size() > 1 && losses[i].loss < std::ranges::min(later, {}, &EpochLoss::loss).loss;
        if (high || low) {
            clean[i].loss = later.empty() ? before.back().loss : (before.back().loss + later.front().loss) / 2;
        }
    }
    return clean;
}

std::optional<LossCurve> fitLoss(const std::vector<EpochLoss>& losses) {
    if (losses.size() < fewestLosses) {
        return std::nullopt;
    }
    const std::vector<EpochLoss> clean = withoutOutliers(losses);
    const std::span<const EpochLoss> recent = sinceLastDrop(clean);
    const double lowest = std::ranges::min(recent, {}, &EpochLoss::loss).loss;

    // Grids of floors, each finer and around the best of the last.
    constexpr int grids = 10;
    constexpr int floorsEachSide = 4;
    FloorTrial best = fitAbove(recent, 0);
    double middle = lowest / 2;
    double step = middle / floorsEachSide;
    for (int grid = 0; grid < grids; ++grid) {
        for (int offset = -floorsEachSide; offset <= floorsEachSide; ++offset) {
            if (const double floor = middle + offset * step; floor > 0 && floor < lowest) {
                if (const FloorTrial trial = fitAbove(recent, floor); trial.error < best.error) {
                    best = trial;
                }
            }
        }
        middle = best.curve.b[2];
        step /= floorsEachSide;
    }
    return std::isfinite(best.error) ? std::optional(best.curve) : std::nullopt;
}

} // namespace signalbox
