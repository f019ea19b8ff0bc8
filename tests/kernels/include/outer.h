#pragma once
#include "deep/inner.h"

typedef struct { int unused; } defined_once;
