#include "ui/reports/export_dialog.h"

#include "core/model/errors.h"
#include "ui/reports/export.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QComboBox>
#include <QDir>
#include <QFileInfo>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSettings>

namespace signalbox::ui {
namespace {

const char* const exportFolderKey = "export/folder";

template <typename Field>
Field* fieldNamed(const char* name) {
    auto* field = new Field;
    field->setObjectName(name);
    return field;
}

class ExportDialog : public WorkDialog {
public:
    ExportDialog(QWidget* parent, ReportSubject subject, std::filesystem::path session, Exported exported,
                 std::optional<TimeRange> range)
        : WorkDialog(parent, "Export", "Write a report, the figures behind it, or one chart to a file.", "Export"),
          subject_(std::make_shared<const ReportSubject>(std::move(subject))), session_(std::move(session)),
          exported_(std::move(exported)), range_(range) {
        setObjectName("exportDialog");
        const auto* run = std::get_if<RunResult>(subject_.get());
        for (const FormatSpec& spec : exportFormats()) {
            if (const char* holds = run != nullptr ? spec.ofRun : spec.ofComparison) {
                format_->addItem(QStringLiteral("%1 (%2)").arg(holds, qs(spec.suffix)), qs(spec.suffix));
            }
        }
        const auto listCharts = [&](const auto& figures) {
            std::ranges::for_each(figures, [&](const auto& figure) { chart_->addItem(figure.title, figure.key); });
        };
        run != nullptr ? listCharts(runFigures()) : listCharts(comparisonFigures());
        paper_->addItems({"A4", "Letter"});
        paper_->setCurrentIndex(QLocale().measurementSystem() == QLocale::ImperialUSSystem ? 1 : 0);
        title_->setPlaceholderText("Named after the scenario");
        notes_->setPlainText(run != nullptr ? qs(run->info.notes) : QString());
        notes_->setTabChangesFocus(true);
        notes_->setMaximumHeight(6 * fontMetrics().height());
        file_->setMinimumWidth(22 * fontMetrics().height());
        file_->setAccessibleName("File");
        const QString stem = run != nullptr ? "run-" + qs(run->info.strategy).replace(' ', '-') : QString("comparison");
        file_->setText(
            QDir(QSettings().value(exportFolderKey, QDir::currentPath()).toString()).filePath(stem + suffix()));

        QHBoxLayout* place = row({file_, button("&Browse…", "open", [this] { browse(); })});
        form_->addRow("&Format", format_);
        form_->addRow("&Chart", chart_);
        form_->addRow("Co&vers", covers_);
        if (run != nullptr && range) {
            covers_->addItems({qs(rangeText(*range, run->snapshot->calendar.get())), "The whole run"});
        }
        form_->setRowVisible(covers_, covers_->count() > 0);
        form_->addRow("&Title", title_);
        form_->addRow("&Notes", notes_);
        form_->addRow("&Paper", paper_);
        form_->addRow("File", place);
        body().addLayout(form_);
        connect(format_, &QComboBox::currentIndexChanged, this, [this] { takeFormat(); });
        connect(file_, &QLineEdit::textEdited, this, [this] { followFileName(); });
        takeFormat();
    }

protected:
    void submit() override {
        if (file_->text().trimmed().isEmpty()) {
            throw InputError("no file is named", "Type a name, or press Browse.");
        }
        const QString name = withSuffix(file_->text().trimmed());
        if (QFileInfo::exists(name) && name != confirmed_) {
            ask(this, "Export", QString("%1 exists already.").arg(name), {{"Replace", [this, name] {
                                                                               confirmed_ = name;
                                                                               accept();
                                                                           }}});
            return;
        }
        const ExportRequest request{.file = pathFrom(name),
                                    .report = {title_->text().trimmed(), notes_->toPlainText(), session_},
                                    .paper = static_cast<Paper>(paper_->currentIndex()),
                                    .chart = chart_->currentData().toString().toStdString(),
                                    .range = covers_->currentIndex() == 0 ? range_ : std::nullopt};
        inBackground([subject = subject_, request](Job::Control&) { return prepareExport(*subject, request); },
                     [this, name](const std::function<void()>& rest) { complete(rest, name); });
    }

private:
    [[nodiscard]] QString suffix() const { return format_->currentData().toString(); }

    /// The longest of the listed suffixes that the name ends with; -1 if none.
    [[nodiscard]] int formatNamedBy(const QString& name) const {
        int found = -1;
        for (int index = 0; index < format_->count(); ++index) {
            const QString candidate = format_->itemData(index).toString();
            if (name.endsWith(candidate, Qt::CaseInsensitive) &&
                candidate.size() > format_->itemData(found).toString().size()) {
                found = index;
            }
        }
        return found;
    }

    [[nodiscard]] QString withSuffix(const QString& name) const {
        const int named = formatNamedBy(name);
        return named == format_->currentIndex() ? name
                                                : name.chopped(format_->itemData(named).toString().size()) + suffix();
    }

    void followFileName() {
        if (const int named = formatNamedBy(file_->text()); named >= 0) {
            format_->setCurrentIndex(named);
        }
    }

    void takeFormat() {
        if (const QString name = withSuffix(file_->text()); name != file_->text()) {
            file_->setText(name);
        }
        const ExportFormat format = formatOf(pathFrom(file_->text())).format;
        const bool report = format == ExportFormat::Html || format == ExportFormat::Pdf;
        form_->setRowVisible(chart_, format == ExportFormat::Svg || format == ExportFormat::Png);
        form_->setRowVisible(title_, report);
        form_->setRowVisible(notes_, report);
        form_->setRowVisible(paper_, format == ExportFormat::Pdf);
        layout()->activate();
        resize(width(), sizeHint().height());
    }

    void browse() {
        chooseFileToSave(this, "Export", QStringLiteral("*%1").arg(suffix()),
                         QFileInfo(withSuffix(file_->text())).fileName(), [this](const std::filesystem::path& file) {
                             confirmed_ = pathText(file);
                             file_->setText(confirmed_);
                             followFileName();
                         });
    }

    void complete(const std::function<void()>& rest, const QString& name) {
        try {
            rest();
        } catch (const std::exception& error) {
            setProblem(errorText(error));
            return;
        }
        QSettings().setValue(exportFolderKey, QFileInfo(name).absolutePath());
        if (exported_) {
            exported_(pathFrom(name));
        }
        finish();
    }

    std::shared_ptr<const ReportSubject> subject_;
    std::filesystem::path session_;
    Exported exported_;
    std::optional<TimeRange> range_;
    QString confirmed_; ///< The file that the user has agreed to replace.
    QFormLayout* form_ = new QFormLayout;
    QComboBox* format_ = fieldNamed<QComboBox>("format");
    QComboBox* chart_ = fieldNamed<QComboBox>("chart");
    QComboBox* covers_ = fieldNamed<QComboBox>("covers");
    QLineEdit* title_ = fieldNamed<QLineEdit>("title");
    QPlainTextEdit* notes_ = fieldNamed<QPlainTextEdit>("notes");
    QComboBox* paper_ = fieldNamed<QComboBox>("paper");
    QLineEdit* file_ = fieldNamed<QLineEdit>("file");
};

} // namespace

void askToExport(QWidget* parent, ReportSubject subject, const std::filesystem::path& session, Exported exported,
                 std::optional<TimeRange> range) {
    showModal(new ExportDialog(parent, std::move(subject), session, std::move(exported), range));
}

} // namespace signalbox::ui
