#include "core/predict/waits/boosted_trees.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <xgboost/c_api.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>

// From OpenMP's run-time library. Its header comes only with a compiler that is set up for OpenMP.
extern "C" void omp_set_num_threads(int count);

namespace signalbox {
namespace {

constexpr std::size_t numbersOfNode = 5;

using XgboostHandle = std::unique_ptr<void, int (*)(void*)>;

void checkXgboost(int status) {
    if (status != 0) {
        throw std::runtime_error(fmt::format("XGBoost failed: {}", XGBGetLastError()));
    }
}

XgboostHandle matrixOf(const TrainingSet& rows) {
    DMatrixHandle handle = nullptr;
    checkXgboost(XGDMatrixCreateFromMat_omp(rows.features.data(), rows.labels.size(), rows.width, NAN, &handle, 1));
    XgboostHandle matrix(handle, XGDMatrixFree);
    return matrix;
}

/// The slope of the absolute error, rounded near 0, with the curvature that makes each step a share of the prediction.
/// XGBoost's own absolute error ignores the learning rate before version 2.
std::pair<double, double> derivativesOf(double predicted, double label, double progress) {
    constexpr double leastScale = 0.3;
    constexpr double scaleOfPrediction = 0.15;
    constexpr double roundedShare = 0.2;
    constexpr double firstStep = 3;
    constexpr double lastStep = 0.7;
    const double error = predicted - label;
    const double scale = leastScale + scaleOfPrediction * std::max(0.0, predicted);
    const double rounded = roundedShare * scale;
    return {error / std::sqrt(error * error + rounded * rounded),
            1 / (scale * std::lerp(firstStep, lastStep, progress))};
}

void addTrees(BoosterHandle booster, DMatrixHandle data, const TrainingSet& rows) {
    constexpr int rounds = 50;
    std::vector<float> gradients(rows.labels.size());
    std::vector<float> curvatures(rows.labels.size());
    for (int round = 0; round < rounds; ++round) {
        bst_ulong count = 0;
        const float* predicted = nullptr;
        checkXgboost(XGBoosterPredict(booster, data, 1, 0, 0, &count, &predicted));
        for (std::size_t row = 0; row < count; ++row) {
            const auto [slope, curvature] =
                derivativesOf(predicted[row], rows.labels[row], static_cast<double>(round) / rounds);
            gradients[row] = static_cast<float>(rows.weights[row] * slope);
            curvatures[row] = static_cast<float>(rows.weights[row] * curvature);
        }
        checkXgboost(XGBoosterBoostOneIter(booster, data, gradients.data(), curvatures.data(), count));
    }
}

/// In XGBoost's JSON format.
std::string fittedModel(const TrainingSet& rows, double base) {
    const std::initializer_list<std::pair<const char*, std::string>> parameters{{"verbosity", "0"},
                                                                                {"nthread", "1"},
                                                                                {"seed", std::to_string(rows.seed)},
                                                                                {"base_score", fmt::format("{}", base)},
                                                                                {"tree_method", "hist"},
                                                                                {"max_bin", "48"},
                                                                                {"max_depth", "7"},
                                                                                {"eta", "0.16"},
                                                                                {"min_child_weight", "10"},
                                                                                {"colsample_bytree", "0.3"}};
    omp_set_num_threads(1); // Parts of the library ignore `nthread`.
    const XgboostHandle matrix = matrixOf(rows);
    DMatrixHandle data = matrix.get();
    BoosterHandle handle = nullptr;
    checkXgboost(XGBoosterCreate(&data, 1, &handle));
    const XgboostHandle booster(handle, XGBoosterFree);
    for (const auto& [name, value] : parameters) {
        checkXgboost(XGBoosterSetParam(handle, name, value.c_str()));
    }
    addTrees(handle, data, rows);
    bst_ulong length = 0;
    const char* text = nullptr;
    checkXgboost(XGBoosterSaveModelToBuffer(handle, R"({"format": "json"})", &length, &text));
    return {text, length};
}

template <typename Number, typename Stored>
std::vector<Number> columnOf(simdjson::dom::element tree, std::string_view name) {
    std::vector<Number> column;
    for (const simdjson::dom::element value : simdjson::dom::array(tree[name])) {
        column.push_back(static_cast<Number>(static_cast<Stored>(value)));
    }
    return column;
}

} // namespace

BoostedTrees::BoostedTrees(const TrainingSet& rows) {
    std::vector<float> labels = rows.labels;
    const auto middle = labels.begin() + std::ssize(labels) / 2;
    std::ranges::nth_element(labels, middle);
    base_ = *middle;

    simdjson::dom::parser parser;
    const simdjson::dom::element model = parser.parse(fittedModel(rows, base_));
    for (const simdjson::dom::element tree :
         simdjson::dom::array(model.at_pointer("/learner/gradient_booster/model/trees"))) {
        const std::uint32_t root = roots_.emplace_back(nodes_.size());
        const auto values = columnOf<float, double>(tree, "split_conditions");
        const auto features = columnOf<std::uint32_t, std::int64_t>(tree, "split_indices");
        const auto left = columnOf<int, std::int64_t>(tree, "left_children");
        const auto right = columnOf<std::uint32_t, std::int64_t>(tree, "right_children");
        const auto missingGoesLeft = columnOf<bool, std::int64_t>(tree, "default_left");
        for (std::size_t index = 0; index < values.size(); ++index) {
            Node& node = nodes_.emplace_back(Node{.value = values[index]});
            if (left.at(index) > 0) {
                node.feature = features.at(index);
                node.below = root + static_cast<std::uint32_t>(left[index]);
                node.above = root + right.at(index);
                node.missing = missingGoesLeft.at(index) ? node.below : node.above;
            }
        }
    }
}

double BoostedTrees::predict(std::span<const float> features) const {
    double sum = base_;
    for (const std::uint32_t root : roots_) {
        const Node* node = &nodes_[root];
        while (node->below != 0) {
            const float feature = features[node->feature];
            node = &nodes_[std::isnan(feature) ? node->missing : feature < node->value ? node->below : node->above];
        }
        sum += node->value;
    }
    return sum;
}

std::vector<double> BoostedTrees::save() const {
    std::vector<double> numbers{base_, static_cast<double>(roots_.size())};
    numbers.insert(numbers.end(), roots_.begin(), roots_.end());
    for (const auto& [value, feature, below, above, missing] : nodes_) {
        numbers.push_back(value);
        for (const std::uint32_t index : {feature, below, above, missing}) {
            numbers.push_back(index);
        }
    }
    return numbers;
}

BoostedTrees BoostedTrees::load(std::span<const double> numbers, std::size_t width) {
    const auto within = [](double index, std::size_t from, std::size_t to) {
        return index >= static_cast<double>(from) && index < static_cast<double>(to);
    };
    if (numbers.size() < 2 || !within(numbers[1], 0, numbers.size() - 1)) {
        return {};
    }
    const std::span roots = numbers.subspan(2, static_cast<std::size_t>(numbers[1]));
    const std::span table = numbers.subspan(2 + roots.size());
    const std::size_t count = table.size() / numbersOfNode;
    if (!std::ranges::all_of(roots, [&](double root) { return within(root, 0, count); })) {
        return {};
    }
    BoostedTrees trees;
    trees.base_ = numbers.front();
    trees.roots_.assign(roots.begin(), roots.end());
    for (std::size_t index = 0; index < count; ++index) {
        const std::span node = table.subspan(index * numbersOfNode, numbersOfNode);
        Node& loaded = trees.nodes_.emplace_back(Node{.value = static_cast<float>(node[0])});
        if (node[2] == 0) {
            continue;
        }
        if (!within(node[1], 0, width) ||
            !std::ranges::all_of(node.last(3), [&](double child) { return within(child, index + 1, count); })) {
            return {};
        }
        const auto at = [&](std::size_t column) { return static_cast<std::uint32_t>(node[column]); };
        loaded = {loaded.value, at(1), at(2), at(3), at(4)};
    }
    return trees;
}

} // namespace signalbox
