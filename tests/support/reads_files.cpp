// The build tries this, to know whether the standard library has what io/ needs.

#include <charconv>
#include <string_view>

int main() {
    const std::string_view text = "0";
    double value = 1;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return static_cast<int>(value);
}
