#include "include/api/types.h"
#include "include/sporeling/inspect.h"

std::vector<char> mindspore::CharVersion() { return StringToChar("MindSpore Lite 2.3.0"); }

std::string sporeling::ProductVersion() { return SPORELING_VERSION; }
