#pragma once

#include <memactor/json.hpp>
#include <memactor/migrate.hpp>
#include <memactor/models.hpp>
#include <memactor/runtime.hpp>
