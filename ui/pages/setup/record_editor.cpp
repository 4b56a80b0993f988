#include "core/model/vocabulary.h"
#include "ui/pages/common/launch_dialog.h"
#include "ui/pages/setup/editors.h"
#include "ui/widgets/forms/field_form.h"
#include "ui/widgets/panels.h"
#include "ui/widgets/text.h"

#include <QListView>
#include <QStringListModel>

#include <unordered_set>

namespace signalbox::ui {
namespace {

template <typename Entry>
class RecordEditor : public QWidget {
public:
    using Entries = std::vector<Entry> Scenario::*;

    RecordEditor(Setup& setup, Entries entries, const QString& noun, const std::vector<FieldInfo>& fields)
        : setup_(setup), entries_(entries), noun_(noun) {
        list_->setAccessibleName(noun + "s of the set-up");
        list_->setModel(names_);
        list_->setUniformItemSizes(true);
        list_->setSpacing(3);
        list_->setEditTriggers(QListView::NoEditTriggers);
        list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        list_->setFixedWidth(fontMetrics().height() * 14);
        list_->setTextElideMode(Qt::ElideMiddle);
        form_ = new FieldForm(
            fieldsFor(fields), [this](const std::string& key) { return fieldText(chosen(), key); },
            [this](const std::string& key, const std::string& text) { write(key, text); });
        form_->setContentsMargins(8, 0, 8, 8);
        scrolled_ = scrolling(form_);
        hint_ = new Hint(noun.toLower() + (isEndpoint ? "s" : ""), "There are no " + noun.toLower() + "s yet",
                         isEndpoint ? "Add one or open a file. Without any, a launch uses this computer."
                                    : "A function gives its tasks their defaults and a command. Tasks need none.");

        duplicate_ = button("Duplicate", "copy", [this] { add(chosen()); });
        remove_ = button("Remove", "remove", [this] { removeChosen(); });
        add_ = button({}, "add", [this] { add({.declared = {.name = noun_.toLower().toStdString()}}); });
        buttons_->addWidget(add_);
        buttons_->addWidget(duplicate_);
        buttons_->addWidget(remove_);
        if constexpr (isEndpoint) {
            test_ = button("Test", "pulse", [this] { testEndpointInDialog(window(), chosen().declared); });
            buttons_->addWidget(test_);
        }
        buttons_->addStretch();
        QHBoxLayout* sides = row({list_, {scrolled_, 1}, {hint_, 1}});
        column(this, 10, 10, {buttons_, sides});

        connect(list_->selectionModel(), &QItemSelectionModel::currentChanged, this, [this] { showChosen(true); });
        connect(&setup, &Setup::changed, this, &RecordEditor::refresh);
        refresh();
    }

private:
    static constexpr bool isEndpoint = std::is_same_v<Entry, EndpointEntry>;

    [[nodiscard]] const std::vector<Entry>& declared() const { return setup_.scenario().*entries_; }
    [[nodiscard]] std::size_t position() const { return static_cast<std::size_t>(list_->currentIndex().row()); }

    [[nodiscard]] Entry chosen() const {
        return position() < declared().size()
                   ? declared()[position()]
                   : Entry{.declared = {.name = list_->currentIndex().data().toString().toStdString()}};
    }

    [[nodiscard]] bool taken(const std::string& name) const {
        return std::ranges::any_of(declared(), [&](const Entry& entry) { return entry.declared.name == name; });
    }

    void edit(const QString& what, const std::function<void(std::vector<Entry>&)>& change, std::size_t select) {
        setup_.edit(what, [&](Draft& draft) {
            change(draft.scenario.*entries_);
            if constexpr (isEndpoint) {
                draft.keepEndpoints();
            }
            draft.arguments.reset();
        });
        list_->setCurrentIndex(names_->index(std::min(static_cast<int>(select), names_->rowCount() - 1)));
    }

    void write(const std::string& key, const std::string& text) {
        Entry entry = chosen();
        const std::string name = entry.declared.name;
        setField(entry, key, text);
        if (entry.declared.name.empty() || (entry.declared.name != name && taken(entry.declared.name))) {
            throw InputError(entry.declared.name.empty() ? "it needs a name" : "that name is taken",
                             "Give it a name that no other has.");
        }
        const std::size_t place = std::min(position(), declared().size());
        const auto store = [&](std::vector<Entry>& entries) {
            entries.resize(std::max(entries.size(), place + 1));
            entries[place] = entry;
        };
        edit("Change " + qs(key) + " of " + qs(name), store, place);
    }

    void add(Entry entry) {
        entry.declared.name = unusedName(entry.declared.name, [this](const std::string& name) { return taken(name); });
        edit("Add " + noun_, [&](std::vector<Entry>& entries) { entries.push_back(entry); }, declared().size());
    }

    void removeChosen() {
        const std::size_t place = position();
        const auto erase = [place](std::vector<Entry>& entries) {
            entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(place));
        };
        edit("Remove " + qs(chosen().declared.name), erase, place);
    }

    void refresh() {
        QStringList names;
        std::unordered_set<std::string_view> listed;
        for (const Entry& entry : declared()) {
            names << qs(entry.declared.name);
            listed.insert(entry.declared.name);
        }
        if constexpr (!isEndpoint) {
            for (const std::string& name : setup_.scenario().workload->functions.all()) {
                if (!listed.contains(name)) {
                    names << qs(name);
                }
            }
        }
        const bool changed = names != names_->stringList();
        if (changed) {
            const int line = std::max(list_->currentIndex().row(), 0);
            names_->setStringList(names);
            list_->setCurrentIndex(names_->index(std::min(line, names_->rowCount() - 1)));
        }
        add_->setText(!isClusterLog(setup_.scenario()) ? "Add " + noun_ : isEndpoint ? "Add Nodes" : "Add Job Name");
        form_->setSituation(situationOf(setup_.scenario()));
        showChosen(changed);
    }

    void showChosen(bool another) {
        const bool any = list_->currentIndex().isValid();
        form_->refresh(another);
        list_->setVisible(any);
        scrolled_->setVisible(any);
        hint_->setVisible(!any);
        duplicate_->setEnabled(any);
        remove_->setEnabled(position() < declared().size());
        if (test_ != nullptr) {
            test_->setEnabled(any);
        }
    }

    Setup& setup_;
    Entries entries_;
    QString noun_;
    QStringListModel* names_ = new QStringListModel(this);
    QListView* list_ = new QListView;
    QHBoxLayout* buttons_ = row(nullptr, 0, 6);
    FieldForm* form_;
    QWidget* scrolled_;
    Hint* hint_;
    QPushButton* add_;
    QPushButton* duplicate_;
    QPushButton* remove_;
    QPushButton* test_ = nullptr;
};

} // namespace

QWidget* makeEndpointEditor(Setup& setup) {
    return new RecordEditor<EndpointEntry>(setup, &Scenario::endpoints, "Endpoint", endpointFields());
}

QWidget* makeFunctionEditor(Setup& setup) {
    return new RecordEditor<FunctionEntry>(setup, &Scenario::functions, "Function", functionFields());
}

} // namespace signalbox::ui
