#include "ui/shell/inspector/facts.h"

#include "ui/widgets/panels.h"

namespace signalbox::ui {
namespace {

/// A long word, such as a path, is cut off rather than widening the inspector.
QLabel* shrinkableLabel() {
    QLabel* label = plainLabel();
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setAlignment(Qt::AlignTop);
    label->setMinimumWidth(40);
    return label;
}

} // namespace

Facts::Facts() : grid_(new QGridLayout(this)) {
    grid_->setContentsMargins(0, 0, 0, 0);
    grid_->setHorizontalSpacing(10);
    grid_->setVerticalSpacing(3);
    grid_->setColumnStretch(1, 1);
}

void Facts::setFacts(const std::vector<std::pair<QString, QString>>& facts) {
    std::size_t used = 0;
    for (const auto& [name, value] : facts) {
        if (value.isEmpty()) {
            continue;
        }
        if (used == labels_.size()) {
            const auto [left, right] = labels_.emplace_back(lineLabel({}, Tone::Muted), shrinkableLabel());
            grid_->addWidget(left, static_cast<int>(used), 0, Qt::AlignTop);
            grid_->addWidget(right, static_cast<int>(used), 1);
        }
        labels_[used].first->setText(name);
        labels_[used].second->setText(value);
        ++used;
    }
    for (std::size_t index = 0; index < labels_.size(); ++index) {
        labels_[index].first->setVisible(index < used);
        labels_[index].second->setVisible(index < used);
    }
}

Explanation::Explanation(const QString& name) : heading_(shrinkableLabel()), text_(shrinkableLabel()) {
    heading_->setFont(scaled(font(), 1, QFont::DemiBold));
    text_->setObjectName(name);
    column(this, 0, 3, {heading_, text_});
    hide();
}

void Explanation::explain(const QString& heading, const QString& text) {
    heading_->setText(heading);
    text_->setText(text);
    setVisible(!text.isEmpty());
}

} // namespace signalbox::ui
