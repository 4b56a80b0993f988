#include "core/predict/slowdown_fit.h"

#include "core/model/quantities.h"

#include <Eigen/QR>
#include <fmt/format.h>

namespace signalbox {
namespace {

std::vector<double> fittedPolynomial(std::span<const SlowdownPoint> points, Eigen::Index degree) {
    Eigen::MatrixXd powers(std::ssize(points), degree + 1);
    for (Eigen::Index row = 0; const SlowdownPoint& point : points) {
        for (Eigen::Index column = 0; column <= degree; ++column) {
            powers(row, column) = std::pow(point.ratio, static_cast<double>(degree - column)) / point.seconds;
        }
        ++row;
    }
    const Eigen::VectorXd solved = powers.householderQr().solve(Eigen::VectorXd::Ones(powers.rows()));
    std::vector<double> polynomial(solved.begin(), solved.end());
    for (double& coefficient : polynomial) {
        coefficient = parseNumber(fmt::format("{:.8g}", coefficient)).value_or(coefficient);
    }
    return polynomial;
}

/// Nothing if the curve is not positive throughout.
std::optional<SlowdownFit> judgedFit(std::span<const SlowdownPoint> points, Eigen::Index degree) {
    constexpr int stepsBetweenPoints = 200;
    SlowdownFit fit{.profile = {points.back().ratio, fittedPolynomial(points, degree)}};
    for (const SlowdownPoint& point : points) {
        if (const double error = std::abs(fit.profile.secondsAt(point.ratio) / point.seconds - 1);
            error > fit.worstError) {
            fit.worstError = error;
            fit.worstRatio = point.ratio;
        }
    }
    for (std::size_t next = 1; next < points.size(); ++next) {
        const auto [least, most] = std::minmax(points[next - 1].seconds, points[next].seconds);
        for (int step = 0; step <= stepsBetweenPoints; ++step) {
            const double seconds = fit.profile.secondsAt(
                std::lerp(points[next - 1].ratio, points[next].ratio, static_cast<double>(step) / stepsBetweenPoints));
            if (!std::isfinite(seconds) || seconds <= 0) {
                return std::nullopt;
            }
            fit.swing = std::max({fit.swing, 1 - seconds / least, seconds / most - 1});
        }
    }
    return fit;
}

} // namespace

SlowdownFit fitSlowdown(std::span<const SlowdownPoint> points) {
    constexpr double closeEnough = 0.03;
    const auto miss = [](const SlowdownFit& fit) { return std::max(fit.worstError, fit.swing); };
    SlowdownFit best = judgedFit(points, 0).value(); // A constant lies between the times, so it is positive.
    const Eigen::Index highest = std::clamp<Eigen::Index>(std::ssize(points) - 2, 1, 4);
    for (Eigen::Index degree = 1; degree <= highest && miss(best) > closeEnough; ++degree) {
        if (const std::optional<SlowdownFit> fit = judgedFit(points, degree); fit && miss(*fit) < miss(best)) {
            best = *fit;
        }
    }
    return best;
}

} // namespace signalbox
