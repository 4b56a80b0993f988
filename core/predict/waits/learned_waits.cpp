#include "core/predict/waits/learned_waits.h"

#include <fmt/format.h>

#include <iterator>
#include <sstream>

namespace signalbox {
namespace {

std::string lineOfNumbers(const std::vector<double>& numbers) {
    return fmt::format("{:.10g}\n", fmt::join(numbers, " "));
}

std::vector<double> numbersOnNextLine(std::istream& lines) {
    std::string line;
    std::getline(lines, line);
    std::istringstream words(line);
    return {std::istream_iterator<double>(words), {}};
}

} // namespace

std::string LearnedWaits::text(const FeatureSet& features) const {
    std::string text = fmt::format("{}\n", features.name);
    text +=
        lineOfNumbers({std::ceil(toSeconds(fittedAt)), static_cast<double>(waits), static_cast<double>(fits.size())});
    for (const Calibration* calibration : {&onArrival, &later}) {
        text += lineOfNumbers(calibration->mix.save());
        text += lineOfNumbers(calibration->spread.save());
    }
    for (const BoostedTrees& fit : fits) {
        text += lineOfNumbers(fit.save());
    }
    return text;
}

std::optional<LearnedWaits> LearnedWaits::fromText(std::string_view text, const FeatureSet& features) {
    constexpr double mostWaits = 1e15;
    std::istringstream lines{std::string(text)};
    std::string name;
    std::getline(lines, name);
    const std::vector<double> header = numbersOnNextLine(lines);
    if (name != features.name || header.size() != 3 || !text.ends_with('\n')) {
        return std::nullopt;
    }
    LearnedWaits learned{.fittedAt = timeAt(header[0]),
                         .waits = static_cast<std::size_t>(std::clamp(header[1], 0.0, mostWaits))};
    for (Calibration* calibration : {&learned.onArrival, &learned.later}) {
        calibration->mix.load(numbersOnNextLine(lines));
        calibration->spread.load(numbersOnNextLine(lines));
    }
    while (lines.peek() != EOF) {
        learned.fits.push_back(BoostedTrees::load(numbersOnNextLine(lines), features.width));
    }
    const bool whole = static_cast<double>(learned.fits.size()) == header[2] &&
                       std::ranges::none_of(learned.fits, &BoostedTrees::empty);
    return whole && !learned.fits.empty() ? std::optional(std::move(learned)) : std::nullopt;
}

} // namespace signalbox
