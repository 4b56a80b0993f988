#include "ui/widgets/forms/rule_editor.h"

#include "core/strategy/rule/rank_rule.h"
#include "ui/widgets/forms/wheelless_combo_box.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QFontDatabase>
#include <QGridLayout>
#include <QLineEdit>
#include <QPainter>

namespace signalbox::ui {

/// Marks the faulty part of its text, which is also its property "faultyText".
class RuleBox : public QLineEdit {
public:
    struct Span {
        qsizetype from = 0;
        qsizetype to = 0;
    };

    void mark(std::optional<Span> fault) {
        fault_ = fault;
        setProperty("faultyText", fault ? text().mid(fault->from, fault->to - fault->from) : QString());
        update();
    }
    [[nodiscard]] bool isMarked() const { return fault_.has_value(); }

protected:
    void paintEvent(QPaintEvent* event) override {
        QLineEdit::paintEvent(event);
        if (!fault_) {
            return;
        }
        const QFontMetricsF metrics(font());
        const auto width = [&](qsizetype letters) { return metrics.horizontalAdvance(text().left(letters)); };
        // Long text scrolls, and only the cursor's place says how far.
        const QRectF caret = cursorRect();
        const double left = caret.center().x() - width(cursorPosition()) + width(fault_->from);
        const QRectF area(left, caret.top(),
                          std::max(width(fault_->to) - width(fault_->from), metrics.averageCharWidth()),
                          caret.height());
        QColor tint = color(Ink::Bad);
        QPainter painter(this);
        painter.setClipRect(rect().adjusted(2, 0, -2, 0));
        painter.fillRect(QRectF(area.left(), area.bottom() - 1, area.width(), 2), tint);
        tint.setAlphaF(0.2F);
        painter.fillRect(area, tint);
    }

private:
    std::optional<Span> fault_;
};

RuleEditor::RuleEditor(const QString& fallback, const QString& summary, int columns)
    : box_(new RuleBox), presets_(new WheellessComboBox), verdict_(plainLabel({}, Tone::Muted)) {
    box_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    box_->setPlaceholderText(fallback);
    verdict_->setObjectName("ruleVerdict");
    presets_->setAccessibleName("Presets");
    presets_->setPlaceholderText("Start from a preset");
    for (const RankPreset& preset : rankPresets()) {
        presets_->addItem(qs(preset.title));
        presets_->setItemData(presets_->count() - 1, literalRichText(qs(preset.expression)), Qt::ToolTipRole);
    }
    QVBoxLayout* layout = column(this, 0, 4);
    if (columns > 1) {
        layout->addLayout(row({{box_, 1}, presets_}));
    } else {
        addItems(layout, {presets_, box_});
    }
    addItems(layout, {verdict_, plainLabel(summary, Tone::Muted), makeVariables(columns)});

    connect(box_, &QLineEdit::textChanged, this, &RuleEditor::check);
    connect(box_, &QLineEdit::editingFinished, this, &RuleEditor::finished);
    connect(presets_, &QComboBox::activated, this, [this](int index) {
        box_->setText(qs(rankPresets()[static_cast<std::size_t>(index)].expression));
        Q_EMIT finished();
    });
    check();
}

QLineEdit& RuleEditor::box() const {
    return *box_;
}

bool RuleEditor::isFaulty() const {
    return box_->isMarked();
}

QLayout* RuleEditor::makeVariables(int columns) {
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(2);
    grid->setHorizontalSpacing(8);
    const int lines = (static_cast<int>(rankVariables().size()) + columns - 1) / columns;
    for (int index = 0; const RankVariable& variable : rankVariables()) {
        auto* insert = new QToolButton;
        insert->setText(qs(variable.name));
        insert->setFont(box_->font());
        insert->setToolTip("Insert it at the cursor");
        insert->setFocusPolicy(Qt::NoFocus);
        insert->setSizePolicy(QSizePolicy::Minimum, QSizePolicy::Fixed);
        connect(insert, &QToolButton::clicked, this, [this, insert] {
            box_->insert(insert->text());
            box_->setFocus();
        });
        const int across = 2 * (index / lines);
        grid->addWidget(insert, index % lines, across);
        grid->addWidget(plainLabel(capitalised(qs(variable.meaning)), Tone::Muted), index % lines, across + 1);
        grid->setColumnStretch(across + 1, 1);
        ++index;
    }
    return grid;
}

void RuleEditor::check() {
    const bool blank = box_->text().trimmed().isEmpty();
    const std::string rule = (blank ? box_->placeholderText() : box_->text()).toStdString();
    const std::span<const RankPreset> presets = rankPresets();
    const auto preset = std::ranges::find_if(presets, [trimmed = qs(rule).trimmed()](const RankPreset& each) {
        return trimmed == qs(each.name) || trimmed == qs(each.expression);
    });
    presets_->setCurrentIndex(preset == presets.end() ? -1 : static_cast<int>(preset - presets.begin()));

    const std::optional<RankFault> fault = blank ? std::nullopt : findRankFault(rule);
    if (fault) {
        const auto letters = [&](std::size_t bytes) { return qs(std::string_view(rule).substr(0, bytes)).size(); };
        box_->mark(RuleBox::Span{letters(fault->position), letters(fault->position + fault->length)});
        verdict_->setText(
            QString("✗ At character %1: %2. %3")
                .arg(QString::number(letters(fault->position) + 1), qs(fault->message), qs(fault->remedy)));
    } else {
        box_->mark(std::nullopt);
        verdict_->setText("✓ Least first, by " + qs(preset == presets.end() ? rule : preset->expression).trimmed());
    }
    verdict_->setForegroundRole(fault ? QPalette::BrightText : QPalette::WindowText);
    box_->setAccessibleDescription(verdict_->text());
}

} // namespace signalbox::ui

#include "moc_rule_editor.cpp"
