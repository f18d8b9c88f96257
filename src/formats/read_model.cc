#include "formats/read_model.h"
