#include "ui/pages/results/failure_list.h"

#include "ui/figures/results/status_text.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QListWidget>

namespace signalbox::ui {

FailureList::FailureList(QAbstractButton* rerun, std::function<void()> chosen)
    : heading_(lineLabel({}, Tone::Heading)), list_(new QListWidget),
      showAll_(button("Show All Tasks", {}, [this] { list_->clearSelection(); })) {
    list_->setAccessibleName("Failures by cause");
    list_->setUniformItemSizes(true);
    list_->setSpacing(2);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    column(this, 0, 4, {row({{heading_, 1}, showAll_, rerun}), list_});
    connect(list_, &QListWidget::itemSelectionChanged, this, [this, chosen = std::move(chosen)] {
        showAll_->setVisible(!list_->selectedItems().isEmpty());
        chosen();
    });
    showAll_->hide();
    hide();
}

void FailureList::present(const QString& heading, std::vector<FailureGroup> groups) {
    constexpr int mostInSight = 5;
    const QList<QListWidgetItem*> selected = list_->selectedItems();
    const FailureGroup before =
        selected.isEmpty() ? FailureGroup() : groups_.at(static_cast<std::size_t>(list_->row(selected.front())));
    const QSignalBlocker quiet(list_);
    groups_ = std::move(groups);
    list_->clearSelection();
    while (std::cmp_greater(list_->count(), groups_.size())) {
        delete list_->takeItem(list_->count() - 1);
    }
    for (int line = 0; const FailureGroup& group : groups_) {
        QListWidgetItem* item = line < list_->count() ? list_->item(line) : new QListWidgetItem(list_);
        const QString sentence = messageText(group.sentence());
        item->setIcon(iconOf(badgeOf(group.phase)));
        item->setText(firstLine(sentence, 400));
        item->setToolTip(literalRichText(sentence.left(2000)));
        item->setSelected(!selected.isEmpty() && group.cause == before.cause && group.message == before.message);
        ++line;
    }
    heading_->setText(heading);
    showAll_->setVisible(!list_->selectedItems().isEmpty());
    list_->setFixedHeight(std::min(list_->count(), mostInSight) * (list_->sizeHintForRow(0) + 2 * list_->spacing()) +
                          2 * list_->frameWidth() + list_->spacing());
    setVisible(!groups_.empty());
}

std::optional<std::vector<TaskId>> FailureList::chosenTasks() const {
    const QList<QListWidgetItem*> selected = list_->selectedItems();
    if (selected.isEmpty()) {
        return std::nullopt;
    }
    return groups_.at(static_cast<std::size_t>(list_->row(selected.front()))).tasks;
}

} // namespace signalbox::ui
