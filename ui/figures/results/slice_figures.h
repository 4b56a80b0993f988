// Figures of a run's tasks, broken down by a dimension.
#pragma once

#include "core/analysis/breakdown.h"
#include "ui/figures/charts/table.h"

class QComboBox;

namespace signalbox::ui {

/// Gives the box an item for each Dimension, in the run's words, which go in place of %1.
void nameDimensions(QComboBox& box, const Vocabulary& words, const QString& pattern);

/// Keeps the slices that have something to count, the largest first, and returns the heading of their names. There may
/// be one for each task, so it keeps only a few hundred, and the heading then says so.
QString keepLargest(std::vector<Slice>& slices, std::size_t (*count)(const Slice&), Dimension dimension,
                    const Vocabulary& words);

/// The mean wait of the completed tasks of each size. It takes a pass over the tasks.
Chart waitBySizeChart(const Snapshot& run);

} // namespace signalbox::ui
