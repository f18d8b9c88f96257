#pragma once

/* Marks what the shared library exports. Both the C and the C++ headers use it. */
#ifndef MS_API
#define MS_API __attribute__((visibility("default")))
#endif
