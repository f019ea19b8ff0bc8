// The operator of a reduction or a scan. It is associative, and need not commute.
#pragma once

Total combine(Total a, Total b) { COMBINE }

// A caller's identity is a value, and arrives in `given`. The library's own are C text.
Total identity(global const Total *given) { return IDENTITY; }
