#include "stir.h"

STIR(stir, 3)
