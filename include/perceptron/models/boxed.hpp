#pragma once

#include <utility>

#include "../kernels/config.hpp"

namespace perceptron::detail {

/// A value on the heap, or none. Unlike `std::optional` or `std::unique_ptr`, an empty one can be part of a
/// `constexpr` model whatever T is.
template <class T>
class Boxed {
public:
    constexpr Boxed() = default;
    explicit Boxed(T value) : value_(new T(std::move(value))) {}
    constexpr Boxed(const Boxed& other) : value_(other.value_ != nullptr ? new T(*other.value_) : nullptr) {}
    constexpr Boxed(Boxed&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
    constexpr ~Boxed() {
        if (value_ != nullptr)
            delete value_;  // NOLINT(*-delete-null-pointer): constant evaluation needs the test
    }

    constexpr Boxed& operator=(Boxed other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }

    constexpr const T* get() const { return value_; }

private:
    T* value_ = nullptr;
};

}  // namespace perceptron::detail
