#include "ui/widgets/forms/field_form.h"

#include "core/model/backends.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QComboBox>
#include <QLineEdit>
#include <QWheelEvent>

namespace signalbox::ui {
namespace {

/// Scrolling a long form must not change the values that pass under the pointer.
class WheellessComboBox : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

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

bool hasBatchSystem(const FieldForm::Read& read) {
    const std::string backend = read("backend");
    return std::ranges::any_of(backendKinds(),
                               [&](const BackendKind& kind) { return kind.name == backend && kind.batchSystem; });
}

} // namespace

FormField fieldFor(const SettingSpec& spec) {
    FormField field{.key = spec.name,
                    .summary = qs(spec.summary),
                    .placeholder = qs(spec.fallback),
                    .isFile = spec.kind == SettingKind::File};
    if (spec.kind == SettingKind::Flag) {
        field.choices = {"true", "false"};
    }
    field.choices << qsList(spec.choices);
    return field;
}

std::vector<FormField> fieldsFor(const std::vector<SettingSpec>& specs) {
    std::vector<FormField> fields;
    std::ranges::transform(specs, std::back_inserter(fields), [](const SettingSpec& spec) { return fieldFor(spec); });
    return fields;
}

std::vector<FormField> fieldsFor(const std::vector<FieldInfo>& infos) {
    std::vector<FormField> fields;
    fields.reserve(infos.size());
    for (const FieldInfo& info : infos) {
        fields.push_back({.key = info.name,
                          .summary = qs(info.summary),
                          .placeholder = info.example.empty() ? QString() : "e.g. " + qs(info.example)});
        if (info.name == "backend") {
            fields.back().placeholder.clear();
            std::ranges::transform(backendNames(), std::back_inserter(fields.back().choices),
                                   [](std::string_view name) { return qs(name); });
        } else if (info.name == "pilot") {
            fields.back().applies = hasBatchSystem;
        } else if (info.example == "true" || info.example == "false") {
            fields.back().placeholder.clear();
            fields.back().choices = QStringList{"true", "false"};
        }
    }
    return fields;
}

FieldForm::FieldForm(const std::vector<FormField>& fields, Read read, Write write, Shape shape)
    : read_(std::move(read)), write_(std::move(write)) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setHorizontalSpacing(12);
    grid->setColumnStretch(shape == Shape::Wide ? 2 : 1, 1);
    grid->setVerticalSpacing(shape == Shape::Wide ? 6 : 2);
    QString section;
    for (const FormField& field : fields) {
        if (field.section != section) {
            section = field.section;
            QLabel* heading = plainLabel(section, Tone::Heading);
            heading->setContentsMargins(0, rows_.empty() ? 0 : 12, 0, 2);
            grid->addWidget(heading, grid->rowCount(), 0, 1, 3);
        }
        addRow(*grid, field, shape);
    }
    grid->setRowStretch(grid->rowCount(), 1);
    refresh();
}

void FieldForm::addRow(QGridLayout& grid, const FormField& field, Shape shape) {
    rows_.push_back({.field = field, .name = lineLabel(qs(field.key)), .note = plainLabel(field.summary, Tone::Muted)});
    Row& added = rows_.back();
    added.editor = makeEditor(rows_.size() - 1);
    added.editor->setObjectName(qs(field.key));
    added.editor->setAccessibleName(added.name->text());
    added.editor->setAccessibleDescription(field.summary);

    const int line = grid.rowCount();
    grid.addWidget(added.name, line, 0);
    grid.addWidget(added.editor, line, 1);
    if (shape == Shape::Wide) {
        added.editor->setFixedWidth(fontMetrics().averageCharWidth() * 32);
        grid.addWidget(added.note, line, 2);
    } else {
        added.note->setContentsMargins(0, 0, 0, 6);
        grid.addWidget(added.note, line + 1, 1);
    }
}

QWidget* FieldForm::makeEditor(std::size_t index) {
    const FormField& field = rows_[index].field;
    if (!field.choices.isEmpty()) {
        auto* box = new WheellessComboBox;
        box->setFocusPolicy(Qt::StrongFocus);
        box->addItem(field.placeholder.isEmpty() ? "default" : field.placeholder + " (default)", QString());
        for (const QString& choice : field.choices) {
            box->addItem(choice, choice);
        }
        connect(box, &QComboBox::activated, this, [this, index] { submit(index); });
        return box;
    }
    auto* line = new QLineEdit;
    line->setMaxLength(std::numeric_limits<int>::max());
    line->setPlaceholderText(field.placeholder);
    connect(line, &QLineEdit::editingFinished, this, [this, index] { submit(index); });
    if (field.isFile) {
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

void FieldForm::hideWhatDoesNotApply() {
    for (const Row& each : rows_) {
        if (each.field.applies != nullptr) {
            const bool shown = each.refused || !read_(each.field.key).empty() || each.field.applies(read_);
            for (QWidget* part : std::initializer_list<QWidget*>{each.name, each.editor, each.note}) {
                part->setVisible(shown);
            }
        }
    }
}

void FieldForm::setRefusal(Row& row, const QString& reason) {
    row.refused = !reason.isEmpty();
    row.note->setText(row.refused ? "✗ " + reason : row.field.summary);
    row.note->setForegroundRole(row.refused ? QPalette::BrightText : QPalette::PlaceholderText);
    row.editor->setAccessibleDescription(row.note->text());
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
    return std::ranges::none_of(rows_, &Row::refused);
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
    const QWidget* editor = window.focusWidget();
    auto* form = editor != nullptr && editor->isVisible() ? dynamic_cast<FieldForm*>(editor->parentWidget()) : nullptr;
    return form == nullptr || form->commit();
}

void writeSetting(Settings& settings, std::span<const SettingSpec> specs, const std::string& name,
                  const std::string& text) {
    if (text.empty()) {
        settings.erase(name);
    } else {
        validateSettings({{name, text}}, specs);
        settings[name] = text;
    }
}

std::string settingText(const Settings& settings, const std::string& name) {
    const auto found = settings.find(name);
    return found == settings.end() ? std::string() : found->second;
}

} // namespace signalbox::ui
