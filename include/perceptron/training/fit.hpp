// A whole fit: epochs until a stopping rule holds, then the weights to return.
#pragma once

#include "calibration.hpp"
#include "outliers.hpp"
#include "plateau.hpp"
#include "report.hpp"
#include "separation.hpp"
#include "weighting.hpp"

namespace perceptron::detail {

/// The batch with quick access to any row: itself, or for columns a copy in `storage`.
template <Number T>
DenseBatch<T> with_random_access(const DenseBatch<T>& batch, Buffer<T>& storage) {
    if (!batch.by_columns) return batch;
    storage.resize(batch.samples * batch.inputs);
    constexpr Index chunk = 256;
    for (Index first = 0; first < batch.samples; first += chunk) {
        batch.copy(Order{batch.samples}.part(first, chunk), storage.data() + first * batch.inputs,
                   batch.inputs);
    }
    return batch_of_grid<T>(batch.call, storage.data(), batch.samples, batch.inputs, batch.inputs, 1);
}

template <Number T>
SparseBatch<T> with_random_access(const SparseBatch<T>& batch, Buffer<T>& /*storage*/) {
    return batch;
}

template <Number T>
struct Task {
    Index neurons;
    double samples;  ///< over the whole team
    T threshold;
    std::optional<Fitted<T>> start;
    /// May be empty. Returns false to stop.
    std::function<bool(Fitted<T>, const Report&)> on_epoch;
};

template <class Batch, Rule R, class Team>
class Fit {
    using T = typename Batch::Scalar;
    static constexpr bool real = std::floating_point<T>;

public:
    PERCEPTRON_RARE Fit(const Batch& batch, std::vector<int> labels, Options options, const R& rule,
                        Task<T> task, Team& team)
        : options_(std::move(options)),
          task_(std::move(task)),
          team_(team),
          labels_(std::move(labels)),
          sample_weights_(weigh_samples(options_, labels_, std::max<Index>(task_.neurons, 2), team)),
          rows_(in_order() && options_.epochs <= 2 ? batch : with_random_access(batch, storage_)),
          given_{batch, labels_.data(), sample_weights_.empty() ? nullptr : sample_weights_.data()},
          examples_{rows_, given_.labels, given_.weights},
          active_(list_active()),
          units_(find_units()),
          trainer_(Setup<T>::of(options_, task_.neurons, batch.inputs, units_, task_.threshold), rule) {}

    /// Trains, and leaves the result in `model`.
    PERCEPTRON_RARE Report run(std::optional<Fitted<T>>& model) {
        if (task_.start) resume(std::move(*task_.start));
        while (report_.stop == Stop::running) {
            const Tally tally = separating() ? separator_.round(trainer_, examples_, active_,
                                                                best_ ? &latest_ : nullptr, random_, team_)
                                             : epoch();
            ++report_.epochs;
            report_.updates += static_cast<Index>(tally.updates);
            report_.mistakes.push_back(static_cast<Index>(tally.mistakes));
            if (options_.keep == Keep::best || separating()) keep_if_best();
            report_.stop = reason_to_stop(tally);
            if (task_.on_epoch) {
                Report so_far = report_;
                Fitted<T> now = conclude(so_far);
                if (!task_.on_epoch(std::move(now), so_far) && report_.stop == Stop::running)
                    report_.stop = Stop::callback;
            }
        }
        model = conclude(report_);
        return report_;
    }

private:
    bool separating() const { return options_.until == Until::separated; }
    bool averaging() const { return options_.keep == Keep::average; }
    bool in_order() const { return !options_.shuffle && !separating(); }
    T threshold() const { return trainer_.setup().threshold; }

    /// The samples that count. Left empty if that is all of them in order and nothing will pick among them.
    PERCEPTRON_NOINLINE std::vector<int> list_active() const {
        std::vector<int> active;
        if (in_order() && sample_weights_.empty() && !options_.calibrate) return active;
        active.reserve(labels_.size());
        for (int i = 0; i < rows_.samples; ++i) {
            if (given_.weight(i) > 0) active.push_back(i);
        }
        return active;
    }

    Order order() const {
        return in_order() && sample_weights_.empty() ? Order{rows_.samples} : Order::of(active_);
    }

    PERCEPTRON_RARE std::optional<Units<T>> find_units() {
        if constexpr (real) {
            if (Setup<T>::needs_units(options_)) {
                const Order all = sample_weights_.empty() ? Order{rows_.samples} : order();
                Moments moments(rows_.inputs);
                moments.add(rows_, all);
                team_.pool(moments);
                if (options_.scale) discount_outliers(moments, rows_, all, team_);
                if (options_.scale && task_.start && task_.start->units)
                    add_prior(moments, *task_.start->units, options_.margin);
                return choose_units<T>(moments, options_.scale, options_.margin);
            }
        }
        return std::nullopt;
    }

    PERCEPTRON_RARE void resume(Fitted<T> start) {
        if constexpr (real) {
            if (units_ && start.units) start.weights.multiply(static_cast<T>(1 / start.units->gain));
            if (units_) unfold(start.weights, *units_);
        }
        trainer_.start_from(start.weights);
    }

    Tally epoch() {
        if (options_.shuffle) random_.shuffle(active_);
        return team_.pass(trainer_, examples_, order());
    }

    /// Weights on the inputs as they are, and their norm in the units of training.
    struct Candidate {
        Weights<T> weights;
        double norm;
        std::optional<Survey> survey{};
    };

    static double norm_of(const Weights<T>& weights) {
        return std::sqrt(squared_norm(weights.matrix.data(), weights.size()) +
                         squared_norm(weights.bias.data(), weights.neurons()));
    }

    PERCEPTRON_RARE Candidate candidate(Weights<T> weights) const {
        const double norm = norm_of(weights);
        if constexpr (real) {
            if (options_.scale) fold(weights, *units_);
        }
        return {std::move(weights), norm};
    }

    PERCEPTRON_RARE void keep_if_best() {
        Candidate now = candidate(separating() ? separator_.proposal(trainer_) : trainer_.current());
        latest_ = survey(now.weights, given_, threshold(), team_);
        if (best_ && best_->survey->weighted_errors <= latest_.weighted_errors) return;
        now.survey = Survey{.errors = latest_.errors,
                            .weighted_errors = latest_.weighted_errors,
                            .least_lead = latest_.least_lead};
        best_ = std::move(now);
    }

    Stop reason_to_stop(const Tally& tally) {
        if (best_ && best_->survey->errors == 0) return Stop::converged;
        if (!separating() && tally.updates == 0) return Stop::converged;
        if (options_.until == Until::plateau &&
            plateau_.reached(tally, trainer_.setup().margin, task_.samples))
            return Stop::plateau;
        return report_.epochs == options_.epochs ? Stop::epoch_limit : Stop::running;
    }

    PERCEPTRON_RARE Candidate kept() {
        if (best_ && (options_.keep == Keep::best || best_->survey->errors == 0)) return *best_;
        if constexpr (real) {
            if (averaging()) return candidate(trainer_.read(trainer_.mean_state(team_)));
        }
        return candidate(trainer_.current());
    }

    /// The model to return if training ended now. Fills in what the report says of it.
    PERCEPTRON_RARE Fitted<T> conclude(Report& report) {
        Candidate chosen = kept();
        // A textbook run that ends with a mistake is not surveyed: that would double the cost of a short one.
        if (!chosen.survey && (units_ || averaging() || report.stop == Stop::converged)) {
            chosen.survey = survey(chosen.weights, given_, threshold(), team_);
        }
        if (averaging() && chosen.survey->errors > 0 && report.mistakes.back() == 0) {
            Candidate last = candidate(trainer_.current());
            last.survey = survey(last.weights, given_, threshold(), team_);
            if (last.survey->errors == 0) chosen = std::move(last);
        }
        if (chosen.survey) report.errors = static_cast<Index>(chosen.survey->errors);
        report.converged = report.errors == 0;
        const double least_lead = report.converged ? chosen.survey->least_lead : 0;
        if (report.converged && chosen.norm > 0) report.margin = least_lead / chosen.norm;
        if (!task_.start && trainer_.steps() > 0) {
            const bool is_current = options_.keep == Keep::last && !separating();
            report.margin_bound = (is_current ? chosen.norm : norm_of(trainer_.current())) / trainer_.steps();
        }
        Fitted<T> model{std::move(chosen.weights), units_};
        if constexpr (real) {
            if (options_.calibrate) calibrate(model, least_lead, report);
        }
        return model;
    }

    /// `least_lead` is above 0 if every sample is right.
    PERCEPTRON_RARE void calibrate(Fitted<T>& model, double least_lead, Report& report) {
        double gain = calibration(model.weights, examples_, active_, team_);
        // A power of two changes no rounding, so every sample stays right. It must also clear the threshold.
        if (report.converged) gain = std::exp2(std::round(std::log2(gain)));
        if (least_lead > 0 && task_.threshold > 0) {
            gain = std::max(
                gain,
                std::exp2(std::ceil(std::log2(static_cast<double>(task_.threshold) / least_lead) + 0.01)));
        }
        model.multiply(gain);
        if (!report.converged && task_.neurons == 1 && task_.threshold > 0) {
            report.errors = static_cast<Index>(survey(model.weights, given_, task_.threshold, team_).errors);
        }
    }

    Options options_;
    Task<T> task_;
    Team& team_;
    std::vector<int> labels_;
    std::vector<double> sample_weights_;
    Buffer<T> storage_;
    Batch rows_;
    Examples<Batch> given_;     ///< as `predict` will see them
    Examples<Batch> examples_;  ///< as training reads them
    std::vector<int> active_;
    std::optional<Units<T>> units_;
    Trainer<Batch, R> trainer_;
    Random random_{options_.seed};
    Report report_;
    Plateau plateau_;
    Separator<T> separator_;
    Survey latest_;
    std::optional<Candidate> best_;
};

}  // namespace perceptron::detail
