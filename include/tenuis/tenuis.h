// The C++ API of Tenuis. Bad input throws `tenuis::Error`.
#pragma once

#include "tenuis/algebra.h"
#include "tenuis/kernel.h"
#include "tenuis/tensor.h"
