// Reads a file or a stream a line at a time, in bounded memory. Text is bytes.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>

#include "../../samples/scalar.hpp"
#include "path_name.hpp"

namespace perceptron {

inline constexpr Index max_line_bytes = Index{1} << 24;

/// Where a reader gets its bytes: a path, or a stream with a name for messages.
class Source {
public:
    template <std::convertible_to<std::filesystem::path> Path>
    Source(const Path& where) {  // NOLINT(*-explicit-*): so that a reader takes a path as it is
        const std::filesystem::path path(where);
        name_ = detail::name_of(path);
        if (std::filesystem::is_directory(path)) fail("it is a folder, not a file");
        file_ = std::make_unique<std::ifstream>(path, std::ios::binary);
        if (!*file_) fail("cannot open it: ", std::strerror(errno));
        stream_ = file_.get();
        if (std::filesystem::is_regular_file(path))
            size_ = static_cast<Index>(std::filesystem::file_size(path));
    }

    Source(std::istream& stream, std::string name = "input")
        : name_(std::move(name)), stream_(&stream) {}  // NOLINT(*-explicit-*)

    const std::string& name() const { return name_; }

    /// In bytes; 0 if that is not known.
    Index size() const { return size_; }

    /// Returns how many bytes there were, which is fewer only at the end.
    std::size_t read(char* to, std::size_t count) {
        stream_->read(to, static_cast<std::streamsize>(count));
        if (stream_->bad() || (stream_->fail() && !stream_->eof())) fail("cannot read it");
        return static_cast<std::size_t>(stream_->gcount());
    }

    /// Whether a read has met the end.
    bool ended() const { return stream_->eof(); }

    /// As `read`, but once a line has ended it waits for no more.
    std::size_t read_arrived(char* to, std::size_t count) {
        std::size_t done = 0;
        for (bool ended = false; done < count && !ended && read(to + done, 1) == 1;) {
            const std::size_t more = 1 + static_cast<std::size_t>(stream_->readsome(
                                             to + done + 1, static_cast<std::streamsize>(count - done - 1)));
            ended = std::string_view(to + std::exchange(done, done + more), more).find('\n') !=
                    std::string_view::npos;
        }
        return done;
    }

    /// Throws `std::runtime_error`, with the name in front.
    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        detail::fail<std::runtime_error>(name_, ": ", parts...);
    }

private:
    std::string name_;
    std::unique_ptr<std::ifstream> file_;
    std::istream* stream_ = nullptr;
    Index size_ = 0;
};

namespace detail {

/// Fails, and says what to do, if a file starts as one of the formats that people mistake for text.
inline void refuse_foreign(const Source& source, std::string_view start) {
    using namespace std::string_view_literals;
    if (start.starts_with("\x1f\x8b"))
        source.fail("it is compressed with gzip; unpack it with gunzip, or pipe it in from zcat");
    if (start.starts_with("BZh9") || start.starts_with("\xfd"
                                                       "7zXZ"))
        source.fail("it is compressed; unpack it first");
    if (start.starts_with("PK\x03\x04") || start.starts_with("\xd0\xcf\x11\xe0")) {
        source.fail("it is a spreadsheet or a zip archive; save the sheet as CSV, or unpack the archive");
    }
    const bool wide = start.size() >= 4 && (start[0] == 0) != (start[1] == 0) &&
                      (start[2] == 0) == (start[0] == 0) && (start[3] == 0) == (start[1] == 0);
    const bool marked = start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
    if ((marked && start.find('\0') != std::string_view::npos) || wide)
        source.fail("it is UTF-16 text; save it as UTF-8");
}

}  // namespace detail

/// Some of a user's text for a message: short, and without control characters.
inline std::string cite(std::string_view text) {
    constexpr std::size_t longest = 60;
    std::string result = "'";
    for (const char c : text.substr(0, longest))
        result += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? '?' : c;
    return result + (text.size() > longest ? "...'" : "'");
}

/// The lines of a text, whether they end in LF, CRLF or CR. A byte-order mark is skipped.
class Lines {
public:
    /// With `prompt`, a line is given as soon as it has arrived, whatever its bytes, until `preview` is
    /// called.
    explicit Lines(Source source, bool prompt = false) : source_(std::move(source)), prompt_(prompt) {
        refill();
        detail::refuse_foreign(source_, buffer_);
        if (buffer_.starts_with("\xef\xbb\xbf")) next_ = 3;
        if (!prompt) refuse_zeros();
    }

    /// The whole lines that can be had without waiting.
    std::string_view arrived() const {
        const std::string_view text = std::string_view(buffer_).substr(next_);
        return exhausted_ ? text : text.substr(0, text.find_last_of("\r\n") + 1);
    }

    /// From now on it waits for whole blocks.
    void be_patient() { prompt_ = false; }

    /// Whether a prompt reader has given all the lines that have arrived.
    bool would_wait() const { return prompt_ && buffer_.find('\n', next_) == std::string::npos; }

    /// The whole lines that have been read ahead: at the start about 256 KiB of them, and at least `count` if
    /// the text has so many and they are within the limit.
    std::string_view preview(Index count) {
        if (std::exchange(prompt_, false)) {
            if (!exhausted_) refill();
            refuse_zeros();
        }
        const auto ends = [&](char c) { return std::count(buffer_.begin(), buffer_.end(), c); };
        while (!exhausted_ && std::max(ends('\n'), ends('\r')) < count &&
               buffer_.size() <= detail::extent(max_line_bytes))
            refill();
        return arrived();
    }

    /// How many things to make room for, if the lines so far have given `count` and need more.
    Index expected_total(Index count) const {
        const double whole = static_cast<double>(source_.size()) / static_cast<double>(offset() + 1);
        return static_cast<Index>(static_cast<double>(count) *
                                  (whole < 1 ? 2 : std::clamp(1.1 * whole, 1.25, 64.0))) +
               1024;
    }

    /// The line is valid until the next call. Returns false at the end.
    bool next(std::string_view& line) {
        std::size_t end = find_end();
        // A CR at the end of the buffer may be half of a CRLF.
        for (; end + 1 >= buffer_.size() && buffer_[end] != '\n' && !exhausted_; end = find_end()) {
            if (buffer_.size() - next_ > detail::extent(max_line_bytes) + 2) break;
            refill();
        }
        if (next_ == buffer_.size()) return false;
        ++number_;
        if (end - next_ > detail::extent(max_line_bytes))
            fail("it is longer than the limit of ", max_line_bytes, " bytes");
        const std::string_view rest = std::string_view(buffer_).substr(next_);
        line = rest.substr(0, end - next_);
        ending_ = rest.substr(line.size(), rest.substr(line.size()).starts_with("\r\n") ? 2 : 1);
        next_ = end + ending_.size();
        return true;
    }

    /// What ended the last line; empty if the text did.
    std::string_view ending() const { return ending_; }

    /// Of the last line, from 1.
    Index number() const { return number_; }

    /// In bytes, of the next line.
    Index offset() const { return dropped_ + static_cast<Index>(next_); }

    const Source& source() const { return source_; }

    /// Throws with the name and the line number in front.
    template <class... Parts>
    [[noreturn]] void fail(const Parts&... parts) const {
        source_.fail("line ", number_, ": ", parts...);
    }

private:
    void refuse_zeros() const {
        if (buffer_.find('\0') != std::string::npos) source_.fail("it is not text: it holds zero bytes");
    }

    std::size_t find_end() {
        // Each search is remembered, or a text without one of the two
        // would be scanned to its end for every line.
        if (feed_ <= next_) feed_ = std::min(buffer_.find('\n', next_), buffer_.size());
        if (return_ <= next_) return_ = std::min(buffer_.find('\r', next_), buffer_.size());
        return std::min(feed_, return_);
    }

    void refill() {
        buffer_.erase(0, next_);
        dropped_ += static_cast<Index>(next_);
        next_ = feed_ = return_ = 0;
        const std::size_t kept = buffer_.size();
        const std::size_t wanted = std::max<std::size_t>(kept, 1U << 18U);
        buffer_.resize(kept + wanted);
        char* const to = buffer_.data() + kept;
        buffer_.resize(kept + (prompt_ ? source_.read_arrived(to, wanted) : source_.read(to, wanted)));
        exhausted_ = source_.ended();
    }

    Source source_;
    bool prompt_;
    std::string buffer_;
    std::string_view ending_;
    std::size_t next_ = 0;
    std::size_t feed_ = 0;
    std::size_t return_ = 0;
    Index number_ = 0;
    Index dropped_ = 0;
    bool exhausted_ = false;
};

}  // namespace perceptron
