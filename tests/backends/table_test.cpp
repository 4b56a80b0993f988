#include "core/backends/backend.h"
#include "core/model/errors.h"
#include "tests/support/suite.h"

#include <utility>

using namespace signalbox;

class TableTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyRowHasItsFolder() {
        for (const std::string_view name : backendNames()) {
            const BackendFactory factory = factoryOf({.access = {.backend = backendNamed(name)}});
            QVERIFY(factory.check != nullptr && factory.make != nullptr);
        }
    }

    void releasedRowsKeepWhatSessionsAndConsentsStore() {
        const std::pair<std::string_view, std::string_view> released[] = {
            {"local", "this computer"}, {"ssh", "SSH"}, {"slurm", "Slurm"}, {"globus", "Globus Compute"}};
        for (std::size_t number = 0; number < std::size(released); ++number) {
            QCOMPARE(backendNamed(released[number].first), static_cast<Backend>(number));
            QCOMPARE(backendKinds()[number].title, released[number].second);
        }
    }

    void refusesWhatNoRowHas() {
        const Access later{.backend = static_cast<Backend>(backendKinds().size())};
        QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = later.kind());
        QVERIFY_THROWS_EXCEPTION(InputError, backendNamed("pigeon"));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, std::ignore = Access().field("acount"));
    }

    void anEmptiedFieldIsNotGiven() {
        Access access;
        access.setField("account", "physics");
        QCOMPARE(access.field("account"), "physics");
        access.setField("account", "");
        QVERIFY(access == Access());
    }
};

SIGNALBOX_SUITE(TableTest)
#include "table_test.moc"
