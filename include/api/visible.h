#pragma once

/* Marks what the shared library exports. Both the C and the C++ headers use it. On Windows, a program that links the
 * static library defines SPORELING_STATIC, as the target sporeling::static does. */
#ifndef MS_API
#if !defined(_WIN32)
#define MS_API __attribute__((visibility("default")))
#elif defined(SPORELING_STATIC)
#define MS_API
#elif defined(SPORELING_BUILDING)
#define MS_API __declspec(dllexport)
#else
#define MS_API __declspec(dllimport)
#endif
#endif
