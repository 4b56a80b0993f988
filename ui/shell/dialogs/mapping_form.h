#pragma once

#include "core/formats/table_preview.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;

namespace signalbox::ui {

/// A line for each field of a task: its column, its unit, and its first values as they would be read.
class MappingForm : public QWidget {
public:
    using Edited = std::function<void(const std::string& field, ColumnSource source)>;

    /// `edited` is called for the user's changes, not for those of display().
    explicit MappingForm(Edited edited);

    void display(const TablePreview& preview);

private:
    struct Line {
        const ImportField* field;
        QLabel* name;
        QComboBox* column;
        QComboBox* unit;
        QLabel* reading;
    };

    void showLines();

    Edited edited_;
    std::vector<Line> lines_;
    QCheckBox* all_;
};

/// "Time limit" for time_limit.
QString fieldTitle(std::string_view field);

} // namespace signalbox::ui
