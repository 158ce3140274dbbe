// Faster ways to present dense rows than one at a time. They ask the caller for each step, and take it.
#pragma once

#include <array>
#include <span>

#include "elementwise.hpp"
#include "largest.hpp"
#include "scaling.hpp"
#include "scan.hpp"
#include "scorer.hpp"
#include "sweep.hpp"

namespace perceptron::kernels {

template <class T>
class DenseLoop {
public:
    static constexpr Index most_rows = most_swept;

    /// Weights must be padded with zeros to whole vectors. A null `scaling.centre` leaves the rows as they
    /// are.
    DenseLoop(Index neurons, Index inputs, const Scaling<T>& scaling)
        : scaling_(scaling),
          stride_(detail::in_whole_vectors<T>(inputs)),
          exact_(exact_for(neurons, inputs * Index{sizeof(T)})),
          skimmed_(stride_ * Index{sizeof(T)} <= 1536 ? most_rows : rows_together<T>(neurons, inputs)),
          block_(exact_ == Exact::columns ? 64
                 : exact_ == Exact::scan
                     ? std::clamp<Index>(8192 / (stride_ * Index{sizeof(T)}), 1, 64)
                     : std::min(rows_together<T>(neurons, inputs), neurons >= 16 ? most_rows : 8)),
          scores_(2 * most_rows * (neurons + 1)) {}

    /// Presents the rows, whose `labels` can be read up to 16 past the end.
    ///
    /// `step(row, round, label, rival, own score, rival's score, squared_norm)` is asked about every row that
    /// leads by `limit` or less, and perhaps others; `squared_norm()` gives ‖x‖². `plain(row, values)` gets
    /// the rows that are left to the caller, because a score among them is not finite.
    ///
    /// With `leads`, a few rows at a time are judged by the same weights, and each lead is written there.
    /// Each of the best few `rivals` then gets a round of its own.
    /// Otherwise the result is that of one row at a time.
    template <class Step, class Plain>
    void present(const Learner<T>& learner, const RowList<T>& rows, const int* labels, T limit, float* leads,
                 int rivals, Step step, Plain plain) {
        const Neurons<T> neurons = learner.view();
        const bool staged = scaling_.centre != nullptr || (exact_ == Exact::columns && rows.stride == 0);
        const Index size = leads != nullptr                   ? skimmed_
                           : exact_ == Exact::scan && !staged ? rows.count
                                                              : block_;
        for (Index first = 0; first < rows.count; first += size) {
            Block<T> block{learner,
                           rows.starts + first,
                           rows.ahead + first,
                           labels + first,
                           first,
                           std::min(size, rows.count - first),
                           limit,
                           scores_.data()};
            if (staged) stage(block);
            // A row seldom starts where a cache line does, and the kernels fetch whole vectors only.
            for (Index i = 0; leads != nullptr && i < block.count; ++i)
                block.ahead[i].fetch(neurons.inputs - 1);
            Index done = 0;
            if (leads != nullptr) {
                done = skim(block, staged ? stride_ : neurons.inputs, leads + first, rivals, step);
            } else if (exact_ == Exact::scan) {
                done = run_wide<Scan, T, common_path>(neurons.inputs, &block, &step);
            } else if (exact_ == Exact::columns) {
                const Columns<T> x = as_columns(block, staged ? stride_ : rows.stride);
                done = run_wide<SweepColumns<T>, T>(lanes, &block, x, &step);
            } else {
                done = run<SweepRows<T>, T>(neurons.inputs, &block, &step);
            }
            for (Index i = done; i < block.count; ++i)
                plain(first + i, std::span<const T>(block.rows[i], detail::extent(neurons.inputs)));
        }
    }

private:
    static constexpr Index lanes = widest_bytes / sizeof(T);

    enum class Exact : std::uint8_t { scan, columns, rows };

    /// The fastest exact loop for rows of so many bytes.
    static Exact exact_for(Index neurons, Index bytes) {
        // A scan reads all the weights for each row, so they must be near, or hardly more than the row.
        const bool few = neurons <= 4 || (neurons <= most_scanned && neurons * bytes <= 40 * 1024);
        // It also sums across the lanes for each neuron, which takes rows of a few vectors to pay for. Rows
        // shorter than one it cannot read at all.
        if (few && active_path >= common_path && 2 * bytes >= std::max<Index>(neurons, 3) * active_bytes())
            return Exact::scan;
        return bytes <= 256 ? Exact::columns : Exact::rows;
    }

    /// Copies the block into training units, side by side and padded.
    void stage(Block<T>& block) {
        const Index most = std::max(block_, skimmed_);
        if (staged_.empty()) {
            staged_ = detail::Buffer<T>::zeros(most * stride_);
            staged_rows_.resize(most + tile_rows);
            for (Index i = 0; i < staged_rows_.size(); ++i)
                staged_rows_[i] = &staged_[std::min(i, most - 1) * stride_];
        }
        const Index inputs = block.learner.inputs;
        run<Standardise, T>(inputs, block.rows, block.count, &scaling_, inputs, staged_.data(), stride_);
        // The rows that fill the last tile must not be left over from another block.
        std::fill_n(staged_.data() + block.count * stride_,
                    std::min<Index>(most - block.count, tile_rows - 1) * stride_, T{});
        block.rows = staged_rows_.data();
    }

    /// Of rows that are `stride` apart.
    Columns<T> as_columns(const Block<T>& block, Index stride) {
        if (columns_.empty()) columns_ = detail::Buffer<T>::zeros(block.learner.inputs * block_);
        transpose(block.rows[0], stride, block.count, block.learner.inputs, columns_.data(), block_);
        return {columns_.data(), block_};
    }

    /// Scores the block once, and makes all the corrections that those scores call for.
    template <class Step>
    Index skim(const Block<T>& block, Index length, float* leads, int rivals, Step& step_for) {
        Neurons<T> neurons = block.learner.view();
        neurons.inputs = length;
        const Index unmoved = neurons.count == 1 ? 1 : 0;
        if (unmoved == 1 || block.count < most_rows)
            std::fill_n(block.scores, (neurons.count + unmoved) * most_rows, T{});
        score_rows(neurons, block.rows, block.ahead, block.count, block.scores + unmoved * most_rows,
                   most_rows);
        for (int round = 0; round < rivals; ++round) {
            Due due;  // NOLINT(*-member-init): the kernel fills it
            if (!run<FindDue, T>(length, &block, length, round == 0 ? leads : nullptr, &due)) return 0;
            for (Index next = 0; next < due.count; ++next) {
                const Index i = due.rows[next];
                due.steps[next] = step_for(
                    block.first + i, round, block.labels[i], static_cast<int>(due.rival[i]), due.own[i],
                    due.best[i], [&] { return checked_norm(due.steps[next], block.rows[i], length); });
            }
            run<TakeSteps, T>(length, &block, length, &due);
        }
        return block.count;
    }

    /// How a block's rows stand, and those that fall short.
    struct Due {
        T own[most_rows];
        T best[most_rows];
        T rival[most_rows];
        Index rows[most_rows + 1];
        T steps[most_rows];  ///< for each of `rows`; at first its squared norm
        Index count;
    };

    /// Also strikes each row's rival from the scores. Returns false if a score is not finite.
    struct FindDue {
        template <int Lanes>
        PERCEPTRON_INLINE static bool run(const Block<T>* given, Index length, float* leads, Due* due) {
            const Block<T> block = *given;
            for (Index first = 0; first < block.count; first += Lanes) {
                Standings<T, Lanes> standings;
                load_as<T, Lanes>(standings.label, block.labels + first);
                standings.rank(block.scores + first, std::max<Index>(block.learner.neurons, 2), most_rows);
                if (!all_watched_finite<T, Lanes>(standings.probe)) return false;
                store(due->own + first, standings.own);
                store(due->best + first, standings.best);
                store(due->rival + first, standings.rival);
            }
            // Without a branch, because which rows fall short cannot be foreseen.
            Index count = 0;
            for (Index i = 0; i < block.count; ++i) {
                if (leads != nullptr) leads[i] = static_cast<float>(due->own[i] - due->best[i]);
                block.scores[static_cast<Index>(due->rival[i]) * most_rows + i] =
                    std::numeric_limits<T>::lowest() / 2;
                due->rows[count] = i;
                count += due->own[i] - due->best[i] <= block.limit ? 1 : 0;
            }
            due->count = count;
            for (Index next = 0; next < count; ++next) {
                const T* row = block.rows[due->rows[next]];
                due->steps[next] = Dot::run<Lanes>(row, row, length);
            }
            return true;
        }
    };

    struct TakeSteps {
        template <int Lanes>
        PERCEPTRON_INLINE static void run(const Block<T>* given, Index length, const Due* due) {
            const Block<T> block = *given;
            for (Index next = 0; next < due->count; ++next) {
                const Index i = due->rows[next];
                block.template correct<Lanes>(i, static_cast<int>(due->rival[i]), due->steps[next], length);
            }
        }
    };

    Scaling<T> scaling_;
    Index stride_;
    Exact exact_;
    Index skimmed_;  ///< rows at a time
    Index block_;    ///< the same, in the exact loops
    detail::Buffer<T> scores_;
    detail::Buffer<T> staged_;
    detail::Buffer<T> columns_;
    detail::Buffer<const T*> staged_rows_;
};

}  // namespace perceptron::kernels
