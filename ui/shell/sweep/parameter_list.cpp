#include "ui/shell/sweep/parameter_list.h"

#include "ui/shell/dialogs/entry_form.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/prompts.h"
#include "ui/widgets/text.h"

#include <QAction>
#include <QCheckBox>
#include <QDir>
#include <QFileDialog>
#include <QLineEdit>

namespace signalbox::ui {

class ParameterList::Line : public QWidget {
public:
    explicit Line(ParameterList& list) : list_(list) {
        const int letter = fontMetrics().averageCharWidth();
        name_->setFixedWidth(22 * letter);
        count_->setFixedWidth(16 * letter);
        values_->setMaxLength(std::numeric_limits<int>::max());
        linked_->setToolTip("Pair its values with those of the parameter above, instead of combining each with each");
        QSizePolicy keepsItsRoom = linked_->sizePolicy();
        keepsItsRoom.setRetainSizeWhenHidden(true);
        linked_->setSizePolicy(keepsItsRoom);
        browse_->setText("Choose files");
        remove_ = closeButton({}, "Remove this parameter", [this] {
            std::erase(list_.lines_, this);
            hide();
            deleteLater();
            list_.renumber();
        });
        row(this, 0, 8, {name_, source_, {values_, 1}, count_, linked_, remove_});
        connect(name_, &QLineEdit::textChanged, &list, &ParameterList::renumber);
        connect(values_, &QLineEdit::textChanged, &list, &ParameterList::renumber);
        connect(source_, &QComboBox::currentIndexChanged, &list, &ParameterList::renumber);
        connect(linked_, &QCheckBox::toggled, &list, &ParameterList::renumber);
        connect(browse_, &QAction::triggered, this, &Line::browse);
    }

    [[nodiscard]] ParameterRequest request() const {
        return {textIn(*name_), source(), textIn(*values_), linked_->isChecked()};
    }

    [[nodiscard]] bool isBlank() const { return textIn(*name_).empty() && textIn(*values_).empty(); }

    /// `position` is what it goes by while it has no name.
    void place(int number, int position) {
        constexpr std::array examples{"Such as 0.1, 0.01 or 1..100", "Such as data/*.csv",
                                      "A file with a value on each line"};
        const QString whose = QString(" of parameter %1").arg(number);
        name_->setAccessibleName("Name" + whose);
        source_->setAccessibleName("Kind" + whose);
        values_->setAccessibleName("Values" + whose);
        linked_->setAccessibleName(QString("Parameter %1 is in step").arg(number));
        remove_->setAccessibleName(QString("Remove parameter %1").arg(number));
        name_->setPlaceholderText(QString("Name, or else {%1}").arg(position));
        values_->setPlaceholderText(examples.at(std::to_underlying(source())));
        browse_->setVisible(source() != ValueSource::List);
        linked_->setVisible(number > 1);
    }

    [[nodiscard]] std::array<QWidget*, 5> controls() const { return {name_, source_, values_, linked_, remove_}; }

    void setCount(const QString& text) { count_->setText(text); }

private:
    [[nodiscard]] ValueSource source() const { return static_cast<ValueSource>(source_->currentIndex()); }

    void browse() {
        const bool several = source() == ValueSource::Files;
        auto* chooser = new QFileDialog(this, several ? "Choose Files" : "Choose a File of Values", list_.folder_());
        chooser->setFileMode(several ? QFileDialog::ExistingFiles : QFileDialog::ExistingFile);
        connect(chooser, &QFileDialog::filesSelected, this, [this, several](QStringList files) {
            for (QString& file : files) {
                const QString relative = QDir(list_.folder_()).relativeFilePath(file);
                file = relative.startsWith("../") ? file : relative;
                file.replace(',', several ? "\\," : ",");
            }
            values_->setText(files.join(", "));
        });
        showModal(chooser);
    }

    ParameterList& list_;
    QLineEdit* name_ = new QLineEdit;
    QComboBox* source_ = comboBox({}, {"List or range", "Files", "Lines of a file"});
    QLineEdit* values_ = new QLineEdit;
    QAction* browse_ = values_->addAction(icon("open"), QLineEdit::TrailingPosition);
    QLabel* count_ = lineLabel({}, Tone::Muted);
    QCheckBox* linked_ = new QCheckBox("In step");
    QToolButton* remove_;
};

ParameterList::ParameterList(std::function<QString()> folder, std::function<void()> edited)
    : folder_(std::move(folder)), edited_(std::move(edited)), layout_(column(this, 0, 4, {emptySpace(1)})) {}

QWidget* ParameterList::addLine(QWidget* before) {
    before = lines_.empty() ? before : lines_.back()->controls().back();
    Line* line = lines_.emplace_back(new Line(*this));
    layout_->insertWidget(layout_->count() - 1, line);
    for (QWidget* control : line->controls()) {
        setTabOrder(std::exchange(before, control), control);
    }
    renumber();
    return line->controls().front();
}

std::vector<ParameterRequest> ParameterList::parameters() const {
    std::vector<ParameterRequest> all;
    for (const Line* line : lines_ | std::views::filter(std::not_fn(&Line::isBlank))) {
        all.push_back(line->request());
    }
    if (!all.empty()) {
        all.front().linked = false;
    }
    return all;
}

void ParameterList::showCounts(std::span<const std::size_t> counts) {
    for (std::size_t next = 0; Line * line : lines_) {
        line->setCount(line->isBlank() || next >= counts.size() ? QString() : counted(counts[next++], "value"));
    }
}

void ParameterList::renumber() {
    int position = 1;
    for (int number = 1; Line * line : lines_) {
        line->place(number++, position);
        position += !line->isBlank() && line->request().name.empty() ? 1 : 0;
    }
    edited_();
}

} // namespace signalbox::ui
