#include "ui/shell/dialogs/sessions_dialog.h"

#include "core/live/results/session_list.h"
#include "core/model/errors.h"
#include "core/model/quantities.h"
#include "ui/figures/results/status_text.h"
#include "ui/shell/dialogs/entry_form.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/text.h"
#include "ui/widgets/work_dialog.h"

#include <QDateTime>
#include <QLineEdit>

namespace signalbox::ui {
namespace {

/// A row for each run, the latest first; and one for a session that has none, or cannot be read.
class SessionRows : public QAbstractTableModel {
public:
    struct Row {
        const ListedSession* session = nullptr;
        const signalbox::ListedRun* run = nullptr;
    };
    enum Column : std::uint8_t { Changed, State, Session, Run, Tasks, Folder, CommandLine, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    void setSessions(std::vector<ListedSession> sessions) {
        beginResetModel();
        sessions_ = std::move(sessions);
        rows_.clear();
        for (const ListedSession& session : sessions_ | std::views::reverse) {
            for (const signalbox::ListedRun& run : session.runs | std::views::reverse) {
                rows_.push_back({&session, &run});
            }
            if (session.runs.empty()) {
                rows_.push_back({&session});
            }
        }
        std::ranges::stable_partition(rows_, isGoing);
        endResetModel();
    }

    [[nodiscard]] const std::vector<ListedSession>& sessions() const { return sessions_; }
    [[nodiscard]] const Row& at(const QModelIndex& index) const {
        return rows_.at(static_cast<std::size_t>(index.row()));
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(rows_.size());
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : ColumnCount;
    }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        if (role == Qt::DecorationRole && index.column() == State && isGoing(at(index))) {
            return iconOf(badge(Activity::Running));
        }
        if (role == Qt::ToolTipRole) {
            return literalRichText(index.column() == Session ? pathText(at(index).session->path)
                                                             : textOf(at(index), index.column()).left(2000));
        }
        return role == Qt::DisplayRole ? firstLine(textOf(at(index), index.column()), 400) : QVariant();
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        constexpr std::array titles{"Changed", "State", "Session", "Run", "Tasks", "Folder", "Command or name"};
        if (role == Qt::TextAlignmentRole) {
            return (Qt::AlignVCenter | Qt::AlignLeft).toInt();
        }
        const bool titled = orientation == Qt::Horizontal && role == Qt::DisplayRole;
        return titled ? titles.at(static_cast<std::size_t>(section)) : QVariant();
    }

private:
    static bool isGoing(const Row& line) { return line.run != nullptr && line.run->state == RunState::Running; }

    static QString textOf(const Row& line, int section) {
        const auto& [session, run] = line;
        if (section == Changed) {
            return QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(session->changed))
                .toString("yyyy-MM-dd HH:mm");
        }
        if (section == Session) {
            return pathText(session->path.stem());
        }
        if (run == nullptr) {
            const char* state = session->problem.empty() ? "no runs" : "unreadable";
            return section == State ? state : section == CommandLine ? messageText(session->problem) : QString();
        }
        switch (section) {
        case State:
            return isGoing(line) ? "going" : qs(nameOf(run->state));
        case Run:
            return numberPrefix(run->info) + modeWord(run->info);
        case Tasks:
            return countText(run->tasks.completed) + " of " + countText(run->tasks.total) +
                   (run->tasks.failed > 0 ? ", " + countText(run->tasks.failed) + " failed" : QString());
        case Folder:
            return pathText(run->startFolder);
        default:
            return qs(run->info.command.empty() ? run->info.name : run->info.command);
        }
    }

    std::vector<ListedSession> sessions_;
    std::vector<Row> rows_;
};

/// What could not be deleted does not hold up the rest.
QString pruneAll(const std::vector<ListedSession>& sessions, Job::Control& control) {
    Bytes freed;
    std::size_t deleted = 0;
    QStringList problems;
    for (const ListedSession& session : sessions) {
        if (!control.advance(static_cast<double>(deleted) / static_cast<double>(sessions.size()))) {
            break;
        }
        try {
            freed += pruneSession(session);
            ++deleted;
        } catch (const std::exception& error) {
            problems << errorText(error);
        }
    }
    const QString done = "Deleted " + counted(deleted, "session") + ", which freed " + qs(formatBytes(freed)) + '.';
    return problems.isEmpty() ? done : done + " Not deleted: " + countText(problems.size()) + ". " + problems.front();
}

class SessionsDialog : public WorkDialog {
public:
    SessionsDialog(QWidget* parent, std::filesystem::path inUse, RunChosen open)
        : WorkDialog(parent, "Sessions",
                     "Every run that is saved in your data folder, and the live runs and watches that you saved "
                     "elsewhere. Those that are still going come first.",
                     "Open"),
          inUse_(std::move(inUse)), open_(std::move(open)) {
        table_->setModel(rows_);
        table_->setTextElideMode(Qt::ElideMiddle);
        for (int index = 0; const int digits : {15, 10, 20, 12, 15, 22}) {
            table_->setColumnDigits(index++, digits);
        }
        age_->setAccessibleName("Age");
        age_->setFixedWidth(5 * fontMetrics().height());
        QPushButton* prune = button("Delete Old Sessions…", "remove",
                                    [this] { tryOrShowProblem(this, "Cannot Delete", [this] { findOld(); }); });
        prune->setAutoDefault(false);
        addItems(&body(), {{table_, 1}, row({lineLabel("Unchanged for"), age_, prune, {note_, 1}})});
        buttons().button(QDialogButtonBox::Cancel)->setText("Close");
        connect(table_, &QTableView::doubleClicked, this, &SessionsDialog::accept);
        resize(QSize(86, 34) * fontMetrics().height());
        table_->setFocus();
        list();
    }

private:
    void list() {
        table_->setEmptyText("Reading the sessions…");
        inBackground([](Job::Control&) { return listSessions(); },
                     [this](std::vector<ListedSession> sessions) {
                         rows_->setSessions(std::move(sessions));
                         table_->setEmptyText("There are no sessions yet. Each run is saved in one.");
                         table_->selectRow(0);
                     });
    }

    void submit() override {
        if (!table_->currentIndex().isValid()) {
            throw InputError("no run is selected", "Select one in the list.");
        }
        const auto [session, run] = rows_->at(table_->currentIndex());
        finish();
        open_(session->path, run != nullptr ? run->info.number : 0);
    }

    /// Throws InputError.
    void findOld() {
        const std::optional<Duration> age = durationIn(*age_);
        if (!age) {
            throw InputError("no age is given", "Give one such as 30d.");
        }
        inBackground(
            [age = *age, inUse = inUse_](Job::Control&) {
                std::pair<std::vector<ListedSession>, std::size_t> found;
                auto& [old, kept] = found;
                for (ListedSession& session : listSessions()) {
                    const auto idle = std::chrono::system_clock::now() - session.changed;
                    if (std::chrono::duration_cast<Duration>(idle) < age) {
                        continue;
                    }
                    std::error_code unknown;
                    if (whyKept(session).empty() && !std::filesystem::equivalent(session.path, inUse, unknown)) {
                        old.push_back(std::move(session));
                    } else {
                        ++kept;
                    }
                }
                return found;
            },
            [this](const auto& found) { confirmPruning(found.first, found.second); });
    }

    void confirmPruning(const std::vector<ListedSession>& old, std::size_t kept) {
        const QString keptText = kept == 0 ? QString()
                                           : QString(" Kept whatever their age: %1, as going, open, interrupted, "
                                                     "unreadable, or named or annotated by you.")
                                                 .arg(counted(kept, "session"));
        if (old.empty()) {
            note_->setText("There is none to delete." + keptText);
            return;
        }
        const auto erase = [this, old] {
            inBackground([old](Job::Control& control) { return pruneAll(old, control); },
                         [this](const QString& outcome) {
                             note_->setText(outcome);
                             list();
                         });
        };
        ask(this, "Delete Old Sessions",
            QString("Delete %1, with what their tasks printed and returned? This cannot be undone. Files that the "
                    "tasks wrote in their own folders stay.%2")
                .arg(counted(old.size(), "session"), keptText),
            {{"Delete " + counted(old.size(), "Session"), erase}});
    }

    std::filesystem::path inUse_;
    RunChosen open_;
    SessionRows* rows_ = new SessionRows(this);
    TableView* table_ = new TableView("Sessions");
    QLineEdit* age_ = new QLineEdit("30d");
    QLabel* note_ = plainLabel({}, Tone::Muted);
};

} // namespace

void showSessionsDialog(QWidget* parent, const std::filesystem::path& inUse, RunChosen open) {
    showModal(new SessionsDialog(parent, inUse, std::move(open)));
}

} // namespace signalbox::ui
