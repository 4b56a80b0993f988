#pragma once

#include "core/model/calendar.h"
#include "core/model/run_inputs.h"
#include "core/model/task_fields.h"
#include "core/model/vocabulary.h"

#include <QAbstractTableModel>

namespace signalbox::ui {

/// The tasks of a set-up as they would be run, with their functions' defaults filled in.
class TaskPreview : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// Changes the set-up, which then calls setInputs(). False if it refuses the text.
    using Edit = std::function<bool(TaskId task, TaskField field, const std::string& text)>;

    void setInputs(std::optional<RunInputs> inputs);
    /// Without this, no cell can be edited.
    void setEdit(Edit edit) { edit_ = std::move(edit); }
    /// The width that the column needs.
    static int digitsIn(int column);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

private:
    Edit edit_;
    std::optional<RunInputs> inputs_;
    Vocabulary words_ = taskWords;
    std::shared_ptr<const Calendar> calendar_; ///< Null without dates.
};

} // namespace signalbox::ui
