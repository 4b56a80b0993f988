#include "core/formats/text/dates.h"

#include "core/formats/text/strings.h"

namespace signalbox::formats {
namespace {

/// Takes a date apart from left to right.
class DateScanner {
public:
    explicit DateScanner(std::string_view text) : rest_(text) {}

    std::optional<Duration> scan(DateOrder order) {
        if (!scanDay(order) || !scanClock() || !scanZone()) {
            return std::nullopt;
        }
        if (year_ < 0) { // `date` puts the year last.
            year_ = digits(4);
        }
        namespace chrono = std::chrono;
        const chrono::year_month_day date{chrono::year(year_), chrono::month(static_cast<unsigned>(month_)),
                                          chrono::day(static_cast<unsigned>(day_))};
        if (!rest_.empty() || year_ < 1900 || year_ > 2900 || month_ > 12 || day_ > 31 || !date.ok()) {
            return std::nullopt;
        }
        return chrono::sys_days(date).time_since_epoch() + clock_;
    }

    bool dependsOnOrder() { return scanDay(DateOrder::MonthFirst) && swapped_; }

private:
    [[nodiscard]] std::size_t digitsAhead() const {
        return static_cast<std::size_t>(std::ranges::find_if_not(rest_, isDigit) - rest_.begin());
    }

    /// -1 if there is none.
    int digits(std::size_t most) {
        const std::size_t count = std::min(most, digitsAhead());
        int value = count == 0 ? -1 : 0;
        for (const char digit : rest_.substr(0, count)) {
            value = value * 10 + (digit - '0');
        }
        rest_.remove_prefix(count);
        return value;
    }

    bool take(std::string_view marks) {
        const bool found = !rest_.empty() && marks.contains(rest_.front());
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    void skip(std::string_view marks) {
        while (take(marks)) {
        }
    }

    /// Takes the next word if its first three letters are among `names`, and gives its position from 1; else 0.
    int word(std::initializer_list<std::string_view> names) {
        const auto length = static_cast<std::size_t>(std::ranges::find_if_not(rest_, isLetter) - rest_.begin());
        if (length == 0) {
            return 0;
        }
        const auto* found = std::ranges::find(names, lower(rest_.substr(0, std::min<std::size_t>(length, 3))));
        if (found == names.end()) {
            return 0;
        }
        rest_.remove_prefix(length);
        return static_cast<int>(found - names.begin()) + 1;
    }

    int monthName() {
        return word({"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"});
    }

    int monthNameOrNumber() {
        const int named = monthName();
        return named > 0 ? named : digits(2);
    }

    void scanYear() {
        const bool brief = digitsAhead() == 2;
        year_ = digits(4);
        if (brief) {
            year_ += year_ < 70 ? 2000 : 1900;
        }
    }

    bool scanDay(DateOrder order) {
        if (word({"mon", "tue", "wed", "thu", "fri", "sat", "sun"}) > 0) {
            skip(", ");
        }
        if (month_ = monthName(); month_ > 0) {
            skip(" .-");
            day_ = digits(2);
            skip(", -");
            if (const std::size_t ahead = digitsAhead(); ahead == rest_.size() || rest_[ahead] != ':') {
                scanYear();
            }
        } else if (const std::size_t ahead = digitsAhead(); ahead >= 4) {
            compact_ = ahead == 8 && rest_.size() > ahead && rest_[ahead] == 'T';
            year_ = digits(4);
            const bool marked = take("-/.");
            month_ = monthNameOrNumber();
            if (!compact_ && !(marked && take("-/."))) {
                return false;
            }
            day_ = digits(2);
        } else {
            day_ = digits(2);
            if (digitsAhead() > 0) {
                return false;
            }
            const bool dotted = rest_.starts_with('.');
            skip("-/. ");
            const bool numbered = digitsAhead() > 0;
            month_ = monthNameOrNumber();
            if (!take(numbered ? "-/." : "-/., ")) {
                return false;
            }
            skip(" ");
            scanYear();
            swapped_ = numbered && !dotted && order == DateOrder::MonthFirst;
            if (swapped_) {
                std::swap(day_, month_);
            }
        }
        return month_ > 0 && day_ > 0;
    }

    bool scanClock() {
        skip("T_, ");
        if (digitsAhead() == 0) {
            return true;
        }
        int hour = digits(2);
        const int minute = take(":") || compact_ ? digits(2) : -1;
        const int second = take(":") || (compact_ && digitsAhead() > 0) ? digits(2) : 0;
        if (take(".,")) {
            constexpr int microsPerTenth = 100'000;
            for (int worth = microsPerTenth; digitsAhead() > 0; worth /= 10) {
                clock_ += Duration(digits(1) * worth);
            }
        }
        rest_ = trim(rest_);
        if (const int half = word({"am", "pm"}); half > 0) {
            hour = hour > 12 ? -1 : hour % 12 + (half - 1) * 12;
        }
        clock_ += std::chrono::hours(hour) + std::chrono::minutes(minute) + std::chrono::seconds(second);
        return hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60;
    }

    bool scanZone() {
        skip(" ");
        word({"z", "utc", "gmt"});
        const bool west = rest_.starts_with('-');
        if (take("+-")) {
            const int hours = digits(2);
            take(":");
            const int minutes = std::max(digits(2), 0);
            if (hours < 0 || hours > 14 || minutes >= 60) {
                return false;
            }
            clock_ += std::chrono::minutes(hours * 60 + minutes) * (west ? 1 : -1);
        }
        skip(" ");
        return true;
    }

    std::string_view rest_;
    int year_ = -1;
    int month_ = 0;
    int day_ = 0;
    bool compact_ = false;
    bool swapped_ = false;
    Duration clock_{};
};

} // namespace

std::optional<Duration> parseDate(std::string_view text, DateOrder order) {
    constexpr std::size_t shortest = 6;
    constexpr std::size_t longest = 64;
    return text.size() < shortest || text.size() > longest ? std::nullopt : DateScanner(text).scan(order);
}

bool needsDateOrder(std::string_view text) {
    return DateScanner(text).dependsOnOrder();
}

} // namespace signalbox::formats
