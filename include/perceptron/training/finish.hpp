// From trained weights to the model that a fit returns.
#pragma once

#include "experience.hpp"
#include "report.hpp"
#include "survey.hpp"

namespace perceptron::detail {

template <Number T>
double norm_of(const Parameters<T>& p) {
    return std::sqrt(DenseRow<T>{span_of(p.weights())}.squared_norm() +
                     DenseRow<T>{span_of(p.bias())}.squared_norm());
}

/// Weights in training units, and how they fared before calibration, if they were surveyed.
template <Number T>
struct Candidate {
    Parameters<T> weights;
    std::optional<Survey> survey{};
};

template <Number T>
struct Finish {
    const Learned<T>& start;    ///< with the experience that training works in
    const Samples<T>& samples;  ///< as `predict` will see them
    const Examples<T>& examples;
    const Options& options;
    Team& team;

    /// Before calibration, and so by the threshold of training.
    Survey survey_of(Parameters<T> weights, T threshold, std::span<double> leads) const {
        if constexpr (std::floating_point<T>) {
            if (start.experience) start.experience->scaler.fold(weights);
        }
        return survey(weights, threshold, samples, examples, team, leads);
    }

    /// Without looking at a sample. Until a gain is found, the margin stands for odds of about seven to one.
    Learned<T> quickly(Parameters<T> weights, const std::optional<Optimism>& optimism) const {
        Learned<T> model = start.with(std::move(weights));
        if (model.experience && options.calibrate && model.experience->calibration.samples == 0)
            multiply(model, optimism                       ? optimism->unseen
                            : model.experience->margin > 0 ? 2 / model.experience->margin
                                                           : 1);
        return model;
    }

    /// Calibrated if the options ask for that. Fills in what the report says of it.
    Learned<T> thoroughly(Candidate<T> chosen, const std::optional<Optimism>& optimism,
                          Report& report) const {
        // A textbook run that ends with a mistake is not surveyed: that would double the cost of a short one.
        const bool counted = chosen.survey || start.experience || options.keep == Keep::average ||
                             report.stop == Stop::converged;
        if (!counted) return start.with(std::move(chosen.weights));
        const double norm = norm_of(chosen.weights);
        const Learned<T> frame = calibrated(chosen, optimism);
        Learned<T> model = frame.with(std::move(chosen.weights));
        const double size = model.experience ? model.experience->calibration.gain : 1;
        std::optional<Survey> result = chosen.survey;
        if (result) result->least_lead *= size;
        if (!result)
            result =
                survey(model.parameters, options.calibrate ? T{} : model.threshold, samples, examples, team);
        if (result->errors == 0 && norm > 0) report.margin = result->least_lead / size / norm;
        if (options.calibrate && model.threshold > 0) result = meet_threshold(model, *result);
        report.errors = static_cast<Index>(result->errors);
        report.converged = result->errors == 0;
        return model;
    }

private:
    Learned<T> calibrated([[maybe_unused]] const Candidate<T>& chosen,
                          [[maybe_unused]] const std::optional<Optimism>& optimism) const {
        Learned<T> model{{1, 1}, start.threshold, start.experience};
        if constexpr (std::floating_point<T>) {
            if (!options.calibrate || !model.experience) return model;
            const Evidence evidence(chosen.weights, model.experience->scaler, examples, team);
            // Offsets move the boundaries, which must stay where they get every sample right or were picked
            // as the best.
            const bool fixed = chosen.survey || evidence.mistakes() == 0;
            Calibration found = evidence.best(!fixed, optimism);
            found.samples = team.sum_of(static_cast<double>(examples.order().count));
            Calibration& calibration = model.experience->calibration;
            calibration.blend(found);
            // A power of two changes no rounding, so the survey still holds.
            if (chosen.survey)
                calibration = {std::exp2(std::round(std::log2(calibration.gain))), {}, calibration.samples};
        }
        return model;
    }

    /// Weights that get every sample right are scaled up until all clear the threshold. A single output's
    /// errors include the samples in its dead zone.
    Survey meet_threshold(Learned<T>& model, const Survey& result) const {
        if (result.errors > 0)
            return model.parameters.neurons() > 1
                       ? result
                       : survey(model.parameters, model.threshold, samples, examples, team);
        const double doublings =
            std::ceil(std::log2(static_cast<double>(model.threshold) / result.least_lead) + 0.01);
        if (result.least_lead > 0 && doublings > 0) multiply(model, std::exp2(doublings));
        return result;
    }

    static void multiply(Learned<T>& model, double factor) {
        model.parameters *= static_cast<T>(factor);
        if (!model.parameters.finite())
            fail("the calibrated weights overflow the scalar; scale the inputs up");
        if (model.experience) model.experience->calibration.multiply(factor);
    }
};

}  // namespace perceptron::detail
