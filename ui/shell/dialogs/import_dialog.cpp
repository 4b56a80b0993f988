#include "ui/shell/dialogs/import_dialog.h"

#include "core/formats/native/task_columns.h"
#include "core/formats/table_preview.h"
#include "ui/widgets/job.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QTableWidget>
#include <QTimer>
#include <QWidget>

#include <set>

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

/// "Time limit" for time_limit.
QString fieldTitle(std::string_view field) {
    return capitalised(qs(field).replace('_', ' ').replace("pus", "PUs").replace("slo", "SLO"));
}

/// A line for each field of a task: its column, its unit, and its first values as they would be read.
class MappingForm : public QWidget {
public:
    using Edited = std::function<void(const std::string& field, ColumnSource source)>;

    /// `edited` is called for the user's changes, not for those of display().
    explicit MappingForm(Edited edited) : edited_(std::move(edited)) {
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
            connect(line.column, &QComboBox::activated, this, [this, line] {
                edited_(line.field->name, {line.column->currentData().toString().toStdString(), {}});
            });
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

    void display(const TablePreview& preview) {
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

private:
    struct Line {
        const ImportField* field;
        QLabel* name;
        QComboBox* column;
        QComboBox* unit;
        QLabel* reading;
    };

    void showLines() {
        for (const Line& line : lines_) {
            const bool mapped = line.column->currentIndex() > 0;
            const bool visible = all_->isChecked() || line.field->common || mapped;
            line.name->setVisible(visible);
            line.column->setVisible(visible);
            line.unit->setVisible(visible && mapped && line.unit->count() > 0);
            line.reading->setVisible(visible);
        }
    }

    Edited edited_;
    std::vector<Line> lines_;
    QCheckBox* all_ = new QCheckBox("Show all fields");
};

/// Numbered, with the skipped rows first.
QString problemList(const TablePreview& preview, const std::filesystem::path& path) {
    constexpr std::size_t mostListed = 500;
    QStringList lines;
    const auto add = [&](const QString& text) {
        lines << QString("%1. %2").arg(lines.size() + 1).arg(capitalised(text));
    };
    const std::vector<Problem>& problems = preview.notes.problems;
    for (const Problem& problem : std::span(problems).first(std::min(problems.size(), mostListed))) {
        add(messageText(Problem{{.line = problem.where.line}, problem.message}.text()));
    }
    for (const std::string& warning : preview.notes.warnings) {
        const QString text = messageText(warning).remove(pathText(path) + ":").trimmed();
        if (!text.startsWith("skipped")) {
            add(!text.isEmpty() && text.front().isDigit() && text.section(' ', 0, 0).endsWith(':') ? "line " + text
                                                                                                   : text);
        }
    }
    if (preview.notes.skipped > mostListed) {
        lines << QString("%1 not listed.").arg(counted(preview.notes.skipped - mostListed, "more skipped row"));
    }
    return lines.join('\n');
}

QString importSummary(const TablePreview& preview) {
    const auto mapped = [&](const char* field) {
        const auto found = preview.columns.find(field);
        return found != preview.columns.end() && !found->second.column.empty();
    };
    QString text =
        QString("%1 read, %2 skipped.").arg(counted(preview.tasks, "task"), counted(preview.notes.skipped, "row"));
    if (!mapped("duration") && !mapped("recorded_finish") && !mapped("command")) {
        text += " No column gives a duration or a command, so each function will need one.";
    }
    if (!mapped("arrival") && !mapped("recorded_start")) {
        text += " All arrive at once.";
    }
    return text;
}

class ImportDialog : public QDialog {
public:
    ImportDialog(QWidget* parent, std::filesystem::path path, ColumnMapping known,
                 std::function<void(ColumnMapping)> chosen)
        : QDialog(parent), path_(std::move(path)), corrections_(std::move(known)), chosen_(std::move(chosen)) {
        setObjectName("import-dialog");
        setWindowTitle("Import " + pathText(path_.filename()));
        rows_->setObjectName("rows");
        rows_->setAccessibleName("First rows of the file");
        rows_->setEditTriggers(QAbstractItemView::NoEditTriggers);
        rows_->setSelectionMode(QAbstractItemView::NoSelection);
        rows_->setWordWrap(false);
        rows_->setTabKeyNavigation(false);
        rows_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);
        problems_->setObjectName("problems");
        problems_->setPlaceholderText("No problems.");
        summary_->setObjectName("summary");
        error_->setObjectName("error");
        progress_->setTextVisible(false);
        progress_->setFixedSize(160, 8);

        QVBoxLayout* file = column(nullptr, 0, 8, {{rows_, 3}, {problems_, 1}});
        QHBoxLayout* middle = row({{scrolling(form_), 1}, {file, 1}});
        QDialogButtonBox* buttons = dialogButtons(this, "Import");
        import_ = buttons->button(QDialogButtonBox::Ok);
        QHBoxLayout* bottom = row({{summary_, 1}, progress_, buttons});
        column(this, 16, 12,
               {plainLabel("Check which column holds what. The choice is saved with the scenario."),
                {middle, 1},
                error_,
                bottom});
        resize(1180, 660);

        connect(&ticker_, &QTimer::timeout, this,
                [this] { progress_->setValue(static_cast<int>(job_.progress() * 100)); });
        refresh();
    }

    void accept() override {
        if (import_->isEnabled()) {
            QDialog::accept();
            chosen_(columns_);
        }
    }

private:
    void refresh() {
        progress_->show();
        import_->setEnabled(false);
        error_->hide();
        summary_->setText("Reading…");
        ticker_.start(std::chrono::milliseconds(100));
        job_.start(
            [path = path_, columns = corrections_](Job::Control& control) {
                return previewTable(path, columns, [&](double fraction) { return control.advance(fraction); });
            },
            [this](const TablePreview& preview) { display(preview); },
            [this](const QString& problem) { conclude(problem, {}); });
    }

    void conclude(const QString& error, const QString& summary) {
        progress_->hide();
        ticker_.stop();
        error_->setText(capitalised(error));
        error_->setVisible(!error.isEmpty());
        summary_->setText(error.isEmpty() ? summary : "Nothing can be imported yet.");
        import_->setEnabled(error.isEmpty());
    }

    void display(const TablePreview& preview) {
        columns_ = preview.columns;
        form_->display(preview);
        displayRows(preview);
        problems_->setPlainText(problemList(preview, path_));
        conclude(messageText(preview.error), importSummary(preview));
    }

    /// Rows are numbered by their lines in the file, as problems are. Skipped rows are struck out, and unused columns
    /// greyed.
    void displayRows(const TablePreview& preview) {
        constexpr std::size_t mostColumns = 200;
        constexpr int widestColumn = 220;
        std::set<std::size_t> skipped;
        for (const Problem& problem : preview.notes.problems) {
            skipped.insert(problem.where.line);
        }
        rows_->setRowCount(static_cast<int>(preview.rows.size()));
        rows_->setColumnCount(static_cast<int>(std::min(preview.headings.size(), mostColumns)));
        for (int x = 0; x < rows_->columnCount(); ++x) {
            const std::string& heading = preview.headings[static_cast<std::size_t>(x)];
            const auto use =
                std::ranges::find(preview.columns, heading, [](const auto& entry) { return entry.second.column; });
            const bool isField = use != preview.columns.end();
            const bool used = isField || formats::isJobOption(heading);
            const QString fate = isField ? "→ " + fieldTitle(use->first) : used ? "kept" : "not used";
            rows_->setHorizontalHeaderItem(x, new QTableWidgetItem(firstLine(qs(heading), 40) + "\n" + fate));
            for (int y = 0; y < rows_->rowCount(); ++y) {
                const TablePreview::Row& source = preview.rows[static_cast<std::size_t>(y)];
                auto* item = new QTableWidgetItem(firstLine(qs(source.cells[static_cast<std::size_t>(x)])));
                QFont font = rows_->font();
                font.setStrikeOut(skipped.contains(source.line));
                item->setFont(font);
                item->setFlags(used ? Qt::ItemIsEnabled : Qt::NoItemFlags);
                rows_->setItem(y, x, item);
                rows_->setVerticalHeaderItem(y, new QTableWidgetItem(QString::number(source.line)));
            }
            rows_->resizeColumnToContents(x);
            rows_->setColumnWidth(x, std::min(rows_->columnWidth(x), widestColumn));
        }
    }

    std::filesystem::path path_;
    ColumnMapping corrections_; ///< What the user has decided; the rest is guessed again each time.
    ColumnMapping columns_;
    std::function<void(ColumnMapping)> chosen_;
    MappingForm* form_ = new MappingForm([this](const std::string& field, ColumnSource source) {
        corrections_[field] = std::move(source);
        refresh();
    });
    QTableWidget* rows_ = new QTableWidget;
    QPlainTextEdit* problems_ = readOnlyText("Problems");
    QLabel* summary_ = plainLabel();
    QLabel* error_ = plainLabel({}, Tone::Problem);
    QProgressBar* progress_ = new QProgressBar;
    QAbstractButton* import_ = nullptr;
    QTimer ticker_;
    Job job_;
};

} // namespace

void importTable(QWidget* parent, const std::filesystem::path& path, ColumnMapping known,
                 std::function<void(ColumnMapping)> chosen) {
    showModal(new ImportDialog(parent, path, std::move(known), std::move(chosen)));
}

} // namespace signalbox::ui
