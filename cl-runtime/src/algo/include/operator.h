// The operator of a reduction or a scan. It is associative, and need not commute.
//
// A caller's text knows its type as `T`. That is a typedef, so that a field can have the name too.
#pragma once
#pragma clang diagnostic error "-Wreturn-type"
// A CPU's compiler remarks on each wide vector that is passed by value.
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wpsabi"

Total combine(Total a, Total b) { COMBINE }

// A caller's identity is a value, and arrives in `given`. The library's own are C text.
Total identity(global const Total *given) { return IDENTITY; }
