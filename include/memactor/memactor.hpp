#pragma once

#include <memactor/json.hpp>
#include <memactor/runtime.hpp>
