#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace signalbox {

/// Rows of features, each with the value to predict. A feature that is not known is NaN.
struct TrainingSet {
    std::size_t width = 0;
    std::vector<float> features; ///< Row by row.
    std::vector<float> labels;
    std::vector<float> weights;
    std::size_t seed = 0; ///< For the choice of the features that each tree may use.
};

/// Gradient-boosted trees that predict the median of a value that is not negative. XGBoost fits them, on one thread so
/// that the result is repeatable. They are kept as a plain table, which answers for one row far sooner than the
/// library, and is saved in a form that does not depend on its version.
class BoostedTrees {
public:
    struct Node {
        float value = 0; ///< The threshold, or a leaf's output.
        std::uint32_t feature = 0;
        /// Where to go if the feature is below the threshold, is not, or is missing. All are 0 in a leaf.
        std::uint32_t below = 0;
        std::uint32_t above = 0;
        std::uint32_t missing = 0;
    };

    BoostedTrees() = default;
    /// Throws if the library fails.
    explicit BoostedTrees(const TrainingSet& rows);

    [[nodiscard]] bool empty() const { return roots_.empty(); }
    [[nodiscard]] double predict(std::span<const float> features) const;

    [[nodiscard]] std::vector<double> save() const;
    /// Empty unless the numbers are whole trees over `width` features.
    static BoostedTrees load(std::span<const double> numbers, std::size_t width);

private:
    double base_ = 0;
    std::vector<std::uint32_t> roots_;
    std::vector<Node> nodes_; ///< A node comes before its children.
};

} // namespace signalbox
