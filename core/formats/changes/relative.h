#pragma once

// Values that are given as a change from the present one: +8, -2, +64G or +50%.

#include "core/model/scenario.h"

namespace signalbox::formats {

/// The relative value that changes nothing.
inline constexpr std::string_view noChange = "+0";

enum class QuantityKind : std::uint8_t { Whole, Number, Memory, Time };

struct Quantity {
    QuantityKind kind = QuantityKind::Number;
    std::optional<double> value; ///< Memory is in bytes and time in seconds. None if it is unlimited or not set.
};

/// True for a number with a sign.
bool isRelative(std::string_view value);

/// `present` after the relative `change`, as text for the field or setting `key`. Throws InputError if there is no
/// present value, or if the result would be negative.
std::string changedBy(const Quantity& present, std::string_view key, std::string_view change);

/// None for a field that takes no relative value.
std::optional<Quantity> quantityOf(const EndpointEntry& endpoint, std::string_view field);
std::optional<Quantity> quantityOf(const FunctionEntry& function, std::string_view field);

} // namespace signalbox::formats
