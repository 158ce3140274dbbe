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
            }};
}

template MlpackJobs mlpack_jobs(const Problem<float>&, std::size_t);
template MlpackJobs mlpack_jobs(const Problem<double>&, std::size_t);

}  // namespace bench
