#include <memory>
#include <mlpack/core.hpp>
#include <mlpack/methods/perceptron.hpp>

#include "native.hpp"
#include "timing.hpp"

namespace bench {

template <class T>
MlpackJobs mlpack_jobs(const Problem<T>& problem, std::size_t epochs) {
    using Model = mlpack::Perceptron<mlpack::SimpleWeightUpdate, mlpack::ZeroInitialization, arma::Mat<T>>;
    const auto data =
        std::make_shared<arma::Mat<T>>(problem.values, problem.inputs, problem.samples, false, true);
    const auto labels = std::make_shared<arma::Row<std::size_t>>(problem.samples);
    std::copy_n(problem.labels, problem.samples, labels->begin());
    const auto model = std::make_shared<Model>(*data, *labels, problem.classes, 1);
    return {[=] { keep(Model(*data, *labels, problem.classes, epochs)); },
            [=] {
                arma::Row<std::size_t> predicted;
                model->Classify(*data, predicted);
                keep(predicted);
            },
            [=] {
                for (std::size_t i = 0; i < problem.samples; ++i) keep(model->Classify(data->col(i)));
            },
            [=] {
                constexpr std::size_t together = 1024;
                std::vector<int> predicted(problem.samples);
                const arma::Mat<T> weights = model->Weights().t();
                arma::Mat<T> scores;
                for (std::size_t first = 0; first < problem.samples; first += together) {
                    const arma::Mat<T> part(data->colptr(first), problem.inputs,
                                            std::min(together, problem.samples - first), false, true);
                    scores = weights * part;
                    scores.each_col() += model->Biases();
                    for (std::size_t i = 0; i < part.n_cols; ++i)
                        predicted[first + i] = static_cast<int>(
                            std::max_element(scores.begin_col(i), scores.end_col(i)) - scores.begin_col(i));
                }
                keep(predicted);
            }};
}

template MlpackJobs mlpack_jobs(const Problem<float>&, std::size_t);
template MlpackJobs mlpack_jobs(const Problem<double>&, std::size_t);

}  // namespace bench
