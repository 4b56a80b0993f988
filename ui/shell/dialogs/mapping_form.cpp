#include "ui/shell/dialogs/mapping_form.h"

#include "ui/widgets/labels.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>

namespace signalbox::ui {
namespace {

QString unitTitle(const QString& unit) {
    static const QHash<QString, QString> titles{
        {"s", "seconds"},
        {"ms", "milliseconds"},
        {"us", "microseconds"},
        {"ns", "nanoseconds"},
        {"min", "minutes"},
        {"h", "hours"},
        {"d", "days"},
        {"B", "bytes"},
        {"dmy", "day/month/year"},
        {"mdy", "month/day/year"},
        {"milli", "thousandths"},
    };
    return titles.value(unit, unit);
}

QComboBox* mappingBox(const QString& objectName, const QString& accessibleName, int letters) {
    QComboBox* box = narrowComboBox(accessibleName, letters);
    box->setObjectName(objectName);
    return box;
}

} // namespace

QString fieldTitle(std::string_view field) {
    return capitalised(qs(field).replace('_', ' ').replace("pus", "PUs").replace("slo", "SLO"));
}

MappingForm::MappingForm(Edited edited) : edited_(std::move(edited)), all_(new QCheckBox("Show all fields")) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 8, 0);
    grid->setVerticalSpacing(4);
    int position = 0;
    for (const char* heading : {"Field", "Column", "Unit", "Read as"}) {
        grid->addWidget(plainLabel(heading, Tone::Muted), 0, position++);
    }
    for (const ImportField& field : importFields()) {
        const QString title = fieldTitle(field.name);
        const Line& line = lines_.emplace_back(
            Line{&field, new QLabel(title), mappingBox("column-" + qs(field.name), title + " column", 13),
                 mappingBox("unit-" + qs(field.name), title + " unit", 11), new ElidedLabel(Ink::MutedText)});
        line.name->setToolTip(qs(field.summary));
        line.name->setBuddy(line.column);
        line.reading->setObjectName("reading-" + qs(field.name));
        for (const std::string& unit : field.units) {
            const bool takesDates = unit == "s" && field.units.back() == "mdy";
            line.unit->addItem(takesDates ? "date or seconds" : unitTitle(qs(unit)), qs(unit));
        }
        // Choosing another column clears the unit, so that it is guessed again.
        connect(line.column, &QComboBox::activated, this,
                [this, line] { edited_(line.field->name, {line.column->currentData().toString().toStdString(), {}}); });
        connect(line.unit, &QComboBox::activated, this, [this, line] {
            edited_(line.field->name, {line.column->currentData().toString().toStdString(),
                                       line.unit->currentData().toString().toStdString()});
        });
        position = 0;
        for (QWidget* cell : std::initializer_list<QWidget*>{line.name, line.column, line.unit, line.reading}) {
            grid->addWidget(cell, static_cast<int>(lines_.size()), position++);
        }
    }
    const int below = grid->rowCount();
    grid->addWidget(all_, below, 0, 1, position);
    grid->setRowStretch(below + 1, 1);
    grid->setColumnStretch(position - 1, 1);
    connect(all_, &QCheckBox::toggled, this, &MappingForm::showLines);
    showLines();
}

void MappingForm::display(const TablePreview& preview) {
    for (const Line& line : lines_) {
        if (line.column->count() == 0) {
            line.column->addItem("(none)", QString());
            for (const std::string& heading : preview.headings) {
                line.column->addItem(firstLine(qs(heading), 60), qs(heading));
            }
        }
        const auto found = preview.columns.find(line.field->name);
        const ColumnSource source = found == preview.columns.end() ? ColumnSource() : found->second;
        line.column->setCurrentIndex(std::max(line.column->findData(qs(source.column)), 0));
        if (!source.unit.empty() && line.unit->findData(qs(source.unit)) < 0) { // As a heading spells it.
            line.unit->addItem(qs(source.unit), qs(source.unit));
        }
        line.unit->setCurrentIndex(std::max(line.unit->findData(qs(source.unit)), 0));
        const auto reading = preview.readings.find(line.field->name);
        line.reading->setText(reading == preview.readings.end() ? QString() : qs(reading->second));
    }
    showLines();
}

void MappingForm::showLines() {
    for (const Line& line : lines_) {
        const bool mapped = line.column->currentIndex() > 0;
        const bool visible = all_->isChecked() || line.field->common || mapped;
        line.name->setVisible(visible);
        line.column->setVisible(visible);
        line.unit->setVisible(visible && mapped && line.unit->count() > 0);
        line.reading->setVisible(visible);
    }
}

} // namespace signalbox::ui
