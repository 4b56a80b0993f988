#include "ui/widgets/forms/field_form.h"

#include "core/strategy/rule/rank_rule.h"
#include "ui/widgets/forms/rule_editor.h"
#include "ui/widgets/forms/wheelless_combo_box.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QCheckBox>
#include <QLineEdit>

namespace signalbox::ui {
namespace {

QString editorText(const QWidget* editor) {
    if (const auto* box = qobject_cast<const QComboBox*>(editor)) {
        return box->currentData().toString();
    }
    return static_cast<const QLineEdit*>(editor)->text().trimmed();
}

void setEditorText(QWidget* editor, const QString& text) {
    if (auto* box = qobject_cast<QComboBox*>(editor)) {
        // A file may spell a choice in another way, as "yes" for "true".
        if (box->findData(text) < 0) {
            box->addItem(text, text);
        }
        box->setCurrentIndex(box->findData(text));
    } else if (auto* line = static_cast<QLineEdit*>(editor); line->text() != text) {
        line->setText(text);
        line->setCursorPosition(0);
    }
}

QComboBox* choiceBox(const FormField& field) {
    const bool flag = field.editor == FormField::Editor::Flag;
    const auto shown = [flag](const QString& value) { return !flag ? value : value == "true" ? "yes" : "no"; };
    auto* box = new WheellessComboBox;
    box->addItem(field.placeholder.isEmpty() ? "default" : shown(field.placeholder) + " (default)", QString());
    for (const QString& choice : flag ? QStringList{"true", "false"} : field.choices) {
        box->addItem(shown(choice), choice);
    }
    return box;
}

} // namespace

FieldForm::FieldForm(const std::vector<FormField>& fields, Read read, Write write, Shape shape)
    : read_(std::move(read)), write_(std::move(write)), situation_{.valueOf = read_}, showAll_(new QCheckBox) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setHorizontalSpacing(12);
    grid->setColumnStretch(shape == Shape::Wide ? 2 : 1, 1);
    grid->setVerticalSpacing(shape == Shape::Wide ? 6 : 2);
    QStringList sections;
    std::ranges::transform(fields, std::back_inserter(sections), &FormField::section);
    sections.removeDuplicates();
    for (const QString& section : sections) {
        QLabel* heading = section.isEmpty() ? nullptr : plainLabel(section, Tone::Heading);
        if (heading != nullptr) {
            heading->setContentsMargins(0, rows_.empty() ? 0 : 12, 0, 2);
            grid->addWidget(heading, grid->rowCount(), 0, 1, 3);
        }
        for (const FormField& field : fields) {
            if (field.section == section) {
                addRow(*grid, field, heading, shape);
            }
        }
    }
    showAll_->setObjectName("showAll");
    connect(showAll_, &QCheckBox::toggled, this, &FieldForm::hideWhatDoesNotApply);
    grid->addWidget(showAll_, grid->rowCount(), 0, 1, 3);
    grid->setRowStretch(grid->rowCount(), 1);
    refresh();
}

void FieldForm::addRow(QGridLayout& grid, const FormField& field, QLabel* heading, Shape shape) {
    Row& added = rows_.emplace_back(Row{.field = field, .heading = heading, .name = lineLabel(field.title)});
    added.name->setToolTip(literalRichText("In files: " + qs(field.key)));
    added.editor = makeEditor(rows_.size() - 1, shape);
    added.editor->setObjectName(qs(field.key));
    added.editor->setAccessibleName(field.title);

    const int line = grid.rowCount();
    if (added.rule != nullptr) {
        added.name->setMinimumHeight(added.editor->sizeHint().height());
        grid.addWidget(added.name, line, 0, Qt::AlignTop);
        shape == Shape::Wide ? grid.addWidget(added.rule, line, 1, 1, 2)
                             : grid.addWidget(added.rule, line + 1, 0, 1, 2);
        return;
    }
    added.note = plainLabel(field.summary, Tone::Muted);
    grid.addWidget(added.name, line, 0);
    grid.addWidget(added.editor, line, 1);
    if (shape == Shape::Wide) {
        added.editor->setMinimumWidth(fontMetrics().averageCharWidth() * 38);
        added.editor->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
        grid.addWidget(added.note, line, 2);
    } else {
        added.note->setContentsMargins(0, 0, 0, 6);
        grid.addWidget(added.note, line + 1, 1);
    }
}

QWidget* FieldForm::makeEditor(std::size_t index, Shape shape) {
    using enum FormField::Editor;
    const FormField& field = rows_[index].field;
    const auto finished = [this, index] { submit(index); };
    if (field.editor == Rule) {
        auto* rule = rows_[index].rule = new RuleEditor(field.placeholder, field.summary, shape == Shape::Wide ? 2 : 1);
        connect(rule, &RuleEditor::finished, this, finished);
        return &rule->box();
    }
    if (field.editor == Flag || field.editor == Choice) {
        QComboBox* box = choiceBox(field);
        connect(box, &QComboBox::activated, this, finished);
        return box;
    }
    auto* line = new QLineEdit;
    line->setMaxLength(std::numeric_limits<int>::max());
    line->setPlaceholderText(field.placeholder);
    connect(line, &QLineEdit::editingFinished, this, finished);
    if (field.editor == File) {
        QAction* browse = line->addAction(icon("open"), QLineEdit::TrailingPosition);
        browse->setText("Choose a file");
        connect(browse, &QAction::triggered, this, [this, line, index] {
            chooseFileToOpen(this, "Choose a File", {}, [this, line, index](const std::filesystem::path& file) {
                line->setText(pathText(file));
                submit(index);
            });
        });
    }
    return line;
}

void FieldForm::submit(std::size_t index) {
    Row& edited = rows_[index];
    const std::string text = editorText(edited.editor).toStdString();
    try {
        if (qs(text) != qs(read_(edited.field.key)).trimmed()) {
            write_(edited.field.key, text);
        }
        setRefusal(edited, {});
        setEditorText(edited.editor, qs(read_(edited.field.key)));
    } catch (const std::exception& error) {
        setRefusal(edited, errorText(error).replace('\n', ' '));
    }
    hideWhatDoesNotApply();
}

void FieldForm::setSituation(Situation situation) {
    situation_ = std::move(situation);
    situation_.valueOf = read_;
    hideWhatDoesNotApply();
}

void FieldForm::hideWhatDoesNotApply() {
    std::size_t needless = 0;
    std::map<QLabel*, bool> headings;
    for (const Row& each : rows_) {
        const bool needed =
            !each.field.applies || each.refused || !read_(each.field.key).empty() || each.field.applies(situation_);
        const bool shown = needed || showAll_->isChecked();
        needless += needed ? 0 : 1;
        headings[each.heading] |= shown;
        each.name->setVisible(shown);
        each.editor->setVisible(shown);
        (each.rule != nullptr ? static_cast<QWidget*>(each.rule) : each.note)->setVisible(shown);
    }
    headings.erase(nullptr);
    for (const auto& [heading, shown] : headings) {
        heading->setVisible(shown);
    }
    showAll_->setText(
        QString("Show %1 that %2 not apply here").arg(counted(needless, "field"), needless == 1 ? "does" : "do"));
    showAll_->setVisible(needless > 0);
}

void FieldForm::setRefusal(Row& row, const QString& reason) {
    row.refused = !reason.isEmpty();
    if (row.note != nullptr) {
        row.note->setText(row.refused ? "✗ " + reason : row.field.summary);
        row.note->setForegroundRole(row.refused ? QPalette::BrightText : QPalette::PlaceholderText);
        row.editor->setAccessibleDescription(row.note->text());
    }
}

void FieldForm::refresh(bool dropRefused) {
    for (Row& each : rows_) {
        if (!each.refused || dropRefused) {
            setRefusal(each, {});
            setEditorText(each.editor, qs(read_(each.field.key)));
        }
    }
    hideWhatDoesNotApply();
}

bool FieldForm::commit() {
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        submit(index);
    }
    return std::ranges::none_of(
        rows_, [](const Row& row) { return row.refused || (row.rule != nullptr && row.rule->isFaulty()); });
}

ValuesForm::ValuesForm(const std::vector<SettingSpec>& specs, Settings values)
    : ValuesForm(specs, std::make_shared<Settings>(std::move(values))) {}

ValuesForm::ValuesForm(const std::vector<SettingSpec>& specs, const std::shared_ptr<Settings>& values)
    : FieldForm(
          fieldsFor(specs), [values](const std::string& key) { return settingText(*values, key); },
          [values, specs](const std::string& key, const std::string& text) {
              writeSetting(*values, specs, key, text);
          }),
      values_(values) {}

bool commitTyping(const QWidget& window) {
    for (QWidget* part = window.focusWidget(); part != nullptr && part->isVisible(); part = part->parentWidget()) {
        if (auto* form = dynamic_cast<FieldForm*>(part)) {
            return form->commit();
        }
    }
    return true;
}

void writeSetting(Settings& settings, std::span<const SettingSpec> specs, const std::string& name,
                  const std::string& text) {
    if (text.empty()) {
        settings.erase(name);
        return;
    }
    if (name != rankSetting) {
        validateSettings({{name, text}}, specs);
    }
    settings[name] = text;
}

std::string settingText(const Settings& settings, const std::string& name) {
    const auto found = settings.find(name);
    return found == settings.end() ? std::string() : found->second;
}

} // namespace signalbox::ui
