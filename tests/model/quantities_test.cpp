#include "core/model/errors.h"
#include "core/model/quantities.h"
#include "core/model/settings.h"
#include "tests/support/suite.h"

using namespace signalbox;

class QuantitiesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsTimes() {
        const std::pair<const char*, double> cases[] = {
            {"90", 90},         {"1.5h", 5400},        {"20ms", 0.02},     {" 1h 2m 3s ", 3723}, {"1h5s", 3605},
            {"02:03.5", 123.5}, {"1-02:03:04", 93784}, {"1-02:03", 93780}, {"1e3", 1000},        {"2 Days", 172800},
        };
        for (const auto& [text, seconds] : cases) {
            QCOMPARE(parseDuration(text), fromSeconds(seconds));
        }
        for (const char* text : {"", "-1", "nan", "inf", "1x", "1h 5", "1:61", "1:2:3:4", "1e30", "h", "1::2"}) {
            QVERIFY2(!parseDuration(text), text);
        }
    }

    void readsSizesAndRates() {
        QCOMPARE(parseBytes("512", mebibytes(1)), mebibytes(512));
        QCOMPARE(parseBytes("512", Bytes(1)), Bytes(512));
        for (const char* text : {"2G", "2GB", "2 GiB", "2048m"}) {
            QCOMPARE(parseBytes(text, Bytes(1)), mebibytes(2048));
        }
        QVERIFY(!parseBytes("-1G", Bytes(1)));
        QVERIFY(!parseBytes("1e30", Bytes(1)));
        QVERIFY(!parseBytes("2 GiBs", Bytes(1)));
        QCOMPARE(parseBitRate("10Gbit/s"), BitRate(10'000'000'000));
        QCOMPARE(parseBitRate("100MB/s"), BitRate(800'000'000));
        QCOMPARE(parseBitRate("100Mb/s"), BitRate(100'000'000));
        QVERIFY(!parseBitRate("fast"));
    }

    void writesForPeople() {
        QCOMPARE(formatDuration(fromSeconds(0.25)), "250 ms");
        QCOMPARE(formatDuration(fromSeconds(4.54)), "4.5 s");
        QCOMPARE(formatDuration(fromSeconds(59.9)), "1 min");
        QCOMPARE(formatDuration(fromSeconds(200)), "3 min 20 s");
        QCOMPARE(formatDuration(fromSeconds(187200)), "2 d 4 h");
        QCOMPARE(formatBytes(mebibytes(1536)), "1.5 GiB");
    }

    void namesNearSettings() {
        const std::vector<SettingSpec> known{{.name = "max_backups", .kind = SettingKind::Integer, .fallback = "0"}};
        QCOMPARE(known[0].integer({}), 0);
        QCOMPARE(known[0].integer({{"max_backups", "2"}}), 2);
        QVERIFY_THROWS_EXCEPTION(InputError, validateSettings({{"max_backups", "1.5"}}, known));
        try {
            validateSettings({{"max_bakups", "1"}}, known);
            QFAIL("an unknown setting was accepted");
        } catch (const InputError& error) {
            QCOMPARE(error.remedy(), "Did you mean 'max_backups'?");
        }
    }
};

SIGNALBOX_SUITE(QuantitiesTest)
#include "quantities_test.moc"
