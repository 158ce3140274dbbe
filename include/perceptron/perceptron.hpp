// The two models, their training, and metrics. Files (`io/`) and `workflows/` are included on demand.
#pragma once

#include "core/tradeoff.hpp"
#include "models/multiclass.hpp"
#include "models/single.hpp"
