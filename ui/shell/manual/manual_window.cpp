#include "ui/shell/manual/manual_window.h"

#include "ui/shell/manual/manual.h"
#include "ui/shell/manual/manual_view.h"
#include "ui/widgets/job.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QDesktopServices>
#include <QDialog>
#include <QLineEdit>
#include <QScreen>
#include <QScrollBar>
#include <QShortcut>
#include <QTreeWidget>

namespace signalbox::ui {
namespace {

constexpr auto manualName = "manual";

/// The contents, or what a search has found, beside one page.
class ManualWindow : public QDialog {
public:
    explicit ManualWindow(QWidget& window) : QDialog(&window) {
        setObjectName(manualName);
        setWindowTitle("Signalbox Manual");
        contents_->setAccessibleName("Contents of the manual");
        contents_->setHeaderHidden(true);
        contents_->setIndentation(fontMetrics().height());
        contents_->setWordWrap(true);
        status_->setObjectName("manualStatus");
        auto* side = new QWidget;
        side->setFixedWidth(17 * fontMetrics().height());
        column(side, 0, 6, {row({back_, {search_, 1}}), {contents_, 1}, status_});
        row(this, 10, 10, {side, {view_, 1}});
        resize((QSize(70, 44) * fontMetrics().height()).boundedTo(screen()->availableSize()));

        new QShortcut(QKeySequence::Find, this, [this] { search_->setFocus(); });
        new QShortcut(QKeySequence::Back, this, [this] { goBack(); });
        connect(view_, &QTextBrowser::anchorClicked, this,
                [this](const QUrl& link) { go(view_->place().resolved(link)); });
        connect(search_, &QLineEdit::textChanged, this, &ManualWindow::list);
        connect(search_, &QLineEdit::returnPressed, this, [this] { openItem(contents_->topLevelItem(0)); });
        connect(contents_, &QTreeWidget::currentItemChanged, this, &ManualWindow::openItem);
        connect(contents_, &QTreeWidget::itemClicked, this, &ManualWindow::openItem);
        indexing_.start([](Job::Control&) { manualSections(); }, [this] { list(); });
    }

    void go(const QUrl& place) {
        if (resourceOf(place).isEmpty()) {
            QDesktopServices::openUrl(place);
            return;
        }
        const Visit left{view_->place(), view_->verticalScrollBar()->value()};
        if (!view_->showPlace(place)) {
            status_->setText(place.fileName() + " comes with the source code, and is not part of the manual.");
            return;
        }
        if (!left.place.isEmpty() && left.place != place) {
            history_.push_back(left);
        }
        markPlace();
    }

private:
    struct Visit {
        QUrl place;
        int scrolled = 0;
    };

    void openItem(const QTreeWidgetItem* item) {
        if (item != nullptr) {
            go(item->data(0, Qt::UserRole).toUrl());
        }
    }

    void goBack() {
        if (!history_.empty()) {
            view_->showPlace(history_.back().place);
            view_->verticalScrollBar()->setValue(history_.back().scrolled);
            history_.pop_back();
            markPlace();
        }
    }

    static QTreeWidgetItem* itemFor(const ManualSection& section, const QString& text) {
        auto* item = new QTreeWidgetItem({text});
        item->setData(0, Qt::UserRole, section.place);
        item->setToolTip(0, literalRichText(text));
        return item;
    }

    void list() {
        const QSignalBlocker quiet(contents_);
        const QStringList words = search_->text().split(' ', Qt::SkipEmptyParts);
        view_->setMarkedWords(words);
        contents_->clear();
        contents_->setRootIsDecorated(words.isEmpty());
        if (words.isEmpty()) {
            listContents();
        } else {
            for (const ManualSection* found : searchManual(words)) {
                contents_->addTopLevelItem(
                    itemFor(*found, found->level == 1 ? found->page : found->page + " › " + found->heading));
            }
        }
        const auto count = static_cast<std::size_t>(contents_->topLevelItemCount());
        status_->setText(words.isEmpty() ? ""
                         : count == 0    ? "No section has all these words."
                                         : "Found in " + counted(count, "section") + '.');
        markPlace();
    }

    void listContents() {
        QTreeWidgetItem* page = nullptr;
        for (const ManualSection& section : manualSections()) {
            if (section.level == 1) {
                contents_->addTopLevelItem(page = itemFor(section, section.heading));
            } else if (section.level == 2 && page != nullptr) {
                page->addChild(itemFor(section, section.heading));
            }
        }
    }

    /// Selects the entry of the place that is shown, or else the first of its page.
    void markPlace() {
        const QSignalBlocker quiet(contents_);
        back_->setEnabled(!history_.empty());
        QTreeWidgetItem* nearest = nullptr;
        for (QTreeWidgetItemIterator item(contents_); *item != nullptr; ++item) {
            const QUrl place = (*item)->data(0, Qt::UserRole).toUrl();
            if (place == view_->place() || (nearest == nullptr && place.path() == view_->place().path())) {
                nearest = *item;
            }
        }
        contents_->setCurrentItem(nearest);
        contents_->scrollToItem(nearest);
    }

    ManualView* view_ = new ManualView;
    QPushButton* back_ = button("Back", "undo", [this] { goBack(); });
    QLineEdit* search_ = searchField("Search the manual");
    QTreeWidget* contents_ = new QTreeWidget;
    QLabel* status_ = plainLabel({}, Tone::Muted);
    std::vector<Visit> history_;
    Job indexing_;
};

} // namespace

void showManual(QWidget& window, const QString& link) {
    auto* manual = static_cast<ManualWindow*>(window.findChild<QDialog*>(manualName));
    if (manual == nullptr) {
        manual = new ManualWindow(window);
    }
    manual->show();
    manual->raise();
    manual->activateWindow();
    manual->go(manualPlace(link));
}

} // namespace signalbox::ui
