#pragma once

#include "core/model/calendar.h"
#include "core/model/run_inputs.h"
#include "core/model/vocabulary.h"

#include <QAbstractTableModel>

namespace signalbox::ui {

/// The tasks of a set-up as they would be run, with their functions' defaults filled in.
class TaskPreview : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setInputs(std::optional<RunInputs> inputs);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::optional<RunInputs> inputs_;
    Vocabulary words_ = taskWords;
    std::shared_ptr<const Calendar> calendar_; ///< Null without dates.
};

} // namespace signalbox::ui
